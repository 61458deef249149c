// Package fuse turns the values of one function into kernels.
//
// It decides which values are stored, and lowers each as a nest of loops. A list of passes then
// fuses the nests and chooses the order of every buffer's axes. Last, each nest becomes a kernel.
package fuse

import (
	"fmt"
	"math/bits"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Function is what one generated function reads and writes.
type Function struct {
	Regions map[string]Region // by the name of each Read
	Results []Result
	// Batch is the loop over the samples, without its body. Those of one round lie along graph.Batch. It is nil if there is no batch.
	Batch *kernel.Loop
	// Compact gives each costly primitive a kernel of its own, which all its uses share.
	Compact bool
	// Sharing, unless it is nil, asks for a program of tasks.
	Sharing *Sharing
}

// Region is where a value lies in one of the function's arguments.
type Region struct {
	Array     string
	Type      graph.Type  // of the elements, which the numbers here count
	At        graph.Index // of each element
	Len       int         // of the array, or of one sample's share of it
	PerSample int         // how far At moves with each sample of a batch
	// Tensor names a value whose order of axes is not given, but for ChooseLayouts to find.
	Tensor string
	// Staged is set for a field, which the caller can copy, and so give the strides that suit the program.
	Staged bool
	// Borrowed is set if the program may use the caller's own slice instead.
	Borrowed bool
	// Finite is set for weights that are taken to be so. Zero times any of them is then zero.
	Finite bool
}

// Result is a value to be written.
type Result struct {
	Value *graph.Value
	Shape graph.Shape // with any axes along which the value repeats
	To    Region
	Label graph.Label
	Add   bool // to what is there
	// Replaces names the Read whose region this is. All reads still get what it held before.
	Replaces string
	// Padding is a number of zeros that follow each run along the contiguous axis.
	Padding int
}

// Machine stands for all back ends: its register is the widest, and one cache line.
type Machine struct{ Lanes, Bytes int }

// NewMachine has elements of the given size.
func NewMachine(bytes int) Machine { return Machine{Lanes: 64 / bytes, Bytes: bytes} }

// Padded is the room that lets whole registers move n elements.
func (m Machine) Padded(n int) int {
	if n < m.Lanes {
		return 1 << bits.Len(uint(n-1))
	}
	return roundUp(n, m.Lanes)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// A pass rewrites a function.
type pass struct {
	name string
	run  func(*scheduler)
}

// passes work on nests, and from "make kernels" on, on the program.
var passes = []pass{
	{"lower", (*scheduler).lower},
	{"update states in place", (*scheduler).updateInPlace},
	{"merge nests", (*scheduler).merge},
	{"skip unread padding", (*scheduler).skipUnreadPadding},
	{"write results early", (*scheduler).writeEarly},
	{"shrink buffers to one step", (*scheduler).shrink},
	{"interleave small recurrences", (*scheduler).interleaveLoops},
	{chooseLayouts, (*scheduler).chooseLayouts},
	{"choose vector axes", (*scheduler).vectorize},
	{"widen weights by panels", (*scheduler).widenByPanels},
	{"split for threads", (*scheduler).splitForThreads},
	{"form stages", (*scheduler).formStages},
	{"peel first steps", (*scheduler).peelFirstSteps},
	{"split chains for the cache", (*scheduler).splitChains},
	{"flatten narrow products", (*scheduler).flattenNarrowProducts},
	{"find rectified buffers", (*scheduler).findRectified},
	{"stream lone rows", (*scheduler).streamLoneRows},
	{"single out lone rows", (*scheduler).singleOutLoneRows},
	{"split tall products", (*scheduler).splitTallProducts},
	{"split for groups of rows", (*scheduler).splitForGroups},
	{"split deep products", (*scheduler).splitDeepProducts},
	{"split long nests", (*scheduler).splitLongNests},
	{"split off partial panels", (*scheduler).splitPartialPanels},
	{"choose pitches", (*scheduler).choosePitches},
	{"borrow fields", (*scheduler).borrowFields},
	{"make kernels", (*scheduler).makeKernels},
	{"place safepoints", (*scheduler).placeSafepoints},
	{"skip empty kernels", (*scheduler).skipEmpty},
	{"place buffers", (*scheduler).placeBuffers},
}

const chooseLayouts = "choose layouts"

// scheduler is a function on its way through the passes.
type scheduler struct {
	Machine
	Function
	top     block
	tensors map[string]*layout       // those whose layout is open
	stages  []int                    // the number of tasks in each
	fields  map[string]kernel.Access // as the program has it
	program *kernel.Program          // once there is one
	// reaches has how much of each of the program's buffers a call uses.
	reaches map[*kernel.Array]reach
}

// run verifies each pass, and goes on for as long as after says.
func (p *scheduler) run(after func(pass string) bool) error {
	for _, pass := range passes {
		pass.run(p)
		if err := p.verify(); err != nil {
			return fmt.Errorf("after the pass %q: %w", pass.name, err)
		}
		if !after(pass.name) {
			break
		}
	}
	return nil
}

// Schedule plans f. If trace is not nil, it is shown the function after each pass.
func (m Machine) Schedule(f Function, trace func(pass, listing string)) (*kernel.Program, error) {
	p := &scheduler{Machine: m, Function: f}
	err := p.run(func(pass string) bool {
		if trace != nil && p.program != nil {
			trace(pass, p.program.String())
		} else if trace != nil {
			trace(pass, p.top.String())
		}
		return true
	})
	return p.program, err
}

// ChooseLayouts finds the axis that had best be contiguous in each Region.Tensor that matters to f.
func (m Machine) ChooseLayouts(f Function) (map[string]graph.Axis, error) {
	p := &scheduler{Machine: m, Function: f, tensors: map[string]*layout{}}
	err := p.run(func(pass string) bool { return pass != chooseLayouts })
	chosen := map[string]graph.Axis{}
	for name, l := range p.tensors {
		chosen[name] = l.inner
	}
	return chosen, err
}
