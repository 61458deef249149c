package kernel

import (
	"iter"
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
)

// Program is the body of one generated function, for one class of machine.
type Program struct {
	Steps   []Step
	Scratch int // in elements
	// Piece is the size of the pieces that scratch is cut into; no buffer spans two. 0 means one piece.
	Piece int
	// EyeReach is how far on either side of its one 1 the program reads the Eye array.
	EyeReach int
}

// Step is a kernel with its operands, a loop, or a pause.
type Step struct {
	Label  graph.Label
	Kernel *Kernel
	First  *Kernel // if set, it runs in Kernel's place for the first samples of a batch
	Refs   []Ref   // one for each of the kernel's operands

	Loop *Loop

	// Pause lets Go's scheduler interrupt the function, which it cannot do within assembly.
	Pause bool
}

// Counter is the variable of a loop over steps.
type Counter int8

// The counters.
const (
	Sample    Counter = iota // the first sample of a batch's tile
	Direction                // the first direction of a Jacobian's tile
	Outer                    // the second axis of directions
	Chunk                    // the start of a part of one long kernel
	NumCounters
)

func (c Counter) String() string { return [...]string{"sample", "direction", "outer", "chunk"}[c] }

// Loop repeats steps while its counter, which goes up by Step from 0, is below End.
// A loop over samples ends with the batch instead, and goes on from where the one before it ended.
type Loop struct {
	Counter   Counter
	End, Step int
	// Partial lets the last tile of samples be short. Without it they are left to the next loop.
	Partial bool
	Body    []Step
}

// Eye names an array of zeros with a single 1. Any identity matrix is a view of it.
const Eye = "eye"

// Array is an argument of the function, the Eye array, or a buffer in scratch.
type Array struct {
	Name string // of an argument; empty for a buffer

	Label       graph.Label
	Offset, Len int // within scratch
}

// Ref is the address of an operand's first element: Offset plus each counter times its Per.
// In the Eye array it counts from the 1.
type Ref struct {
	Array  *Array
	Offset int
	Per    [NumCounters]int
}

// Kernels yields every step that runs a kernel, in order.
func Kernels(steps []Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, yield) }
}

func walk(steps []Step, yield func(*Step) bool) bool {
	for i := range steps {
		s := &steps[i]
		if s.Loop != nil && !walk(s.Loop.Body, yield) || s.Kernel != nil && !yield(s) {
			return false
		}
	}
	return true
}

// NumKernels counts the different kernels of p.
func (p *Program) NumKernels() int {
	seen := map[*Kernel]bool{}
	for step := range Kernels(p.Steps) {
		seen[step.Kernel] = true
	}
	return len(seen)
}

// IsBatch reports whether p loops over samples.
func (p *Program) IsBatch() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Loop != nil && s.Loop.Counter == Sample })
}

// Pauses reports whether any step of p is a pause.
func (p *Program) Pauses() bool { return pauses(p.Steps) }

func pauses(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Pause || s.Loop != nil && pauses(s.Loop.Body) })
}

// Operations counts the primitives that p applies to single numbers. In a batch it counts those
// of one sample, in the last loop.
func (p *Program) Operations() int {
	if p.IsBatch() {
		loop := p.Steps[len(p.Steps)-1].Loop
		return operations(loop.Body) / loop.Step
	}
	return operations(p.Steps)
}

func operations(steps []Step) (count int) {
	for _, s := range steps {
		if s.Loop != nil {
			count += operations(s.Loop.Body) * (s.Loop.End / s.Loop.Step)
		}
		if k := s.Kernel; k != nil {
			results := k.Extent[Lanes] * k.Extent[Rows] * k.Extent[Planes]
			for i, inTerm := range k.InTerm() {
				switch class := k.Exprs[i].Op.Class(); {
				case class == graph.Reduction || class == graph.Elementwise && inTerm:
					count += results * k.Extent[Depth]
				case class == graph.Elementwise:
					count += results
				}
			}
		}
	}
	return count
}
