package fuse

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file weighs what strips save in traffic between the caches against what they cost.

// Up to warmBytes are sure to be in the second-level cache when the next nest needs them.
const warmBytes = kernel.NearBytes / 2

// farPace is the bytes that come from beyond that cache in the time of one instruction, on a server whose cores share the next.
const farPace = 1.25

// prices lists the cost of a chain up to each of its members, as far as they can go in strips of a size.
func (s splitter) prices(c chain, size int) (prices []float64) {
	const unhidden = 0.5 // the rest of fetching a matrix again goes on beside the arithmetic
	var (
		work   float64
		shared float64 // bytes that every strip reads, such as weights
		before float64 // bytes that the last member touched in one strip
	)
	met, first, extent := map[*buffer]int{}, map[*buffer]*nest{}, c.extent.Max()
	for _, l := range c.members {
		if size < extent && !s.suits(l, size, extent%size) {
			break
		}
		arithmetic := max(s.work(l, extent), float64(extent/size)*s.work(l, size)+s.work(l, extent%size))
		var touched, passed, far float64 // bytes in one strip, all that come from other members, and all that come again from afar
		for _, a := range l.operands() {
			bytes := float64(min(s.For(a.element).Bytes*a.shape.Len(), s.For(a.loaded()).Bytes*l.reached(a).Len()))
			if a.at.Uses(l.axis) == 0 {
				if shared, touched = shared+bytes, touched+bytes; bytes > kernel.FarBytes {
					far += float64(ceilDiv(extent, size)-1) * bytes
				}
				continue
			}
			touched += bytes * float64(size) / float64(extent)
			met[a.buffer]++
			if first[a.buffer] == nil {
				first[a.buffer], work = l.nest, work+s.scattering(a, l, size, bytes)
			} else if first[a.buffer] != l.nest {
				passed += bytes
			}
			if s.isInternal(c, a.buffer, met) { // it lies together, and its first store finds the last strip's lines
				work, passed = work-s.scattering(a, l, size, bytes), passed+bytes
			}
		}
		work, before = work+max(arithmetic, far/farPace)+s.fetching(passed, max(before, touched)), touched
		again := float64(ceilDiv(extent, size)-1) * shared * unhidden
		prices = append(prices, work+s.fetching(again, kernel.NearBytes+shared))
	}
	return prices
}

// suits reports whether strips of a size, and what they leave, keep l's registers filled.
func (s splitter) suits(l member, size, rest int) bool {
	switch {
	case l.axis != l.lanes && l.axis != l.loaded:
		return true
	case l.form == kernel.Dot:
		return size > 1 && rest != 1
	default:
		return size%s.Lanes == 0 && rest != 1
	}
}

// work is the cost of the arithmetic of one strip.
func (s splitter) work(l member, size int) float64 {
	if size == 0 {
		return 0
	}
	n := *l.nest
	n.over = n.over.Resized(l.axis, shapes.Of(size))
	_, cost := s.loopOrder(&n, n.vectorization, s.addresses(l.nest))
	return cost
}

// fetching is the cost of loading bytes that wait among so many. It grows from cache to cache.
func (m Machine) fetching(bytes, among float64) float64 {
	const mostDoublings = 9
	doublings := min(mostDoublings, bits.Len(uint(min(among, math.MaxInt32))/(warmBytes+1)))
	return bytes / float64(m.Lanes/2*m.Bytes) * float64(doublings)
}

// scattering is what it costs more to fetch an operand in the short runs that strips make of its rows.
func (m Machine) scattering(a access, l member, size int, bytes float64) float64 {
	const longRun = 1024 // bytes, which the processor's prefetcher follows well
	address := m.address(a)
	stride := abs(address.Stride(l.axis))
	isOutermost := !slices.ContainsFunc(l.reached(a), func(d graph.Dim) bool { return abs(address.Stride(d.Axis)) > stride })
	if stride == 0 || isOutermost && a.at.Of(a.inner).Stride(l.axis) == 0 {
		return 0
	}
	return m.fetching(bytes*float64(ceilDiv(longRun, size*stride*m.Bytes)-1), bytes)
}
