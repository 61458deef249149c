package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Port is an input of the network.
type Port struct {
	Name string
	Size int
}

// fillPorts orders the columns that fill the input. A port reads the columns of its name, and the others
// share the rest in the file's order. indexed tells that the first column is a data frame's index.
func (s Schema) fillPorts(free []string, indexed bool) ([]string, error) {
	named, rest, wanted := make([][]string, len(s.Ports)), free, s.NumInputs
	for _, form := range forms {
		for i, p := range s.Ports {
			if own := p.columnsAmong(rest, form); named[i] == nil && len(own) == p.Size {
				named[i], rest, wanted = own, without(rest, own), wanted-p.Size
			}
		}
	}
	if indexed && len(rest) == wanted+1 && rest[0] == free[0] {
		rest = rest[1:]
	}
	if wanted > 0 && len(rest) != wanted {
		return nil, fmt.Errorf("the network has %s, but the table has %s besides the target and the ignored ones: %s; "+
			"change the input's size, or target or ignore in [train]",
			Count(s.NumInputs, "input"), Count(len(free), "column"), diag.Join(free, "and"))
	}
	if wanted == s.NumInputs {
		return rest, nil
	}
	for i, p := range s.Ports {
		if named[i] == nil {
			named[i], rest = rest[:p.Size], rest[p.Size:]
		}
	}
	return slices.Concat(named...), nil
}

// columnsAmong picks the columns of p's name. For a port of several values, a number follows it: speed_1, speed_2.
func (p Port) columnsAmong(names []string, form func(string) string) (own []string) {
	stem := form(p.Name)
	for _, name := range names {
		number, ok := strings.CutPrefix(form(name), stem)
		if ok && (p.Size == 1 && number == "" || p.Size > 1 && cells.IsDigits(number)) {
			own = append(own, name)
		}
	}
	return own
}

// InPortOrder lists the columns that a network was trained on in the order in which its ports would now take them.
func (s Schema) InPortOrder(trained []string) []string {
	if ordered, err := s.fillPorts(trained, false); err == nil {
		return ordered
	}
	return trained
}
