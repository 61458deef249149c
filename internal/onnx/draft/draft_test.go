package draft

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/shapes"
)

var (
	size  = shapes.Size{Name: "n", Min: 4, Max: 40, Multiple: 2}
	n     = size.Extent()
	three = shapes.Of(3)
	long  = Integer{64, true}
)

// outline describes y, a function of x, with one item for each node: its formula, or else its kind.
func outline(t *testing.T, x, y Value) string {
	t.Helper()
	d, _ := Network{Inputs: []Port{{Name: "x", Value: x}}, Outputs: []Port{{Name: "y", Value: y}}, Sizes: []shapes.Size{size}}.Describe(desc.Float32)
	d.Generate = []desc.Product{desc.GenForward}
	if _, err := desc.Parse("net.toml", desc.Format(d, nil)); err != nil {
		t.Error(err)
	}
	var nodes []string
	for _, node := range d.Nodes {
		if node.Kind == desc.Formula {
			nodes = append(nodes, node.Text)
		} else {
			nodes = append(nodes, strings.TrimSuffix(fmt.Sprint(node.Kind, ":", node.Activation), ":"))
		}
	}
	return strings.Join(nodes, "; ")
}

func weight(d *Draft, dims ...int) Value {
	return d.Stored("w", dims, func(i int) float64 { return float64(i) + 0.5 })
}

func TestWhatIsWritten(t *testing.T) {
	for want, f := range map[string]func(d *Draft, x Value) Value{
		"tanh(x)":    func(_ *Draft, x Value) Value { return Call("tanh", x.Transposed()).Transposed() },
		"silu(x)":    func(_ *Draft, x Value) Value { return Compute("sigmoid(x) * x", x) },
		"x[2:n - 1]": func(_ *Draft, x Value) Value { return x.Between(0, One, n).Between(0, One, n.Shifted(-2)) },
		"x[n - 1]":   func(d *Draft, x Value) Value { return x.Take(0, d.Number(-1)) },
		"exp(x)": func(_ *Draft, x Value) Value {
			return Call("exp", Concat(0, x.Between(0, Zero, n.Div(2)), x.Between(0, n.Div(2), n)))
		},
		"sum(reshape(x, n/2, 6), axis=1)": func(_ *Draft, x Value) Value { return x.Reshape(n.Div(2), shapes.Of(6)).Reduce("sum", 1) },
		"x / (n - 1)":                     func(d *Draft, x Value) Value { return Compute("x / (n - 1)", x, d.Length(n)) },
		"x + arange(n)[:, None]":          func(d *Draft, x Value) Value { return Call("+", x, d.Arange(n).WithAxis(1)) },
		"x + weight[1:n + 1]": func(d *Draft, x Value) Value {
			return Call("+", x, weight(d, 50, 3).Take(0, Compute("i + 1", d.Arange(n))))
		},
		"pad(x, [[0, n], [0, 0]])": func(_ *Draft, x Value) Value { return x.Pad(Padding{{Zero, n}, {}}, formula.Constant, 0) },
		"dense:relu": func(d *Draft, x Value) Value {
			return Compute("max(y + b, 0)", MatMul(x, weight(d, 3, 2)), weight(d, 2))
		},
	} {
		d := New()
		x := d.Input(Shape{n, three}, Integer{})
		if got := outline(t, x, f(d, x)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// Arithmetic on a size is, at each size, what it is on that number.
func TestSymbolsAreFoldedAsNumbersAre(t *testing.T) {
	for _, text := range []string{
		"n * n - 3 * n", "floor((n + 1) / 3) * 2", "ceil(n * 0.375)", "trunc((3 - n) / 4)", "mod(-n, 8)", "fmod(n + 1, 6)", "n * (n + 2) / n",
		"min(n, 1e18) + max(n, 4)", "where(n == -1, 1, n)", "abs(2 - n) * sign(n)", "clip(n, 0, 100)", "(n > 3) + (n <= 2 * n)",
	} {
		d := New()
		symbolic := Compute(text, d.Length(n))
		if !symbolic.IsSymbolic() {
			t.Errorf("%s is not followed", text)
			continue
		}
		for at := size.Min; at <= size.Max; at += size.Multiple {
			if got, want := symbolic.Lengths()[0].At(func(shapes.Size) int { return at }), Compute(text, d.Number(float64(at))); !want.Is(float64(got)) {
				t.Errorf("%s is %d at %d, want %v", text, got, at, want.Numbers())
			}
		}
	}
	for _, text := range []string{"sqrt(n)", "n > 10", "min(n, 10)", "12 / n", "trunc((10 - n) / 4)"} {
		if d := New(); Compute(text, d.Length(n)).IsSymbolic() {
			t.Errorf("%s is taken for one symbol", text)
		}
	}
}

func TestSymbolsMoveAsNumbersDo(t *testing.T) {
	d := New()
	v := d.Lengths(Shape{One, n, three, n.Scaled(2)})
	if got, want := v.Shaped(2, 2).Transposed().Flat().Flip(0).Lengths(), (Shape{n.Scaled(2), n, three, One}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := v.Reduce("prod", 0).Lengths()[0]; got != n.Times(n).Scaled(6) || !v.At(0, 2).IsConstant() {
		t.Errorf("got the product %v", got)
	}
}

func TestRanges(t *testing.T) {
	d := New()
	x, id := d.Input(Shape{n}, Integer{}), d.Input(Shape{n}, Integer{8, false})
	whole := func(integer Integer, text string) Value {
		return d.In(integer, func() Value { return Compute(text, id) })
	}
	for i, c := range []struct {
		Value
		want interval.Interval
	}{
		{Compute("clip(x, -1, 2) * 3 + sigmoid(x)", x), interval.Of(-3, 7)},
		{Compute("x > 0", x).Reduce("sum", 0), interval.Of(0, 40)},
		{x.Reduce("argmax", 0), interval.Of(0, 39)},
		{whole(long, "id * id - 5"), interval.Of(-5, 65020)},
		{whole(Integer{8, false}, "id - 5"), interval.Of(0, 255)},
		{whole(long, "and(id - 300, 12)"), interval.Of(0, 12)},
	} {
		if got := c.Range(); got != c.want {
			t.Errorf("%d: got %v, want %v", i, got, c.want)
		}
	}
}

func TestOneSample(t *testing.T) {
	for axis, apart := range []bool{false, true} {
		d := New()
		x := d.Input(Shape{three, n}, Integer{})
		net := Network{Inputs: []Port{{Value: x}}, Outputs: []Port{{Value: x.Along("softmax", axis)}}}
		if one, ok := net.OneSample([]Axis{{Of: x}}); ok != apart || ok && one.Outputs[0].Count() != n {
			t.Errorf("along axis %d: got %v and the shape %v", axis, ok, one.Outputs[0].Shape)
		}
	}
}
