package fuse

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// maxUninterrupted is the most cost between safepoints: a quarter of a millisecond of arithmetic.
const maxUninterrupted = 1_500_000

// panelRegisters is the width of the usual widest tile.
const panelRegisters = 4

// splitLongNests leaves none that would keep a garbage collection waiting. It goes along the outermost loop
// of the kernel, so that the parts go through memory as the whole would.
func (p *scheduler) splitLongNests() {
	p.newSplitter().split(&p.top, func(steps []step) (how striping, ok bool) {
		n := steps[0].nest
		if n == nil {
			return how, false
		}
		call, loops := p.kernelOf(n)
		axes := call.Kernel.Sweep()
		if loops.lanes.extent() < 2*panelRegisters*p.Lanes { // the parts would be uneven, so any other loop is better
			axes = slices.Insert(slices.DeleteFunc(axes, func(a kernel.Axis) bool { return a == kernel.Lanes }), 0, kernel.Lanes)
		}
		return p.outermostPart(n, loops, axes, int(n.share()*p.kernelCost(call.Kernel)/maxUninterrupted)+1)
	})
}

// outermostPart cuts n into about so many, along the last of some loops that can be cut.
func (p *scheduler) outermostPart(n *nest, loops loopOrder, axes []kernel.Axis, parts int) (how striping, ok bool) {
	if parts < 2 {
		return how, false
	}
	for _, a := range slices.Backward(axes) {
		if along, size, fits := p.partOf(n, loops.spans()[a], a, parts); fits {
			return n.inParts(along, size), true
		}
	}
	return how, false
}

// partOf picks the outermost axis of a loop, and how much of it one of so many parts takes. The usual register tiles divide a part.
func (p *scheduler) partOf(n *nest, loop span, role kernel.Axis, parts int) (along graph.Dim, size int, ok bool) {
	const rowQuantum = 24
	quantum := max(1, map[kernel.Axis]int{kernel.Lanes: panelRegisters * p.Lanes, kernel.Rows: rowQuantum}[role])
	isPadded := role == kernel.Lanes && n.pads()
	if loop.extent() <= quantum || isPadded {
		return along, 0, false
	}
	at := p.address(n.writes[0].access)
	along = slices.MaxFunc(loop.axes, func(a, b graph.Dim) int { return cmp.Compare(abs(at.Stride(a.Axis)), abs(at.Stride(b.Axis))) })
	quantum = ceilDiv(quantum, loop.extent()/along.Size.Max())
	size = max(1, along.Size.Max()/quantum/parts) * quantum
	return along, size, size < along.Size.Max() && (size > 1 || along.Axis != n.lanes) && along.Axis != graph.Batch
}

func abs(n int) int { return max(n, -n) }

// placeSafepoints lets Go's scheduler in often enough that a garbage collection does not wait.
func (p *scheduler) placeSafepoints() {
	if !p.program.HasTasks() {
		p.program.Steps, _ = p.withSafepoints(p.program.Steps)
		return
	}
	for _, task := range p.program.Steps { // each round returns to Go
		task.Loop.Body, _ = p.withSafepoints(task.Loop.Body)
	}
}

// withSafepoints also returns the work that follows the last one.
func (m Machine) withSafepoints(steps []kernel.Step) (placed []kernel.Step, work float64) {
	for _, step := range steps {
		cost := m.safepointsWithin(step)
		if work > 0 && work+cost > maxUninterrupted {
			placed, work = append(placed, kernel.Step{Safepoint: true}), 0
		}
		placed, work = append(placed, step), work+cost
	}
	return placed, work
}

// safepointsWithin adds them to a long loop, and returns the work that a step may do without one.
func (m Machine) safepointsWithin(step kernel.Step) float64 {
	loop := step.Loop
	if loop == nil {
		return m.kernelCost(step.Kernel)
	}
	var work float64
	loop.Body, work = m.withSafepoints(loop.Body)
	if all := work * float64(loop.Rounds()); !loop.IsBatch() && all <= maxUninterrupted {
		return all
	}
	loop.Body = append(loop.Body, kernel.Step{Safepoint: true})
	return 0
}
