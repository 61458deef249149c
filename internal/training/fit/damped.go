package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// damped solves (JᵀJ + damping·I) x = b for one J and many dampings. It takes J in blocks of rows,
// and keeps only a square matrix.
type damped struct {
	// JᵀJ squares J's condition, which the fit of a formula cannot afford. So a small system is
	// solved by QR, and only a large one, a network's, by the much faster Cholesky factorisation.
	byQR  bool
	least float64 // the damping that rounding amounts to, if J's columns are at most 1 long

	base      *mat.Dense // the R of J, or JᵀJ
	scratch   *mat.Dense // its first rows hold the upper triangle U, with UᵀU = JᵀJ + damping·I
	tau, work []float64
}

// qrRows is how many rows of J are folded into R at a time. They stay in the cache meanwhile.
const qrRows = 512

func newDamped(n int) *damped {
	if n > MostParameters {
		return &damped{least: 1e-11, base: mat.NewDense(n, n, nil), scratch: mat.NewDense(n, n, nil)}
	}
	const qrBlock = 64
	return &damped{
		byQR: true, least: 1e-28, base: mat.NewDense(n, n, nil), scratch: mat.NewDense(n+qrRows, n, nil),
		tau: make([]float64, n), work: make([]float64, n*qrBlock),
	}
}

// reset makes J the identity times ridge.
func (d *damped) reset(ridge float64) {
	if !d.byQR {
		ridge *= ridge
	}
	d.base.Zero()
	for i := range d.base.RawMatrix().Rows {
		d.base.Set(i, i, ridge)
	}
}

// add appends rows to J.
func (d *damped) add(rows blas64.General) {
	if !d.byQR {
		blas64.Gemm(blas.Trans, blas.NoTrans, 1, rows, rows, 1, d.base.RawMatrix())
		return
	}
	n, stacked := rows.Cols, d.scratch.RawMatrix()
	for part := range slices.Chunk(rows.Data, qrRows*n) {
		d.scratch.Copy(d.base)
		stacked.Rows = n + copy(stacked.Data[n*n:], part)/n
		lapack64.Geqrf(stacked, d.tau, d.work, len(d.work))
		for i := range n {
			copy(d.base.RawRowView(i)[i:], d.scratch.RawRowView(i)[i:])
		}
	}
}

// length is that of column k of J.
func (d *damped) length(k int) float64 {
	if d.byQR {
		return mat.Norm(d.base.ColView(k), 2)
	}
	return math.Sqrt(d.base.At(k, k))
}

// scale multiplies each column of J by its factor.
func (d *damped) scale(factors []float64) {
	for i, factor := range factors {
		if floats.Mul(d.base.RawRowView(i), factors); !d.byQR {
			floats.Scale(factor, d.base.RawRowView(i))
		}
	}
}

// normalize scales J's columns to the length 1, and returns the lengths that they had.
func (d *damped) normalize() (lengths []float64) {
	var factors []float64
	for k := range d.base.RawMatrix().Rows {
		lengths = append(lengths, d.length(k))
		factors = append(factors, reciprocal(lengths[k]))
	}
	d.scale(factors)
	return lengths
}

// singularValues normalizes a J that is kept by QR, and gives a value for each column that is not all zeros.
func (d *damped) singularValues() []float64 {
	columns := floats.Count(func(length float64) bool { return length > 0 }, d.normalize())
	var svd mat.SVD
	if !svd.Factorize(d.base, mat.SVDNone) {
		return nil
	}
	return svd.Values(nil)[:columns]
}

// reciprocal is 1/length, or 1 for a column of zeros.
func reciprocal(length float64) float64 {
	if !finite(1 / length) {
		return 1
	}
	return 1 / length
}

// squares is ‖Jx‖².
func (d *damped) squares(x []float64) (sum float64) {
	for i := range x {
		if product := floats.Dot(d.base.RawRowView(i), x); d.byQR {
			sum += product * product
		} else {
			sum += product * x[i]
		}
	}
	return sum
}

// factor prepares to solve with a damping, and returns it, raised if rounding made that necessary.
func (d *damped) factor(damping float64) float64 {
	n, _ := d.base.Dims()
	if d.byQR {
		damping = max(damping, d.least)
		d.factorQR(damping)
		return damping
	}
	for {
		damping = max(damping, d.least)
		d.scratch.Copy(d.base)
		for i := range n {
			d.scratch.Set(i, i, d.base.At(i, i)+damping)
		}
		if _, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: d.scratch.RawMatrix().Data}); ok {
			return damping
		}
		d.least = 10 * damping
	}
}

func (d *damped) factorQR(damping float64) {
	n, _ := d.base.Dims()
	stacked := d.scratch.RawMatrix()
	stacked.Rows = 2 * n
	clear(stacked.Data[:2*n*n])
	d.scratch.Copy(d.base)
	for i := range n {
		d.scratch.Set(n+i, i, math.Sqrt(damping))
	}
	lapack64.Geqrf(stacked, d.tau, d.work, len(d.work))
}

func (d *damped) triangle() blas64.Triangular {
	raw := d.scratch.RawMatrix()
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

// upper is a copy of U.
func (d *damped) upper() *mat.TriDense {
	var view mat.TriDense
	view.SetRawTriangular(d.triangle())
	u := mat.NewTriDense(d.triangle().N, mat.Upper, nil)
	u.Copy(&view)
	return u
}

// halfSolve replaces b by U⁻ᵀb.
func (d *damped) halfSolve(b []float64) { blas64.Trsv(blas.Trans, d.triangle(), vector(b)) }

// solve replaces b by the solution.
func (d *damped) solve(b []float64) {
	d.halfSolve(b)
	blas64.Trsv(blas.NoTrans, d.triangle(), vector(b))
}

func vector(v []float64) blas64.Vector { return blas64.Vector{N: len(v), Inc: 1, Data: v} }
