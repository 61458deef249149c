package desc

import (
	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Column is a table column of numbers, categories or dates. Its JSON is what weights files record.
type Column struct {
	Name       string             `json:"name"`
	Categories []string           `json:"categories,omitempty"`
	Date       *calendar.Encoding `json:"date,omitempty"`
	// Vocabulary is the file that lists the Categories, as written. The column then fills one value with an id, and Digest sums them up.
	Vocabulary string `json:"-"`
	Digest     string `json:"vocabulary,omitempty"`
	// MissingFlag adds a last value, which is 1 where the cell is missing.
	MissingFlag bool `json:"missing_flag,omitempty"`
	// Placeholder is a number that stands for a missing one, such as -999.
	Placeholder *float64 `json:"placeholder,omitempty"`
}

// Width is the number of input values that c fills.
func (c Column) Width() int {
	width := max(1, len(c.Categories))
	if c.Date != nil {
		width = c.Date.Width()
	} else if c.HoldsIDs() {
		width = 1
	}
	if c.MissingFlag {
		width++
	}
	return width
}

// HoldsNumbers reports whether c has neither categories nor dates.
func (c Column) HoldsNumbers() bool { return len(c.Categories) == 0 && c.Date == nil }

// IsPlaceholder reports whether v stands for a missing number.
func (c Column) IsPlaceholder(v float64) bool { return c.Placeholder != nil && *c.Placeholder == v }

func (r *reader) readLabels(top *table) {
	r.Labels, _ = top.distinct("labels")
	switch labels, size := len(r.Labels), r.outputSize(); {
	case labels == 0 || size == 0:
	case size == 1 && labels != 2:
		top.faultf("labels", "a lone output value needs 2 labels, and there are %d; list the one below ½ and then the one above", labels)
	case size > 1 && labels != size:
		top.faultf("labels", "the output has %d values, and labels has %d; give one label for each value", size, labels)
	}
	r.readThreshold(top)
}

func (r *reader) readColumns(top *table) {
	faults, width := r.faults.Len(), 0
	lines := map[string]int{}
	for _, t := range top.tables("column") {
		var c Column
		c.Name, _ = t.text("name")
		if !t.has("name") { // require would take the key date for a misspelling
			t.faultf("name", `name is missing; add a line such as name = "age"`)
		}
		if line, seen := lines[c.Name]; seen && c.Name != "" {
			t.faultf("name", "%s is also the column on line %d; list it once", diag.Quote(c.Name), line)
		}
		lines[c.Name] = t.line("name")
		c.Categories, _ = t.distinct("categories")
		c.Date, c.MissingFlag = t.date(), t.flag("missing_flag", false)
		c = r.readVocabulary(t, c)
		if v, ok := t.number("placeholder"); ok && c.HoldsNumbers() {
			c.Placeholder = &v
		} else if ok {
			t.faultf("placeholder", "placeholder belongs to a number column; remove it")
		}
		t.refuseUnknownKeys()
		r.Columns = append(r.Columns, c)
		width += c.Width()
	}
	if size := knownSize(r.ColumnInputs()); r.faults.Len() == faults && width > 0 && size > 0 && width != size {
		top.faultf("column", "the inputs have size %d, and the columns fill %d; give the inputs one value for each number column, vocabulary, category and value of a date, and for each flag", size, width)
	}
}

// inputsWithNumberColumns finds the inputs that need a mean, to stand in for a missing number or date.
func (r *reader) inputsWithNumberColumns() map[*Node]bool {
	found := map[*Node]bool{}
	inputs, offset := r.ColumnInputs(), 0 // into inputs[0]
	for _, c := range r.Columns {
		for len(inputs) > 0 && offset >= inputs[0].Size {
			offset -= inputs[0].Size
			inputs = inputs[1:]
		}
		for i, end := 0, offset+c.Width(); i < len(inputs) && end > 0 && len(c.Categories) == 0; i++ {
			found[inputs[i]], end = true, end-inputs[i].Size
		}
		offset += c.Width()
	}
	return found
}
