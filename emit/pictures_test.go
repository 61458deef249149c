package emit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// pictureSteps are nodes on a picture. In each, @ is the source, ? any earlier picture, C the channels of
// the source, W a width and K a kernel. Some fit only some shapes.
var pictureSteps = []string{
	"kind = 'conv', from = '@', channels = W, kernel = 3, padding = 1, activation = 'relu'",
	"kind = 'conv', from = '@', channels = W, kernel = [K, K], padding = 'same'",
	"kind = 'conv', from = '@', channels = W, kernel = K, stride = 2, padding = 'same', activation = 'relu'",
	"kind = 'conv', from = '@', channels = W, kernel = 1",
	"kind = 'conv', from = '@', channels = C, groups = C, kernel = [K, K], padding = 'same'",
	"kind = 'conv', from = '@', channels = C, kernel = 3, dilation = 2, padding = 2",
	"kind = 'conv', from = '@', channels = W, kernel = 3, stride = 2, transposed = true",
	"kind = 'pool', from = '@', kernel = 2",
	"kind = 'pool', from = '@', kernel = 3, stride = 2, padding = 1",
	"kind = 'pool', from = '@', by = 'mean', kernel = 3, stride = 1, padding = 1",
	"@ + ?", "concat(@, ?)", "@[:, ::-1]", "@[..., ::-1]", "transpose(@, 0, 2, 1)", "@[:, 1:, ::2]", "softmax(@, axis=1)",
	"@ * sigmoid(mean(mean(@, axis=1, keepdims=true), axis=2, keepdims=true))",
	"concat(@, broadcast_to(@[:, :1, :1], C, height, width))",
	"resize(@, height, width)", "pad(@, [[1, 2], [2, 0]], mode='edge')",
}

// randomPictures is a network that is large enough for strips, Winograd's method and buffers that follow the call.
func randomPictures(t *testing.T, r *rand.Rand) *desc.Description {
	t.Helper()
	pick := func(choices ...int) int { return choices[r.IntN(len(choices))] }
	text := fmt.Sprintf(`generate = ["forward"]
		sizes = { height = { min = 8, max = %d }, width = { min = 8, max = %d, multiple = %d } }
		input = [{ name = "x", shape = [%d, "height", "width"] }]
		node.v0 = { kind = "formula", value = %q }`,
		pick(12, 90, 200), pick(12, 88, 200), pick(1, 4), pick(1, 3, 8), []string{"2 * x", "quantize(x, 0.125, -8, 8)"}[r.IntN(2)])
	d, err := desc.Parse("pictures.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for count := 1; count < 6; {
		step, source := pictureSteps[r.IntN(len(pictureSteps))], fmt.Sprint("v", count-1)
		if !strings.HasPrefix(step, "kind") {
			step = fmt.Sprintf("kind = 'formula', value = %q", step)
		}
		step = strings.NewReplacer("@", source, "?", fmt.Sprint("v", r.IntN(count)), "C", fmt.Sprint(d.Node(source).Shape[0]), "W", fmt.Sprint(pick(3, 8, 12, 24))).Replace(step)
		for strings.Contains(step, "K") {
			step = strings.Replace(step, "K", fmt.Sprint(pick(1, 2, 3, 5, 8)), 1)
		}
		longer := fmt.Sprintf("%s\nnode.v%d = { %s }", text, count, step)
		if next, err := desc.Parse("pictures.toml", []byte(longer)); err == nil && next.Nodes[count].Size < 2_000_000 {
			d, text, count = next, longer, count+1
		}
	}
	return d
}

func TestRandomPictures(t *testing.T) {
	s := newSuite(t)
	for i := range (*numSeeds + 3) / 4 {
		r := rand.New(rand.NewPCG(*firstSeed+i, 5))
		plan := s.addTrained(randomPictures(t, r))
		height, width := plan.Description.Sizes[0], plan.Description.Sizes[1]
		for _, sizes := range [][]int{{height.Max, 8}, {8 + r.IntN(5), width.Max}, {9, 12}} {
			for _, method := range []string{"Forward", "Predict"} {
				s.compare(plan, s.at(plan.Description, sizes...), method)
			}
		}
	}
	s.run()
}
