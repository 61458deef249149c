package desc

import "github.com/nngen-go/nngen/internal/frontend/diag"

func (r *reader) readLabels(top *table) {
	r.Labels, _ = top.distinct("labels")
	switch labels, size := len(r.Labels), r.outputSize(); {
	case labels == 0 || size == 0:
	case size == 1 && labels != 2:
		top.faultf("labels", "a lone output value needs 2 labels, and there are %d; list the one below ½ and then the one above", labels)
	case size > 1 && labels != size:
		top.faultf("labels", "the output has %d values, and labels has %d; give one label for each value", size, labels)
	}
}

func (r *reader) readColumns(top *table) {
	faults, width := r.faults.Len(), 0
	lines := map[string]int{}
	for _, t := range top.tables("column") {
		var c Column
		t.require("name", `"age"`)
		c.Name, _ = t.text("name")
		if line, seen := lines[c.Name]; seen && c.Name != "" {
			t.faultf("name", "%s is also the column on line %d; list it once", diag.Quote(c.Name), line)
		}
		lines[c.Name] = t.line("name")
		c.Categories, _ = t.distinct("categories")
		t.refuseUnknownKeys()
		r.Columns = append(r.Columns, c)
		width += c.Width()
	}
	if size := knownSize(r.Inputs); r.faults.Len() == faults && width > 0 && size > 0 && width != size {
		top.faultf("column", "the inputs have size %d, and the columns fill %d; give the inputs one value for each number column and each category", size, width)
	}
}

// inputsWithNumberColumns finds the inputs that need a mean, to stand in for a missing number.
func (r *reader) inputsWithNumberColumns() map[*Node]bool {
	found := map[*Node]bool{}
	inputs, offset := r.Inputs, 0 // into inputs[0]
	for _, c := range r.Columns {
		for len(inputs) > 0 && offset >= inputs[0].Size {
			offset -= inputs[0].Size
			inputs = inputs[1:]
		}
		if len(inputs) > 0 && len(c.Categories) == 0 {
			found[inputs[0]] = true
		}
		offset += c.Width()
	}
	return found
}
