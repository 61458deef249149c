package explain

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// notation is a language for drawing graphs. Its formats take a node's number and its label, or the
// numbers of a link's two ends and its label. Numbers keep users' names from being read as keywords.
type notation struct {
	head, tail          string
	input, node, output string
	link, slicedLink    string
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
		lineBreak:  "<br/>",
		escape:     strings.NewReplacer("*", "#42;"), // labels are Markdown
	}
	dot = notation{
		head:       "digraph network {\n  rankdir=LR;\n  node [shape=box];\n",
		tail:       "}\n",
		input:      `n%d [label="%s", style=rounded];`,
		node:       `n%d [label="%s"];`,
		output:     `n%d [label="%s", peripheries=2];`,
		link:       `n%d -> n%d;`,
		slicedLink: `n%d -> n%d [label="%s"];`,
		lineBreak:  `\n`,
		escape:     strings.NewReplacer(), // no name or formula holds a quote or a backslash
	}
)

// WriteMermaid draws d as a Mermaid flowchart.
func WriteMermaid(w io.Writer, d *desc.Description) error { return mermaid.draw(w, d) }

// WriteDot draws d in the language of Graphviz.
func WriteDot(w io.Writer, d *desc.Description) error { return dot.draw(w, d) }

func (no notation) draw(w io.Writer, d *desc.Description) error {
	b := bytes.NewBufferString(no.head)
	line := func(format string, args ...any) { fmt.Fprintf(b, "  "+format+"\n", args...) }
	numbers := map[*desc.Node]int{}
	for i, n := range slices.Concat(d.Inputs, d.Nodes) {
		numbers[n] = i
		shape := no.node
		if n.Kind == desc.Input {
			shape = no.input
		} else if slices.Contains(d.Outputs, n) {
			shape = no.output
		}
		line(shape, i, no.escape.Replace(strings.Join(label(n), no.lineBreak)))
	}
	for _, n := range d.Nodes {
		for _, from := range n.From {
			if part := strings.TrimPrefix(from.String(), from.Node.Name); part != "" {
				line(no.slicedLink, numbers[from.Node], numbers[n], part)
			} else {
				line(no.link, numbers[from.Node], numbers[n])
			}
		}
	}
	b.WriteString(no.tail)
	_, err := b.WriteTo(w)
	return err
}

func label(n *desc.Node) []string {
	const longestFormula = 40
	lines := []string{fmt.Sprintf("%s [%d]", n.Name, n.Size), strings.Join(traits(n, false), ", ")}
	if text := strings.Join(strings.Fields(n.Text), " "); text != "" && len(text) <= longestFormula {
		lines = append(lines, text)
	}
	return lines
}
