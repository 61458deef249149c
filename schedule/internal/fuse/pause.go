package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/kernel"
)

// maxUnpaused is the most instructions between pauses: some 100 µs of arithmetic.
const maxUnpaused = 300_000

// withPauses cuts up long kernels, and lets Go's scheduler in often enough that a garbage
// collection does not wait.
func (s *scheduler) withPauses(steps []kernel.Step) []kernel.Step {
	paused, _ := s.pausing(steps)
	return paused
}

// pausing also returns the work that follows the last pause.
func (s *scheduler) pausing(steps []kernel.Step) (paused []kernel.Step, work int) {
	for _, step := range steps {
		pieces := []kernel.Step{step}
		if step.Kernel != nil {
			pieces = s.chunked(step)
		}
		for _, piece := range pieces {
			cost := s.pauseWithin(piece)
			if work > 0 && work+cost > maxUnpaused {
				paused, work = append(paused, kernel.Step{Pause: true}), 0
			}
			paused, work = append(paused, piece), work+cost
		}
	}
	return paused, work
}

// pauseWithin adds pauses to a long loop, and returns the work that a step may do without one.
func (s *scheduler) pauseWithin(step kernel.Step) int {
	loop := step.Loop
	switch {
	case loop == nil:
		return s.costOf(step.Kernel)
	case loop.Counter == kernel.Chunk:
		loop.Body = append(loop.Body, kernel.Step{Pause: true})
		return 0
	}
	var work int
	loop.Body, work = s.pausing(loop.Body)
	if all := work * (loop.End / loop.Step); loop.Counter != kernel.Sample && all <= maxUnpaused {
		return all
	}
	loop.Body = append(loop.Body, kernel.Step{Pause: true})
	return 0
}

// chunked cuts a long kernel along the axis that has the most register tiles.
func (s *scheduler) chunked(step kernel.Step) []kernel.Step {
	k := step.Kernel
	axis, quantum, tiles := kernel.NoAxis, 0, 1
	for a, q := range []int{kernel.Lanes: 4 * s.Lanes, kernel.Rows: 2 * rowQuantum, kernel.Planes: 1} {
		if kernel.Axis(a) != k.Dynamic && k.Extent[a]/q > tiles {
			axis, quantum, tiles = kernel.Axis(a), q, k.Extent[a]/q
		}
	}
	chunks := ceilDiv(s.costOf(k), maxUnpaused)
	if chunks <= 1 || axis == kernel.NoAxis {
		return []kernel.Step{step}
	}
	size := max(1, tiles/chunks) * quantum
	end := (k.Extent[axis] - 1) / size * size
	body, last := s.shortened(step, axis, size, axis == kernel.Lanes), s.shortened(step, axis, k.Extent[axis]-end, false)
	for i, operand := range k.Operands {
		body.Refs[i].Per[kernel.Chunk] = operand.Strides[axis]
		last.Refs[i].Offset += end * operand.Strides[axis]
	}
	return append(looped(kernel.Loop{Counter: kernel.Chunk, End: end, Step: size, Body: []kernel.Step{body}}), last)
}

func (s *scheduler) shortened(step kernel.Step, axis kernel.Axis, extent int, unpadded bool) kernel.Step {
	shorten := func(whole *kernel.Kernel) *kernel.Kernel {
		if whole == nil {
			return nil
		}
		k := *whole
		k.Extent[axis], k.Stores = extent, slices.Clone(k.Stores)
		for i := range k.Stores {
			if unpadded {
				k.Stores[i].Pad = 0
			}
		}
		return s.share(k)
	}
	step.Kernel, step.First, step.Refs = shorten(step.Kernel), shorten(step.First), slices.Clone(step.Refs)
	return step
}
