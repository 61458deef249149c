package formula_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

type scope map[string][]int

func (s scope) Shape(name string) ([]int, bool) {
	shape, ok := s[name]
	return shape, ok
}

func (scope) Suggest(string) string { return "try another" }

var names = scope{"a": {1}, "x": {3}, "v": {4}, "m": {2, 3}, "func": {1}, "größe": {2}, "sum": {2}, "hidden": nil}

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
		return fmt.Sprintf("%s[%d:%d]", prefix(e.Args[0]), e.Start, e.End)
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
		{"-x[0] * -+-a", "(* (neg x[0:1]) (neg (neg a)))", 1},
		{"010 + .5 + 5. + 1E-2 + 1_000", "(+ (+ (+ (+ 10 0.5) 5) 0.01) 1000)", 1},
		{"1e+2-1", "(- 100 1)", 1},
		{"a\n+\r\n\tfunc", "(+ a func)", 1},
		{"pi * größe", "(* 3.142 größe)", 2},
		{"sum(sum)", "(sum sum)", 1},
		{"concat(v[1:], v[:1], v[:], v[01:3][1],)", "(concat v[1:4] v[0:1] v[0:4] v[1:3][1:2])", 9},
		{"matvec(m, x)[1]", "(matvec m x)[1:2]", 1},
		{"dot(x, x) * softmax(v)", "(* (dot x x) (softmax v))", 4},
		{"x + hidden[9]", "(+ x hidden[9:10])", 0},
		{strings.Repeat("(", formula.MaxDepth) + "x" + strings.Repeat(")", formula.MaxDepth), "x", 3},
	} {
		e, faults := read(c.text)
		if len(faults) > 0 {
			t.Errorf("%q: %s", c.text, faults[0].Message)
		} else if got := prefix(e); got != c.want || e.Size != c.size {
			t.Errorf("%q is %s of size %d, want %s of size %d", c.text, got, e.Size, c.want, c.size)
		}
	}
}

func TestANameHidesAConstant(t *testing.T) {
	e, _ := formula.Parse("pi")
	if formula.Check(e, scope{"pi": {5}}); e.Form != formula.Ref || e.Size != 5 {
		t.Errorf("got %+v", e)
	}
}

func TestALongSumIsNotDeep(t *testing.T) {
	if e, faults := read("a" + strings.Repeat("+x", 30_000)); len(faults) > 0 || e.Size != 3 {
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
	"x[§-1]":                "whole number from 0",
	"x[§a]":                 "whole number from 0",
	"x[§99999999999999999]": "whole number from 0",
	"x§[3]":                 "the size is 3",
	"x§[1:4]":               "the size is 3",
	"x§[2:2]":               "is empty",
	"x §+ v":                "3 values on its left and 4 on its right",
	"§dot(x, a)":            "3 and 1 values",
	"§matvec(m, v)":         "3 columns and a vector of 4",
	"matvec(§x, x)":         "must be a matrix parameter",
	"2 * §m":                "only matvec can read",
	"§m[0]":                 "only matvec can read",
	"§tahn(x)":              `did you mean "tanh"?`,
	"§tan(x)":               "sin(x) / cos(x)",
	"§max(x)":               "takes two arguments, but has 1",
	"§concat()":             "at least one",
	"§exp + 1":              "is a function",
	"sin(§y) + x":           `unknown name "y"; try another`,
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
			if part.Size < 1 {
				t.Errorf("%s has size %d", prefix(part), part.Size)
			}
		}
	})
}
