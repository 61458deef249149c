package oracle

import "slices"

// stateLeaf names the state before the first step, among the arrays that a derivative is by.
const stateLeaf = "state"

// stepRows is the Pullback of each output, and then of each next state.
func (s *sample) stepRows() (rows []Arrays) {
	for _, result := range slices.Concat(s.Y, s.State) {
		rows = append(rows, s.Pullback(Vector{result}, one))
	}
	return rows
}

func (t *trial) stepJacobian(s *sample) []Arg {
	var j []float64
	for _, row := range s.stepRows() {
		j = append(append(j, row["x"]...), row[stateLeaf]...)
	}
	return append([]Arg{result(j)}, t.step(s)...)
}

func (t *trial) stepJacobianW(s *sample) []Arg {
	var jw, js []float64
	for _, row := range s.stepRows() {
		jw, js = append(jw, t.derivative(row)...), append(js, row[stateLeaf]...)
	}
	return append([]Arg{result(jw), result(js)}, t.step(s)...)
}

func (t *trial) stepGradient(s *sample) []Arg {
	gnext := t.uniform(len(s.State), -1)
	back := s.Pullback(slices.Concat(s.Loss, s.State), slices.Concat(one, gnext))
	return []Arg{
		result(t.derivative(back)), result(back[stateLeaf]),
		source(t.advanced(s).Before), source(s.x), source(s.target), source(gnext), result(s.Value(s.Loss)),
	}
}
