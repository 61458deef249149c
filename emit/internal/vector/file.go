package vector

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/schedule/kernel"
)

const (
	wordBytes = 8
	lineBytes = 64
)

// A frame begins with what all kernels use: the lengths and pitches that they are given, and the counters that have no register.
// After that come spills, the program's extents and the counters of its loops, and scratch.
const fixedFrameBytes = kernel.MaxWords * wordBytes

// numberSlot holds the i-th of a step's Numbers.
func numberSlot(i int) Address { return Address{Frame, wordBytes * i} }

func (c *coder) lengthSlot(a kernel.Axis) Address { return numberSlot(slices.Index(c.Varying, a)) }

func (c *coder) pitchSlot(i int) Address { return numberSlot(len(c.Varying) + i) }

// waitingCounter is for a kernel's loop that has no register, within so many others.
func waitingCounter(n int) Address { return Address{Frame, fixedFrameBytes - wordBytes*(1+n)} }

// YieldFunction is a Go function that does nothing but let the scheduler interrupt.
const YieldFunction = "nnYield"

// File is the assembly of a package for one target.
type File struct {
	Facts
	Options
	target Target

	pool           pool
	kernels        map[string]*coder
	subroutines    map[*subroutine]int // the bytes of each one's frame
	routineText    bytes.Buffer
	kernelText     bytes.Buffer
	subroutineText bytes.Buffer
}

// Options are the same for all targets of a package.
type Options struct {
	Names       *routine.Names
	CompactWork int  // kernels with no more work are kept short
	Calls       bool // print even a small program as calls, so that a profile shows its kernels
}

// NewFile starts a file.
func NewFile(target Target, options Options) *File {
	return &File{
		Facts: target.Facts(), Options: options, target: target,
		pool: pool{offsets: map[string]int{}}, kernels: map[string]*coder{}, subroutines: map[*subroutine]int{},
	}
}

// Bytes is the finished file.
func (f *File) Bytes() []byte {
	var text bytes.Buffer
	text.WriteString("#include \"funcdata.h\"\n#include \"textflag.h\"\n\n")
	text.Write(f.routineText.Bytes())
	if f.kernelText.Len() > 0 {
		text.WriteString("// Kernels take their operands in registers, results first, and share the frame of their caller.\n\n")
	}
	text.Write(f.kernelText.Bytes())
	text.Write(f.subroutineText.Bytes())
	f.pool.print(&text)
	return text.Bytes()
}

// shared returns the name and the code of a step's kernel, which it prints once.
func (f *File) shared(step *kernel.Step) (string, *coder) {
	name := f.Names.Kernel(step.Kernel)
	if f.kernels[name] == nil {
		f.kernels[name] = f.printKernel(name, step.Kernel)
	}
	return name, f.kernels[name]
}

// printKernel gives a kernel with products of bytes a second form, to which it jumps on a processor that has DotAdd.
// It returns the code that takes more of the frame.
func (f *File) printKernel(name string, k *kernel.Kernel) *coder {
	c := f.code(k)
	largest, head := c, listing{}
	if usual := f.target; k.MultipliesBytes() && !f.has(DotAdd) {
		var jump []string
		f.target, jump = usual.WithDotAdd(name + "_dot<>")
		if other := f.printKernel(name+"_dot", k); other.frameEnd() > c.frameEnd() {
			largest = other
		}
		f.target = usual
		head.print(jump)
	}
	fmt.Fprintf(&f.kernelText, "// %v\nTEXT %s<>(SB), NOSPLIT|NOFRAME, $0\n%s%s\tRET\n\n", k, name, head.text, c.text)
	c.text = nil
	return largest
}
