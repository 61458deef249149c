package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

// placeTargets gives each output the targets of its name, and the others the rest in their order.
// Weights that were trained on the same targets keep their places.
func placeTargets(d *desc.Description, targets, trained []string) []string {
	if len(targets) != d.NumOutputs() {
		return targets
	}
	outputs := table.Schema{NumInputs: len(targets)}
	for _, name := range trained {
		outputs.Ports = append(outputs.Ports, table.Port{Name: name, Size: 1})
	}
	if placed := outputs.InPortOrder(targets); table.SameNames(placed, trained) {
		return placed
	}
	outputs.Ports = nil
	for _, n := range d.Outputs {
		outputs.Ports = append(outputs.Ports, table.Port{Name: n.Name, Size: n.Size})
	}
	return outputs.InPortOrder(targets)
}

// stray is an input that has no columns of its name, with those that it reads.
type stray struct {
	table.Port
	columns []desc.Column // part of a schema's
}

// strays lists the inputs that take their columns by the file's order, if there are several, which might be mixed up.
func strays(s table.Schema) (found []stray) {
	if len(s.Columns) != s.NumInputs {
		return nil
	}
	rest := s.Columns
	for _, p := range s.Ports {
		if !p.Names(table.Names(rest[:p.Size])) {
			found = append(found, stray{p, rest[:p.Size]})
		}
		rest = rest[p.Size:]
	}
	if len(found) < 2 {
		return nil
	}
	return found
}

// matchShortNames gives a stray input the one column whose name begins with its own, as T does temperature.
// The others keep their order.
func matchShortNames(strays []stray) {
	var free []desc.Column
	for _, s := range strays {
		free = append(free, s.columns...)
	}
	begins := func(s stray, c desc.Column) bool {
		return s.Size == 1 && strings.HasPrefix(strings.ToLower(c.Name), strings.ToLower(s.Name))
	}
	rivals := func(s stray, c desc.Column) bool {
		return slices.ContainsFunc(strays, func(other stray) bool { return other.Name != s.Name && begins(other, c) })
	}
	var unmatched []stray
	left := slices.Clone(free)
	for _, s := range strays {
		own := slices.DeleteFunc(slices.Clone(free), func(c desc.Column) bool { return !begins(s, c) })
		if len(own) != 1 || rivals(s, own[0]) {
			unmatched = append(unmatched, s)
			continue
		}
		s.columns[0], left = own[0], slices.DeleteFunc(left, func(c desc.Column) bool { return c.Name == own[0].Name })
	}
	for _, s := range unmatched {
		left = left[copy(s.columns, left):]
	}
}

// strayNotes tells what each stray input reads in the table at path.
func strayNotes(path string, strays []stray) []string {
	var readings []string
	for _, s := range strays {
		columns := diag.Quote(s.columns[0].Name)
		if s.Size > 1 {
			columns += " to " + diag.Quote(s.columns[s.Size-1].Name)
		}
		readings = append(readings, s.Name+" reads "+columns)
	}
	if readings == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s: no column has these inputs' names, so %s; if that is wrong, name the inputs after their columns, or list those as [[column]]",
		path, strings.Join(readings, ", "))}
}
