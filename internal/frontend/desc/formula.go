package desc

import (
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// maxTerms bounds the memory that formulas take, which is some sixty times their text.
const maxTerms = 500_000

// formula parses the value key of a node or of the loss.
func (t *table) formula(example string) (string, *formula.Expr) {
	t.require("value", example)
	text, ok := t.text("value")
	if !ok {
		return "", nil
	}
	return t.parseFormula(text)
}

func (t *table) parseFormula(text string) (string, *formula.Expr) {
	if t.r.terms > maxTerms {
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

func (n *pending) readFormula() {
	n.Text, n.Value = n.formula(`"a * x"`)
	n.unresolved = n.Value == nil
	n.readParams()
}

func (n *pending) resolveFormula() {
	if n.Value == nil {
		return
	}
	faults := n.r.faults.Len()
	n.checkFormula(n.Text, n.Value, scope{n})
	n.unresolved = n.unresolved || n.r.faults.Len() > faults
	n.setShape("value", n.Value.Shape)
	n.ElementWise = n.Value.ElementWise()
	for _, source := range n.reads {
		if n.Like == nil {
			n.From = append(n.From, source.Whole())
		}
		n.ElementWise = n.ElementWise && source.Size == n.Size
	}
	for _, t := range n.Tensors {
		n.ElementWise = n.ElementWise && t.Len() == n.Size
	}
}
