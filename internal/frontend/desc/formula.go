package desc

import (
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// maxTerms bounds the memory that formulas take, which is some sixty times their text.
const maxTerms = 500_000

// formula parses the value key of a node or of the loss.
func (t *table) formula(example string) (string, *formula.Expr) {
	t.require("value", example)
	text, ok := t.text("value")
	if !ok || t.r.terms > maxTerms {
		return "", nil
	}
	e, fault := formula.Parse(text)
	if fault != nil {
		t.formulaFault(text, fault)
		return text, nil
	}
	for range e.All() {
		t.r.terms++
	}
	if t.r.terms > maxTerms {
		t.faultf("value", "the formulas pass the limit of 500,000 names, numbers and operations in all; work on whole vectors")
	}
	return text, e
}

func (t *table) checkFormula(text string, e *formula.Expr, scope formula.Scope) {
	for _, fault := range formula.Check(e, scope) {
		t.formulaFault(text, fault)
	}
}

func (t *table) formulaFault(text string, fault *formula.Fault) {
	if t.r.faults.Full() {
		t.faultf("value", "%s", fault.Message)
		return
	}
	// A formula of several lines starts on the line of its key or on the next.
	line := t.line("value")
	faulty, above := fault.Line(text)
	for _, candidate := range []int{line + above, line + above + 1} {
		if strings.Contains(t.r.sourceLine(candidate), faulty) {
			line = candidate
			break
		}
	}
	t.faultAt(line, "%s\n%s", fault.Message, fault.Caret(text))
}

func (r *reader) sourceLine(number int) string {
	if r.lines == nil {
		r.lines = strings.Split(string(r.Source), "\n")
	}
	if number > len(r.lines) {
		return ""
	}
	return r.lines[number-1]
}

// Shape makes a draft the scope of its formula and of its from key.
func (n *draft) Shape(name string) ([]int, bool) {
	if shape, ok := n.params[name]; ok {
		return shape, true
	}
	other, ok := n.r.byName[name]
	if !ok {
		return nil, n.r.misnamed
	}
	if other.Size == 0 {
		return nil, true
	}
	return []int{other.Size}, true
}

// Suggest is the mend for a name that n cannot read.
func (n *draft) Suggest(name string) string {
	if n.r.faults.Full() {
		return ""
	}
	var names []string
	for _, t := range n.Tensors {
		names = append(names, t.Param)
	}
	for _, other := range n.r.drafts {
		if other != n {
			names = append(names, other.Name)
		}
	}
	if _, near := diag.Closest(name, names); !near && n.Kind == Formula {
		return "add it to params, or name an input or node"
	}
	return diag.Suggest(name, names)
}
