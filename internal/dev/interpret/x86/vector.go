package x86

import (
	"errors"
	"unsafe"
)

// vector is a whole register.
type vector [8]uint64

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func lanes[T any](v *vector) []T { return unsafe.Slice((*T)(unsafe.Pointer(v)), 64/sizeOf[T]()) }

func (v *vector) bytes() []byte { return lanes[byte](v) }

// vectorOp is an instruction that computes its first operand from the others.
type vectorOp struct {
	element int // the bytes that a bit of a mask stands for, and that .BCST reads
	compute func(inputs)
	// memory gives the bytes of an operand in memory from the instruction's width, if they differ.
	memory func(width int) int
	// blends is set if the lanes that the mask leaves out come from a, and not from what the result held.
	blends bool
}

// inputs are what an instruction computes from.
type inputs struct {
	result    *vector // zero so far
	old       *vector // what the result's register held
	a, b, c   *vector
	immediate int
	width     int
	flush     bool
}

func (op vectorOp) run(m *machine, in *instruction) {
	size := in.width
	if op.memory != nil {
		size = op.memory(in.width)
	}
	var sources [3]*vector
	to, immediateValue := &in.operands[0], 0
	for i := range in.operands[1:] {
		if o := &in.operands[1+i]; o.kind == immediate {
			immediateValue = o.value
		} else {
			sources[i] = m.read(in, o, size, op.element)
		}
	}
	m.result = vector{}
	old := &m.vectors[to.register]
	op.compute(inputs{&m.result, old, sources[0], sources[1], sources[2], immediateValue, in.width, m.flush})
	if op.blends {
		old = sources[0]
	}

	result := m.result.bytes()
	switch to.kind {
	case vectorRegister:
		if in.mask != 0 {
			merged := *old
			if in.zeroing {
				merged = vector{}
			}
			m.copyLanes(in, merged.bytes(), result[:to.width], op.element)
			m.result = merged
		}
		clear(result[to.width:])
		m.vectors[to.register] = m.result
	case maskRegister:
		var bits uint16
		for lane := range in.width / op.element {
			if result[lane*op.element] != 0 && m.selects(in, lane) {
				bits |= 1 << lane
			}
		}
		m.masks[to.register] = bits
	default:
		m.copyLanes(in, at(m.address(to), size), result[:size], op.element)
	}
}

// read gives an operand. Of one in memory it touches only the lanes that the mask selects.
func (m *machine) read(in *instruction, o *operand, size, element int) *vector {
	if o.kind == vectorRegister {
		return &m.vectors[o.register]
	}
	m.loaded = vector{}
	switch {
	case in.broadcast:
		for i := 0; i < size; i += element {
			copy(m.loaded.bytes()[i:], at(m.address(o), element))
		}
	case in.mask != 0 && size != in.width:
		panic(errors.New("a mask on an operand of this size is not interpreted"))
	default:
		m.copyLanes(in, m.loaded.bytes(), at(m.address(o), size), element)
	}
	return &m.loaded
}

// copyLanes copies those that the mask selects.
func (m *machine) copyLanes(in *instruction, to, from []byte, element int) {
	if in.mask == 0 {
		copy(to, from)
		return
	}
	for lane := range len(from) / element {
		if m.selects(in, lane) {
			copy(to[lane*element:], from[lane*element:][:element])
		}
	}
}

func exactly(size int) func(int) int { return func(int) int { return size } }

// never is for an instruction that is interpreted only on registers. No slice has such a size.
func never(int) int { return -1 }

// each applies f to the lanes of two operands.
func each[T any](f func(a, b T) T) vectorOp {
	return vectorOp{element: sizeOf[T](), compute: func(x inputs) {
		result, a, b := lanes[T](x.result), lanes[T](x.a), lanes[T](x.b)
		for i := range x.width / sizeOf[T]() {
			result[i] = f(a[i], b[i])
		}
	}}
}

// convert applies f to the lanes of one operand. The wider of the two types fills the instruction's width.
func convert[From, To any](f func(a From, immediate int) To) vectorOp {
	from, to := sizeOf[From](), sizeOf[To]()
	return vectorOp{
		element: to,
		memory:  func(width int) int { return width / max(from, to) * min(from, to) },
		compute: func(x inputs) {
			for i, a := range lanes[From](x.a)[:x.width/max(from, to)] {
				lanes[To](x.result)[i] = f(a, x.immediate)
			}
		},
	}
}

// permute fills each piece of the result, of so many bytes, with the piece of an operand that pick names.
func permute(element, piece int, pick func(x inputs, i int) (*vector, int)) vectorOp {
	return vectorOp{element: element, compute: func(x inputs) {
		for i := range x.width / piece {
			from, k := pick(x, i)
			copy(x.result.bytes()[i*piece:], from.bytes()[k*piece:][:piece])
		}
	}}
}

func (op vectorOp) withMemory(bytes func(width int) int) vectorOp {
	op.memory = bytes
	return op
}
