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

func load(t *testing.T, head string) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(head+network))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func report(t *testing.T, head string) *explain.Report {
	t.Helper()
	r, err := explain.New(load(t, head))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// requireText ignores how the columns are aligned.
func requireText(t *testing.T, r *explain.Report, wanted ...string) {
	t.Helper()
	text := written(t, r.WriteText)
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestText(t *testing.T) {
	requireText(t, report(t, ""),
		"net.toml: 3 inputs, 400 outputs, 1,207 weights (7 frozen), float32, sse loss",
		"end dense, tanh graph[0:2] 400 1,200 weight [400, 2], bias [400]",
		"edge formula, frozen, output end, graph 400 1 k [1]",
		"Gradient reverse",
		"Gradient 1,438,800 320,800 reverse is 4.5 times cheaper",
		"JacobianW 480,000 480,000 reverse, which a tie goes to",
	)
	requireText(t, report(t, "mode = 'forward'"), "Gradient 1,438,800 320,800 forward, because mode says so; reverse is 4.5 times cheaper")
}

func TestTextWithTimings(t *testing.T) {
	r := report(t, "")
	r.Measured = &measure.Timings{Backend: "neon", Times: map[desc.Product]measure.Time{
		desc.GenGradient:  {Reverse: 12.34},
		desc.GenJacobianW: {Forward: 1000, Reverse: 2500},
	}}
	requireText(t, r, "(neon;", "Gradient too costly to try 12.3 ns", "JacobianW 1,000 ns 2,500 ns forward is 2.5 times faster a tie")
}

func TestJSON(t *testing.T) {
	r := report(t, "generate = ['jvp']")
	written(t, r.WriteText) // which must leave the report as it is
	var got struct {
		Trainable int
		Costs     map[string]map[string]any
		Functions []struct{ Name, Mode string }
	}
	if err := json.Unmarshal([]byte(written(t, r.WriteJSON)), &got); err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"forward": 1438800.0, "reverse": 320800.0, "mode": "reverse"}
	if !cmp.Equal(got.Costs["gradient"], want) || got.Trainable != 1200 || len(got.Functions) != 1 || got.Functions[0].Mode != "forward" {
		t.Errorf("got %+v", got)
	}
}

func TestDrawings(t *testing.T) {
	d := load(t, "")
	got := written(t, func(w io.Writer) error { return explain.WriteMermaid(w, d) }) +
		written(t, func(w io.Writer) error { return explain.WriteDot(w, d) })
	want := `flowchart LR
  n0(["graph [3]<br/>input, standardized"])
  n1["end [400]<br/>dense, tanh"]
  n2[["edge [400]<br/>formula, frozen<br/>k #42; end #42; graph[2]"]]
  n0 -->|"[0:2]"| n1
  n1 --> n2
  n0 --> n2
digraph network {
  rankdir=LR;
  node [shape=box];
  n0 [label="graph [3]\ninput, standardized", style=rounded];
  n1 [label="end [400]\ndense, tanh"];
  n2 [label="edge [400]\nformula, frozen\nk * end * graph[2]", peripheries=2];
  n0 -> n1 [label="[0:2]"];
  n1 -> n2;
  n0 -> n2;
}
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
