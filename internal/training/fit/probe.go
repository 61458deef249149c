package fit

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
)

// probe looks for a better place by values of the objective alone, where slopes do not show the way.
// Its methods move run.params, and leave the engine wherever they last looked.
type probe struct {
	*run
	objectiveAt func(params []float64) (float64, error)
	here        float64
	noticeable  float64 // the least change that cannot be due to rounding
	faint       float64 // the least that seldom is
	moved       bool
	err         error // the first; every later look sees NaN
}

func (r *run) newProbe(objectiveAt func([]float64) (float64, error)) *probe {
	p := &probe{run: r, objectiveAt: objectiveAt}
	p.here, p.err = objectiveAt(r.params)
	p.noticeable = math.Sqrt(r.epsilon()) * math.Abs(p.here)
	p.faint = math.Pow(r.epsilon(), 2.0/3) * math.Abs(p.here)
	return p
}

// rise is how much higher the objective is at some parameters than here.
func (p *probe) rise(ctx context.Context, params []float64) float64 {
	there := math.NaN()
	p.err = cmp.Or(p.err, ctx.Err())
	if p.err == nil {
		there, p.err = p.objectiveAt(params)
	}
	return there - p.here
}

func (p *probe) moveTo(params []float64, rise float64) {
	copy(p.params, params)
	p.here, p.moved = p.here+rise, true
}

// close brings the engine to run.params.
func (p *probe) close() error { return cmp.Or(p.err, p.engine.SetParams(p.params)) }

// leaveBound moves parameter k off its bound if the objective falls that way. The slope there may be
// infinite or nil, and the units are unknown, so it seeks the least power of ten at which a move shows,
// and goes on from there to the lowest point.
func (p *probe) leaveBound(ctx context.Context, k int) {
	const least, powers, finest = -60, 100, 1.0 / 64
	end := p.params[k]
	inside := func(power float64) []float64 {
		return with(p.params, k, p.box.clamp(k, p.round(end+p.box.inward(k, end)*math.Pow(10, power))))
	}
	var power float64
	tryAt := func(to float64) bool {
		rise := p.rise(ctx, inside(to))
		if rise < 0 {
			power = to
			p.moveTo(inside(to), rise)
		}
		return rise < 0
	}
	leaves := func(change float64) bool {
		first := sort.Search(powers, func(i int) bool { return !(math.Abs(p.rise(ctx, inside(float64(least+i)))) <= change) })
		return first < powers && tryAt(float64(least+first))
	}
	// A faint gain may grow much once the other parameters follow, but a faint rise may be rounding.
	if !leaves(p.faint) && !leaves(p.noticeable) {
		return
	}
	for step := 1.0; step >= finest; {
		if !tryAt(power+step) && !tryAt(power-step) {
			step /= 2
		}
	}
}

// reachBound puts parameter k on its nearer bound if that is no worse. Steps towards an infinite slope fall ever shorter.
func (p *probe) reachBound(ctx context.Context, k int) {
	x, b := p.params[k], p.box[k]
	end := b.Min
	if b.Max-x < x-b.Min {
		end = b.Max
	}
	if x == end || !finite(end) {
		return
	}
	trial := with(p.params, k, end)
	if rise := p.rise(ctx, trial); rise <= p.faint/2 {
		p.moveTo(trial, rise)
	}
}

// leavePlateau tries parameters that have next to no effect at other orders of magnitude, singly and together:
// exp(-k*x) is flat in a k that is a million times too large. It reports whether they matter anywhere, in
// which case this is no minimum. One on a bound may matter, since a minimum there need not be curved.
func (p *probe) leavePlateau(ctx context.Context, idle []int) (matter bool) {
	const orders, mostSingly = 15, 8
	onBound := func(k int) bool { return p.box.touches(k, p.params[k]) }
	groups := [][]int{idle}
	if inner := slices.DeleteFunc(slices.Clone(idle), onBound); len(inner) > 1 && len(inner) < len(idle) {
		groups = append(groups, inner)
	}
	if len(idle) > 1 && len(idle) <= mostSingly {
		groups = slices.AppendSeq(groups, slices.Chunk(idle, 1))
	}
	var best []float64
	least := -p.noticeable
	for _, group := range groups {
		for i := range 2 * (2*orders + 1) {
			factor, trial := math.Pow10(i/2-orders)*float64(1-i%2*2), slices.Clone(p.params)
			for _, k := range group {
				trial[k] = p.box.clamp(k, p.round(cmp.Or(trial[k], 1)*factor))
			}
			rise := p.rise(ctx, trial)
			if rise < least {
				best, least = trial, rise
			}
			matter = matter || finite(rise) && math.Abs(rise) > p.noticeable && !slices.ContainsFunc(group, onBound)
		}
	}
	if best != nil {
		p.moveTo(best, least)
	}
	return matter
}
