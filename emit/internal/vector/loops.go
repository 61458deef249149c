package vector

import (
	"fmt"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// point is an index on each axis of a kernel, counted from the current tile.
type point [kernel.NumAxes]int

func (c *coder) address(operand int, p point) Address {
	offset := c.shifts[operand]
	for a, stride := range c.Operands[operand].Strides {
		offset += p[a] * stride * c.ElementBytes
	}
	return c.origins[operand].plus(offset)
}

// move goes n places along an axis. The registers follow only when they must.
func (c *coder) move(a kernel.Axis, n int) {
	for i, operand := range c.Operands {
		c.shifts[i] += n * operand.Strides[a] * c.ElementBytes
	}
}

// settle ends the block, and brings the registers to the current tile.
func (c *coder) settle() {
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
		c.settle()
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
	c.settle()
	c.counted(func(counter Register) {
		c.print(c.target.Set(counter, times))
		c.countDown(counter, a, step, body)
	})
}

func (c *coder) counted(loop func(counter Register)) {
	c.nesting++
	loop(FirstCounter + Register(c.nesting-1))
	c.nesting--
}

func (c *coder) countDown(counter Register, a kernel.Axis, step int, body func()) {
	again := c.label(axisLabels[a])
	c.mark(again)
	body()
	c.move(a, step)
	c.settle()
	c.print(c.target.CountDown(counter, again))
}

var axisLabels = [...]string{kernel.Lanes: "lanes", kernel.Rows: "rows", kernel.Planes: "planes", kernel.Depth: "terms"}

// dynamicTiles takes as many whole tiles as the samples fill, and the rest in smaller ones.
func (c *coder) dynamicTiles(a kernel.Axis, size int, body func(n int, last bool)) {
	c.settle()
	c.counted(func(left Register) {
		c.print(c.target.Read(left, samplesInTile))
		if size == 1 {
			c.countDown(left, a, 1, func() { body(1, false) })
			return
		}
		for ; size > 0; size = smallerTile(size) {
			again, done := c.label(axisLabels[a]), c.label("done")
			c.mark(again)
			c.print(c.target.JumpIfBelow(left, size, done))
			body(size, false)
			c.move(a, size)
			c.settle()
			c.print(c.target.Sum(left, left, -size), []string{"JMP " + again})
			c.mark(done)
		}
	})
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
