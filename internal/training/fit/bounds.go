package fit

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// box holds the bounds of parameters by their positions in Problem.Free.
type box map[int]engine.Bound

// confine fills r.box, and moves the starting weights into it.
// The bounds are rounded inwards to numbers that the network can hold.
func (r *run) confine() {
	inward := func(end, towards float64) float64 {
		if rounded := r.round(end); rounded == end || rounded > end == (towards > 0) {
			return rounded
		}
		return float64(math.Nextafter32(float32(end), float32(towards)))
	}
	r.box = box{}
	for _, b := range r.Bounds {
		if k, free := slices.BinarySearch(r.Free, b.Index); free {
			b.Min, b.Max = inward(b.Min, math.Inf(1)), inward(b.Max, math.Inf(-1))
			r.box[k] = b
			r.Weights[b.Index] = r.box.clamp(k, r.Weights[b.Index])
		}
	}
}

// openBounds moves each bound of a formula on which it is undefined, as exp(-t/τ) is at τ = 0, just inside.
// A step can then end there. It reports whether there was one.
func (r *run) openBounds() (opened bool, err error) {
	if len(r.box) > fewParams {
		return false, nil
	}
	for _, k := range r.box.positions() {
		b := r.box[k]
		for _, end := range []*float64{&b.Min, &b.Max} {
			if !finite(*end) {
				continue
			}
			there, err := r.objectiveAt(with(r.params, k, *end))
			if err != nil {
				return false, err
			}
			if !finite(there) {
				*end, opened = r.justInside(k, *end), true
			}
		}
		r.box[k] = b
		r.Weights[b.Index] = r.box.clamp(k, r.Weights[b.Index])
	}
	return opened, r.engine.SetParams(r.params)
}

// justInside is as near to a bound of parameter k as a model's slope can be taken.
func (r *run) justInside(k int, end float64) float64 {
	distance := max(4*r.epsilon()*math.Abs(end), math.Pow(r.epsilon(), 4))
	return r.box.clamp(k, r.round(end+r.box.inward(k, end)*distance))
}

// with is a copy of params that has x at position k.
func with(params []float64, k int, x float64) []float64 {
	params = slices.Clone(params)
	params[k] = x
	return params
}

func (b box) positions() []int { return slices.Sorted(maps.Keys(b)) }

// touched lists the positions of those of params that lie on a bound.
func (b box) touched(params []float64) []int {
	return slices.DeleteFunc(b.positions(), func(k int) bool { return !b.touches(k, params[k]) })
}

// clamp is the value nearest to x that parameter k may have.
func (b box) clamp(k int, x float64) float64 {
	if bound, ok := b[k]; ok {
		return min(max(x, bound.Min), bound.Max)
	}
	return x
}

// inward is the sign of a move off the bound on which parameter k lies at x, or 0 if it lies on none.
func (b box) inward(k int, x float64) float64 {
	switch bound, ok := b[k]; {
	case ok && x <= bound.Min:
		return 1
	case ok && x >= bound.Max:
		return -1
	}
	return 0
}

func (b box) touches(k int, x float64) bool { return b.inward(k, x) != 0 }

// holds reports whether parameter k, at x, lies on a bound from which the direction of a sign does not lead it away.
func (b box) holds(k int, x, sign float64) bool { return b.touches(k, x) && b.inward(k, x)*sign <= 0 }
