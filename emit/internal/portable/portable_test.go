package portable

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// These tests hold the form of what is printed. Those of package emit compile and run it.

func source(code jen.Code) string { return fmt.Sprintf("%#v", code) }

func named(name string) expr { return expr{jen.Id(name), atom} }

func TestEachPrimitiveHasASpelling(t *testing.T) {
	for op := range graph.Elementwise.Ops() {
		if operators[op].token == "" && op != graph.Neg && builtins[op] == "" && tuned[op] == "" && op.InMath() == "" {
			t.Errorf("%v is neither in package math nor in a table of expr.go", op)
		}
	}
}

func TestExpressions(t *testing.T) {
	single, double := &Printer{Precision: desc.Float32}, &Printer{Precision: desc.Float64}
	of := func(op graph.Op, args ...expr) expr { return single.apply(op, args) }
	a, b, c := named("a"), named("b"), named("c")
	for want, e := range map[string]expr{
		// Floating-point sums do not associate, so their order must survive.
		"a + b + c":   of(graph.Add, of(graph.Add, a, b), c),
		"a + (b + c)": of(graph.Add, a, of(graph.Add, b, c)),
		"a / (b * c)": of(graph.Div, a, of(graph.Mul, b, c)),
		"(a - b) * c": of(graph.Mul, of(graph.Sub, a, b), c),
		"a*b - c":     of(graph.Sub, of(graph.Mul, a, b), c),
		"-(-a)":       of(graph.Neg, of(graph.Neg, a)),
		"a - -2":      of(graph.Sub, a, single.number(-2)),

		"max(a, b)":   of(graph.Max, a, b),
		"nnExpF32(a)": of(graph.Exp, a),
		"nnExpF64(a)": double.apply(graph.Exp, []expr{a}),
		"float32(math.Mod(float64(a), float64(b)))": of(graph.Mod, a, b),
		"math.Mod(a, b)": double.apply(graph.Mod, []expr{a, b}),

		"0.33333334":            single.number(1.0 / 3),
		"0.3333333333333333":    double.number(1.0 / 3),
		"float32(math.Inf(-1))": single.number(-1e300),
		"math.NaN()":            double.number(math.NaN()),
		"math.Copysign(0, -1)":  double.number(math.Copysign(0, -1)),
	} {
		if got := source(e.Code); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func read(operand int) kernel.Expr { return kernel.Expr{Op: graph.Read, Operand: operand} }

func of(op graph.Op, args ...int) kernel.Expr { return kernel.Expr{Op: op, Args: args} }

// mapping stores its last expression for each of n neighbouring elements of one operand.
func mapping(n int, exprs ...kernel.Expr) *kernel.Kernel {
	return &kernel.Kernel{
		Extent:   []int{n, 1, 1},
		Operands: []kernel.Operand{{Strides: []int{1, 0, 0}}, {Strides: []int{1, 0, 0}}},
		Exprs:    append([]kernel.Expr{read(1)}, exprs...),
		Stores:   []kernel.Store{{Expr: len(exprs)}},
	}
}

// product is a matrix times a vector, with the matrix contiguous along the results.
func product(results, terms int) *kernel.Kernel {
	return &kernel.Kernel{
		Extent:   []int{results, 1, terms},
		Operands: []kernel.Operand{{Strides: []int{1, 0, 0}}, {Strides: []int{1, 0, results}}, {Strides: []int{0, 0, 1}}},
		Exprs:    []kernel.Expr{read(1), read(2), of(graph.Mul, 0, 1), of(graph.Sum, 2)},
		Stores:   []kernel.Store{{Expr: 3}},
	}
}

func with(k *kernel.Kernel, change func(*kernel.Kernel)) *kernel.Kernel {
	change(k)
	return k
}

func TestKernels(t *testing.T) {
	for name, c := range map[string]struct {
		kernel *kernel.Kernel
		counts map[string]int
	}{
		"bounds are checked before the loop": {
			mapping(20, of(graph.Tanh, 0)),
			map[string]int{"(*[20]float32)(": 2, "outs[i] = nnTanhF32(as[i])": 1},
		},
		"a value with two uses is computed once": {
			mapping(20, of(graph.Tanh, 0), of(graph.Mul, 1, 1)),
			map[string]int{"nnTanhF32": 1, "v0 * v0": 1},
		},
		"light work is unrolled, and a second loop takes the rest": {
			mapping(10, of(graph.Neg, 0)),
			map[string]int{"i < 8; i += 4": 1, "outs[i+3] = -as[i+3]": 1, "i := 8; i < 10; i++": 1},
		},
		"a length that varies is a parameter": {
			with(mapping(20, of(graph.Neg, 0)), func(k *kernel.Kernel) { k.Varying = []kernel.Axis{kernel.Lanes} }),
			map[string]int{"n int": 1, "i < n": 1, "20": 0},
		},
		"a store may add, and clear its padding": {
			with(mapping(5, of(graph.Neg, 0)), func(k *kernel.Kernel) { k.Stores[0].Add, k.Stores[0].Pad = true, 3 }),
			map[string]int{"outs[i] += -as[i]": 1, "clear(out[5:][:3])": 1},
		},
		"several sums share each load of the vector": {
			product(12, 9),
			map[string]int{"i < 12; i += 6": 1, "bk := bs[k]": 1, "sum5 += ak[5] * bk": 1, "sum6": 0},
		},
		"a maximum starts from −∞": {
			with(product(1, 9), func(k *kernel.Kernel) { k.Exprs[3].Op = graph.Maximum }),
			map[string]int{"math.Inf(-1)": 1, "sum0 = max(sum0, as[k]*bs[k])": 1},
		},
	} {
		printed := source((&Printer{Precision: desc.Float32}).kernel("f", c.kernel, nil))
		for text, want := range c.counts {
			if got := strings.Count(printed, text); got != want {
				t.Errorf("%s: %q occurs %d times, want %d, in\n%s", name, text, got, want, printed)
			}
		}
	}
}

func TestSmallKernelsThatDifferInSizeShareAFunction(t *testing.T) {
	p := &Printer{Precision: desc.Float32, CompactWork: 100}
	small, other := p.generalOf(product(3, 5)), p.generalOf(product(7, 4))
	if small.key != other.key || source(p.kernel("f", small.Kernel, small)) != source(p.kernel("f", other.Kernel, other)) {
		t.Error("two small products have different functions")
	}
	if got := fmt.Sprint(other.params, other.args); got != "[iEnd kEnd a_k] [7 4 7]" {
		t.Errorf("the parameters and arguments are %s", got)
	}
	if p.generalOf(product(3, 1)).key == small.key {
		t.Error("a product without a loop over terms shares the function of one that has it")
	}
	if p.generalOf(product(11, 10)) != nil {
		t.Error("a large product has no function of its own")
	}
}

func TestNamesFromTheDescriptionStayApart(t *testing.T) {
	taken := names{}
	got := fmt.Sprint([]string{
		taken.claim("a.b_c"), taken.claim("a_b.c"),
		taken.buffer(graph.Label{Node: "for"}), taken.buffer(graph.Label{Node: "for"}), taken.buffer(graph.Label{Node: "for", Derivative: true}),
	})
	if want := "[a_b_c a_b_c_ for_1 for_2 for_d1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
