package fuse

import (
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

// crowdedScratch is the row size, in bytes, whose multiples crowd the first-level cache.
const crowdedScratch = 512

// place is where a value lies in memory.
type place struct {
	array     *kernel.Array
	offset    int
	strides   graph.Strides
	perSample int
	// run is how many elements from offset on may be touched along the contiguous axis. The last
	// loose ones are written only as far as a register reaches, so a shifted view must not read them.
	run, loose int
	local      bool // it holds the rows of the current tile only
}

func (s *scheduler) region(r Region) place {
	return place{array: s.argument(r.Array), offset: r.Offset, strides: r.Strides, perSample: r.PerSample, run: r.Run}
}

// buffer makes room in scratch for a value that is contiguous along the given axis.
func (b *block) buffer(label graph.Label, extent graph.Shape, along graph.Axis) place {
	p := place{local: b.tile.rows > 0}
	size := 1
	if along != graph.NoAxis {
		p.strides[along], p.run = 1, b.Padded(extent[along])
		p.loose, size = p.run-extent[along], b.Stride(extent[along], crowdedScratch)
	}
	for _, a := range extent.Axes() {
		if a != along {
			p.strides[a], size = size, size*extent[a]
		}
	}
	p.array = &kernel.Array{Label: label, Len: size}
	return p
}

// view says which element of a value each point of a loop nest needs: on each axis of the value,
// start plus the index on the nest's axis along.
type view struct {
	along graph.Mapping
	start graph.Index
}

var direct = view{along: graph.Unmoved}

// of drops from w the axes along which a value of the given shape is repeated.
func (w view) of(shape graph.Shape) view {
	for a := range shape {
		if shape[a] == 1 {
			w.along[a], w.start[a] = graph.NoAxis, 0
		}
	}
	return w
}

// through is the view of the argument of v, itself a view.
func (w view) through(v *graph.Value) view {
	inner := w
	switch v.Op {
	case graph.Slice:
		inner.start[v.Axis] += v.Start
	case graph.Permute:
		for a, to := range v.To {
			inner.along[a], inner.start[a] = w.along[to], w.start[to]
		}
	}
	return inner
}

// at is the place that a view reads, with strides along the axes of the nest.
func (p place) at(w view) place {
	seen := p
	seen.strides = graph.Strides{}
	for a, stride := range p.strides {
		seen.offset += stride * w.start[a]
		if stride == 1 && w.start[a] > 0 {
			seen.run, seen.loose = seen.run-w.start[a]-seen.loose, 0
		}
		if w.along[a] != graph.NoAxis {
			seen.strides[w.along[a]] += stride
		}
	}
	return seen
}

// fits reports whether a vector along an axis can be loaded from p.
func (p place) fits(a graph.Axis) bool {
	return a == graph.NoAxis || p.strides[a] == 0 || p.strides[a] == 1
}

// facing is p made to run forwards along an axis, if it can be: the Eye array is its own mirror image.
func (p place) facing(a graph.Axis) place {
	if p.array.Name == kernel.Eye && a != graph.NoAxis && p.strides[a] < 0 {
		p.offset = -p.offset
		for i := range p.strides {
			p.strides[i] = -p.strides[i]
		}
	}
	return p
}

// span is the part of a nest's extent over which p varies.
func (p place) span(extent graph.Shape) graph.Shape {
	for a, stride := range p.strides {
		if stride == 0 {
			extent[a] = 1
		}
	}
	return extent
}

// invariant reports whether p holds the same data for every tile.
func (p place) invariant() bool {
	return !p.local && p.strides[graph.Row] == 0 && p.strides[graph.Outer] == 0
}

// ref is the address of p in the current tile.
func (b *block) ref(p place) kernel.Ref {
	r := kernel.Ref{Array: p.array, Offset: p.offset}
	r.Per[kernel.Sample] = p.perSample
	if b.tile.rows > 0 && !p.local {
		r.Offset += b.tile.first * p.strides[graph.Row]
		r.Per[kernel.Outer] = p.strides[graph.Outer]
		if b.tile.counter != noCounter {
			r.Per[b.tile.counter] += p.strides[graph.Row]
		}
	}
	return r
}

// slack is how far past a run of n elements along an axis p may be touched.
func (b *block) slack(p place, a graph.Axis, n int) int {
	slides := b.tile.rows > 0 && !p.local && (p.strides[graph.Row] == 1 || p.strides[graph.Outer] == 1)
	switch {
	case a == graph.NoAxis || p.strides[a] != 1:
		return 0
	case p.array.Name == kernel.Eye:
		return b.Padded(n) - n
	case slides:
		return 0
	default:
		return max(0, min(p.run, b.Padded(n))-n)
	}
}
