package explain

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
)

// notation is a language for drawing graphs. Its formats take a node's number and its label, or the
// numbers of a link's two ends and its label. Numbers keep users' names from being read as keywords.
type notation struct {
	head, tail          string
	input, node, output string
	link, slicedLink    string
	laterLink           string // to a state, from what it holds at the next step
	lineBreak           string
	escape              *strings.Replacer
}

var (
	mermaid = notation{
		head:       "flowchart LR\n",
		input:      `n%d(["%s"])`,
		node:       `n%d["%s"]`,
		output:     `n%d[["%s"]]`,
		link:       `n%d --> n%d`,
		slicedLink: `n%[1]d -->|"%[3]s"| n%[2]d`,
		laterLink:  `n%d -.->|"%[3]s"| n%[2]d`,
		lineBreak:  "<br/>",
		escape:     strings.NewReplacer("*", "#42;", "<", "#lt;", ">", "#gt;", `"`, "#quot;"), // labels are Markdown and HTML
	}
	dot = notation{
		head:       "digraph network {\n  rankdir=LR;\n  node [shape=box];\n",
		tail:       "}\n",
		input:      `n%d [label="%s", style=rounded];`,
		node:       `n%d [label="%s"];`,
		output:     `n%d [label="%s", peripheries=2];`,
		link:       `n%d -> n%d;`,
		slicedLink: `n%d -> n%d [label="%s"];`,
		laterLink:  `n%d -> n%d [label="%s", style=dashed, constraint=false];`,
		lineBreak:  `\n`,
		escape:     strings.NewReplacer(`"`, `\"`, `\`, `\\`),
	}
)

// WriteMermaid draws d as a Mermaid flowchart.
func WriteMermaid(w io.Writer, d *desc.Description) error { return mermaid.draw(w, d) }

// WriteDot draws d in the language of Graphviz.
func WriteDot(w io.Writer, d *desc.Description) error { return dot.draw(w, d) }

func (no notation) draw(w io.Writer, d *desc.Description) error {
	if err := ir.Check(d); err != nil {
		return err
	}
	b := bytes.NewBufferString(no.head)
	line := func(format string, args ...any) { fmt.Fprintf(b, "  "+format+"\n", args...) }
	nodes, numbers := describeNodes(d), map[*desc.Node]int{}
	for i, n := range nodes {
		numbers[n.source] = i
		shape := no.node
		if n.Kind == desc.Input || n.Kind == desc.State {
			shape = no.input
		} else if n.Output {
			shape = no.output
		}
		lines := label(n)
		for k, text := range lines {
			lines[k] = no.escape.Replace(text)
		}
		line(shape, i, strings.Join(lines, no.lineBreak))
	}
	for i, n := range nodes {
		for _, from := range sources(n.source) {
			switch part := oneLine(strings.TrimPrefix(from.String(), from.Node.Name)); {
			case n.Kind == desc.State:
				line(no.laterLink, numbers[from.Node], i, strings.TrimSpace("next "+part))
			case part != "":
				line(no.slicedLink, numbers[from.Node], i, part)
			default:
				line(no.link, numbers[from.Node], i)
			}
		}
	}
	b.WriteString(no.tail)
	_, err := b.WriteTo(w)
	return err
}

func label(n node) []string {
	const longestFormula = 40
	lines := []string{fmt.Sprint(n.Name, " ", n.source.Shape), strings.Join(traits(n.source, false), ", ")}
	if text := oneLine(n.source.Text); text != "" && len(text) <= longestFormula && n.source.Like == nil {
		lines = append(lines, text)
	}
	if n.Operations > 0 {
		lines = append(lines, counted(int(n.Operations), "operation"))
	}
	return lines
}
