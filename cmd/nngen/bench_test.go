package main

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/measure"
)

func bench(t *testing.T, description, flags string) (b measure.Benchmark) {
	t.Helper()
	d := newDesk(t)
	d.write("net.toml", description)
	if err := json.Unmarshal([]byte(d.run("bench net.toml --json "+flags)), &b); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestBenchCallsEveryKindOfFunction(t *testing.T) {
	const every = `generate = ["forward", "gradient", "jacobian_x", "jacobian_w", "jvp", "vjp", "hessian_x", "hvp", "jacobian_x_batch", "vjp_batch"]`
	const stream = "window = 3\nstate = [{ name = 's', size = 1, next = 'y' }]"
	for head, functions := range map[string]int{every: 13, stream: 3} {
		b := bench(t, head+"\nbackends = []\nweights = 'absent.safetensors'"+neuron, "--profile 0")
		if len(b.Functions) != functions || b.Trained || b.Backend != "go" {
			t.Errorf("got %+v", b)
		}
		for _, f := range b.Functions {
			if f.Nanoseconds <= 0 || f.Rows < 1 {
				t.Errorf("got %+v", f)
			}
		}
	}
}

func TestBenchSharesTheTimeOutAmongTheNodes(t *testing.T) {
	f := bench(t, `
		generate = ["forward"]
		input = [{ name = "x", size = 300 }]
		node.wide__one = { from = "x", units = 300 }
		node.y = { from = "wide__one[0:2]", units = 1 }
		outputs = ["wide__one", "y"]`, "--only ForwardBatch --rows 5 --profile 300ms").Functions[0]
	total := 0.0
	for _, n := range f.Nodes {
		total += n.Nanoseconds
	}
	if first := f.Nodes[0]; f.Rows != 5 || first.Name != "wide__one" || first.Operations < 5*2*300*300 || math.Abs(total-f.Nanoseconds) > 1 {
		t.Errorf("got %+v", f)
	}
}

func TestBenchRefusals(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", neuron)
	d.refuses("bench net.toml --only Froward", `did you mean "Forward"?`)
	d.refuses("bench net.toml --rows 0", "at least 1")
	d.write("net.toml", "generate = ['codec']"+neuron)
	d.refuses("bench net.toml", "nothing to time")
}
