package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

type rewrite struct{ from, to *formula.Expr }

func rewrites(pairs ...[2]string) (list []rewrite) {
	for _, pair := range pairs {
		list = append(list, rewrite{Formula(pair[0]), Formula(pair[1])})
	}
	return list
}

// idioms are the ways in which exporters spell out a function that nngen has a name for.
// Each is an identity of real numbers.
var idioms = rewrites(
	[2]string{"x * 1", "x"},
	[2]string{"x / 1", "x"},
	[2]string{"x - 0", "x"},
	[2]string{"pow(x, 1)", "x"},
	[2]string{"x * x", "pow(x, 2)"},
	[2]string{"x * (1 / y)", "x / y"},
	[2]string{"x * sigmoid(x)", "silu(x)"},
	[2]string{"log(exp(x) + 1)", "softplus(x)"},
	[2]string{"max(x, 0) + 0.01 * min(x, 0)", "leaky_relu(x)"},
	[2]string{"max(x, 0) + elu(min(x, 0))", "elu(x)"},
	[2]string{"erf(x * 0.7071067811865476)", "erf(x / 1.4142135623730951)"},
	[2]string{"1 - erf(-x / k)", "erf(x / k) + 1"},
	[2]string{"x * (erf(x / 1.4142135623730951) + 1) * 0.5", "gelu(x)"},
	[2]string{"x * 0.5 * (erf(x / 1.4142135623730951) + 1)", "gelu(x)"},
	[2]string{"x * (0.5 * (erf(x / 1.4142135623730951) + 1))", "gelu(x)"},
	[2]string{"x * (0.5 * erf(x / 1.4142135623730951) + 0.5)", "gelu(x)"},
	[2]string{"exp(x) / sum(exp(x))", "softmax(x)"},
	[2]string{"log(softmax(x))", "log_softmax(x)"},
)

// spelledOutNorm is layer normalisation as it was exported before it had an operator.
var spelledOutNorm = Formula("(x - mean(x)) / sqrt(mean(pow(x - mean(x), 2)) + epsilon)")

// recognize replaces idioms, innermost first, and returns what stands for each root.
func (m matcher) recognize(roots []*Term) []*Term {
	order, _ := inOrder(roots)
	return replaceAll(order, roots, func(t *Term) *Term {
		for _, idiom := range idioms {
			if bound, ok := m.find(idiom.from, t); ok {
				replacement := instantiate(idiom.to, bound)
				if idiom.to.Form == formula.Call {
					replacement.Origin = Origin{Paths: t.Origin.Paths, Operation: replacement.function}
				}
				return replacement
			}
		}
		if bound, ok := m.find(spelledOutNorm, t); ok {
			if epsilon, ok := bound["epsilon"].number(); ok && epsilon > 0 {
				return &Term{form: layerNorm, size: t.size, args: []*Term{bound["x"]}, epsilon: epsilon, Origin: t.Origin}
			}
		}
		return t
	})
}

// replaceAll puts replace(t) in the place of each term in order, whose arguments are replaced by then.
func replaceAll(order, roots []*Term, replace func(*Term) *Term) []*Term {
	replaced := make(map[*Term]*Term, len(order))
	for _, t := range order {
		for i, arg := range t.args {
			t.args[i] = replaced[arg]
		}
		for i, s := range t.spans {
			t.spans[i].of = replaced[s.of]
		}
		replaced[t] = replace(t)
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		roots[i] = replaced[root]
	}
	return roots
}

// choices are the selections that need no comparison; "if_greater(a, b, p, q)" is p where a > b,
// else q. Both sides are equal where a = b, so each serves for ≥ too.
var choices = rewrites(
	[2]string{"if_greater(a, b, a, b)", "max(a, b)"},
	[2]string{"if_greater(a, b, b, a)", "min(a, b)"},
	[2]string{"if_greater(x, 0, x, k * x)", "max(x, 0) + k * min(x, 0)"},
	[2]string{"if_greater(0, x, k * x, x)", "max(x, 0) + k * min(x, 0)"},
	[2]string{"if_greater(x, 0, x, exp(x) - 1)", "elu(x)"},
	[2]string{"if_greater(0, x, k * (exp(x) - 1), x)", "max(x, 0) + k * elu(min(x, 0))"},
	[2]string{"if_greater(x, 0, x, k * (exp(x) - 1))", "max(x, 0) + k * elu(min(x, 0))"},
	[2]string{"if_greater(x, 0, x, k * elu(x))", "max(x, 0) + k * elu(min(x, 0))"},
	[2]string{"if_greater(x, 0, x, exp(min(x, 0)) - 1)", "elu(x)"},
)

// PyTorch guards softplus against overflow by giving x itself beyond a threshold of 20.
// There the two differ by a part in 10¹⁰, and the guarded branch is the function that is meant.
const softplusThreshold = 20

var guardedSoftplus = []*formula.Expr{
	Formula("if_greater(x, limit, x, softplus(x))"),
	Formula("if_greater(x * beta, limit, x, softplus(x * beta) / beta)"),
	Formula("if_greater(x * 1, limit, x, softplus(x))"),
}

// IfGreater is then where a > b and otherwise elsewhere, if formulas can say that.
func (d *Draft) IfGreater(a, b, then, otherwise *Term) (*Term, bool) {
	choice, m := newCall("if_greater", a, b, then, otherwise), matcher{exact: true}
	for _, c := range choices {
		if bound, ok := m.find(c.from, choice); ok {
			return d.add(*instantiate(c.to, bound)), true
		}
	}
	limit, _ := b.number()
	return otherwise, limit >= softplusThreshold && slices.ContainsFunc(guardedSoftplus, func(guard *formula.Expr) bool {
		_, ok := m.find(guard, choice)
		return ok
	})
}
