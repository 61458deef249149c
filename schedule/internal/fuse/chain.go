package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// A chain has at most so many members, among so many steps. Other branches of a network may lie between them.
const maxMembers, maxReach = 24, 96

// chain is some nests that can go along an axis together: at each place, each needs from those before
// it only what they give at that place.
type chain struct {
	members []member
	extent  shapes.Extent
	// along is the axis of each buffer that a member writes, or noAxis if it does not go straight along one.
	along map[*buffer]graph.Axis
}

// member is a nest of a chain, with its own name for the axis.
type member struct {
	*nest
	axis     graph.Axis
	position int // among the steps; those that the chain passes over can run before it
}

// chainFrom begins with the first of some steps, and follows what it writes. Those that write
// the other parts of one array, as of a concatenation, go with it.
func chainFrom(steps []step, d graph.Dim) chain {
	c, read := chain{extent: d.Size, along: map[*buffer]graph.Axis{}}, map[*buffer]bool{}
	for i, s := range steps[:min(len(steps), maxReach)] {
		if s.loop != nil && i > 0 && !c.meets(s.loop, read) {
			continue
		}
		if s.loop != nil || len(c.members) == maxMembers || slices.ContainsFunc(s.writes, func(w write) bool { return read[w.buffer] }) {
			break
		}
		axis, depends := c.axisIn(s.nest)
		if i == 0 {
			axis = d.Axis
		} else if !depends {
			continue
		}
		isAlternative := s.isSpare() != steps[0].isSpare() // it writes the same array, but in other calls
		if axis == noAxis || axis == graph.Batch || s.lookup != nil || s.pads() || isAlternative {
			break
		}
		c.members = append(c.members, member{s.nest, axis, i})
		for _, a := range s.sources() {
			read[a.buffer] = true
		}
		for _, w := range s.writes {
			along := c.axisOf(w.access, axis)
			if before, twice := c.along[w.buffer]; twice && before != along {
				along = noAxis
			}
			c.along[w.buffer] = along
		}
	}
	return c
}

// end is the position after c's last member.
func (c chain) end() int { return c.members[len(c.members)-1].position + 1 }

// upTo ends c with its i-th member.
func (c chain) upTo(i int) chain {
	c.members = c.members[:i+1]
	return c
}

// while ends c before its first member that does not suit.
func (c chain) while(suits func(member) bool) chain {
	for i, l := range c.members {
		if !suits(l) {
			return c.upTo(i - 1)
		}
	}
	return c
}

// meets reports whether a loop uses what c writes, or writes what it has read.
func (c chain) meets(loop *block, read map[*buffer]bool) bool {
	for n := range loop.nests() {
		for i, a := range n.accesses() {
			if _, isWritten := c.along[a.buffer]; isWritten || i < len(n.writes) && read[a.buffer] {
				return true
			}
		}
	}
	return false
}

// fromSecond is the steps from c's second member on, where a better chain may begin.
func (c chain) fromSecond(steps []step) []step {
	if len(c.members) < 2 {
		return steps[1:]
	}
	return steps[c.members[1].position:]
}

// axisIn is the axis along which n reads all that c writes, or writes other parts of it. Else it is noAxis.
func (c chain) axisIn(n *nest) (axis graph.Axis, depends bool) {
	for _, r := range n.accesses() {
		along, isWritten := c.along[r.buffer]
		if !isWritten {
			continue
		}
		at := r.at.Of(along)
		a, isRun := at.Run()
		if along == noAxis || !isRun || !at.Offset.Is(0) || n.over.Size(a) != c.extent || depends && a != axis {
			return noAxis, true
		}
		axis, depends = a, true
	}
	return axis, depends
}

// axisOf is the axis of a's buffer that an axis of its nest goes straight along, or noAxis.
func (c chain) axisOf(a access, axis graph.Axis) graph.Axis {
	for _, at := range a.at {
		if at.Equal(graph.Along(axis)) && a.shape.Size(at.Axis) == c.extent {
			return at.Axis
		}
	}
	return noAxis
}
