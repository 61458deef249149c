package explain_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nngen-go/nngen/internal/driver/explain"
	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// The names are keywords of Mermaid and of Graphviz.
const network = `
input = [{ name = "graph", size = 3, standardize = true }]
node.end = { from = "graph[0:2]", units = 400, activation = "tanh" }
node.edge = { kind = "formula", value = "k * end * graph[2]", params = { k = 2 }, frozen = true }
`

func parse(t *testing.T, src string) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func requireText(t *testing.T, r *explain.Report, wanted ...string) {
	t.Helper()
	requireWords(t, written(t, r.WriteText), wanted...)
}

// requireWords ignores how the columns are aligned.
func requireWords(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestText(t *testing.T) {
	requireText(t, explained(t, network),
		"net.toml: 3 inputs, 400 outputs, 1,207 weights (7 frozen), float32, sse loss",
		"end dense, tanh graph[0:2] [400] 2,000 1,200 weight [400, 2], bias [400]",
		"edge formula, frozen, output end, graph [400] 800 1 k [1]",
		"Gradient reverse",
		"by the theorems",
		"Gradient 1,438,800 320,800 reverse is 4.5 times cheaper",
		"JacobianW 480,000 480,000 reverse, which a tie goes to",
	)
	requireText(t, explained(t, "mode = 'forward'"+network), "Gradient 1,438,800 320,800 forward, because mode says so; reverse is 4.5 times cheaper")
}

func TestProductsSayWhetherTheyAreInIntegers(t *testing.T) {
	requireText(t, explained(t, `generate = ["forward"]
		outputs = ["whole", "raw", "half", "blocks", "deep"]
		input = [{ name = "x", shape = [8, 6, 6] }]
		[node]
		bytes = { kind = "formula", value = "quantize(x, 0.5, 0, 255)" }
		whole = { from = "bytes", units = 4, stored.weight = "int8" }
		raw = { from = "x", units = 4, stored.weight = "int8" }
		half = { from = "bytes", units = 4, stored.weight = "float16" }
		blocks = { from = "bytes", units = 4, stored.weight = { type = "int4", block = [1, 32] } }
		deep = { kind = "conv", from = "bytes", channels = 8, groups = 8, kernel = 3, stored.weight = "int8" }`),
		"whole integers raw floats what the weights multiply is not quantised",
		"half floats one factor is not in 8 bits", "blocks floats", "deep floats few of its terms lie side by side",
	)
}

func explained(t *testing.T, src string) *explain.Report {
	t.Helper()
	r, err := explain.New(parse(t, src))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func asJSON(t *testing.T, r *explain.Report) []byte {
	t.Helper()
	return []byte(written(t, func(w io.Writer) error { return explain.WriteJSON(w, r) }))
}

func TestMixedModeShowsItsCut(t *testing.T) {
	const waist = `
		generate = ["jacobian_x"]
		input = [{ name = "x", size = 64 }]
		node.h = { from = "x", units = 64 }
		node.code = { from = "h", units = 2 }
		node.wide = { from = "code", units = 64 }
		node.y = { from = "wide", units = 64 }`
	r := explained(t, waist)
	requireText(t, r, "JacobianX mixed", "mixed, cut at code (2 values), is")
	var got struct {
		Costs map[string]struct {
			Mode, Compiled string
			Cut            []string
		}
	}
	if err := json.Unmarshal(asJSON(t, r), &got); err != nil {
		t.Fatal(err)
	}
	if x := got.Costs["jacobian_x"]; x.Mode == "mixed" || x.Compiled != "mixed" || !cmp.Equal(x.Cut, []string{"code"}) {
		t.Errorf("got %+v", x)
	}
	requireText(t, explained(t, "mode = 'mixed'"+waist), "mixed, cut at code (2 values), because mode says so", "reverse, because it has no cut")
}

const stream = `
window = 4
input = [{ name = "x", shape = [2, 6] }]
state = [{ name = "past", shape = [3, 2], next = "y" }]
node.edges = { kind = "conv", from = "x", channels = 3, kernel = 3, stride = 2 }
node.y = { kind = "formula", value = "where(past < 1, edges, 0)" }
`

func TestShapesAndState(t *testing.T) {
	r := explained(t, stream)
	requireText(t, r, "6 values of state", "past state y [3, 2]", "edges conv, kernel 3, stride 2 x [3, 2] 72 21",
		"counted on the differentiated graph", "GradientWindow reverse")
	if text := written(t, r.WriteText); strings.Contains(text, "Jacobian") {
		t.Errorf("a network with state has no Jacobian:\n%s", text)
	}
	drawn := written(t, func(w io.Writer) error { return explain.WriteMermaid(w, parse(t, stream)) })
	for _, want := range []string{`n3 -.->|"next"| n1`, "where(past #lt; 1", "edges [3, 2]<br/>conv, kernel 3, stride 2<br/>72 operations"} {
		if !strings.Contains(drawn, want) {
			t.Errorf("no %q in:\n%s", want, drawn)
		}
	}
}

func TestBenchmarkSumsTheNodesThatItLeavesOut(t *testing.T) {
	b := &measure.Benchmark{Path: "net.toml", Backend: "avx2", Precision: desc.Float32, Functions: []*measure.Function{
		{Name: "JacobianW", Mode: desc.Reverse, Rows: 1, Operations: 7},
		{Name: "ForwardBatch", Rows: 4, Operations: 6000, Nanoseconds: 200, Samples: 250, Nodes: []measure.Node{
			{Name: "a", Operations: 4500, Nanoseconds: 150}, {Name: "b", Operations: 1000, Nanoseconds: 40}, {Name: "c", Operations: 500, Nanoseconds: 10},
		}},
	}}
	requireWords(t, written(t, func(w io.Writer) error { return explain.WriteBenchmark(w, b, 1) }),
		"JacobianW reverse 1 too costly to try 7", "ForwardBatch 4 200 ns 50.0 ns 6,000 30.0",
		"a 75.0% 150 ns 4,500 30.0 (2 more) 25.0% 50.0 ns 1,500 30.0")
}

func TestTextWithTimings(t *testing.T) {
	r := explained(t, network)
	r.Measured = &measure.Timings{Backend: "neon", Times: map[desc.Product]measure.Time{
		desc.GenGradient:  {Reverse: 12.34},
		desc.GenJacobianW: {Forward: 1000, Reverse: 2500},
	}}
	requireText(t, r, "(neon;", "Gradient too costly to try 12.3 ns", "JacobianW 1,000 ns 2,500 ns forward is 2.5 times faster reverse, which a tie")
}

func TestJSON(t *testing.T) {
	r := explained(t, "generate = ['jvp']"+network)
	written(t, r.WriteText) // which must leave the report as it is
	var got struct {
		Trainable int
		Costs     map[string]map[string]any
		Functions []struct{ Name, Mode string }
	}
	if err := json.Unmarshal(asJSON(t, r), &got); err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"forward": 1438800.0, "reverse": 320800.0, "mode": "reverse", "counted": "theorems", "compiled": "reverse"}
	if !cmp.Equal(got.Costs["gradient"], want) || got.Trainable != 1200 || len(got.Functions) != 1 || got.Functions[0].Mode != "forward" {
		t.Errorf("got %+v", got)
	}
}

func TestDrawings(t *testing.T) {
	d := parse(t, network)
	got := written(t, func(w io.Writer) error { return explain.WriteMermaid(w, d) }) +
		written(t, func(w io.Writer) error { return explain.WriteDot(w, d) })
	want := `flowchart LR
  n0(["graph [3]<br/>input, standardized<br/>9 operations"])
  n1["end [400]<br/>dense, tanh<br/>2,000 operations"]
  n2[["edge [400]<br/>formula, frozen<br/>k #42; end #42; graph[2]<br/>800 operations"]]
  n0 -->|"[0:2]"| n1
  n1 --> n2
  n0 --> n2
digraph network {
  rankdir=LR;
  node [shape=box];
  n0 [label="graph [3]\ninput, standardized\n9 operations", style=rounded];
  n1 [label="end [400]\ndense, tanh\n2,000 operations"];
  n2 [label="edge [400]\nformula, frozen\nk * end * graph[2]\n800 operations", peripheries=2];
  n0 -> n1 [label="[0:2]"];
  n1 -> n2;
  n0 -> n2;
}
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
