package fuse

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A short call uses only the start of each large buffer. At offsets that suit the bound, no two buffers would then use
// the same memory, and the call would go through far more than the caches keep. So the offsets of those that grow with
// one size are multiples of a scale, which each call works out from that size.

const (
	// The scale has about mostScale steps. It starts at leastScale, for the sake of borders, which do not shrink.
	mostScale, leastScale = 32, 2
	// mostStretch is how much more room than its own a buffer may take at the bound.
	mostStretch = 1.25
)

// placeElastic lays out the buffers of l that suit that after so much scratch, and returns the length of it all.
func (s *scheduler) placeElastic(l *lives, scale shapes.Extent, start int) (length int) {
	length = start + l.place(s.Machine)*scale.Max()
	units := map[*kernel.Array]int{}
	for _, a := range l.order {
		units[a], a.Offset, a.Len = a.Offset, start, length-start
	}
	move := func(r *kernel.Ref) {
		r.Offset = r.Offset.Plus(scale.Scaled(units[r.Array] * s.Bytes / s.For(r.Type).Bytes))
	}
	for step := range kernel.All(s.program.Steps) {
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
	size, ok := s.leadingSize(l.order)
	if !ok || s.Batch != nil {
		return elastic, scale
	}
	scale = size.Extent().Div(roundUp(ceilDiv(size.Max, mostScale), size.Multiple)).Shifted(leastScale)
	l.order = slices.DeleteFunc(l.order, func(a *kernel.Array) bool {
		length, most := s.lengths[a], int(mostStretch*float64(a.Len))/scale.Max()/s.Lanes
		if !s.isLarge(a) {
			return false
		}
		registers := sort.Search(most, func(n int) bool { return length.AtMost(scale.Scaled(n * s.Lanes)) })
		if registers < most {
			a.Len, elastic.order = registers*s.Lanes, append(elastic.order, a)
		}
		return registers < most
	})
	return elastic, scale
}

func (s *scheduler) isLarge(a *kernel.Array) bool {
	return s.lengths[a].Varies() && a.Len*s.Bytes > kernel.NearBytes
}

// leadingSize is the one that the large buffers grow with most.
func (s *scheduler) leadingSize(arrays []*kernel.Array) (size shapes.Size, ok bool) {
	room := map[shapes.Size]int{}
	for _, a := range arrays {
		if s.isLarge(a) {
			for _, size := range s.lengths[a].Sizes() {
				room[size] += a.Len
			}
		}
	}
	for _, other := range slices.SortedFunc(maps.Keys(room), func(a, b shapes.Size) int { return strings.Compare(a.Name, b.Name) }) {
		if room[other] > room[size] {
			size = other
		}
	}
	return size, len(room) > 0
}
