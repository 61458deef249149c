package vector

import (
	"fmt"
	"slices"
)

// subroutine is the long way of a recipe, for arguments that are rare, such as a huge angle. All kernels share its
// code, and call it only for a register that needs it. What it gives a lane must not depend on the other lanes.
type subroutine struct {
	name, doc string
	body      func(c *coder, x, y bundle) bundle
}

// A subroutine has a frame of its own within its caller's, to which Temporary points. That begins with its arguments,
// the first of which it replaces, and the two general registers that it borrows.
const (
	subroutineArguments = 2
	subroutineCounter   = Register(0)
	subroutinePointer   = Register(1)
)

// callWhereLess is x, or what s makes of x and y in a register of which some lane has a < b.
func (c *coder) callWhereLess(a, b bundle, s *subroutine, x, y bundle) bundle {
	frame, placed := c.subroutineFrames[s]
	if !placed {
		frame = Address{Frame, c.frameBytes}
		c.subroutineFrames[s], c.frameBytes = frame, c.frameBytes+c.subroutineFrameBytes(s)
	}
	return c.eachLike(operation{op: call, at: frame, callee: s}, a, b, x, y)
}

// call prints that operation, whose result has a register apart from x and y.
func (a *allocator) call(s *subroutine, in Instruction) {
	usual, done := a.label("usual"), a.label("done")
	a.print(a.target.JumpUnlessLess(in, usual))
	for i, arg := range in.Args[2:] {
		a.print(a.storeRegister(arg.Register, in.Width, in.At.plus(i*lineBytes)))
	}
	a.print(a.target.Sum(Temporary, Frame, in.At.Offset), a.target.Call(s.name+"<>"))
	a.print(a.loadRegister(in.Result, in.Width, in.At), []string{"JMP " + done})
	a.mark(usual)
	a.print(a.target.Vector(Instruction{Op: Move, Width: in.Width, Result: in.Result, Args: in.Args[2:3]}))
	a.mark(done)
}

// subroutineFrameBytes prints s, if this is its first use. It leaves all registers but Temporary as it found them.
func (f *File) subroutineFrameBytes(s *subroutine) int {
	if size, printed := f.subroutines[s]; printed {
		return size
	}
	c, width := f.newCoder(), f.RegisterBytes
	c.frame, c.frameBytes = Temporary, (subroutineArguments+1)*lineBytes
	line := func(n int) Address { return Address{c.frame, n * lineBytes} }
	c.store(line(0), width, s.body(c, bundle{c.load(line(0), width, false)}, bundle{c.load(line(1), width, false)})[0])
	c.flush()

	var before, after listing
	for i, r := range []Register{subroutineCounter, subroutinePointer} {
		slot := line(subroutineArguments).plus(i * wordBytes)
		before.print(f.target.Write(r, slot))
		after.print(f.target.Read(r, slot))
	}
	for register := range c.usedRegisters {
		slot := Address{c.frame, c.frameEnd() + register*width}
		before.print(f.storeRegister(register, width, slot))
		after.print(f.loadRegister(register, width, slot))
	}
	fmt.Fprintf(&f.subroutineText, "// %s %s\nTEXT %[1]s<>(SB), NOSPLIT|NOFRAME, $0\n%[3]s\tRET\n\n", s.name, s.doc, slices.Concat(before.text, c.text, after.text))
	f.subroutines[s] = c.frameEnd() + ceilDiv(c.usedRegisters*width, lineBytes)*lineBytes
	return f.subroutines[s]
}

// iterate is a subroutine's loop: it applies step to some whole registers a number of times. Each round may read
// a row of a table of constants, if there is one.
func (c *coder) iterate(rounds int, table [][]float64, state bundle, step func(state, row bundle) bundle) bundle {
	widths := slices.Repeat([]int{c.RegisterBytes}, len(state))
	state = c.hold(state, widths)
	var row bundle
	if table != nil {
		c.print(c.target.AddressOf(subroutinePointer, ConstantsSymbol), c.target.Sum(subroutinePointer, subroutinePointer, c.list(slices.Concat(table...)).Offset))
		for i := range table[0] {
			row = append(row, c.add(operation{op: Broadcast, at: Address{subroutinePointer, i * c.ElementBytes}}))
		}
	}
	again := c.label("rounds")
	c.print(c.target.Set(subroutineCounter, rounds))
	c.mark(again)
	if state = c.hold(step(state, row), widths); table != nil {
		c.print(c.target.Sum(subroutinePointer, subroutinePointer, len(row)*c.ElementBytes))
	}
	c.print(c.target.CountDown(subroutineCounter, again))
	c.pinned = 0
	return state
}
