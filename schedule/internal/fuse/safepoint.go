package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// maxUninterrupted is the most cost between safepoints: a quarter of a millisecond of arithmetic.
const maxUninterrupted = 1_500_000

// withSafepoints cuts up long kernels, and lets Go's scheduler in often enough that a garbage
// collection does not wait. The steps lie within so many loops.
func (m Machine) withSafepoints(steps []kernel.Step, depth int) []kernel.Step {
	placed, _ := m.interrupted(steps, depth)
	return placed
}

// interrupted also returns the work that follows the last safepoint.
func (m Machine) interrupted(steps []kernel.Step, depth int) (placed []kernel.Step, work float64) {
	for _, step := range steps {
		pieces := []kernel.Step{step}
		if step.Kernel != nil {
			pieces = m.chunked(step, depth)
		}
		for _, piece := range pieces {
			cost := m.safepointsWithin(piece, depth)
			if work > 0 && work+cost > maxUninterrupted {
				placed, work = append(placed, kernel.Step{Safepoint: true}), 0
			}
			placed, work = append(placed, piece), work+cost
		}
	}
	return placed, work
}

// safepointsWithin adds safepoints to a long loop, and returns the work that a step may do without one.
func (m Machine) safepointsWithin(step kernel.Step, depth int) float64 {
	loop := step.Loop
	if loop == nil {
		return m.kernelCost(step.Kernel)
	}
	var work float64
	loop.Body, work = m.interrupted(loop.Body, depth+1)
	if all := work * float64(loop.Rounds()); !loop.IsBatch() && all <= maxUninterrupted {
		return all
	}
	loop.Body = append(loop.Body, kernel.Step{Safepoint: true})
	return 0
}

// chunked cuts a long kernel into loops over parts. It begins with the outermost axis, so that the
// parts go through memory as the whole would.
func (m Machine) chunked(step kernel.Step, depth int) []kernel.Step {
	const rowQuantum = 24 // the usual register tiles divide it
	k := step.Kernel
	chunks := int(m.kernelCost(k)/maxUninterrupted) + 1
	axis, quantum := kernel.NoAxis, 0
	for _, a := range k.Sweep() {
		if q := max(1, map[kernel.Axis]int{kernel.Lanes: 4 * m.Lanes, kernel.Rows: rowQuantum}[a]); k.Extent[a] > q && step.Length(a) != kernel.NewTile(0, k.Extent[a]) {
			axis, quantum = a, q
		}
	}
	if chunks == 1 || axis == kernel.NoAxis {
		return []kernel.Step{step}
	}
	size := max(1, k.Extent[axis]/quantum/chunks) * quantum
	length := step.Length(axis)
	loop, part := kernel.Loop{End: length.Div(size).Scaled(size), Step: size}, shapes.Of(size)
	switch {
	case length.Varies() && size > 1: // one kernel serves the last part too
		loop.End, loop.Tile = length, kernel.NewTile(1+depth, size)
		part = loop.Tile
	case axis == kernel.Lanes: // only the last part may write past its end
		loop.End = length.Shifted(-1).Div(size).Scaled(size)
	}
	body, last := shortened(step, axis, part), shortened(step, axis, length.Minus(loop.End))
	for i, operand := range k.Operands {
		body.Refs[i].Per = append(slices.Clip(body.Refs[i].Per[:depth]), operand.Strides[axis])
		last.Refs[i].Offset = last.Refs[i].Offset.Plus(loop.End.Scaled(operand.Strides[axis]))
		if i < len(k.Stores) && axis == kernel.Lanes && !length.Varies() {
			body.Kernel.Stores[i].Pad, body.Kernel.Operands[i].Slack = 0, 0
		}
	}
	pieces := []kernel.Step{looped(loop, body)}
	if loop.End != length {
		pieces = append(pieces, m.chunked(last, depth)...)
	}
	return pieces
}

func shortened(step kernel.Step, axis kernel.Axis, length shapes.Extent) kernel.Step {
	k := *step.Kernel
	k.Extent, k.Varying, k.Stores, k.Operands = slices.Clone(k.Extent), slices.Clone(k.Varying), slices.Clone(k.Stores), slices.Clone(k.Operands)
	step.Kernel, step.Refs, step.Lengths = &k, slices.Clone(step.Refs), slices.Clone(step.Lengths)
	step.SetLength(axis, length)
	return step
}
