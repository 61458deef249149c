package emit_test

import (
	"fmt"
	"testing"
)

// Between them these are assembled by strided copies, by gathers and by long sums, and one has a Hessian without entries.
func TestSparseDerivatives(t *testing.T) {
	s := newSuite(t)
	for i, c := range [][3]string{
		{"[9, 11]", "pad(x, [[1, 1], [1, 1]], mode='wrap')", "a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] - 4 * x + x * x * x"},
		{"[7, 2]", "take(x, [0, 1, 2, 3, 6, 5, 0, 2]) - take(x, [4, 3, 5, 6, 1, 0, 2, 4])", "sum(tanh(norm(a, axis=1)))"},
		{"[40]", "sin(x[0] * x[1:])", "concat(sum(a * a), a)"},
		{"[20]", "x[1:] - 2 * x[:-1]", "3 * a"},
	} {
		d := s.parse(c[2], fmt.Sprintf(`generate = ["jacobian_x_sparse", "hessian_x_sparse"]
			input = [{ name = "x", shape = %s }]
			node.a = { kind = "formula", value = %q }
			node.y = { kind = "formula", value = %q }`, c[0], c[1], c[2]))
		d.Precision = precisions[(i+1)%2]
		s.exercise(d, 1)
	}
	s.run()
}
