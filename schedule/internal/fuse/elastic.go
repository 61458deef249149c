package fuse

import (
	"math"
	"slices"
	"sort"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A short call uses only the start of each large buffer. At offsets that suit the bound, no two buffers would then use
// the same memory, and the call would go through far more than the caches keep. So the offsets of those that grow with
// the same sizes, such as a height and a width, are multiples of a scale that each call works out from those.

const (
	// The scale of a size has about mostScale steps. It starts at leastScale, for the sake of borders, which do not shrink.
	mostScale, leastScale = 32, 2
	// mostStretch is how much more room than its own a buffer may take at the bound.
	mostStretch = 1.25
)

// placeElastic lays out the buffers of l that suit that after so much scratch, and returns the length of it all.
func (s *scheduler) placeElastic(l *lives, steps []kernel.Step, scale shapes.Extent, start int) (length int) {
	length = start + l.place(s.Machine)*scale.Max()
	units := map[*kernel.Array]int{}
	for _, a := range l.order {
		units[a], a.Offset, a.Len = a.Offset, start, length-start
	}
	move := func(r *kernel.Ref) {
		r.Offset = r.Offset.Plus(scale.Scaled(units[r.Array] * s.Bytes / s.For(r.Type).Bytes))
	}
	for step := range kernel.All(steps) {
		for i := range step.Refs {
			move(&step.Refs[i])
		}
		if step.Loop != nil && step.Loop.ID != nil {
			move(step.Loop.ID)
		}
	}
	return length
}

// takeElastic removes from l the large buffers that grow with a scale. Their Len becomes that for each unit of it.
func (s *scheduler) takeElastic(l *lives) (elastic *lives, scale shapes.Extent) {
	elastic = &lives{of: l.of}
	sizes, ok := s.leadingSizes(l.order)
	if !ok || s.Batch != nil {
		return elastic, scale
	}
	scales := reach{scaleOf(sizes[0]), scaleOf(sizes[1])}
	scale = scales[0].Times(scales[1])
	l.order = slices.DeleteFunc(l.order, func(a *kernel.Array) bool {
		if !s.isLarge(a) {
			return false
		}
		r := s.reaches[a]
		units := roundUp(int(math.Ceil(greatestRatio(r[0], scales[0])*greatestRatio(r[1], scales[1]))), s.Lanes)
		fits := float64(units*scale.Max()) < mostStretch*float64(a.Len)
		if fits {
			a.Len, elastic.order = units, append(elastic.order, a)
		}
		return fits
	})
	return elastic, scale
}

// scaleOf is 1 for no size.
func scaleOf(size shapes.Size) shapes.Extent {
	if size.Name == "" {
		return shapes.Of(1)
	}
	return size.Extent().Div(roundUp(ceilDiv(size.Max, mostScale), size.Multiple)).Shifted(leastScale)
}

// greatestRatio is no less than e/scale in any call.
func greatestRatio(e, scale shapes.Extent) float64 {
	const parts = 64 // of one
	n := sort.Search(parts*e.Max(), func(n int) bool { return e.Scaled(parts).AtMost(scale.Scaled(n)) })
	return float64(n) / parts
}

func (s *scheduler) isLarge(a *kernel.Array) bool {
	return s.reaches[a].sizes() != [2]shapes.Size{} && a.Len*s.Bytes > kernel.NearBytes
}

// leadingSizes are those that the large buffers grow with most.
func (s *scheduler) leadingSizes(arrays []*kernel.Array) (leading [2]shapes.Size, ok bool) {
	room := map[[2]shapes.Size]int{}
	for _, a := range arrays {
		if sizes := s.reaches[a].sizes(); s.isLarge(a) {
			if room[sizes] += a.Len; room[sizes] > room[leading] {
				leading = sizes
			}
		}
	}
	return leading, len(room) > 0
}

// reach is how much of a buffer a call uses, as the product of two: the length of its outermost axis, and its stride.
// They are in the order of their sizes' names.
type reach [2]shapes.Extent

func (m Machine) reachOf(l *layout) reach {
	placed := m.placement(l)
	stride := shapes.Of(placed.At.Stride(placed.outermost.Axis))
	if l.pitched {
		stride = placed.pitches.step(placed.At, placed.outermost.Axis)
	}
	r := reach{placed.outermost.Size, stride.Scaled(m.For(l.element).Bytes).CeilDiv(m.Bytes)}
	if sizes := r.sizes(); sizes[0].Name > sizes[1].Name {
		r[0], r[1] = r[1], r[0]
	}
	return r
}

// sizes has one that each factor depends on, if any.
func (r reach) sizes() (sizes [2]shapes.Size) {
	for i, factor := range r {
		copy(sizes[i:i+1], factor.Sizes())
	}
	return sizes
}
