package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

const (
	// A gain below this share of the sum of squares may be lost in its rounding.
	faintGain = 1e-10
	// maxBend is the longest correction for curvature that is trusted, as a share of the step.
	maxBend = 0.3
	// A step of more than longStep times the parameters' size may end on a plateau, from which its
	// curvature does not show. It is first probed at probeShare of its length.
	longStep, probeShare = 0.01, 0.1
)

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
