package vector

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// point is an index on each axis of a tile, counted from the current tile.
type point [kernel.Depth + 1]int

func (c *coder) address(operand int, p point) Address {
	offset := c.shifts[operand]
	for a, n := range p {
		offset += n * c.Operands[operand].Strides[a] * c.ElementBytes
	}
	return c.origins[operand].plus(offset)
}

// move goes n places along an axis. The registers follow only when they must.
func (c *coder) move(a kernel.Axis, n int) {
	for i, operand := range c.Operands {
		c.shifts[i] += n * operand.Strides[a] * c.ElementBytes
	}
}

// sync ends the block, and brings the registers to the current tile.
func (c *coder) sync() {
	if c.unrolls {
		return
	}
	c.flush()
	for i, shift := range c.shifts {
		if shift != 0 {
			c.print(c.target.Sum(Register(i), Register(i), shift))
		}
	}
	clear(c.shifts)
}

// tiles goes along an axis size places at a time, and comes back. It tells body how many places
// its tile has, and whether it is known to be the last.
func (c *coder) tiles(a kernel.Axis, size int, body func(n int, last bool)) {
	if a == c.Dynamic {
		c.dynamicTiles(a, size, body)
		return
	}
	whole := c.Extent[a] / size
	if a == kernel.Lanes && c.pads() {
		whole = (c.Extent[a] - 1) / size
	}
	c.repeat(a, size, whole, func() { body(size, false) })
	if rest := c.Extent[a] - whole*size; rest > 0 {
		c.sync()
		body(rest, true)
	}
	c.move(a, -whole*size)
}

func (c *coder) pads() bool {
	for _, s := range c.Stores {
		if s.Pad > 0 {
			return true
		}
	}
	return false
}

// repeat runs body a number of times, a step further along an axis each time.
func (c *coder) repeat(a kernel.Axis, step, times int, body func()) {
	if times <= 1 || c.unrolls {
		for range times {
			body()
			c.move(a, step)
		}
		return
	}
	c.sync()
	c.print(c.target.Set(c.counters[a], times))
	c.countDown(a, step, body)
}

// nested runs body at each point of some axes, which are listed from the innermost.
func (c *coder) nested(axes []kernel.Axis, body func()) {
	if len(axes) == 0 {
		body()
		return
	}
	last := len(axes) - 1
	c.tiles(axes[last], 1, func(int, bool) { c.nested(axes[:last], body) })
}

// assignCounters gives the loops the registers that no operand has, for as long as those last.
// The axes are listed from the innermost.
func (c *coder) assignCounters(axes ...kernel.Axis) {
	free := []Register{FirstCounter, FirstCounter + 1}
	for r := Register(len(c.Operands)); r < FirstCounter; r++ {
		free = append(free, r)
	}
	free, c.counters = append(free, FirstCounter+2), map[kernel.Axis]Register{}
	for _, a := range slices.Insert(axes, 0, c.Dynamic) {
		if _, done := c.counters[a]; !done && a != kernel.NoAxis && c.Extent[a] > 1 {
			if c.counters[a] = Temporary; len(free) > 0 {
				c.counters[a], free = free[0], free[1:]
			}
		}
	}
}

// countDown repeats body as often as the axis's counter says. One without a register waits in the frame.
func (c *coder) countDown(a kernel.Axis, step int, body func()) {
	again, counter, slot := c.label(c.axisName(a)), c.counters[a], waitingCounter(c.waiting)
	if c.mark(again); counter == Temporary {
		c.print(c.target.Write(counter, slot))
		c.waiting++
	}
	body()
	c.move(a, step)
	if c.sync(); counter == Temporary {
		c.print(c.target.Read(counter, slot))
		c.waiting--
	}
	c.print(c.target.CountDown(counter, again))
}

func (c *coder) axisName(a kernel.Axis) string {
	switch {
	case a == kernel.Lanes:
		return "lanes"
	case a == kernel.Rows:
		return "rows"
	case slices.Contains(c.Terms(), a):
		return "terms"
	default:
		return "planes"
	}
}

// dynamicTiles takes as many whole tiles as the samples fill, and the rest in smaller ones.
func (c *coder) dynamicTiles(a kernel.Axis, size int, body func(n int, last bool)) {
	c.sync()
	left := c.counters[a]
	if c.print(c.target.Read(left, samplesInTile)); size == 1 {
		c.countDown(a, 1, func() { body(1, false) })
		size = 0
	}
	for ; size > 0; size = smallerTile(size) {
		again, done := c.label(c.axisName(a)), c.label("done")
		c.mark(again)
		c.print(c.target.JumpIfBelow(left, size, done))
		body(size, false)
		c.move(a, size)
		c.sync()
		c.print(c.target.Sum(left, left, -size), []string{"JMP " + again})
		c.mark(done)
	}
	for i, operand := range c.Operands {
		if stride := operand.Strides[a]; stride != 0 {
			c.print(c.target.AddProduct(Register(i), samplesInTile, -stride*c.ElementBytes))
		}
	}
}

func smallerTile(size int) int {
	const middling = 4
	if size > middling {
		return middling
	}
	return min(size-1, 1)
}

// listing is the text of one function.
type listing struct {
	text   []byte
	labels int
}

func (l *listing) print(groups ...[]string) {
	for _, lines := range groups {
		for _, line := range lines {
			l.text = append(append(append(l.text, '\t'), line...), '\n')
		}
	}
}

func (l *listing) label(name string) string {
	l.labels++
	return fmt.Sprint(name, l.labels)
}

func (l *listing) mark(label string) { l.text = append(append(l.text, label...), ":\n"...) }
