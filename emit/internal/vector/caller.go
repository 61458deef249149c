package vector

import (
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// maxUncheckedFrame fits well within the room that Go keeps spare on every stack.
const maxUncheckedFrame = 448

// caller prints a routine. Unless it is small, that is a list of calls to kernels.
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
				_, code := f.shared(k)
				codes = append(codes, code)
			}
		}
	}
	return codes
}

// MayGiveUp reports whether r, which has been added, has a GaveUpResult.
func (f *File) MayGiveUp(r routine.Routine) bool { return f.mayGiveUp[r.Name] }

// Add prints r under the given name.
func (f *File) Add(name string, r routine.Routine) {
	c := caller{File: f, offsets: map[string]int{}, slices: map[string]bool{}, scratchAt: fixedFrameBytes}
	arguments := c.placeArguments(r.Params)
	straight := f.straight(r.Program)
	codes, scratch := []*coder{straight}, 0
	if straight == nil {
		codes, scratch = f.codes(r), r.Program.Scratch*f.ElementBytes
	}
	for _, code := range codes {
		c.scratchAt, f.mayGiveUp[r.Name] = max(c.scratchAt, code.frameEnd()), f.mayGiveUp[r.Name] || code.mayGiveUp
	}

	c.enter(r)
	if straight == nil {
		c.steps(r.Program.Steps)
	} else {
		for i, array := range arraysOf(r.Program) {
			c.point(Register(i), kernel.Ref{Array: &kernel.Array{Name: array}})
		}
		c.text = append(c.text, straight.text...)
	}
	if f.MayGiveUp(r) {
		c.writeGaveUp(arguments)
		arguments += wordBytes
	}
	c.print(f.target.Leave(), []string{"RET"})

	frame, flags := FramePadding+c.scratchAt+scratch, "0"
	if straight != nil && frame <= maxUncheckedFrame {
		flags = "NOSPLIT"
	}
	fmt.Fprintf(&f.routineText, "TEXT ·%s(SB), %s, $%d-%d\n%s\n", name, flags, frame, arguments, c.text)
}

// placeArguments finds each parameter on the stack, and returns their size.
func (c *caller) placeArguments(params []routine.Param) (size int) {
	for _, p := range params {
		c.offsets[p.Name], c.slices[p.Name] = size, p.Slice
		if size += wordBytes; p.Slice {
			size += 2 * wordBytes
		}
	}
	return size
}

// enter sets up the frame.
func (c *caller) enter(r routine.Routine) {
	c.print([]string{"NO_LOCAL_POINTERS"}, c.target.Enter())
	if width := c.RegisterBytes; c.MayGiveUp(r) {
		c.print(c.target.Vector(Instruction{Op: Zero, Width: width}),
			c.target.Vector(Instruction{Op: Store, Width: width, Size: width, At: gaveUp, Args: []Operand{{Register: 0}}}))
	}
	if r.Program.IsBatch() {
		c.print(c.target.ReadArgument(0, routine.Samples+"_len", c.offsets[routine.Samples]+wordBytes), c.target.Write(0, samplesLeft))
		c.print(c.target.Set(0, 0), c.target.Write(0, counterOf(kernel.Sample)))
	}
}

// writeGaveUp adds up the flags of all lanes, as the result at an offset among the arguments.
func (c *caller) writeGaveUp(offset int) {
	c.print(c.target.Set(0, 0))
	for word := 0; word < c.RegisterBytes; word += wordBytes {
		c.print(c.target.AddProduct(0, gaveUp.plus(word), 1))
	}
	c.print(c.target.WriteResult(0, GaveUpResult, offset))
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
		name, _ := c.shared(k)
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
