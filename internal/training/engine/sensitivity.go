package engine

import "math"

// stepDifferentiator is a package that was generated with "jacobian_step_w".
type stepDifferentiator[W, S, V, X, Y any] interface {
	StepJacobianW(jw []W, js []V, y *Y, s *S, x *X)
}

// sensitivity carries forward, beside a state, its derivatives by the parameters.
type sensitivity[W, S, V, X, Y any, T Float] struct {
	model stepDifferentiator[W, S, V, X, Y]
	free  []int
	cursor[S]
	// Each of these has a row for each output, and then for each value of the state.
	byWeights    []W // through the last step alone
	byState      []V
	total, spare []float64 // by the parameters, through all steps
	output       Y
}

func newSensitivity[W, S, V, X, Y any, T Float](generated any, free []int) (*sensitivity[W, S, V, X, Y, T], error) {
	model, ok := generated.(stepDifferentiator[W, S, V, X, Y])
	if !ok {
		return nil, notGenerated("jacobian_step_w")
	}
	rows := length[T, Y]() + length[T, V]()
	return &sensitivity[W, S, V, X, Y, T]{
		model: model, free: free, byWeights: make([]W, rows), byState: make([]V, rows),
		total: make([]float64, rows*len(free)), spare: make([]float64, rows*len(free)),
	}, nil
}

// restart begins a run at a row.
func (s *sensitivity[W, S, V, X, Y, T]) restart(row int) {
	s.cursor = cursor[S]{row: row}
	clear(s.total)
}

// ofOutput is the derivatives of an output of the last step.
func (s *sensitivity[W, S, V, X, Y, T]) ofOutput(k int) []float64 {
	return s.total[k*len(s.free):][:len(s.free)]
}

func (s *sensitivity[W, S, V, X, Y, T]) step(x *X) {
	s.model.StepJacobianW(s.byWeights, s.byState, &s.output, &s.state, x)
	n := len(s.free)
	ofState := s.total[length[T, Y]()*n:]
	for i := range s.byWeights {
		row := s.spare[i*n:][:n]
		pick(row, Values[T](&s.byWeights[i]), s.free)
		for k, slope := range Values[T](&s.byState[i]) {
			chain(row, float64(slope), ofState[k*n:][:n])
		}
	}
	s.total, s.spare, s.row = s.spare, s.total, s.row+1
}

// chain adds a slope times some derivatives to sum. As in generated code, zero times anything is zero:
// a tank that starts empty has an infinite slope by its level, on which no parameter has acted yet.
func chain(sum []float64, slope float64, derivatives []float64) {
	switch {
	case slope == 0:
	case math.Abs(slope) <= math.MaxFloat64:
		addScaled(sum, slope, derivatives)
	default:
		for i, d := range derivatives {
			if d != 0 {
				sum[i] += slope * d
			}
		}
	}
}
