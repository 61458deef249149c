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
)

const (
	// maxParams keeps an iteration to seconds.
	maxParams = 5000
	// scaleMemory is how much of a parameter's scale outlasts an iteration. With all of it, as in
	// MINPACK, a parameter whose column was once huge can only crawl ever after.
	scaleMemory = 0.9
	// A parameter beyond largeWeight is taken to have units of its own, as in a formula.
	largeWeight = 10
)

// ErrNotSquares is the error of LM on a problem without Scales.
var ErrNotSquares = errors.New(`a least-squares fit needs the loss "sse": use that, or another optimizer`)

// levenbergMarquardt minimises ‖r‖², where r is the residuals followed by the penalty's terms.
//
// It is Moré's method, as in MINPACK: each parameter is measured by how long its column of
// the Jacobian has lately been, and the damping is whatever keeps the step within a trust region. To that it
// adds the geodesic acceleration of Transtrum and Sethna: the step is corrected for the curvature of
// r along it, and refused if the correction is large. That follows narrow bent valleys, and keeps
// a parameter from leaping to where the model no longer depends on it.
//
// A step is cut off at the bounds, and leaves alone the parameters that press against theirs.
type levenbergMarquardt struct {
	*run
	observations int     // the residuals that come from data
	ridge        float64 // the penalty's terms are ridge·parameter

	weights []float64 // what multiplies the residuals of each target
	weighed int       // how often they have changed

	jacobian *jacobian
	system   *damped   // of the Jacobian with each column multiplied by its reach
	lengths  []float64 // of the Jacobian's own columns
	scale    []float64 // of each parameter
	reach    []float64 // 1/scale, or 0 for a parameter that presses against its bound
	size     float64   // of the scaled parameters
	radius   float64
	damping  float64
	lastStep float64   // the length of the last step taken
	before   []float64 // the parameters before it

	here, straight, bent point
	// In scaled parameters:
	downhill, step, correction []float64
	miss                       []float64 // of the residuals
}

// point is parameters with their residuals.
type point struct {
	x, r    []float64
	squares float64 // +Inf where the model is undefined
}

func newLevenbergMarquardt(r *run) (*levenbergMarquardt, error) {
	n, observations := len(r.params), len(r.Train)*r.engine.Traits().Outputs
	if n > maxParams {
		return nil, fmt.Errorf("%d weights are too many for the optimizer lm, whose limit is %d: use lbfgs or adam", n, maxParams)
	}
	if r.Scales == nil {
		return nil, ErrNotSquares
	}
	m := observations
	if r.Lambda < 1 {
		m += n
	}
	params := func() []float64 { return make([]float64, n) }
	newPoint := func() point { return point{x: params(), r: make([]float64, m)} }
	weights := slices.Repeat([]float64{1}, r.engine.Traits().Outputs)
	l := &levenbergMarquardt{
		run: r, observations: observations, ridge: math.Sqrt(2 * (1 - r.Lambda) / r.Lambda),
		weights: weights, jacobian: newJacobian(r, weights), system: newDamped(n),
		lengths: params(), scale: params(), reach: params(), downhill: params(), step: params(), correction: params(),
		here: newPoint(), straight: newPoint(), bent: newPoint(), miss: make([]float64, m),
	}
	return l, l.restart(r.params)
}

// restart forgets the way so far, and goes on from params.
func (l *levenbergMarquardt) restart(params []float64) error {
	copy(l.here.x, params)
	clear(l.scale)
	l.radius, l.before = 0, nil
	return l.evaluate(&l.here)
}

func (l *levenbergMarquardt) epoch(ctx context.Context) (float64, Stop, error) {
	err := l.linearize(ctx)
	if errors.Is(err, errNoSlope) && l.before != nil { // the last step ended on the edge of the model's domain
		if err = l.restart(l.before); err == nil {
			l.radius, err = l.lastStep/4, l.linearize(ctx)
		}
	}
	if err != nil {
		return 0, "", err
	}
	l.radius = cmp.Or(l.radius, max(l.size, math.Sqrt(l.here.squares)))
	for {
		var length float64
		if err := await(ctx, func() { length = l.chooseStep() }); err != nil {
			return 0, "", err
		}
		if !(length > 1e-15*max(l.size, math.Sqrt(l.here.squares))) {
			return l.finish(ctx)
		}
		next, err := l.try(ctx, length)
		if err != nil {
			return 0, "", err
		}
		if next != nil {
			l.before = append(l.before[:0], l.here.x...)
			l.here, *next, l.lastStep = *next, l.here, length
			return l.loss(), "", l.settle()
		}
	}
}

// finish is the end of an epoch in which no step helped.
func (l *levenbergMarquardt) finish(ctx context.Context) (float64, Stop, error) {
	if err := cmp.Or(l.settle(), await(ctx, func() { l.system.factor(l.epsilon()) })); err != nil {
		return 0, "", err
	}
	copy(l.step, l.downhill)
	l.system.halfSolve(l.step)
	s := standstill{
		objectiveAt: l.objectiveAt, gain: floats.Dot(l.step, l.step) / 2, stiffness: l.lengths,
		size: floats.Norm(floats.MulTo(l.correction, l.lengths, l.here.x), 2), leastShare: 1,
	}
	if !l.weighs() {
		s.leastShare = leastShare(l.here.r[:l.observations], len(l.weights))
	}
	stop, err := l.conclude(ctx, s)
	if stop == Converged && l.rankIsBlurred() {
		stop = Stalled
	}
	if err == nil && stop != "" {
		stop, err = l.reweigh(ctx, stop)
	}
	if err != nil || stop != "" {
		return 0, stop, err
	}
	err = l.restart(l.params)
	return l.loss(), "", err
}

// rankIsBlurred reports whether rounding may hide a way down, as it does for a cubic of Unix times. The Jacobian's
// singular values then fall by degrees to below rounding, while parameters that are merely redundant leave a wide gap.
func (l *levenbergMarquardt) rankIsBlurred() bool {
	if len(l.params) > fewParams || l.DegreesOfFreedom(len(l.weights)) <= 0 {
		return false
	}
	var lost, faint bool
	for _, value := range l.system.singularValues() {
		lost, faint = lost || value < l.resolution(), faint || value >= l.resolution() && value < math.Cbrt(l.epsilon())
	}
	return lost && faint
}

// resolution is the least singular value, of a Jacobian with columns of length 1, that neither
// its own rounding nor that of its factorisation could cause.
func (l *levenbergMarquardt) resolution() float64 {
	return max(10*l.epsilon(), 0x1p-52*(32+2*math.Sqrt(float64(l.observations))))
}

// settle moves the run and the engine here.
func (l *levenbergMarquardt) settle() error {
	copy(l.params, l.here.x)
	return l.engine.SetParams(l.params)
}

// squares gives each target's sum of squares here, on the scale that the loss sees.
func (l *levenbergMarquardt) squares() []float64 {
	sums := sumsOfSquares(l.here.r[:l.observations], len(l.weights))
	for k, weight := range l.weights {
		sums[k] /= weight * weight
	}
	return sums
}

func (l *levenbergMarquardt) loss() float64 { return floats.Sum(l.squares()) / 2 }

// objectiveAt is half of ‖r‖².
func (l *levenbergMarquardt) objectiveAt(params []float64) (float64, error) {
	copy(l.straight.x, params)
	err := l.evaluate(&l.straight)
	return l.straight.squares / 2, err
}

func (l *levenbergMarquardt) evaluate(p *point) error {
	if err := l.engine.SetParams(p.x); err != nil {
		return err
	}
	if err := l.engine.Residuals(p.r[:l.observations]); err != nil {
		return err
	}
	for row := range slices.Chunk(p.r[:l.observations], len(l.weights)) {
		floats.Mul(row, l.weights)
	}
	if l.ridge > 0 {
		floats.ScaleTo(p.r[l.observations:], l.ridge, p.x)
	}
	p.squares = floats.Dot(p.r, p.r)
	if !finite(p.squares + floats.Sum(p.x)) {
		p.squares = math.Inf(1)
	}
	return nil
}

// load takes the Jacobian here: the system, the lengths of its columns and the direction downhill, all unscaled.
func (l *levenbergMarquardt) load(ctx context.Context) error {
	l.jacobian.moveTo(l.here.x)
	l.system.reset(l.ridge)
	floats.ScaleTo(l.downhill, -l.ridge*l.ridge, l.here.x)
	err := l.jacobian.each(ctx, func(block blas64.General, first int) {
		l.system.add(block)
		blas64.Gemv(blas.Trans, -1, block, vector(l.here.r[first:][:block.Rows]), 1, vector(l.downhill))
	})
	if err != nil {
		return err
	}
	for k := range l.lengths {
		l.lengths[k] = l.system.length(k)
		if l.jacobian.steep[k] {
			l.lengths[k], l.downhill[k] = 0, 0 // which holds it on its bound, until conclude looks inside
		}
		if !finite(l.lengths[k] + l.downhill[k]) {
			return errNoSlope
		}
	}
	return nil
}

// linearize loads the Jacobian, and scales it.
func (l *levenbergMarquardt) linearize(ctx context.Context) error {
	if err := l.load(ctx); err != nil {
		return err
	}
	for k, length := range l.lengths {
		l.scale[k] = max(scaleMemory*l.scale[k], length)
	}
	// In a network, a short column is that of a saturated unit and not a matter of units of measure:
	// scaled by it, the unit's weights would take leaps that spoil every step.
	typical := 0.0
	if len(l.scale) > fewParams {
		copy(l.step, l.scale)
		slices.Sort(l.step)
		typical = l.step[len(l.step)*9/10]
	}
	l.size = 0
	for k, x := range l.here.x {
		l.scale[k] = max(l.scale[k], typical/max(1, math.Abs(x)/largeWeight))
		if !finite(1 / l.scale[k]) {
			l.scale[k] = 1
		}
		l.reach[k] = 1 / l.scale[k]
		if l.box.holds(k, x, l.downhill[k]) {
			l.reach[k] = 0
		}
		l.size = math.Hypot(l.size, l.scale[k]*x)
	}
	l.system.scale(l.reach)
	floats.Mul(l.downhill, l.reach)
	return nil
}
