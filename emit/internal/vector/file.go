package vector

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

const (
	wordBytes = 8
	lineBytes = 64
)

// A frame holds these, then the spills of kernels, then scratch.
var (
	gaveUp        = Address{Frame, 0} // one line
	samplesInTile = Address{Frame, lineBytes}
	samplesLeft   = samplesInTile.plus(wordBytes)
)

const spillsAt = 2 * lineBytes

func counterOf(c kernel.Counter) Address { return samplesLeft.plus(wordBytes * int(1+c)) }

// YieldFunction is a Go function that does nothing but let the scheduler interrupt.
const YieldFunction = "nnYield"

// GaveUpResult names the result of a routine that may give up. If it is not zero, the caller
// must run the portable code, since some argument was beyond a recipe's range.
const GaveUpResult = "gaveUp"

// File is the assembly of a package for one target.
type File struct {
	Facts
	Options
	target Target

	pool     pool
	names    routine.Names
	kernels  map[string]*coder
	routines bytes.Buffer
	shared   bytes.Buffer
}

// Options are the same for all targets of a package.
type Options struct {
	EyeCenter int
	Compact   bool // keep small kernels short, as there are very many
}

// NewFile starts a file.
func NewFile(target Target, options Options) *File {
	return &File{
		Facts: target.Facts(), Options: options, target: target,
		pool: pool{offsets: map[string]int{}}, kernels: map[string]*coder{},
	}
}

// Bytes is the finished file.
func (f *File) Bytes() []byte {
	var text bytes.Buffer
	text.WriteString("#include \"funcdata.h\"\n#include \"textflag.h\"\n\n")
	text.Write(f.routines.Bytes())
	text.WriteString("// Kernels take their operands in registers, results first, and share the frame of their caller.\n\n")
	text.Write(f.shared.Bytes())
	f.pool.print(&text)
	return text.Bytes()
}

// kernel returns the name and the code of k.
func (f *File) kernel(k *kernel.Kernel) (string, *coder) {
	name, isNew := f.names.Of(k)
	if isNew {
		c := f.code(k)
		fmt.Fprintf(&f.shared, "// %v\nTEXT %s<>(SB), NOSPLIT|NOFRAME, $0\n%s\tRET\n\n", k, name, c.text)
		f.kernels[name], c.text = c, nil
	}
	return name, f.kernels[name]
}

// caller prints a routine: a straight list of calls to kernels.
type caller struct {
	*File
	listing
	offsets   map[string]int // of the parameters
	slices    map[string]bool
	scratchAt int
}

// codes lists the code of each kernel that r calls.
func (f *File) codes(r routine.Routine) (codes []*coder) {
	for step := range kernel.Kernels(r.Program.Steps) {
		for _, k := range []*kernel.Kernel{step.Kernel, step.First} {
			if k != nil {
				_, code := f.kernel(k)
				codes = append(codes, code)
			}
		}
	}
	return codes
}

// MayGiveUp reports whether r has a GaveUpResult.
func (f *File) MayGiveUp(r routine.Routine) bool {
	return slices.ContainsFunc(f.codes(r), func(c *coder) bool { return c.mayGiveUp })
}

// Add prints r under the given name.
func (f *File) Add(name string, r routine.Routine) {
	c := caller{File: f, offsets: map[string]int{}, slices: map[string]bool{}, scratchAt: spillsAt}
	for _, code := range f.codes(r) {
		c.scratchAt = max(c.scratchAt, spillsAt+code.frameSlots*lineBytes)
	}
	mayGiveUp := f.MayGiveUp(r)
	arguments := 0
	for _, p := range r.Params {
		c.offsets[p.Name], c.slices[p.Name] = arguments, p.Slice
		if arguments += wordBytes; p.Slice {
			arguments += 2 * wordBytes
		}
	}
	c.print([]string{"NO_LOCAL_POINTERS"}, f.target.Enter())
	if mayGiveUp {
		c.print(f.target.Set(0, 0))
		for offset := 0; offset < f.RegisterBytes; offset += wordBytes {
			c.print(f.target.Write(0, gaveUp.plus(offset)))
		}
	}
	if r.Program.IsBatch() {
		c.print(f.target.ReadArgument(0, routine.Samples+"_len", c.offsets[routine.Samples]+wordBytes), f.target.Write(0, samplesLeft))
		c.print(f.target.Set(0, 0), f.target.Write(0, counterOf(kernel.Sample)))
	}
	c.steps(r.Program.Steps)
	if mayGiveUp {
		c.print(f.target.Set(0, 0))
		for offset := 0; offset < f.RegisterBytes; offset += wordBytes {
			c.print(f.target.AddProduct(0, gaveUp.plus(offset), 1))
		}
		c.print(f.target.WriteResult(0, GaveUpResult, arguments))
		arguments += wordBytes
	}
	c.print(f.target.Leave(), []string{"RET"})
	frame := FramePadding + c.scratchAt + r.Program.Scratch*f.ElementBytes
	fmt.Fprintf(&f.routines, "TEXT ·%s(SB), 0, $%d-%d\n%s\n", name, frame, arguments, c.text)
}

func (c *caller) steps(steps []kernel.Step) {
	var label graph.Label
	for _, step := range steps {
		switch {
		case step.Pause: // the stack may move, so no address outlives this
			c.print(c.target.Leave(), []string{"CALL ·" + YieldFunction + "(SB)"}, c.target.Enter())
		case step.Loop != nil && step.Loop.Counter == kernel.Sample:
			c.sampleLoop(step.Loop)
		case step.Loop != nil:
			c.loop(step.Loop)
		default:
			if step.Label != label && step.Label.String() != "" {
				c.print([]string{"// " + step.Label.String()})
			}
			label = step.Label
			c.call(step)
		}
	}
}

func (c *caller) call(step kernel.Step) {
	for i, r := range step.Refs {
		c.point(Register(i), r)
	}
	call := func(k *kernel.Kernel) []string {
		name, _ := c.kernel(k)
		return []string{"CALL " + name + "<>(SB)"}
	}
	if step.First == nil {
		c.print(call(step.Kernel))
		return
	}
	first, done := c.label("first"), c.label("done")
	c.print(c.target.Read(FirstCounter, counterOf(kernel.Sample)), c.target.JumpIfBelow(FirstCounter, 1, first))
	c.print(call(step.Kernel), []string{"JMP " + done})
	c.mark(first)
	c.print(call(step.First))
	c.mark(done)
}

// point loads the address of an operand.
func (c *caller) point(register Register, r kernel.Ref) {
	base, offset := register, r.Offset*c.ElementBytes
	switch name := r.Array.Name; {
	case name == "":
		base, offset = Frame, offset+c.scratchAt+r.Array.Offset*c.ElementBytes
	case name == kernel.Eye:
		c.print(c.target.AddressOf(register, "·"+routine.EyeSymbol))
		offset += c.EyeCenter * c.ElementBytes
	case c.slices[name]:
		c.print(c.target.ReadArgument(register, name+"_base", c.offsets[name]))
	default:
		c.print(c.target.ReadArgument(register, name, c.offsets[name]))
	}
	if offset != 0 {
		c.print(c.target.Sum(register, base, offset))
	}
	for counter, per := range r.Per {
		if per != 0 {
			c.print(c.target.AddProduct(register, counterOf(kernel.Counter(counter)), per*c.ElementBytes))
		}
	}
}

func (c *caller) advance(counter Address, n int) {
	c.print(c.target.Read(0, counter), c.target.Sum(0, 0, n), c.target.Write(0, counter))
}

func (c *caller) loop(loop *kernel.Loop) {
	again, counter := c.label(loop.Counter.String()), counterOf(loop.Counter)
	c.print(c.target.Set(0, 0), c.target.Write(0, counter))
	c.mark(again)
	c.steps(loop.Body)
	c.advance(counter, loop.Step)
	c.print(c.target.JumpIfBelow(0, loop.End, again))
}

func (c *caller) sampleLoop(loop *kernel.Loop) {
	again, done, fewest := c.label("samples"), c.label("done"), loop.Step
	if loop.Partial {
		fewest = 1
	}
	c.mark(again)
	c.print(c.target.Read(0, samplesLeft), c.target.JumpIfBelow(0, fewest, done))
	if loop.Partial {
		short := c.label("short")
		c.print(c.target.JumpIfBelow(0, loop.Step, short), c.target.Set(0, loop.Step))
		c.mark(short)
		c.print(c.target.Write(0, samplesInTile))
	}
	c.steps(loop.Body)
	c.advance(counterOf(kernel.Sample), loop.Step)
	c.advance(samplesLeft, -loop.Step)
	c.print([]string{"JMP " + again})
	c.mark(done)
}
