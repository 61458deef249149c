package graph

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestConstructorsSimplify(t *testing.T) {
	g := New()
	x, y := g.Read("x", Vector(3)), g.Read("y", Vector(3))
	pow := func(exponent float64) *Value { return g.Apply(Pow, x, g.Const(exponent)) }
	for name, pair := range map[string][2]*Value{
		"1/2":     {g.Div(g.Const(1), g.Const(2)), g.Const(0.5)},
		"y + x":   {g.Add(y, x), g.Add(x, y)},
		"1·x + 0": {g.Add(g.Scale(1, x), g.Const(0)), x},
		"x − −y":  {g.Sub(x, g.Neg(y)), g.Add(x, y)},
		"−x · −y": {g.Mul(g.Neg(x), g.Neg(y)), g.Mul(x, y)},
		"x / 4":   {g.Div(x, g.Const(4)), g.Scale(0.25, x)},
		"x³":      {pow(3), g.Mul(x, g.Square(x))},
		"x⁻²":     {pow(-2), g.Square(g.Div(g.Const(1), x))},
		"x^½":     {pow(0.5), g.Apply(Sqrt, x)},
		"NaN":     {g.Div(g.Const(0), g.Const(0)), g.Const(math.NaN())},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

// Each of these would give another result for some number, or on some machine.
func TestConstructorsKeepWhatMatters(t *testing.T) {
	g := New()
	x := g.Read("x", Vector(3))
	for want, v := range map[Op]*Value{
		Mul: g.Scale(0, x),
		Sub: g.Sub(x, x),
		Div: g.Div(x, g.Const(3)),
		Exp: g.Apply(Exp, g.Const(1)),
	} {
		if v.Op != want {
			t.Errorf("a %v became %v", want, v)
		}
	}
	if g.Const(0) == g.Const(math.Copysign(0, -1)) {
		t.Error("−0 became 0")
	}
}

func TestCopyDropsWhatOnlySlopesNeed(t *testing.T) {
	g := New()
	x := g.Read("x", Vector(3))
	y := g.Sloped(g.Apply(Sin, x), x, g.Apply(Cos, x))
	var got []Op
	for _, v := range Order(New().Copy(func(v *Value) Shape { return v.Shape }, y)[y]) {
		got = append(got, v.Op)
	}
	if want := []Op{Read, Sin}; !slices.Equal(got, want) {
		t.Errorf("the copy has %v, want %v", got, want)
	}
}

func TestVerifyFindsBrokenValues(t *testing.T) {
	g := New()
	x := g.Read("x", Vector(3))
	sound := g.Add(x, g.Read("y", Vector(3)))
	if err := Verify(sound); err != nil {
		t.Fatal(err)
	}
	for want, harm := range map[string]func(*Value){
		"number of arguments": func(v *Value) { v.Args = v.Args[:1] },
		"empty shape":         func(v *Value) { v.Shape[Unit] = 0 },
		"before its argument": func(v *Value) { v.ID = 0 },
		"does not follow":     func(v *Value) { v.Shape[Unit] = 2 },
	} {
		broken := *sound
		harm(&broken)
		if err := Verify(&broken); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Verify gave %v, want %q", err, want)
		}
	}
}
