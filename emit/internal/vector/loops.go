package vector

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// point is an index on each axis of a tile, counted from the current tile.
type point [kernel.Depth + 1]int

func (c *coder) address(operand int, p point) Address {
	offset := c.shifts[operand]
	for a, n := range p {
		offset += c.Operands[operand].Offset(kernel.Axis(a), n) * c.elementBytes(c.Operands[operand])
	}
	return c.origins[operand].plus(offset)
}

// move goes n places along an axis. The registers follow only when they must.
func (c *coder) move(a kernel.Axis, n int) {
	for i, operand := range c.Operands {
		c.shifts[i] += operand.Offset(a, n) * c.elementBytes(operand)
	}
	c.moveByPitches(a, n)
}

// moveByPitches adds the pitches of n places along an axis, times some words. If there are any, it ends the block.
func (c *coder) moveByPitches(a kernel.Axis, n int, words ...Address) {
	for i, pitch := range c.Pitches {
		if count := n * pitch.Along(a); count != 0 {
			c.flush()
			c.print(c.target.AddProduct(Register(pitch.Operand), count*c.elementBytes(c.Operands[pitch.Operand]), append(words, c.pitchSlot(i))...))
		}
	}
}

// advanceTo moves the register of a store by the pitches up to a row of the tile, in the order of the block.
func (c *coder) advanceTo(store, row int) {
	for i, pitch := range c.Pitches {
		if count := (row - c.storeRows[store]) * pitch.Along(kernel.Rows); pitch.Operand == store && count != 0 {
			by := Address{Register(store), count * c.elementBytes(c.Operands[store])}
			c.add(operation{op: advance, at: by, size: i, serial: len(c.values)})
		}
	}
	c.storeRows[store] = row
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
	if c.Varies(a) {
		c.varyingTiles(a, size, body)
		return
	}
	if a == kernel.Rows && c.Reduction() >= 0 && c.Extent[a]%size != 0 {
		c.evenTiles(a, ceilDiv(c.Extent[a], size), body)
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

// evenTiles cuts an axis into so many that differ by at most one place. A small one would have too few sums to keep the units busy.
func (c *coder) evenTiles(a kernel.Axis, count int, body func(n int, last bool)) {
	size, larger := c.Extent[a]/count, c.Extent[a]%count
	c.repeat(a, size+1, larger, func() { body(size+1, false) })
	c.sync()
	c.repeat(a, size, count-larger, func() { body(size, false) })
	c.move(a, -c.Extent[a])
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
	for _, a := range slices.Concat(slices.DeleteFunc(slices.Clone(axes), func(a kernel.Axis) bool { return !c.Varies(a) }), axes) {
		if _, done := c.counters[a]; !done && c.Extent[a] > 1 {
			c.counters[a] = Temporary
			if len(free) > 0 {
				c.counters[a], free = free[0], free[1:]
			}
		}
	}
}

// countDown repeats body as often as the axis's counter says.
func (c *coder) countDown(a kernel.Axis, step int, body func()) {
	again := c.label(c.axisName(a))
	c.mark(again)
	c.oneRound(a, step, body)
	c.print(c.target.CountDown(c.counters[a], again))
}

// oneRound is that of a loop along an axis. A counter without a register waits in the frame meanwhile.
func (c *coder) oneRound(a kernel.Axis, step int, body func()) {
	counter, slot := c.counters[a], waitingCounter(c.waiting)
	if counter == Temporary {
		c.print(c.target.Write(counter, slot))
		c.waiting++
	}
	body()
	c.move(a, step)
	if c.sync(); counter == Temporary {
		c.print(c.target.Read(counter, slot))
		c.waiting--
	}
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

// varyingTiles takes as many whole tiles as the length of an axis fills, and the rest in ever smaller ones.
// Lanes that have slack end with a whole register instead.
func (c *coder) varyingTiles(a kernel.Axis, size int, body func(n int, last bool)) {
	c.sync()
	left, length, smallest := c.counters[a], c.lengthSlot(a), 1
	if a == kernel.Lanes && c.roundsUp() {
		smallest = c.lanes()
	}
	c.print(c.target.Read(left, length))
	for ; size >= smallest; size = c.smallerTile(a, size) {
		again, done := c.label(c.axisName(a)), c.label("done")
		test := c.target.JumpIfBelow(left, size-smallest+1, done)
		if pair := 2 * c.smallerTile(a, size); (c.isHeavyRow(a) && size > middlingRows || a == kernel.Rows && pair == 2*chains) && pair > size { // those are then more even
			test = slices.Concat(test, c.target.JumpIfBelow(left, size+1, again), c.target.JumpIfBelow(left, pair+1, done))
		}
		c.print(test)
		c.mark(again)
		c.oneRound(a, size, func() { body(size, false) })
		if size == 1 {
			c.print(c.target.CountDown(left, again))
		} else {
			c.print(c.target.Sum(left, left, -size), test, []string{"JMP " + again})
		}
		c.mark(done)
	}
	beyond := waitingCounter(c.waiting) // what is left is then not above 0
	if smallest > 1 {
		c.print(c.target.Write(left, beyond))
	}
	for i, operand := range c.Operands {
		if stride := operand.Strides[a] * c.elementBytes(operand); stride != 0 && smallest > 1 {
			c.print(c.target.AddProduct(Register(i), -stride, length), c.target.AddProduct(Register(i), stride, beyond))
		} else if stride != 0 {
			c.print(c.target.AddProduct(Register(i), -stride, length))
		}
	}
	c.moveByPitches(a, -1, length)
}

// roundsUp reports whether every operand may be read or written up to the end of the last register along the lanes.
func (c *coder) roundsUp() bool {
	return c.Form == kernel.Across && !slices.ContainsFunc(c.Operands, func(o kernel.Operand) bool {
		return o.Strides[kernel.Lanes] != 0 && o.Slack < c.lanes()-1
	})
}

// Tiles of up to middlingRows have so few sums that each takes about as long as the largest of them.
const middlingRows = 4

// smallerTile is the next power of two down. Rows that are much work have more sizes, and the others
// fewer, to keep the code short.
func (c *coder) smallerTile(a kernel.Axis, size int) int {
	switch {
	case a != kernel.Rows:
		return 1 << bits.Len(uint(size-1)) / 2
	case c.hasEveryHeight():
		return size - 1
	case c.isHeavyRow(a):
		return min(size-1, ceilDiv(3*size, 4))
	case c.Reduction() >= 0 && size > chains && !c.RowsAreSamples: // a tile of one register's width needs so many sums
		return chains
	case size > middlingRows:
		return middlingRows
	case c.slides() || c.ByPanels && !c.RowsAreSamples: // one row alone would share nothing, and a panel is too narrow to make up for that
		return size / 2
	default:
		return min(size-1, 1)
	}
}

func (c *coder) isHeavyRow(a kernel.Axis) bool {
	const muchWork = 1 << 14
	taps := slices.DeleteFunc(c.Terms()[1:], func(fold kernel.Axis) bool { return !c.Varies(fold) })
	return a == kernel.Rows && c.Reduction() >= 0 && c.Work() >= muchWork/c.Count(taps...)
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
