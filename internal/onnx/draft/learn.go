package draft

import "slices"

// Purpose is what a model tells of a tensor that it holds.
type Purpose int

// The purposes. A constant that is computed from several has the last of theirs.
const (
	Untold    Purpose = iota // it learns where it serves as a weight
	Buffer                   // it learns only as a tensor of a layer
	Either                   // it learns, unless it stands where the user's units would
	Parameter                // it learns
)

// For gives a stored tensor its purpose.
func (v Value) For(purpose Purpose) Value {
	v.term.purpose, v.term.learns = purpose, purpose >= Either
	return v
}

// Learns reports whether v is a constant that training is to change.
func (v Value) Learns() bool { return v.IsConstant() && v.Unrepeated().term.learns }

// placement tells which terms come after a layer that learns, and which before one.
type placement struct{ follows, precedes map[*term]bool }

func place(order []*term) placement {
	p := placement{map[*term]bool{}, map[*term]bool{}}
	learns := func(t *term) bool { return t.op == layered && t.layer.mainTensor().isWeight() }
	for _, t := range order {
		p.follows[t] = learns(t) || slices.ContainsFunc(t.reads(), func(v Value) bool { return p.follows[v.term] })
	}
	for _, t := range slices.Backward(order) {
		for _, v := range t.reads() {
			p.precedes[v.term] = p.precedes[v.term] || p.precedes[t] || learns(t)
		}
	}
	return p
}

// ChooseLearners decides which of the model's tensors learn outside layers. It names those that it
// freezes although they may be parameters.
func (n Network) ChooseLearners() (doubtful []string) {
	roots := n.roots()
	order, _ := inOrder(roots)
	for _, t := range order {
		if role := t.affineRole(); role != "" && t.followsNormalization() {
			t.learnOperands(role, func(v Value) bool { return v.Len() > 1 })
		}
	}
	p, last := place(order), lastSteps(roots[:len(n.Outputs)])
	for _, t := range order {
		keepsSize := slices.ContainsFunc(t.args, func(v Value) bool { return v.isComputed() && v.Count() == t.count() })
		if t.op != call || !keepsSize || p.follows[t] == p.precedes[t] || p.follows[t] && !last[t] {
			continue
		}
		for _, v := range t.args {
			if v.IsConstant() && v.term.purpose == Either && v.term.role == "" {
				v.For(Buffer)
				doubtful = append(doubtful, v.term.source)
			}
		}
	}
	return doubtful
}

// lastSteps finds the functions of one computed value that lead to the outputs.
func lastSteps(outputs []Value) map[*term]bool {
	steps := map[*term]bool{}
	for _, v := range outputs {
		for t := v.term; t.op == call && t.computedOperand() != nil; t = t.computedOperand() {
			steps[t] = true
		}
	}
	return steps
}

// affineRole is the name that a constant operand of t would have as a gain or an offset.
func (t *term) affineRole() string {
	if t.function == "-" && t.args[0].IsConstant() {
		return "bias"
	}
	return map[string]string{"+": "bias", "*": "weight"}[t.function]
}

func (t *term) learnOperands(role string, suits func(Value) bool) {
	for _, v := range t.reads() {
		for v.term.op == slice && v.isComputed() { // as much of a table as a size asks for
			v = v.term.args[0]
		}
		if v.isWeight() && v.term.role == "" && v.term.purpose != Buffer && suits(v) {
			v.Learnt(role)
		}
	}
}

// followsNormalization reports whether t is the gain or the offset of a normalisation that is spelled out.
func (t *term) followsNormalization() bool {
	x := t.computedOperand()
	if t.function == "+" && x != nil && x.function == "*" && x.computedOperand() != nil {
		x = x.computedOperand()
	}
	for x != nil && x.op == transpose {
		x = x.args[0].term
	}
	return x != nil && (x.function == "*" || x.function == "/") && x.computedOperand() == nil &&
		slices.ContainsFunc(x.args, func(v Value) bool { return v.Count() != x.count() && v.term.isSpread() })
}

// isSpread reports whether t is a norm or a deviation, or the reciprocal of one.
func (t *term) isSpread() bool {
	rooted := false
	for ; t != nil && (t.op == call || t.op == transpose); t = t.computedOperand() {
		rooted = rooted || t.function == "sqrt" || t.function == "pow"
	}
	return t != nil && t.op == reduce && (rooted || t.function == "norm")
}

// learnBetweenLayers lets the model's own gains and offsets learn where they stand between two layers.
// Before the first layer and behind the last they are the user's units, and with two values or fewer they are a mask.
func learnBetweenLayers(roots []Value) {
	order, _ := inOrder(roots)
	p := place(order)
	for _, t := range slices.Backward(order) {
		if role := t.affineRole(); role != "" && p.follows[t] && p.precedes[t] {
			t.learnOperands(role, func(v Value) bool { return v.term.learns || v.Distinct(3) == 3 && v.All(isFinite) })
		}
	}
}

// Equals reports whether two constants have the same elements, in whatever shapes.
func (v Value) Equals(other Value) bool {
	place := -1
	return v.Len() == other.Len() && v.term.op != repeat && v.All(func(x float64) bool { place++; return x == other.term.at(place) })
}

// Distinct counts the different values of a constant, up to most.
func (v Value) Distinct(most int) int {
	seen := map[float64]bool{}
	v.All(func(x float64) bool { seen[x] = true; return len(seen) < most })
	return len(seen)
}
