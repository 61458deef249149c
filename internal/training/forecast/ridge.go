package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Moments sums the products of some rows' values, each row being a 1, its inputs and then its targets.
type Moments struct {
	sums    *mat.Dense // of those of the 1 and the inputs with all
	squares float64    // of the targets
	pending []float64
}

// NewMoments returns those of no rows.
func NewMoments(inputs, targets int) *Moments {
	return &Moments{sums: mat.NewDense(1+inputs, 1+inputs+targets, nil)}
}

// Add takes in a row.
func (m *Moments) Add(inputs, targets []float64, weight float64) {
	const together = 512 // rows
	start, root := len(m.pending), math.Sqrt(weight)
	m.pending = append(append(append(m.pending, 1), inputs...), targets...)
	for i := start; i < len(m.pending); i++ {
		m.pending[i] *= root
	}
	for _, v := range targets {
		m.squares += weight * v * v
	}
	if len(m.pending) == together*(len(m.pending)-start) {
		m.flush()
	}
}

func (m *Moments) flush() {
	n, width := m.sums.Dims()
	if len(m.pending) == 0 {
		return
	}
	var products mat.Dense
	rows := mat.NewDense(len(m.pending)/width, width, m.pending)
	products.Mul(rows.Slice(0, len(m.pending)/width, 0, n).T(), rows)
	m.sums.Add(m.sums, &products)
	m.pending = m.pending[:0]
}

// Sum is the moments of the rows of all parts.
func Sum(parts ...*Moments) *Moments {
	n, width := parts[0].sums.Dims()
	sum := &Moments{sums: mat.NewDense(n, width, nil)}
	for _, part := range parts {
		part.flush()
		sum.sums.Add(sum.sums, part.sums)
		sum.squares += part.squares
	}
	return sum
}

// Solve gives the ridge regression with a penalty for each input: a column for each target, with its intercept first.
// It is nil if rounding has left no solution.
func (m *Moments) Solve(penalties []float64) *mat.Dense {
	n, width := m.sums.Dims()
	gram := mat.NewSymDense(n, mat.DenseCopyOf(m.sums.Slice(0, n, 0, n)).RawMatrix().Data)
	for i, penalty := range penalties {
		gram.SetSym(1+i, 1+i, gram.At(1+i, 1+i)+penalty)
	}
	var factor mat.Cholesky
	var coefficients mat.Dense
	if !factor.Factorize(gram) || factor.SolveTo(&coefficients, m.sums.Slice(0, n, n, width)) != nil {
		return nil
	}
	return &coefficients
}

// loss is the sum of the squared errors of some coefficients.
func (m *Moments) loss(coefficients *mat.Dense) float64 {
	if coefficients == nil {
		return math.Inf(1)
	}
	n, width := m.sums.Dims()
	var terms mat.Dense
	terms.Mul(m.sums.Slice(0, n, 0, n), coefficients)
	for range 2 {
		terms.Sub(&terms, m.sums.Slice(0, n, n, width))
	}
	terms.MulElem(&terms, coefficients)
	return m.squares + mat.Sum(&terms)
}

// Penalties chooses one for each input, by how well each of some periods is predicted from the others. It tries some
// that grow with the lag, since the distant past has mostly less to tell.
func Penalties(periods []*Moments, lags []int) (best []float64) {
	const work = 3e8 // operations for each candidate; beyond it, only the latest periods judge
	n := float64(len(lags))
	if len(periods) == 1 {
		return slices.Repeat([]float64{1}, len(lags))
	}
	var rests []*Moments
	judges := periods[len(periods)-min(len(periods), 1+int(work/(n*n*n))):]
	for _, judge := range judges {
		judge.flush()
		rests = append(rests, Sum(slices.DeleteFunc(slices.Clone(periods), func(m *Moments) bool { return m == judge })...))
	}
	least := math.Inf(1)
	for _, power := range []float64{0, 2} {
		last := math.Inf(1)
		for size := 1e5; size > 1e-7; size /= 5 {
			penalties, loss := make([]float64, len(lags)), 0.0
			for i, lag := range lags {
				penalties[i] = size * math.Pow(float64(lag)/float64(slices.Max(lags)), power)
			}
			for i, judge := range judges {
				loss += judge.loss(rests[i].Solve(penalties))
			}
			if loss < least || best == nil {
				best, least = penalties, loss
			}
			if loss > last && size < 100 {
				break
			}
			last = loss
		}
	}
	return best
}
