package kernel

import (
	"iter"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// Program is the body of one generated function, for every back end.
type Program struct {
	Steps   []Step
	Scratch int // in elements
	// Flushes lets a back end give zero for a result that is a denormal number, where those are slow.
	Flushes bool
}

// Step is a kernel with its operands, a loop, or a pause.
type Step struct {
	Label  graph.Label
	Kernel *Kernel
	Refs   []Ref // one for each of the kernel's operands

	Loop *Loop

	// Pause lets Go's scheduler interrupt the function, which it cannot do within assembly.
	Pause bool
}

// LoopKind says which values the counter of a loop takes.
type LoopKind int8

// The kinds of loop.
const (
	// Counted goes up by Step from 0, while it is below End.
	Counted LoopKind = iota
	// Samples goes through a batch by Step, from where the loop before it ended. It is never within another.
	Samples
	// TileRows counts the samples of the current tile, of which there are at most End.
	TileRows
	// Lookup runs once, with the whole number at ID.
	Lookup
)

// Loop repeats steps. Its counter is known by the number of loops around it.
type Loop struct {
	Kind      LoopKind
	End, Step int
	// Partial lets the last tile of samples be short. Without it they are left to the next loop.
	Partial bool
	ID      Ref
	Body    []Step
}

// Rounds is how often the body runs. For a batch, that is one tile.
func (l *Loop) Rounds() int {
	if l.Kind == Samples || l.Kind == Lookup {
		return 1
	}
	return l.End / l.Step
}

// Array is an argument of the function, a table of constants, or a buffer in scratch.
type Array struct {
	Name    string    // of an argument
	Numbers []float64 // of a table

	Label       graph.Label
	Offset, Len int // within scratch
}

// IsScratch reports whether a is a buffer in scratch.
func (a *Array) IsScratch() bool { return a.Name == "" && a.Numbers == nil }

// Ref is the address of an operand's first element: Offset, plus the counter of each loop around it,
// from the outermost, times its Per.
type Ref struct {
	Array  *Array
	Offset int
	Per    []int
}

// All yields every step in order, each loop before its body.
func All(steps []Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, yield) }
}

func walk(steps []Step, yield func(*Step) bool) bool {
	for i := range steps {
		if s := &steps[i]; !yield(s) || s.Loop != nil && !walk(s.Loop.Body, yield) {
			return false
		}
	}
	return true
}

// Kernels yields every step that runs a kernel, in order.
func Kernels(steps []Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, func(s *Step) bool { return s.Kernel == nil || yield(s) }) }
}

// Operands lists what the step itself addresses.
func (s *Step) Operands() []Ref {
	if s.Loop != nil && s.Loop.Kind == Lookup {
		return []Ref{s.Loop.ID}
	}
	return s.Refs
}

// Depth is the most loops that lie within each other.
func (p *Program) Depth() int { return depth(p.Steps) }

func depth(steps []Step) (most int) {
	for _, s := range steps {
		if s.Loop != nil {
			most = max(most, 1+depth(s.Loop.Body))
		}
	}
	return most
}

// IsBatch reports whether p loops over samples.
func (p *Program) IsBatch() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Loop != nil && s.Loop.Kind == Samples })
}

// Pauses reports whether any step of p is a pause.
func (p *Program) Pauses() bool { return !walk(p.Steps, func(s *Step) bool { return !s.Pause }) }

// Operations counts the primitives that p applies to single numbers. In a batch it counts those
// of one sample, in the last loop.
func (p *Program) Operations() (count int) {
	for _, n := range p.OperationsByNode() {
		count += n
	}
	return count
}

// OperationsByNode is Operations for each node of the description.
func (p *Program) OperationsByNode() map[string]int {
	steps, samples := p.Steps, 1
	for _, s := range p.Steps {
		if s.Loop != nil && s.Loop.Kind == Samples {
			steps, samples = s.Loop.Body, s.Loop.Step
		}
	}
	counts := map[string]int{}
	countOperations(counts, steps, 1)
	for node := range counts {
		counts[node] /= samples
	}
	return counts
}

func countOperations(counts map[string]int, steps []Step, times int) {
	for _, s := range steps {
		if s.Loop != nil {
			countOperations(counts, s.Loop.Body, times*s.Loop.Rounds())
		}
		if k := s.Kernel; k != nil {
			for i, inTerm := range k.InTerm() {
				switch class := k.Exprs[i].Op.Class(); {
				case class == graph.Reduction || class == graph.Elementwise && inTerm:
					counts[s.Label.Node] += times * k.Results() * k.Count(k.Terms()...)
				case class == graph.Elementwise:
					counts[s.Label.Node] += times * k.Results()
				}
			}
		}
	}
}
