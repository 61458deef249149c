package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// structured draws a chain of stencils, gathers and small layers over the rows of a matrix, whose derivatives are mostly zeros.
func structured(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 20))
	rows, columns := 6+random.IntN(25), 1+random.IntN(3)
	ids := func() string {
		all := make([]string, rows)
		for i := range all {
			all[i] = fmt.Sprint(random.IntN(2*rows) - rows)
		}
		return "[" + strings.Join(all, ", ") + "]"
	}
	text := fmt.Sprintf(`precision = "float64" # constant derivatives are tables, rounded to it
		generate = ["jacobian_x", "hessian_x", "jacobian_x_sparse", "hessian_x_sparse"]
		input = [{ name = "n0", shape = [%d, %d] }]`, rows, columns)
	for i := range 2 + random.IntN(4) {
		forms := []string{
			"sin(A * B)", "A + B * B", "2 * A - B + 1", "tanh(A[::-1]) * B", "concat(A[1:], A[:1]) - 3 * B",
			"pad(A[1:] * A[:-1], [[1, 0], [0, 0]]) + B", "concat(B[:1], A[2:] - 2 * A[1:-1] + A[:-2], B[-1:])",
			"pad(A, [[2, 0], [0, 0]], mode='wrap')[:-2] * B", "take(A, " + ids() + ") - take(B, " + ids() + ")",
			"scatter_add(B, " + ids() + ", cos(A))", "A * sum(B * B, axis=1, keepdims=true)", "sin(A * B[0])",
			"scatter(B, " + ids() + ", cos(A))",
			"concat(sum(A * A, axis=0, keepdims=true), B[1:])", "where(A < B, A * A, B)", "rk4(sin(A[:, ::-1]), A, 0.1)",
			"gelu(A - B[::-1])", "gelu(A + B[0]) * B", "elu(-A) + silu(2 * B) * softplus(A)",
		}
		last, earlier := fmt.Sprint("n", i), fmt.Sprint("n", random.IntN(i+1))
		node := fmt.Sprintf("kind = 'formula', value = %q", strings.NewReplacer("A", last, "B", earlier).Replace(forms[random.IntN(len(forms))]))
		if random.IntN(8) == 0 {
			node = fmt.Sprintf("from = %q, units = %d, activation = 'tanh', rowwise = true", last, columns)
		}
		text += fmt.Sprintf("\nnode.n%d = { %s }", i+1, node)
	}
	return text
}

// Only the mode auto lets a dense product use its pattern.
func TestStructuredNetworksAgreeWithTheOracle(t *testing.T) {
	byPattern := 0
	for i := range *numSeeds {
		seed := *firstSeed + i
		d := mustParse(t, structured(seed))
		d.Mode = []desc.Mode{desc.Auto, desc.Auto, desc.Auto, desc.Forward, desc.Auto, desc.Reverse, desc.Mixed}[seed%7]

		for _, f := range agree(t, d, seed, 1).Functions {
			if f.Sweeps != nil && f.Sweeps.Pattern != nil && !strings.HasSuffix(f.Name, "Sparse") {
				byPattern++
			}
		}
	}
	if byPattern == 0 {
		t.Error("no dense product took the sweeps of its pattern")
	}
}

// GELU's derivative reads both x and x/√2. If those are columns of their own, the Hessian by the columns is not symmetric.
func TestSparseHessiansOfAFunctionWithItsOwnDerivative(t *testing.T) {
	for _, formula := range []string{"gelu(x[1:] + x[:-1])", "gelu(x[1:] - x[:-1]) * gelu(x[0] + x[1])", "gelu(x[1:] + x[0]) * x[0]"} {
		d := mustParse(t, fmt.Sprintf(`
			precision = "float64"
			generate = ["hessian_x", "hessian_x_sparse"]
			input = [{ name = "x", size = 40 }]
			node.y = { kind = "formula", value = %q }`, formula))
		for _, d.Mode = range []desc.Mode{desc.Auto, desc.Forward, desc.Reverse, desc.Mixed} {
			t.Run(fmt.Sprint(formula, " ", d.Mode), func(t *testing.T) { agree(t, d, 1, 1) })
		}
	}
}
