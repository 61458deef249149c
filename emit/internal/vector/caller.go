package vector

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// maxUncheckedFrame fits well within the room that Go keeps spare on every stack.
const maxUncheckedFrame = 448

// caller prints a routine. Unless it is small, that is a list of calls to kernels.
type caller struct {
	*File
	listing
	routine.Routine
	offsets    map[string]int // of the parameters
	countersAt int
	scratchAt  int
}

// codes lists the code of each kernel that r calls.
func (f *File) codes(r routine.Routine) (codes []*coder) {
	for step := range kernel.Kernels(r.Program.Steps) {
		_, code := f.shared(step)
		codes = append(codes, code)
	}
	return codes
}

// Add prints r under the given name.
func (f *File) Add(name string, r routine.Routine) {
	c := caller{File: f, Routine: r, offsets: map[string]int{}}
	arguments := c.placeArguments(r.Params)
	straight := f.straight(r.Program)
	codes, scratch := []*coder{straight}, 0
	if straight == nil {
		codes, c.countersAt = f.codes(r), fixedFrameBytes
	}
	if straight == nil && !r.Pooled {
		scratch = r.Program.Scratch * f.ElementBytes
	}
	for _, code := range codes {
		c.countersAt = max(c.countersAt, code.frameEnd())
	}
	c.scratchAt = ceilDiv(c.countersAt+r.Program.Depth()*wordBytes, lineBytes) * lineBytes

	hasFrame := straight == nil || straight.frameEnd() > 0
	c.enter(r, hasFrame)
	if straight == nil {
		c.steps(r.Program.Steps, 0)
	} else {
		for i, array := range f.arraysOf(r.Program) {
			c.point(Register(i), kernel.Ref{Array: array})
		}
		c.text = append(c.text, straight.text...)
	}
	c.print(c.flush(false), f.target.Leave(), []string{"RET"})

	frame, flags := 0, "0"
	if hasFrame {
		frame = FramePadding + c.scratchAt + ceilDiv(scratch, blockBytes)*blockBytes
	}
	if straight != nil && frame <= maxUncheckedFrame {
		flags = "NOSPLIT"
	}
	fmt.Fprintf(&f.routineText, "TEXT ·%s(SB), %s, $%d-%d\n%s\n", name, flags, frame, arguments, c.text)
}

// placeArguments finds each parameter on the stack, and returns their size.
func (c *caller) placeArguments(params []routine.Param) (size int) {
	for _, p := range params {
		c.offsets[p.Name] = size
		if size += wordBytes; p.Slice {
			size += 2 * wordBytes
		}
	}
	return size
}

// enter sets up the frame.
func (c *caller) enter(r routine.Routine, hasFrame bool) {
	c.print([]string{"NO_LOCAL_POINTERS"}, c.target.Enter(hasFrame), c.flush(true))
	if r.Program.IsBatch() {
		c.print(c.target.ReadArgument(0, schedule.Samples+"_len", c.offsets[schedule.Samples]+wordBytes), c.target.Write(0, samplesLeft))
		c.print(c.target.Set(0, 0), c.target.Write(0, samplesDone))
	}
}

func (c *caller) flush(on bool) []string {
	if !c.Program.Flushes {
		return nil
	}
	return c.target.Flush(on, func(word uint32) Address { return c.pool.address(binary.LittleEndian.AppendUint32(nil, word)) })
}

// counter is that of a loop within so many others.
func (c *caller) counter(depth int) Address { return Address{Frame, c.countersAt + depth*wordBytes} }

func (c *caller) steps(steps []kernel.Step, depth int) {
	label := ""
	for _, step := range steps {
		switch {
		case step.Pause: // the stack may move, so no address outlives this
			c.print(c.flush(false), c.target.Leave(), []string{"CALL ·" + YieldFunction + "(SB)"}, c.target.Enter(true), c.flush(true))
		case step.Loop != nil:
			c.loop(step.Loop, depth)
		default:
			if text := step.Label.String(); text != label && text != "" {
				label = text
				c.print([]string{"// " + text})
			}
			for i, r := range step.Refs {
				c.point(Register(i), r)
			}
			name, _ := c.shared(&step)
			c.print([]string{"CALL " + name + "<>(SB)"})
		}
	}
}

// point loads the address of an operand.
func (c *caller) point(register Register, r kernel.Ref) {
	base, offset := register, (r.Array.Offset+r.Offset)*c.ElementBytes
	switch {
	case r.Array.Numbers != nil:
		c.print(c.target.AddressOf(register, "·"+c.Names.Array(r.Array)))
	case r.Array.IsScratch() && !c.Pooled:
		base, offset = Frame, offset+c.scratchAt
	default:
		p := c.Param(cmp.Or(r.Array.Name, routine.Scratch))
		name := p.InAssembly()
		if p.Slice {
			name += "_base"
		}
		c.print(c.target.ReadArgument(register, name, c.offsets[p.Name]))
	}
	if offset != 0 {
		c.print(c.target.Sum(register, base, offset))
	}
	for depth, per := range r.Per {
		if per != 0 {
			c.print(c.target.AddProduct(register, c.counter(depth), per*c.ElementBytes))
		}
	}
}

func (c *caller) advance(counter Address, n int) {
	c.print(c.target.Read(0, counter), c.target.Sum(0, 0, n), c.target.Write(0, counter))
}

func (c *caller) loop(loop *kernel.Loop, depth int) {
	counter := c.counter(depth)
	switch loop.Kind {
	case kernel.Samples:
		c.sampleLoop(loop)
		return
	case kernel.Lookup:
		c.point(0, loop.ID)
		c.print(c.target.ReadWhole(0, Address{}), c.target.Write(0, counter))
		c.steps(loop.Body, depth+1)
		return
	}
	again := c.label("loop")
	c.print(c.target.Set(0, 0), c.target.Write(0, counter))
	c.mark(again)
	c.steps(loop.Body, depth+1)
	if c.advance(counter, loop.Step); loop.Kind == kernel.TileRows {
		c.print(c.target.AddProduct(0, samplesInTile, -1), c.target.JumpIfBelow(0, 0, again))
	} else {
		c.print(c.target.JumpIfBelow(0, loop.End, again))
	}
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
	c.print(c.target.Read(0, samplesDone), c.target.Write(0, c.counter(0)))
	c.steps(loop.Body, 1)
	c.advance(samplesDone, loop.Step)
	c.advance(samplesLeft, -loop.Step)
	c.print([]string{"JMP " + again})
	c.mark(done)
}
