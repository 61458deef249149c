package schedule_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/schedule"
)

func TestParseRefusesWeightsThatDoNotFit(t *testing.T) {
	source := []byte(`
		input = [{ name = "x", size = 2 }]
		node.y = { from = "x", units = 1 }`)
	for want, bias := range map[string][]float64{"has 0 values": nil, "has 2 values": {1, 2}, "holds NaN": {math.NaN()}} {
		_, err := schedule.Parse("net.toml", source, map[string][]float64{"y.weight": {1, 2}, "y.bias": bias})
		if !strings.Contains(fmt.Sprint(err), `net.toml: tensor "y.bias" `+want) {
			t.Errorf("a bias of %v gives %v", bias, err)
		}
	}
}
