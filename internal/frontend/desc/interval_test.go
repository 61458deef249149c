package desc

import (
	"fmt"
	"testing"
)

func withOutput(t *testing.T, y, rest string) *Description {
	d, err := Parse("net.toml", []byte(`input = [{ name = "x", size = 3 }]
node.z = { from = "x", units = 3 }
node.y = `+y+"\n"+rest))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func formulaOf(value string) string {
	return fmt.Sprintf(`{ kind = "formula", value = %q, params = { k = { start = 1, min = 0 } } }`, value+" + 0*k + 0*z")
}

func TestReach(t *testing.T) {
	for y, want := range map[string]string{
		`{ from = "z", units = 1 }`:                              "{-Inf +Inf}",
		`{ from = "z", units = 1, activation = "softplus" }`:     "{0 +Inf}",
		`{ from = "z", units = 1, activation = "5*tanh(x)" }`:    "{-5 5}",
		`{ kind = "gru", from = "z", units = 1, stream = true }`: "{-1 1}",
		formulaOf("1 / (1 + exp(-z))"):                           "{0 1}",
		formulaOf("k * z * z"):                                   "{-Inf +Inf}",
		formulaOf("k * pow(z, 2) + 1"):                           "{1 +Inf}",
		formulaOf("-log(1 + exp(z))"):                            "{-Inf 0}",
		formulaOf("clip(z, -2, 7)"):                              "{-2 7}",
		formulaOf("concat(sigmoid(z[:1]), 2*sin(z[1:]))"):        "{-2 2}",
	} {
		if got := fmt.Sprint(withOutput(t, y, "").Outputs[0].Reach()); got != want {
			t.Errorf("%s reaches %s, want %s", y, got, want)
		}
	}
}

func TestWhatIsTakenAsLogits(t *testing.T) {
	for _, c := range []struct {
		y, rest string
		want    LossKind
	}{
		{`{ from = "z", units = 3 }`, "", CrossEntropy},
		{`{ from = "z", units = 1 }`, "", BinaryCrossEntropy},
		{`{ kind = "formula", value = "log_softmax(z)" }`, "", CrossEntropy},
		{`{ from = "z", units = 3 }`, `loss.kind = "binary_cross_entropy"`, BinaryCrossEntropy},
		{`{ from = "z", units = 3 }`, `loss.kind = "sse"`, SSE},
		{`{ from = "z", units = 3, standardize = true }`, "", SSE},
		{`{ from = "z", units = 3, activation = "sigmoid" }`, "", SSE},
		{`{ kind = "formula", value = "exp(z) / sum(exp(z))" }`, "", SSE},
	} {
		d := withOutput(t, c.y, c.rest)
		if d.TakeAsLogits(); d.Loss.Kind != c.want || d.GivesLogits() != (c.want != SSE) {
			t.Errorf("%s %s has the loss %s", c.y, c.rest, d.Loss.Kind)
		}
	}
}
