package schedule_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

func TestRefusalsGiveAGenerateLine(t *testing.T) {
	long := "input = [{ name = 'n0', size = 2 }]\n"
	for i := range 6000 {
		long += fmt.Sprintf("node.n%d = { from = 'n%d', units = 2, activation = 'tanh' }\n", i+1, i)
	}
	for source, wants := range map[string][]string{
		long: {"the limit is 100,000", `generate = ["forward", "gradient", "codec"]`},
		`generate = ["forward", "gradient", "jacobian_x", "codec"]
		input = [{ name = "x", shape = [3, 128, 128] }]
		node.y = { kind = "conv", from = "x", channels = 16, kernel = 3 }`: {"JacobianX would need 46.5 GiB", `generate = ["forward", "gradient", `},
	} {
		d := mustParse(t, source)
		_, err := schedule.Build(d, nil)
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got the error %v, want %q in it", err, want)
			}
		}
	}
}

// The rows are too large for the cache, and too few to be cut.
func TestAProductOfFewLongRowsIsPlanned(t *testing.T) {
	d := mustParse(t, `generate = ["forward"]
		input = [{ name = "x", shape = [40, 4096] }]
		node.y = { from = "x", units = 64, rowwise = true }`)
	if _, err := schedule.Build(d, nil); err != nil {
		t.Error(err)
	}
}

// Forward mode has the fewer products here, but would store a direction for each input at each input.
func TestAJacobianGetsTheModeThatFits(t *testing.T) {
	d := mustParse(t, `generate = ["jacobian_x"]
		input = [{ name = "x", shape = [6000, 5] }]
		node.y = { kind = "formula", value = "take(reshape(log_softmax(x, axis=1), -1), ids)", params = { ids = { shape = [100] } }, frozen = true }`)
	plan, err := schedule.Build(d, nil)
	if err != nil {
		t.Fatal(err)
	}
	if c := plan.Costs.JacobianX; c.Mode != desc.Forward || c.Compiled != desc.Reverse || plan.Function("JacobianX").Mode != desc.Reverse {
		t.Errorf("got %+v, want reverse mode in place of forward", c)
	}
}
