package table

import "slices"

// Names reports whether some columns are those of p's name.
func (p Port) Names(columns []string) bool {
	return slices.ContainsFunc(forms[:], func(form func(string) string) bool { return len(p.columnsAmong(columns, form)) == p.Size })
}
