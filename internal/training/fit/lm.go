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
	l := &levenbergMarquardt{
		run: r, observations: observations, ridge: math.Sqrt(2 * (1 - r.Lambda) / r.Lambda),
		jacobian: newJacobian(r.engine, len(r.Train), n, cmp.Or(r.blockEntries, blockEntries)), system: newDamped(n),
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
			return l.dataSquares() / 2, "", l.settle()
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
	stop, err := l.conclude(ctx, standstill{objective: l.here.squares / 2, gain: floats.Dot(l.step, l.step) / 2, stiffness: l.lengths})
	if err != nil || stop != "" {
		return 0, stop, err
	}
	err = l.restart(l.params)
	return l.dataSquares() / 2, "", err
}

// settle moves the run and the engine here.
func (l *levenbergMarquardt) settle() error {
	copy(l.params, l.here.x)
	return l.engine.SetParams(l.params)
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
		if l.lengths[k] = l.system.length(k); !finite(l.lengths[k] + l.downhill[k]) {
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
		if l.scale[k] = max(l.scale[k], typical/max(1, math.Abs(x)/largeWeight)); !finite(1 / l.scale[k]) {
			l.scale[k] = 1
		}
		if l.reach[k] = 1 / l.scale[k]; l.box.blocks(k, x, l.downhill[k]) {
			l.reach[k] = 0
		}
		l.size = math.Hypot(l.size, l.scale[k]*x)
	}
	l.system.scale(l.reach)
	floats.Mul(l.downhill, l.reach)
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
func (l *levenbergMarquardt) try(ctx context.Context, length float64) (*point, error) {
	promised := l.system.squares(l.step) + 2*l.damping*length*length
	if l.cutAtBounds() {
		promised = 2*floats.Dot(l.downhill, l.step) - l.system.squares(l.step)
	}
	shares := []float64{probeShare, 1}
	if length < longStep*l.size {
		shares = shares[1:]
	}
	for _, share := range shares {
		bend, err := l.correct(ctx, share)
		if err != nil || !(bend <= maxBend*length) || !(promised > 0) {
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

// cutAtBounds shortens each part of the step that would cross a bound, and reports whether there was one.
func (l *levenbergMarquardt) cutAtBounds() (cut bool) {
	for k, x := range l.here.x {
		if to := x + l.step[k]*l.reach[k]; l.box.clamp(k, to) != to {
			const overshoot = 1 + 1e-12 // so that rounding does not leave it just short of the bound
			l.step[k], cut = (l.box.clamp(k, to)-x)*l.scale[k]*overshoot, true
		}
	}
	return cut
}

// correct goes straight for a share of the step. What the linear model misses there gives the second
// derivative along the step, and so the correction that cancels it, whose length is returned.
func (l *levenbergMarquardt) correct(ctx context.Context, share float64) (float64, error) {
	if err := l.move(&l.straight, l.here.x, share, l.step); err != nil {
		return 0, err
	}
	moved := floats.SubTo(l.bent.x, l.straight.x, l.here.x)
	floats.SubTo(l.miss, l.here.r, l.straight.r)
	clear(l.correction) // the penalty's terms are linear, and miss nothing
	err := l.jacobian.each(ctx, func(block blas64.General, first int) {
		miss := vector(l.miss[first:][:block.Rows])
		blas64.Gemv(blas.NoTrans, 1, block, vector(moved), 1, miss)
		blas64.Gemv(blas.Trans, 1/(share*share), block, miss, 1, vector(l.correction))
	})
	if err != nil {
		return 0, err
	}
	floats.Mul(l.correction, l.reach)
	l.system.solve(l.correction)
	return floats.Norm(l.correction, 2), nil
}

// move evaluates p a share of a scaled step away from some parameters.
func (l *levenbergMarquardt) move(p *point, from []float64, share float64, step []float64) error {
	for k, x := range from {
		p.x[k] = l.box.clamp(k, l.round(x+share*step[k]*l.reach[k]))
	}
	return l.evaluate(p)
}
