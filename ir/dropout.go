package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
)

// Dropout hashes each value's position with a few random numbers of its row, so that no back end and no
// division of a batch can change a mask. Every step is exact in float32.

// NoiseWords is how many numbers from [0, 1) decide a row's masks.
const NoiseWords = 4

// LowerDropping is Lower for a step of training, in which the nodes with dropout drop values by the model's Noise.
func LowerDropping(d *desc.Description) *Model {
	l := newLowering()
	l.noise = l.Read("noise", graph.Features(of(NoiseWords)))
	m := l.lower(d, nil)
	m.Noise = l.noise
	return m
}

// dropped is v with a share of its values at zero, and the others larger to make up for that.
func (l *lowering) dropped(n *desc.Node, v *graph.Value) *graph.Value {
	if l.noise == nil || n.Dropout == 0 {
		return v
	}
	counter := l.Add(l.Position(graph.Dims(n.Shape...)), l.Const(float64(l.drawn)))
	l.drawn += n.Size
	return l.Mul(v, l.IfLess(l.uniform(counter), l.Const(n.Dropout), l.Const(0), l.Const(1/(1-n.Dropout))))
}

// uniform is a number from 0 to 1 for each counter below 2²⁴. It is Dietzfelbinger's multiply-shift hash of the counter's
// bytes, with the noise as its key. Only this last part is worked out for each row.
func (l *lowering) uniform(counter *graph.Value) *graph.Value {
	const levels = 1 << 16
	key := func(i int) *graph.Value {
		whole := l.Apply(graph.Round, l.Scale(levels, l.part(l.noise, last, i, 1)))
		return l.Scale(1.0/levels, l.Sub(whole, l.Const(levels/2)))
	}
	sum := key(0)
	for i, digit := range l.scrambled(counter) {
		sum = l.Add(sum, l.Mul(key(i+1), digit))
	}
	return l.Scale(2, l.Apply(graph.Abs, l.Sub(sum, l.Apply(graph.Round, sum))))
}

// scrambled is the three bytes of a counter, each within ±128, after a Feistel network.
// Without it the masks of neighbours would follow a line, and now and then be all alike.
func (l *lowering) scrambled(counter *graph.Value) (bytes [NoiseWords - 1]*graph.Value) {
	divide := func(x *graph.Value) (quotient, remainder *graph.Value) {
		quotient = l.Apply(graph.Round, l.Scale(1.0/256, x))
		return quotient, l.Sub(x, l.Scale(256, quotient))
	}
	for i := range bytes {
		counter, bytes[i] = divide(counter)
	}
	for round, offset := range []float64{151, 173, 199, 139, 181, 163, 191} {
		from, to := bytes[round%len(bytes)], &bytes[(round+1)%len(bytes)]
		mixed := l.Apply(graph.Round, l.Scale(37.0/64, l.Square(l.Add(from, l.Const(offset)))))
		_, *to = divide(l.Add(*to, mixed))
	}
	return bytes
}
