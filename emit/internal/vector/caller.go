package vector

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/shapes"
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
	// slots has the program's extents, and the tile of each loop.
	slots     map[shapes.Extent]Address
	numbers   []shapes.Extent // what is known to be in each numberSlot
	scratchAt int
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
	c := caller{File: f, Routine: r, offsets: map[string]int{}, slots: map[shapes.Extent]Address{}}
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
	for _, e := range r.Extents {
		c.slots[e], c.countersAt = Address{Frame, c.countersAt}, c.countersAt+wordBytes
	}
	c.scratchAt = ceilDiv(c.counter(r.Program.Depth()).Offset, lineBytes) * lineBytes

	hasFrame := straight == nil || straight.frameEnd() > 0
	c.enter(r, hasFrame)
	switch {
	case r.Program.HasTasks():
		c.oneRound()
	case straight == nil:
		c.steps(r.Program.Steps, 0)
	default:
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
	if !r.Program.HasTasks() {
		c.fillSlots(r.Extents)
	}
}

// fillSlots copies some of the routine's extents to its frame.
func (c *caller) fillSlots(extents []shapes.Extent) {
	if len(extents) > 0 {
		c.print(c.target.ReadArgument(0, routine.Extents, c.offsets[routine.Extents]))
	}
	for _, e := range extents {
		c.print(c.target.Read(1, Address{0, slices.Index(c.Extents, e) * wordBytes}), c.target.Write(1, c.slots[e]))
	}
}

func (c *caller) flush(on bool) []string {
	if !c.Program.Flushes {
		return nil
	}
	return c.target.Flush(on, func(word uint32) Address { return c.pool.address(binary.LittleEndian.AppendUint32(nil, word)) })
}

// counter is that of a loop within so many others. The length of its tile follows it.
func (c *caller) counter(depth int) Address { return Address{Frame, c.countersAt + 2*depth*wordBytes} }

// set loads an extent.
func (c *caller) set(r Register, e shapes.Extent) {
	constant, varying := e.Split()
	if !e.Varies() {
		c.print(c.target.Set(r, constant))
		return
	}
	if c.print(c.target.Read(r, c.slots[varying])); constant != 0 {
		c.print(c.target.Sum(r, r, constant))
	}
}

// pass gives a kernel its numbers, unless the one before it had the same.
func (c *caller) pass(numbers []shapes.Extent) {
	for i, number := range numbers {
		if i == len(c.numbers) {
			c.numbers = append(c.numbers, shapes.Of(0))
		}
		if c.numbers[i] != number {
			c.numbers[i] = number
			c.set(0, number)
			c.print(c.target.Write(0, numberSlot(i)))
		}
	}
}

// oneRound runs that of a task which the routine is asked for.
func (c *caller) oneRound() {
	c.print(c.target.ReadArgument(0, routine.Round, c.offsets[routine.Round]),
		c.target.Read(1, Address{0, wordBytes}), c.target.Write(1, c.counter(0)), c.target.Read(0, Address{}))
	done := c.label("done")
	c.chooseTask(0, len(c.Program.Steps), done)
	c.mark(done)
}

// chooseTask searches by halves for the one whose number is in the first register.
func (c *caller) chooseTask(first, end int, done string) {
	if end-first == 1 {
		body := c.Program.Steps[first].Loop.Body
		c.numbers = nil
		c.fillSlots(kernel.Extents(body))
		c.steps(body, 1)
		c.print([]string{"JMP " + done})
		return
	}
	middle, lower := (first+end)/2, c.label("tasks")
	c.print(c.target.JumpIfBelow(0, middle, lower))
	c.chooseTask(middle, end, done)
	c.mark(lower)
	c.chooseTask(first, middle, done)
}

func (c *caller) steps(steps []kernel.Step, depth int) {
	label := ""
	for _, step := range steps {
		switch {
		case step.Safepoint: // the stack may move, so no address outlives this
			c.print(c.flush(false), c.target.Leave(), []string{"CALL ·" + YieldFunction + "(SB)"}, c.target.Enter(true), c.flush(true))
		case step.Loop != nil:
			c.numbers = nil
			c.loop(step.Loop, depth)
			c.numbers = nil
		default:
			if text := step.Label.String(); text != label && text != "" {
				label = text
				c.print([]string{"// " + text})
			}
			c.pass(step.Numbers())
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
	constant, varying := r.Offset.Split()
	size := r.Type.Bytes(c.ElementBytes)
	base, offset := register, r.Array.Offset*c.ElementBytes+constant*size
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
	if offset != 0 || base != register {
		c.print(c.target.Sum(register, base, offset))
	}
	if varying.Varies() {
		c.print(c.target.AddProduct(register, size, c.slots[varying]))
	}
	for depth, per := range r.Per {
		constant, varying := per.Split()
		if constant != 0 {
			c.print(c.target.AddProduct(register, constant*size, c.counter(depth)))
		}
		if varying.Varies() {
			c.print(c.target.AddProduct(register, size, c.counter(depth), c.slots[varying]))
		}
	}
}

func (c *caller) loop(loop *kernel.Loop, depth int) {
	counter := c.counter(depth)
	if loop.ID != nil {
		c.point(0, *loop.ID)
		c.print(c.target.ReadWhole(0, Address{}), c.target.Write(0, counter))
		c.steps(loop.Body, depth+1)
		return
	}
	again, test := c.label("loop"), ""
	if c.set(0, loop.Start); !loop.Start.Below(loop.End) {
		test = c.label("test")
		c.print([]string{"JMP " + test})
	} else {
		c.print(c.target.Write(0, counter))
	}
	if c.mark(again); loop.Tile.Varies() {
		c.tile(loop, counter)
	}
	c.steps(loop.Body, depth+1)
	if c.print(c.target.Read(0, counter), c.target.Sum(0, 0, loop.Step)); test != "" {
		c.mark(test)
	}
	end, varying := loop.End.Split()
	if c.print(c.target.Write(0, counter)); varying.Varies() {
		c.print(c.target.AddProduct(0, -1, c.slots[varying]))
	}
	c.print(c.target.JumpIfBelow(0, end, again))
}

// tile works out that of the current round.
func (c *caller) tile(loop *kernel.Loop, counter Address) {
	short := c.label("short")
	c.set(0, loop.End)
	c.print(c.target.AddProduct(0, -1, counter), c.target.JumpIfBelow(0, loop.Step, short), c.target.Set(0, loop.Step))
	c.mark(short)
	c.slots[loop.Tile] = counter.plus(wordBytes)
	c.print(c.target.Write(0, c.slots[loop.Tile]))
}
