package randnet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// sizedSteps are nodes that keep or change an axis with a size. In each, @ is the source and ? any earlier value;
// A and B are axes of the source, N is a size, K a small number and W a width. Most fit only some shapes.
var sizedSteps = []string{
	"from = '@', rowwise = true, units = W, activation = 'tanh'",
	"from = '@', rowwise = true, units = W, activation = 'softmax'",
	"kind = 'layernorm', from = '@', rowwise = true, epsilon = 0.5",
	"kind = 'conv', from = '@', channels = W, kernel = K, stride = K, padding = K, activation = 'silu'",
	"kind = 'conv', from = '@', channels = W, kernel = 3, stride = K, padding = 'same'",
	"kind = 'conv', from = '@', channels = W, kernel = K, stride = K, transposed = true",
	"kind = 'pool', from = '@', kernel = 3, stride = K, padding = 1",
	"kind = 'pool', from = '@', by = 'mean', kernel = 3, stride = 2, padding = 1, ceil = true, count_padding = false",
	"kind = 'pool', from = '@', by = 'mean', kernel = 3, stride = 2, padding = 'same'",
	"kind = 'lstm', from = '@', units = W, bidirectional = true",
	"kind = 'gru', from = '@', units = W, batched = true, reverse = true",
	"kind = 'rnn', from = '@', units = W, last = true",
	"kind = 'attention', from = '@', causal = true",
	"kind = 'attention', from = '@', heads = 2, batched = true",
	"kind = 'attention', from = '@', heads = 3",
	"sin(@ + ?)", "@ * tanh(?)", "@ * (N + 1) / (2 * N)", "@ + cos(arange(N))", "sum(@ + sin(arange(N))[:, None], axis=0) / N",
	"mean(@, axis=A)", "@ - amax(@, axis=A, keepdims=true)", "logsumexp(@, axis=A) / 2", "prod(cos(@ / 3), axis=A)", "norm(@ + 3, axis=A) / N",
	"softmax(@, axis=A)", "log_softmax(@, axis=A) / 3", "sin(cumsum(@, axis=A))", "@ + argmax(@, axis=A, keepdims=true) / N",
	"tanh(matmul(@, transpose(@)))", "tanh(matmul(transpose(@), ?))", "tanh(einsum('ij,ik->kj', @, ?))",
	"transpose(@)", "transpose(@, A, B, 0)", "reshape(@, -1)", "reshape(@, N, -1)", "reshape(@, -1, N)", "reshape(@, K, -1)", "broadcast_to(@[0, None], N, W)",
	"@[-1]", "@[::-1]", "@[..., ::-2]", "@[1:]", "@[..., :-1]", "@[floor(N/2):]", "@[..., -1, None]",
	"concat(@, ?, axis=A)", "concat(@, @[..., :1], -@, axis=-1)", "tile(@, 2)",
	"pad(@, [K, K], value=0.5)", "pad(@, [K, K], mode='reflect')", "pad(@, [[K, K], [0, 1]], mode='wrap')", "pad(@, [1, K], mode='edge')", "pad(@, [N - 1, 0])",
	"resize(@, 2 * N)", "resize(@, W)", "resize(@, N + 2, mode='linear')", "resize(@, 4 * N, mode='linear')",
	"resize(@, W, N, mode='linear', align_corners=true)", "unfold(@, 2, step=K, axis=A)",
	"take(@, [0, -1, 0], axis=A)", "take(@, -mod(arange(N), 2), axis=A)", "scatter_add(@, [-1], @[:1])",
	"scatter(@, floor(arange(N) / 2), sin(@), axis=A)", "take_along_axis(@, 0 * @[..., :1] - 1)",
	"take_along_axis(@[None] * [[[1]], [[2]]], -mod(arange(N), 2) + 0 * ?[None, :, :1])", "reshape(reshape(@, N, -1)[::-1], -1, N, K)",
	"take(@[floor(N/2):], -mod(arange(N), 2))", "@ + take(places[80 - N:], mod(3 * arange(N), N))",
	"@ * mean(take(places, clip(arange(N)[:, None] - arange(N), -3, 9)), axis=0)",
	"@ + places[:N]", "@ * places[:N, None]", "grad(mean(sin(@) * @), @)",
}

// Sized returns a network whose inputs have sizes that are known at run time. Each step is drawn until it fits.
func Sized(seed uint64) *desc.Description {
	b := &builder{Rand: rand.New(rand.NewPCG(seed, 3)), Options: Options{MaxWidth: 20}, path: fmt.Sprintf("sized%d.toml", seed)}
	multiple, width := pick(b, 1, 1, 1, 2, 4), b.width()
	head := fmt.Sprintf("precision = %q\nmode = %q\ngenerate = ['forward', 'gradient', 'vjp']\n", pick(b, desc.Precisions...), pick(b, desc.Reverse, desc.Reverse, desc.Forward)) +
		fmt.Sprintf("sizes.n = { min = %d, max = %d, multiple = %d }\nsizes.m = { max = %d }\n", b.upTo(2), pick(b, 9, 21, 40, 70), multiple, 2+b.IntN(18)) +
		b.sizedInputs(width) +
		"node.ids = { kind = 'formula', value = '6 * sigmoid(3 * u + 0.1)' }\n" +
		fmt.Sprintf("node.v1 = { kind = 'embedding', from = 'ids', count = 7, units = %d }\n", width)
	d, _ := b.withOutputs(head, 2, nil)
	for count, read := 2, []int(nil); count < 3+int(seed%5); {
		source, other := max(b.IntN(count+2)-2, b.IntN(count)), b.IntN(count)
		axes, step := len(d.Node(fmt.Sprint("v", source)).Shape), pick(b, sizedSteps...)
		if strings.Contains(step, "places") {
			step = fmt.Sprintf("kind = 'formula', value = %q, params = { places = { shape = [80] } }", step)
		} else if !strings.Contains(step, "from =") {
			step = fmt.Sprintf("kind = 'formula', value = %q", step)
		}
		step = strings.NewReplacer("@", fmt.Sprint("v", source), "?", fmt.Sprint("v", other), "A", fmt.Sprint(b.IntN(axes)), "B", fmt.Sprint(b.IntN(axes)),
			"N", pick(b, "n", "n", "m"), "W", fmt.Sprint(b.width())).Replace(step)
		for strings.Contains(step, "K") {
			step = strings.Replace(step, "K", fmt.Sprint(b.upTo(3)), 1)
		}
		longer := fmt.Sprintf("%snode.v%d = { %s }\n", head, count, step)
		if next, err := b.withOutputs(longer, count+1, append(read, source)); err == nil && next.Node(fmt.Sprint("v", count)).Size < 8000 && next.NumWeights() < 3000 {
			d, head, count, read = next, longer, count+1, append(read, source)
		}
	}
	return d
}

// sizedInputs gives the values v0 and u. A picture is often the only input, since a program may then read it where it lies.
func (b *builder) sizedInputs(width int) string {
	shape := strings.ReplaceAll(pick(b, "['n', W]", "['n', W]", "[W, 'n']", "['n']", "[3, 'm', 'n']", "['m', 'n', 6]", "['n', 'm']"), "W", fmt.Sprint(width))
	size := pick(b, "n", "m")
	if strings.Contains(shape, "m") && b.IntN(3) > 0 {
		return fmt.Sprintf("input = [{ name = 'v0', shape = %s }]\nnode.u = { kind = 'formula', value = 'cos(arange(%s))' }\n", shape, size)
	}
	return fmt.Sprintf("input = [{ name = 'v0', shape = %s }, { name = 'u', shape = [%q] }]\n", shape, size)
}

// withOutputs reads a description of so many values, whose outputs are the nodes that have not been a source.
func (b *builder) withOutputs(text string, count int, read []int) (*desc.Description, error) {
	var outputs []string
	for i := 1; i < count; i++ {
		if !slices.Contains(read, i) {
			outputs = append(outputs, fmt.Sprintf("'v%d'", i))
		}
	}
	return desc.Parse(b.path, fmt.Appendf(nil, "outputs = [%s]\n%s", strings.Join(outputs, ", "), text))
}
