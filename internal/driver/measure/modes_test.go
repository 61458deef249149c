package measure

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func perceptron(t *testing.T, head string, inputs, hidden, outputs int) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", fmt.Appendf(nil, `%s
input = [{ name = "x", size = %d }]
node.g = { from = "x", units = %d, activation = "tanh" }
node.h = { from = "g", units = %[3]d, activation = "tanh" }
node.y = { from = "h", units = %d }`, head, inputs, hidden, outputs))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestModesTimesEveryDerivative(t *testing.T) {
	timings, err := Modes(t.Context(), perceptron(t, "weights = 'absent.safetensors'\nlabels = ['a', 'b']", 2, 3, 2))
	if err != nil {
		t.Fatal(err)
	}
	if len(timings.Times) != 3 || timings.Times[desc.GenJacobianX].Mixed == 0 || timings.Backend == "" {
		t.Errorf("got %+v", timings)
	}
	for product, time := range timings.Times {
		if time.Faster() == "" {
			t.Errorf("%s: got %+v", product, time)
		}
	}
}

func TestWhatIsTooCostlyIsLeftOut(t *testing.T) {
	got := fmt.Sprint(affordable(perceptron(t, "", 784, 2048, 100)))
	if want := "map[mixed:[jacobian_x] reverse:[gradient jacobian_x]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	_, err := Modes(t.Context(), perceptron(t, "generate = ['forward']", 2, 3, 2))
	if err == nil || !strings.Contains(err.Error(), "nothing to time") {
		t.Errorf("got %v", err)
	}
}
