package kernel

import (
	"iter"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Program is the body of one generated function, for every back end.
type Program struct {
	Steps   []Step
	Scratch int // in elements
	// Flushes lets a back end give zero for a result that is a denormal number, where those are slow.
	Flushes bool
	// Fields says how it takes each array that it uses and that is a field of a struct.
	Fields map[string]Access

	// Stages, unless it is nil, has the program run a round at a time. Each of Steps is then a task, which is a loop, and Stages
	// lists how many each stage has. If it was planned for threads, the rounds of a stage may run in any order, or at once.
	Stages []int
	Own    int // the length of the array of that name
}

// Access is how a program takes a field. Each asks less of its caller than the one before.
type Access int8

// The accesses.
const (
	Spaced  Access = iota // in a copy that has the strides of its greatest shape
	Dense                 // in a copy whose rows lie end to end, with a register's room after them
	InPlace               // in the caller's own slice
)

// Own names the scratch that each thread has to itself. Nothing in it outlasts a round of a task.
const Own = "own"

// HasTasks reports whether p is run a round at a time.
func (p *Program) HasTasks() bool { return p.Stages != nil }

// Step is a kernel with its operands, a loop, or a safepoint.
type Step struct {
	Label   graph.Label
	Kernel  *Kernel
	Refs    []Ref           // one for each of the kernel's operands
	Lengths []shapes.Extent // one for each of its axes that vary
	Pitches []shapes.Extent // one for each of its own

	Loop *Loop

	// Safepoint lets Go's scheduler interrupt the function, which it cannot do within assembly.
	Safepoint bool
}

// Samples is the number of rows in a batch.
var Samples = shapes.Size{Name: "samples", Max: 1 << 30, Multiple: 1}

// Loop repeats steps while its counter, which goes up by Step from Start, is below End.
// A counter is known by the number of loops around it.
type Loop struct {
	Start, End shapes.Extent
	Step       int
	// Tile, unless it is 0, is a size that the loop gives its body: Step, or what is left of End in the last round.
	Tile shapes.Extent
	// ID makes it a lookup instead, which runs once with the whole number there as its counter.
	ID   *Ref
	Body []Step
}

// NewTile is the size of each round of a loop over samples, which takes at most so many.
func NewTile(step int) shapes.Extent {
	return shapes.Size{Name: "tile", Min: 1, Max: step, Multiple: 1}.Extent()
}

// IsBatch reports whether l goes through the samples of a batch.
func (l *Loop) IsBatch() bool { return slices.Contains(l.End.Sizes(), Samples) }

// Rounds is the most often that the body runs. For a batch, that is one tile.
func (l *Loop) Rounds() int { return l.rounds().Max() }

func (l *Loop) rounds() shapes.Extent {
	if l.ID != nil || l.IsBatch() {
		return shapes.Of(1)
	}
	return l.End.Minus(l.Start).CeilDiv(l.Step)
}

// Array is an argument of the function, a table of constants, or a buffer in scratch.
type Array struct {
	Name    string    // of an argument
	Numbers []float64 // of a table

	Label       graph.Label
	Offset, Len int // within scratch, in elements of the precision
}

// IsScratch reports whether a is a buffer in scratch.
func (a *Array) IsScratch() bool { return a.Name == "" && a.Numbers == nil }

// Ref is the address of an operand's first element: Offset, plus the counter of each loop around it,
// from the outermost, times its Per.
type Ref struct {
	Array  *Array
	Type   graph.Type // of the elements that Offset and Per count
	Offset shapes.Extent
	Per    []shapes.Extent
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
	if s.Loop != nil && s.Loop.ID != nil {
		return []Ref{*s.Loop.ID}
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
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Loop != nil && s.Loop.IsBatch() })
}

// Extents lists the numbers that some steps must be given: all that depend on sizes, but for the tiles of their own loops.
// They have no constant terms.
func Extents(steps []Step) (extents []shapes.Extent) {
	known := map[shapes.Extent]bool{shapes.Of(0): true}
	note := func(e shapes.Extent) {
		if _, e = e.Split(); !known[e] {
			known[e], extents = true, append(extents, e)
		}
	}
	for s := range All(steps) {
		if s.Loop != nil {
			note(s.Loop.Start)
			note(s.Loop.End)
			known[s.Loop.Tile] = true
		}
		for _, number := range s.Numbers() {
			note(number)
		}
		for _, r := range s.Operands() {
			note(r.Offset)
			for _, per := range r.Per {
				note(per)
			}
		}
	}
	return extents
}

// HasSafepoints reports whether any step of p is a safepoint.
func (p *Program) HasSafepoints() bool {
	return !walk(p.Steps, func(s *Step) bool { return !s.Safepoint })
}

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
		if s.Loop != nil && s.Loop.IsBatch() {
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
		if s.Loop != nil { // of the largest call, which does not take the forms for narrow and small ones
			countOperations(counts, s.Loop.Body, times*s.Loop.rounds().At(shapes.Scaled(1)))
		}
		if k := s.Kernel; k != nil {
			for i, inTerm := range k.InTerm() {
				switch class := k.Exprs[i].Op.Class(); {
				case k.Exprs[i].Op.MultipliesBytes(): // four products, and the three additions that the sum does not count
					counts[s.Label.Node] += 7 * times * k.Results() * k.Count(k.Terms()...)
				case class == graph.Reduction || class == graph.Elementwise && inTerm:
					counts[s.Label.Node] += times * k.Results() * k.Count(k.Terms()...)
				case class == graph.Elementwise:
					counts[s.Label.Node] += times * k.Results()
				}
			}
		}
	}
}
