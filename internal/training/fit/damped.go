package fit

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// damped solves (JᵀJ + damping·I) x = b for one J, whose columns are at most 1 long, and many dampings.
type damped struct {
	// JᵀJ squares J's condition, which the fit of a formula cannot afford. So a small system is
	// solved by QR, and only a large one, a network's, by the much faster Cholesky factorisation.
	byQR  bool
	least float64 // the damping that rounding amounts to

	base      *mat.Dense // the R of J, or JᵀJ
	scratch   *mat.Dense // its first rows hold the upper triangle U, with UᵀU = JᵀJ + damping·I
	tau, work []float64
}

// mostForQR is the most parameters for which each step is solved by QR.
const mostForQR = 64

func newDamped(rows, n int, byQR bool) *damped {
	d := &damped{byQR: byQR, least: 1e-11, base: mat.NewDense(n, n, nil)}
	if !byQR {
		d.scratch = mat.NewDense(n, n, nil)
		return d
	}
	const qrBlock = 64
	d.least, d.tau, d.work = 1e-28, make([]float64, n), make([]float64, n*qrBlock)
	d.scratch = mat.NewDense(max(rows, 2*n), n, nil)
	return d
}

// load takes a new J.
func (d *damped) load(j *mat.Dense) {
	if !d.byQR {
		blas64.Gemm(blas.Trans, blas.NoTrans, 1, j.RawMatrix(), j.RawMatrix(), 0, d.base.RawMatrix())
		return
	}
	d.scratch.Zero()
	d.scratch.Copy(j)
	lapack64.Geqrf(d.scratch.RawMatrix(), d.tau, d.work, len(d.work))
	for i := range d.tau {
		copy(d.base.RawRowView(i)[i:], d.scratch.RawRowView(i)[i:])
	}
}

// factor prepares to solve with a damping, and returns it, raised if rounding made that necessary.
func (d *damped) factor(damping float64) float64 {
	n, _ := d.base.Dims()
	if d.byQR {
		damping = max(damping, d.least)
		stacked := d.scratch.RawMatrix()
		stacked.Rows = 2 * n
		clear(stacked.Data[:2*n*n])
		d.scratch.Copy(d.base)
		for i := range n {
			d.scratch.Set(n+i, i, math.Sqrt(damping))
		}
		lapack64.Geqrf(stacked, d.tau, d.work, len(d.work))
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

func (d *damped) triangle() blas64.Triangular {
	raw := d.scratch.RawMatrix()
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

// halfSolve replaces b by U⁻ᵀb.
func (d *damped) halfSolve(b []float64) { blas64.Trsv(blas.Trans, d.triangle(), vector(b)) }

// solve replaces b by the solution.
func (d *damped) solve(b []float64) {
	d.halfSolve(b)
	blas64.Trsv(blas.NoTrans, d.triangle(), vector(b))
}

func vector(v []float64) blas64.Vector { return blas64.Vector{N: len(v), Inc: 1, Data: v} }
