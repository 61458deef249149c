package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// maxJacobian bounds the entries of the Jacobian, to 800 MB; maxParams keeps an iteration to seconds.
	maxJacobian = 100_000_000
	maxParams   = 5000
	// A gain below this share of the sum of squares may be lost in its rounding.
	faintGain = 1e-10
	// maxBend is the longest correction for curvature that is trusted, as a share of the step.
	maxBend = 0.3
	// A step of more than longStep times the parameters' size may end on a plateau, from which its
	// curvature does not show. It is first probed at probeShare of its length.
	longStep, probeShare = 0.01, 0.1
	// scaleMemory is how much of a parameter's scale outlasts an iteration. With all of it, as in
	// MINPACK, a parameter whose column was once huge can only crawl ever after.
	scaleMemory = 0.9
	// A parameter beyond largeWeight is taken to have units of its own, as in a formula.
	largeWeight = 10
)

// levenbergMarquardt minimises ‖r‖², where r is the residuals followed by the penalty's terms.
//
// It is Moré's method, as in MINPACK: each parameter is measured by how long its column of
// the Jacobian has lately been, and the damping is whatever keeps the step within a trust region. To that it
// adds the geodesic acceleration of Transtrum and Sethna: the step is corrected for the curvature of
// r along it, and refused if the correction is large. That follows narrow bent valleys, and keeps
// a parameter from leaping to where the model no longer depends on it.
type levenbergMarquardt struct {
	*run
	observations int     // the residuals that come from data
	ridge        float64 // the penalty's terms are ridge·parameter

	jacobian *mat.Dense // with each column divided by its scale
	scale    []float64
	system   *damped
	size     float64 // of the scaled parameters
	radius   float64
	damping  float64
	lastStep float64 // the length of the last step taken

	here, straight, bent point
	// In scaled parameters:
	downhill, step, correction []float64
	change, miss               []float64 // of the residuals
}

// point is parameters with their residuals.
type point struct {
	x, r    []float64
	squares float64 // +Inf where the model is undefined
}

func newLevenbergMarquardt(r *run) (*levenbergMarquardt, error) {
	outputs, err := r.engine.Outputs()
	if err != nil {
		return nil, err
	}
	n, observations := len(r.params), len(r.Train)*outputs
	if n > maxParams || observations > maxJacobian/n {
		return nil, fmt.Errorf("%d weights and %d residuals are too many for the optimizer lm: use lbfgs or adam", n, observations)
	}
	m := observations
	if r.Lambda < 1 {
		m += n
	}
	newPoint := func() point { return point{x: make([]float64, n), r: make([]float64, m)} }
	l := &levenbergMarquardt{
		run: r, observations: observations, ridge: math.Sqrt(2 * (1 - r.Lambda) / r.Lambda),
		jacobian: mat.NewDense(m, n, nil), scale: make([]float64, n), system: newDamped(m, n, n <= mostForQR),
		here: newPoint(), straight: newPoint(), bent: newPoint(),
		downhill: make([]float64, n), step: make([]float64, n), correction: make([]float64, n), change: make([]float64, m), miss: make([]float64, m),
	}
	copy(l.here.x, r.params)
	return l, l.evaluate(&l.here)
}

func (l *levenbergMarquardt) epoch(ctx context.Context) (float64, Stop, error) {
	if err := l.linearize(); err != nil {
		return 0, "", err
	}
	l.system.load(l.jacobian)
	blas64.Gemv(blas.Trans, -1, l.jacobian.RawMatrix(), vector(l.here.r), 0, vector(l.downhill))
	floats.MulTo(l.step, l.scale, l.here.x)
	l.size = floats.Norm(l.step, 2)
	if l.radius == 0 {
		l.radius = max(l.size, math.Sqrt(l.here.squares))
	}
	for ctx.Err() == nil {
		length := l.chooseStep()
		if !(length > 1e-15*max(l.size, math.Sqrt(l.here.squares))) {
			return 0, Converged, nil
		}
		next, err := l.try(length)
		if err != nil {
			return 0, "", err
		}
		if next != nil {
			l.here, *next, l.lastStep = *next, l.here, length
			return l.dataSquares() / 2, "", l.settle()
		}
	}
	return 0, Cancelled, nil
}

// settle moves the engine here, and takes the parameters as it has rounded them.
func (l *levenbergMarquardt) settle() error {
	if err := l.engine.SetParams(l.here.x); err != nil {
		return err
	}
	err := l.engine.Params(l.params)
	copy(l.here.x, l.params)
	return err
}

func (l *levenbergMarquardt) dataSquares() float64 {
	r := l.here.r[:l.observations]
	return floats.Dot(r, r)
}

func (l *levenbergMarquardt) evaluate(p *point) error {
	if err := l.engine.SetParams(p.x); err != nil {
		return err
	}
	if err := l.engine.Residuals(p.r[:l.observations]); err != nil {
		return err
	}
	if l.ridge > 0 {
		floats.ScaleTo(p.r[l.observations:], l.ridge, p.x)
	}
	if p.squares = floats.Dot(p.r, p.r); !finite(p.squares + floats.Sum(p.x)) {
		p.squares = math.Inf(1)
	}
	return nil
}

// linearize takes the Jacobian at the engine's parameters, and scales it.
func (l *levenbergMarquardt) linearize() error {
	j := l.jacobian.RawMatrix()
	if err := l.engine.Jacobian(j.Data[:l.observations*j.Cols]); err != nil {
		return err
	}
	for k := range l.scale {
		if l.ridge > 0 {
			l.jacobian.Set(l.observations+k, k, l.ridge)
		}
		length := blas64.Nrm2(blas64.Vector{N: j.Rows, Inc: j.Stride, Data: j.Data[k:]})
		if !finite(length) {
			return errors.New("a derivative is not finite: start the parameters elsewhere, or leave out rows at which the model has no slope")
		}
		l.scale[k] = max(scaleMemory*l.scale[k], length)
	}
	// In a network, a short column is that of a saturated unit and not a matter of units of measure:
	// scaled by it, the unit's weights would take leaps that spoil every step.
	typical := 0.0
	if len(l.scale) > mostForQR {
		copy(l.step, l.scale)
		slices.Sort(l.step)
		typical = l.step[len(l.step)*9/10]
	}
	for k, x := range l.here.x {
		l.scale[k] = cmp.Or(max(l.scale[k], typical/max(1, math.Abs(x)/largeWeight)), 1)
	}
	for i := range j.Rows {
		floats.Div(l.jacobian.RawRowView(i), l.scale)
	}
	return nil
}

// chooseStep finds the least damping at which the step is about within the radius, and returns the
// step's length. 1/length is nearly linear in the damping, so Newton's method needs few rounds.
func (l *levenbergMarquardt) chooseStep() (length float64) {
	const rounds, tolerance = 30, 0.1
	for round := 1; ; round++ {
		l.damping = l.system.factor(l.damping)
		copy(l.step, l.downhill)
		l.system.solve(l.step)
		length = floats.Norm(l.step, 2)
		excess := length/l.radius - 1
		if length == 0 || math.Abs(excess) <= tolerance || excess < 0 && l.damping == l.system.least || round == rounds {
			return length
		}
		floats.ScaleTo(l.correction, 1/length, l.step)
		l.system.halfSolve(l.correction)
		damping := l.damping + excess/floats.Dot(l.correction, l.correction)
		if !finite(damping) {
			return 0
		}
		l.damping = damping
	}
}

// try returns where the step leads if that is better than here, and adapts the radius.
func (l *levenbergMarquardt) try(length float64) (*point, error) {
	blas64.Gemv(blas.NoTrans, 1, l.jacobian.RawMatrix(), vector(l.step), 0, vector(l.change))
	promised := floats.Dot(l.change, l.change) + 2*l.damping*length*length
	shares := []float64{probeShare, 1}
	if length < longStep*l.size {
		shares = shares[1:]
	}
	for _, share := range shares {
		bend, err := l.correct(share)
		if err != nil || !(bend <= maxBend*length) {
			l.radius = min(l.radius, length) / 2
			return nil, err
		}
	}
	if err := l.move(&l.bent, l.straight.x, 1, l.correction); err != nil {
		return nil, err
	}
	next := &l.bent
	if l.straight.squares < next.squares {
		next = &l.straight
	}

	gain := l.here.squares - next.squares
	// The last digits of the parameters do not show in the sum of squares. Steps that shrink lead to them.
	if faint := faintGain * l.here.squares; promised < faint && gain > -faint && l.damping == l.system.least && length < l.lastStep {
		return next, nil
	}
	switch kept := gain / promised; {
	case !(kept >= 0.25):
		l.radius = min(l.radius, length) / 2
	case kept >= 0.75:
		l.radius = 2 * length
	}
	if !(gain > 1e-4*promised) {
		return nil, nil
	}
	return next, nil
}

// correct goes straight for a share of the step. What the linear model misses there gives the second
// derivative along the step, and so the correction that cancels it, whose length is returned.
func (l *levenbergMarquardt) correct(share float64) (float64, error) {
	if err := l.move(&l.straight, l.here.x, share, l.step); err != nil {
		return 0, err
	}
	floats.AddScaledTo(l.miss, l.here.r, share, l.change)
	floats.Sub(l.miss, l.straight.r)
	blas64.Gemv(blas.Trans, 1/(share*share), l.jacobian.RawMatrix(), vector(l.miss), 0, vector(l.correction))
	l.system.solve(l.correction)
	return floats.Norm(l.correction, 2), nil
}

// move evaluates p a share of a scaled step away from some parameters.
func (l *levenbergMarquardt) move(p *point, from []float64, share float64, step []float64) error {
	floats.DivTo(p.x, step, l.scale)
	floats.AddScaledTo(p.x, from, share, p.x)
	return l.evaluate(p)
}
