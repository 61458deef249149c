package fit

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// box holds the bounds of parameters by their positions in Problem.Free.
type box map[int]engine.Bound

// confine fills r.box, moves the starting weights into it, and returns its bounds.
// They are rounded inwards to numbers that the network can hold.
func (r *run) confine() (bounds []engine.Bound) {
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
			r.box[k], bounds = b, append(bounds, b)
			r.Weights[b.Index] = r.box.clamp(k, r.Weights[b.Index])
		}
	}
	return bounds
}

// clamp is the value nearest to x that parameter k may have.
func (b box) clamp(k int, x float64) float64 {
	if bound, ok := b[k]; ok {
		return min(max(x, bound.Min), bound.Max)
	}
	return x
}

// blocks reports whether parameter k, at x, cannot move in the direction of a sign.
func (b box) blocks(k int, x, sign float64) bool {
	bound, ok := b[k]
	return ok && (sign < 0 && x <= bound.Min || sign > 0 && x >= bound.Max)
}
