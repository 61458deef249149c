package ir_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
)

// formulaNodes describes the inputs x and us, and a node for each "name = formula". The last is the output.
func formulaNodes(nodes ...string) string {
	var text, name string
	for _, node := range nodes {
		var value string
		name, value, _ = strings.Cut(node, " = ")
		text += fmt.Sprintf("node.%s = { kind = \"formula\", value = %q }\n", name, value)
	}
	return fmt.Sprintf(`input = [{ name = "x", size = 2 }, { name = "us", shape = [3, 2] }]
		outputs = [%q, "all"]
		node.all = { kind = "formula", value = "sum(x) + sum(us)" }
		%s`, name, text)
}

func outputOf(t *testing.T, nodes ...string) []float64 {
	t.Helper()
	m, err := ir.Parse("net.toml", []byte(formulaNodes(nodes...)))
	if err != nil {
		t.Fatal(err)
	}
	if err := graph.Verify(m.Y); err != nil {
		t.Fatal(err)
	}
	y := m.Forward(nil, []float64{0.8, -0.3, 0.5, -1, 0.25, 2, -0.7, 0.1})
	return y[:len(y)-1]
}

func expectAlike(t *testing.T, name string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*(1+math.Abs(b)) }) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestLoopsEqualTheirStepsWrittenOut(t *testing.T) {
	for name, c := range map[string]struct{ loop, written []string }{
		"a count": {
			[]string{"y = scan(sin(x[::-1]) * x, x, 3)"},
			[]string{"a = sin(x[::-1]) * x", "b = sin(a[::-1]) * a", "y = concat(a, b, sin(b[::-1]) * b)"},
		},
		"one step": {[]string{"y = scan(x * x, x, 1)"}, []string{"y = x * x"}},
		"rows for two nodes": {
			[]string{"u = us[0]", "v = us[0, 0]", "next = tanh(x * u) + v", "y = scan(next, x, u=us, v=us[::-1, 1])"},
			[]string{"a = tanh(x * us[0]) + us[2, 1]", "b = tanh(a * us[1]) + us[1, 1]", "y = concat(a, b, tanh(b * us[2]) + us[0, 1])"},
		},
		"a Runge–Kutta step": {
			[]string{"y = rk4(cos(x * x[::-1]), x, us[0])"},
			[]string{
				"a = cos(x * x[::-1])", "b = cos(prod(x + us[0]/2 * a))", "c = cos(prod(x + us[0]/2 * b))",
				"y = x + us[0]/6 * (a + 2*b + 2*c + cos(prod(x + us[0] * c)))",
			},
		},
		"a scan in a scan": {
			[]string{"u = us[0]", "y = scan(scan(sin(x) + u, x, 2)[-1] * u, x, u=us[:2])"},
			[]string{"a = (sin(sin(x) + us[0]) + us[0]) * us[0]", "y = concat(a, (sin(sin(a) + us[1]) + us[1]) * us[1])"},
		},
		"rows for what an inner loop works out anew": {
			[]string{"u = x * x", "y = scan(scan(x + u, x, 2)[-1], x, u=us[:2])"},
			[]string{"y = concat(x + 2*us[0], x + 2*us[0] + 2*us[1])"},
		},
		"a gradient in a scan": {
			[]string{"y = scan(x - grad(prod(x), x), x, 2)[-1]"},
			[]string{"a = x - x[::-1]", "y = a - a[::-1]"},
		},
		"the logarithm of what starts as a probability": {
			[]string{"p = sigmoid(x)", "y = scan(2 + log(p), p, 2)[-1]"},
			[]string{"y = 2 + log(2 + log(sigmoid(x)))"},
		},
	} {
		for _, derivative := range []string{"y", "jacobian(y, x)", "jacobian(sum(y), us)", "jacobian(grad(sum(y * y), us), x)", "laplacian(y, us)"} {
			last := "z = " + derivative
			expectAlike(t, name+": "+derivative, outputOf(t, append(c.loop, last)...), outputOf(t, append(c.written, last)...))
		}
	}
}

func TestLaplacianIsTheTraceOfTheHessian(t *testing.T) {
	for _, u := range []string{
		"sum(x)", "sum(us)", "sum(sin(us))", "prod(us)", "amax(us * us)", "norm(us)", "logsumexp(matvec(us, x))", "sum(softmax(us) * us)",
		"sum(gelu(matmul(us, transpose(us))))", "sum(softplus(-us) / (2 + silu(us[0])))", "sum(pow(2 + us, us[::-1]))", "sum(asinh(-us))",
		"sum(where(us > 0, sqrt(us), us * us))", "sum(tanh(take(us, [2, 2, 0])))", "sum(sigmoid(cumsum(us)))", "laplacian(cos(prod(us)), us)",
	} {
		trace := fmt.Sprintf("y = einsum('ii->', jacobian(grad(%s, us), us))", u)
		expectAlike(t, u, outputOf(t, fmt.Sprintf("y = laplacian(%s, us)", u)), outputOf(t, trace))
	}
}

func TestWhatALoopWorksOutAnewHasNoDerivative(t *testing.T) {
	_, err := ir.Parse("net.toml", []byte(formulaNodes("gain = x * x", "y = grad(sum(scan(gain * x, x, 4)), gain)")))
	if err == nil || !strings.HasPrefix(err.Error(), "net.toml:5: node y: it differentiates by gain, which changes") {
		t.Errorf("got %v", err)
	}
}

func TestNestedLoopsHaveALimit(t *testing.T) {
	nested := strings.Repeat("rk4(", 40) + "sin(x)" + strings.Repeat(", x, 0.1)", 40)
	_, err := ir.Parse("net.toml", []byte(formulaNodes("y = "+nested)))
	if err == nil || !strings.Contains(err.Error(), "nest fewer loops") {
		t.Errorf("got %v", err)
	}
}
