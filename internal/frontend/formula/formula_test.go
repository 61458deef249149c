package formula_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

var names = formula.Shapes{
	"a": of(1), "x": of(3), "v": of(4), "m": of(2, 3), "t": of(5, 2, 3), "h.weight": of(4, 3), "func": of(1), "größe": of(2), "sum": of(2), "hidden": nil,
}

var of = shapes.Fixed

func read(text string) (*formula.Expr, []*formula.Fault) {
	e, fault := formula.Parse(text)
	if fault != nil {
		return nil, []*formula.Fault{fault}
	}
	return e, formula.Check(e, names)
}

// prefix spells the structure of e.
func prefix(e *formula.Expr) string {
	switch e.Form {
	case formula.Number:
		return fmt.Sprintf("%.4g", e.Value)
	case formula.Ref:
		return e.Name
	case formula.Index:
		return fmt.Sprint(prefix(e.Args[0]), e.Ranges)
	}
	parts := []string{e.Name}
	for _, arg := range e.Args {
		parts = append(parts, prefix(arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestStructureAndSize(t *testing.T) {
	for _, c := range []struct {
		text, want string
		size       int
	}{
		{"1 - 2 - 3", "(- (- 1 2) 3)", 1},
		{"a / 2 * x + 1", "(+ (* (/ a 2) x) 1)", 3},
		{"1/2", "(/ 1 2)", 1},
		{"-x[0] * -+-a", "(* (neg x[{0 1 1}]) (neg (neg a)))", 1},
		{"010 + .5 + 5. + 1E-2 + 1_000", "(+ (+ (+ (+ 10 0.5) 5) 0.01) 1000)", 1},
		{"1e+2-1", "(- 100 1)", 1},
		{"a\n+\r\n\tfunc", "(+ a func)", 1},
		{"pi * größe", "(* 3.142 größe)", 2},
		{"sum(sum)", "(sum sum)", 1},
		{"concat(v[1:], v[:1], v[:], v[01:3][1],)", "(concat v[{1 1 3}] v[{0 1 1}] v[{0 1 4}] v[{1 1 2}][{1 1 1}])", 9},
		{"m[-1, ::-2]", "m[{1 1 1} {2 -2 2}]", 2},
		{"a + 1 <= x * 2", "(<= (+ a 1) (* x 2))", 3},
		{"matvec(m, x)[1]", "(matvec m x)[{1 1 1}]", 1},
		{"dot(x, x) * softmax(v)", "(* (dot x x) (softmax v))", 4},
		{"x + hidden[9]", "(+ x hidden[])", 0},
		{strings.Repeat("(", formula.MaxDepth) + "x" + strings.Repeat(")", formula.MaxDepth), "x", 3},
	} {
		e, faults := read(c.text)
		if len(faults) > 0 {
			t.Errorf("%q: %s", c.text, faults[0].Message)
		} else if got := prefix(e); got != c.want || e.Shape.Size() != c.size {
			t.Errorf("%q is %s of the shape %v, want %s of size %d", c.text, got, e.Shape, c.want, c.size)
		}
	}
}

// The shapes are NumPy's, but for [1] where it has none.
var shapeOf = map[string]string{
	"t * x":                                "[5, 2, 3]",
	"v[:, None] - x":                       "[4, 3]",
	"t[1]":                                 "[2, 3]",
	"t[..., 0]":                            "[5, 2]",
	"t[1:-1:2, -1, 0]":                     "[2]",
	"t[0, 0, 0]":                           "[1]",
	"reshape(t, -1, 15)":                   "[2, 15]",
	"transpose(t)":                         "[5, 3, 2]",
	"transpose(t, 2, 0, 1)":                "[3, 5, 2]",
	"matmul(t, x)":                         "[5, 2]",
	"matmul(größe, t)":                     "[5, 3]",
	"matmul(t, transpose(h.weight))":       "[5, 2, 4]",
	"matmul(x, x)":                         "[1]",
	"sum(t)":                               "[1]",
	"amax(t, axis=-2)":                     "[5, 3]",
	"mean(t, axis=[0, 2], keepdims=true)":  "[1, 2, 1]",
	"concat(m, h.weight)":                  "[6, 3]",
	"concat(m, m, axis=-1)":                "[2, 6]",
	"where(m > 0, t, 0)":                   "[5, 2, 3]",
	"einsum('bij,kj->kb', t, h.weight)":    "[4, 5]",
	"pad(t, [[1, 0], [2, 2]])":             "[5, 3, 7]",
	"unfold(t, 2, 2, axis=0)":              "[2, 2, 3, 2]",
	"take(t, m, axis=1)":                   "[5, 2, 3, 3]",
	"tile(m, 2) + resize(x, 6)":            "[2, 6]",
	"laplacian(m, x)":                      "[2, 3]",
	"scan(rk4(m, m, x), m, 7)":             "[7, 2, 3]",
	"scan(a * m, m, a=x)":                  "[3, 2, 3]",
	"grad(sum(t * m), m)":                  "[2, 3]",
	"jacobian(jacobian(t * x, x), x)":      "[90, 3]",
	"[[1, 2, 3]] * arange(2)[:, None] + m": "[2, 3]",
}

func TestShapes(t *testing.T) {
	for text, want := range shapeOf {
		if e, faults := read(text); len(faults) > 0 {
			t.Errorf("%q: %s", text, faults[0].Message)
		} else if e.Shape.String() != want {
			t.Errorf("%q has the shape %v, want %s", text, e.Shape, want)
		}
	}
}

func TestANameHidesAConstant(t *testing.T) {
	e, _ := formula.Parse("pi")
	if formula.Check(e, formula.Shapes{"pi": of(5)}); e.Form != formula.Ref || e.Shape.Size() != 5 {
		t.Errorf("got %+v", e)
	}
}

func TestALongSumIsNotDeep(t *testing.T) {
	if e, faults := read("a" + strings.Repeat("+x", 30_000)); len(faults) > 0 || e.Shape.Size() != 3 {
		t.Errorf("got %v", faults)
	}
}

// A § stands where the caret must.
var faulty = map[string]string{
	"x §^ 2":                "pow(base, exponent)",
	"exp(x§**2)":            "pow(base, exponent)",
	"x §y":                  `expected an operator, but found "y"`,
	"(x + 1§":               `expected ")", but found the end`,
	"x +§":                  "expected a number",
	"§2x":                   "products as 2*x",
	"§0x1p4":                "not a decimal number",
	"§1e999":                "too large",
	"x[§a]":                 "take(v, ids)",
	"x[§99999999999999999]": "a whole number",
	"x§[3]":                 "the size is 3",
	"x§[-4]":                "the size is 3",
	"x§[2:2]":               "empty",
	"x[§::0]":               "step",
	"x §+ v":                `"+" has the shapes [3] and [4]`,
	"§dot(x, a)":            "[3] and [1]",
	"§matvec(m, v)":         "[2, 3] and [4]",
	"§matvec(x, x)":         "takes a matrix and a vector",
	"1 + §matmul(t, m)":     "matmul has the shapes [5, 2, 3] and [2, 3]",
	"§concat(m, x)":         "concat has the shapes [2, 3] and [3]",
	"§where(m, v, 0)":       "[2, 3] and [4]",
	"§reshape(t, 4, -1)":    "the 30 values of the shape [5, 2, 3]",
	"§transpose(t, 1, 0)":   "each of its 3 axes",
	"sum(m, axis=§2)":       "only the axes 0 to 1",
	"sum(m, §dim=1)":        `did you mean "axis"?`,
	"§grad(x, x)":           "use jacobian",
	"§scan(x[0], x, 3)":     "a next value of the shape [1], but x has the shape [3]",
	"§rk4(m, x, 0.1)":       "a slope of the shape [2, 3], but x has the shape [3]",
	"§rk4(x, x, m)":         "a step of the shape [2, 3]",
	"§scan(x, x)":           "needs its count",
	"scan(x, x, §0)":        "a whole number from 1",
	"scan(x, §2, 3)":        "a whole input, state or node",
	"scan(x, x, §x=m)":      "sets x twice",
	"scan(x, x, a=§m)":      "rows of the shape [3] for a",
	"scan(x, x, 2, a=§x)":   "2 steps, but 3 rows for a",
	"grad(a, x§[0])":        "a whole input or node",
	"§tahn(x)":              `did you mean "tanh"?`,
	"§sinc(x)":              "sin(pi*x) / (pi*x)",
	"§sgn(x)":               "sign(x)",
	"§max(x)":               "takes two arguments, but has 1",
	"§concat()":             "at least one",
	"§exp + 1":              "is a function",
	"sin(§y) + x":           `unknown name "y"`,
	"x §\xff":               `"\xff"`,

	"§" + strings.Repeat(" ", formula.MaxBytes) + "x": "64 KiB",
	strings.Repeat("-", formula.MaxDepth+1) + "§x":    "100 deep",
}

func TestFaults(t *testing.T) {
	for marked, want := range faulty {
		_, faults := read(strings.Replace(marked, "§", "", 1))
		if len(faults) != 1 {
			t.Errorf("%.40q has %d faults, want 1", marked, len(faults))
		} else if f := faults[0]; f.Offset != strings.Index(marked, "§") || !strings.Contains(f.Message, want) {
			t.Errorf("%.40q: got %q at %d, want %q", marked, f.Message, f.Offset, want)
		}
	}
}

func TestEveryFaultOfMeaningIsFound(t *testing.T) {
	if _, faults := read("p + lg(x) * x[7] + (x + v)"); len(faults) != 4 {
		t.Errorf("got %d faults, want 4", len(faults))
	}
}

func TestCaret(t *testing.T) {
	long := strings.Repeat("a+", 40)
	for text, want := range map[string]string{
		"a +\n\tgröße\t* y\n+ 1": "    größe * y\n            ^",
		"x + 重さ y":               "    x + 重さ y\n             ^",
		long + "y+" + long + "a": "    ..." + long[:48] + "y+" + long[:46] + "...\n    " + strings.Repeat(" ", 51) + "^",
	} {
		if _, faults := read(text); faults[0].Caret(text) != want {
			t.Errorf("got\n%s\nwant\n%s", faults[0].Caret(text), want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for marked := range faulty {
		f.Add(strings.Replace(marked[:min(len(marked), 200)], "§", "", 1))
	}
	for text := range shapeOf {
		f.Add(text)
	}
	f.Add("a * (1 - exp(-a*x)) + sum(matvec(m, v[0:3]) * größe)")
	f.Fuzz(func(t *testing.T, text string) {
		e, faults := read(text)
		for _, fault := range faults {
			if caret := fault.Caret(text); strings.Count(caret, "\n") != 1 {
				t.Errorf("the caret is %q", caret)
			}
		}
		if len(faults) > 0 || slices.Contains(e.Names(), "hidden") {
			return
		}
		for part := range e.All() {
			if part.Shape.Size() < 1 {
				t.Errorf("%s has the shape %v", prefix(part), part.Shape)
			}
		}
	})
}
