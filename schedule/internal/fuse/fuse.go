// Package fuse turns a graph into a program: it groups values into kernels, chooses the axis that
// each runs along, and places what passes between them in scratch.
package fuse

import (
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

// Region is a strided part of an argument.
type Region struct {
	Array   string
	Offset  int
	Strides graph.Strides
	// PerSample moves the region along in a function that takes a batch one sample at a time.
	PerSample int
	// Run is how many elements from Offset on are in the same padded row.
	Run int
}

// Mode says what becomes of a destination's earlier contents.
type Mode int8

// The modes.
const (
	Set        Mode = iota
	Add             // they are added to
	Accumulate      // Set for the first samples of a batch, Add for the later ones
)

// Result is a value that a function writes.
type Result struct {
	Value *graph.Value
	Shape graph.Shape // of the destination; Value is repeated to fill it
	To    Region
	Mode  Mode
	// SumRows adds Value up over the samples of a batch.
	SumRows bool
	// Pad zeros are written after each run along PadAxis.
	Pad     int
	PadAxis graph.Axis
	Label   graph.Label
}

// Section is results that share their Row and Outer axes, which may be cut into tiles.
type Section struct {
	Results     []Result
	Rows, Outer int  // 1 where there is no such axis
	Batch       bool // Row counts samples, however many there are
}

// Function is what a program is made from.
type Function struct {
	Sections []Section
	Reads    map[string]Region // where each Read is
	// EachSample repeats the whole function for each sample of a batch.
	EachSample bool
}

// Machine is what the scheduler knows of a class of back ends.
type Machine struct {
	Lanes     int // elements in the widest register; 1 for portable code
	Bytes     int // of an element
	MaxBuffer int // in elements
}

// Padded rounds a row up so that a whole number of registers, or one narrower register, holds it.
func (m Machine) Padded(n int) int {
	if n < m.Lanes {
		return 1 << bits.Len(uint(n-1))
	}
	return ceilDiv(n, m.Lanes) * m.Lanes
}

// Stride is the distance between rows of n elements. Rows a large power of two apart would crowd
// into a few sets of the cache, so those get one more line.
func (m Machine) Stride(n, crowdedBytes int) int {
	n = m.Padded(n)
	if m.Lanes > 1 && n*m.Bytes%crowdedBytes == 0 {
		n += m.Lanes
	}
	return n
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// scheduler is the state of Schedule.
type scheduler struct {
	Machine
	reads  map[string]Region
	arrays map[string]*kernel.Array
	top    *block // what runs once, before the loops
	shared map[string]*kernel.Kernel
}

// Schedule makes the program of f for a machine.
func Schedule(f Function, m Machine) *kernel.Program {
	s := &scheduler{Machine: m, reads: f.Reads, arrays: map[string]*kernel.Array{}, shared: map[string]*kernel.Kernel{}}
	var once []Result
	var tiled []Section
	for _, section := range f.Sections {
		if section.Batch || section.Outer > 1 || section.Rows > 1 && section.Rows > s.tileRows(section) {
			tiled = append(tiled, section)
		} else {
			once = append(once, section.Results...)
		}
	}
	var invariants []*graph.Value
	for _, section := range tiled {
		_, outside := plan(section.Results, nil, varies)
		invariants = append(invariants, outside...)
	}
	s.top = s.newBlock(tile{counter: noCounter})
	tasks, _ := plan(once, invariants, func(*graph.Value) bool { return true })
	s.top.lowerAll(tasks, invariants)

	var loops []kernel.Step
	for _, section := range tiled {
		loops = append(loops, s.loops(section)...)
	}
	steps := slices.Concat(s.top.steps, loops)
	if f.EachSample {
		steps = []kernel.Step{{Loop: &kernel.Loop{Counter: kernel.Sample, Step: 1, Body: steps}}}
	}
	if m.Lanes > 1 {
		steps = s.withPauses(steps)
	}
	p := &kernel.Program{Steps: steps, EyeReach: s.eyeReach(steps, [kernel.NumCounters]int{})}
	s.placeBuffers(p)
	return p
}

// varies reports whether v differs from one tile of a section to the next.
func varies(v *graph.Value) bool { return v.Shape[graph.Row] > 1 || v.Shape[graph.Outer] > 1 }

func (s *scheduler) argument(name string) *kernel.Array {
	if s.arrays[name] == nil {
		s.arrays[name] = &kernel.Array{Name: name}
	}
	return s.arrays[name]
}

// share returns the one pointer for all kernels like k.
func (s *scheduler) share(k kernel.Kernel) *kernel.Kernel {
	key := k.Key()
	if s.shared[key] == nil {
		s.shared[key] = &k
	}
	return s.shared[key]
}
