package schedule

import (
	"fmt"
	"io"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
)

// Dump prints the graph of each function for one row, and then what each pass makes of it.
func Dump(w io.Writer, d *desc.Description) error {
	p, err := prepare(d, nil)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, f := range p.Functions {
		if f.rows == batch || f.rows == stream {
			continue
		}
		section := func(pass, body string) { fmt.Fprintf(&text, "== %s: %s ==\n%s\n", f.Name, pass, body) }
		rows := 1
		if f.rows == window {
			rows = d.Window
		}
		b, err := p.build(f, rowsOf(rows))
		if err != nil {
			return err
		}
		section("graph", listing(b.roots()))
		if _, err := machine(d).Schedule(b.Function, section); err != nil {
			return err
		}
	}
	_, err = io.WriteString(w, text.String())
	return err
}

func listing(roots []*graph.Value) string {
	var text strings.Builder
	label := ""
	for _, v := range graph.Order(roots...) {
		if v.Label.String() != label && v.Op.Class() != graph.Leaf {
			label = v.Label.String()
			fmt.Fprintf(&text, "# %v\n", label)
		}
		fmt.Fprintln(&text, v)
	}
	return text.String()
}
