package vector

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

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
