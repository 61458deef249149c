package vector

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// value is the result of an operation in a block: straight code, whose registers are chosen when it ends.
type value struct {
	operation
	width int // in bytes: fixed if the operation says so, else the most that a user needs

	register int   // noRegister while it is not in one
	uses     []int // the positions of the users still to come
	spill    *Address

	optional bool // a store that nothing may need
	urgent   bool // a load that cannot wait for its users, as a store comes between
	comment  string
}

// operation is what makes two values the same.
type operation struct {
	op      Op
	args    [4]*value
	at      Address
	size    int
	element graph.Type
	callee  *subroutine
	fixed   int // the width, for operations whose meaning depends on it
	serial  int // tells apart what looks the same
}

const noRegister = -1

func (v *value) arguments() []*value {
	for i, arg := range v.args {
		if arg == nil {
			return v.args[:i]
		}
	}
	return v.args[:]
}

// isLeaf reports whether v is made only when and where it is needed, as often as that is.
func (v *value) isLeaf() bool { return v.isLoad() && !v.urgent || v.op == Zero }

func (v *value) isLoad() bool { return v.op == Load || v.op == Broadcast || v.op == Widen }

// overlaps reports whether two loads or stores share a byte. A Broadcast has no size, but an element is never split.
func (o operation) overlaps(other operation) bool {
	return o.at.Base == other.at.Base &&
		o.at.Offset < other.at.Offset+max(other.size, 1) && other.at.Offset < o.at.Offset+max(o.size, 1)
}

// block collects operations, each once.
type block struct {
	values  []*value
	made    map[operation]*value
	held    []*value
	stores  []*value // if the block is a whole program
	comment string   // for the values made from now on
	// pinned is how many registers, from the first on, belong to the sums of a loop.
	pinned int
}

func (b *block) add(o operation) *value {
	if v := b.made[o]; v != nil {
		return v
	}
	v := &value{operation: o, width: o.fixed, register: noRegister, comment: b.comment}
	b.values, b.made[o] = append(b.values, v), v
	return v
}

func (b *block) apply(op Op, args ...*value) *value {
	o := operation{op: op}
	copy(o.args[:], args)
	return b.add(o)
}

// shuffle applies Even or Odd to pieces of the given size.
func (b *block) shuffle(op Op, piece, width int, x, y *value) *value {
	return b.add(operation{op: op, args: [4]*value{x, y}, size: piece, fixed: width})
}

func (b *block) highHalf(x *value, width int) *value {
	return b.add(operation{op: HighHalf, args: [4]*value{x}, fixed: width / 2})
}

// bundle is several values that go through the same operations. Taking each operation for all of
// them in turn hides its latency. A bundle of one stands for any number of the same.
type bundle []*value

func (x bundle) at(i int) *value { return x[i%len(x)] }

// each applies an operation to bundles.
func (b *block) each(op Op, args ...bundle) bundle { return b.eachLike(operation{op: op}, args...) }

func (b *block) sized(op Op, size int, args ...bundle) bundle {
	return b.eachLike(operation{op: op, size: size}, args...)
}

// eachLike applies an operation that has its settings, but no arguments yet.
func (b *block) eachLike(o operation, args ...bundle) bundle {
	n := 0
	for _, arg := range args {
		n = max(n, len(arg))
	}
	results := make(bundle, n)
	for i := range results {
		for k, arg := range args {
			o.args[k] = arg.at(i)
		}
		results[i] = b.add(o)
	}
	return results
}

// findUses tells each value that is needed its width and its users.
func (b *block) findUses() {
	for i := len(b.values) - 1; i >= 0; i-- {
		v := b.values[i]
		if !v.isNeeded() {
			continue
		}
		need := v.width
		switch v.op {
		case HighHalf:
			need *= 2
		case Spread:
			need = blockBytes
		}
		for _, arg := range v.arguments() {
			arg.uses = append(arg.uses, i)
			if arg.fixed == 0 {
				arg.width = max(arg.width, need)
			}
		}
	}
}

// findUrgent marks the loads that are still needed when a store has changed their memory, as when two states swap.
func (b *block) findUrgent() {
	for i, v := range b.values {
		if v.isLoad() && v.isNeeded() && slices.ContainsFunc(b.stores, func(s *value) bool { return s.overlaps(v.operation) }) {
			v.urgent = slices.ContainsFunc(b.values[i:v.uses[0]], func(s *value) bool { return s.op == Store && s.overlaps(v.operation) })
		}
	}
}

func (v *value) isNeeded() bool {
	return v.op == Store && !v.optional || v.op == StoreByte || v.op == Move || v.op == Prefetch || v.op == advance || len(v.uses) > 0
}

// nextUse is the position of v's next user. Uses are listed last first.
func (v *value) nextUse() int { return v.uses[len(v.uses)-1] }
