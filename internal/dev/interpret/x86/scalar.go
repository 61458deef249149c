package x86

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// otherOps are the instructions that vectorOps cannot describe.
var otherOps = map[string]func(*machine, *instruction){
	"MOVQ": move(func(x int) int { return x }),
	"MOVL": move(func(x int) int { return int(uint32(x)) }),
	"LEAQ": func(m *machine, in *instruction) { m.set(&in.operands[0], m.address(&in.operands[1])) },

	"ADDQ":   arithmetic(func(a, b int) int { return a + b }),
	"SUBQ":   arithmetic(func(a, b int) int { return a - b }),
	"ANDQ":   arithmetic(func(a, b int) int { return a & b }),
	"ORQ":    arithmetic(func(a, b int) int { return a | b }),
	"SHLQ":   arithmetic(func(a, b int) int { return a << b }),
	"TZCNTQ": arithmetic(func(_, b int) int { return bits.TrailingZeros64(uint64(b)) }),
	"DECQ":   arithmetic(func(a, _ int) int { return a - 1 }),
	"IMULQ":  multiply,
	"IMUL3Q": multiply,

	// Go writes the operands of a comparison in Intel's order, so here they are reversed.
	"CMPQ": func(m *machine, in *instruction) { m.compare(m.get(&in.operands[1]), m.get(&in.operands[0])) },
	"CMPB": func(m *machine, in *instruction) {
		m.compare(int(int8(at(m.address(&in.operands[1]), 1)[0])), m.get(&in.operands[0]))
	},
	"JEQ": jumpIf(func(f flags) bool { return f.zero }),
	"JNZ": jumpIf(func(f flags) bool { return !f.zero }),
	"JLT": jumpIf(func(f flags) bool { return f.less }),
	"JMP": func(m *machine, in *instruction) { m.next = in.operands[0].value },
	"CALL": func(m *machine, in *instruction) {
		m.next, m.returns = in.operands[0].value, append(m.returns, m.next)
	},
	"RET": func(m *machine, _ *instruction) {
		last := len(m.returns) - 1
		m.next, m.returns = m.returns[last], m.returns[:last]
	},

	"KMOVW": func(m *machine, in *instruction) { m.set(&in.operands[0], int(uint16(m.get(&in.operands[1])))) },
	"KXNORW": func(m *machine, in *instruction) {
		m.masks[in.operands[0].register] = ^uint16(m.get(&in.operands[1]) ^ m.get(&in.operands[2]))
	},
	"KORTESTW": func(m *machine, in *instruction) { m.compare(m.get(&in.operands[0])|m.get(&in.operands[1]), 0) },

	"VCVTTSS2SIQ": readWhole[float32],
	"VCVTTSD2SIQ": readWhole[float64],
	"VTESTPS":     testSigns[int32],
	"VTESTPD":     testSigns[int64],
	"VMOVMSKPS":   moveSigns[int32],
	"VMOVMSKPD":   moveSigns[int64],
	"VGATHERDPS":  gather[int32],
	"VGATHERDPD":  gather[int64],
	"VZEROUPPER":  zeroUpper,
	"VLDMXCSR":    setControl,
	"PREFETCHT0":  func(*machine, *instruction) {},
	"PREFETCHT1":  func(*machine, *instruction) {},
}

func (m *machine) get(o *operand) int {
	switch o.kind {
	case immediate:
		return o.value
	case generalRegister:
		return m.general[o.register]
	case maskRegister:
		return int(m.masks[o.register])
	default:
		return int(binary.LittleEndian.Uint64(at(m.address(o), 8)))
	}
}

func (m *machine) set(o *operand, x int) {
	switch o.kind {
	case generalRegister:
		m.general[o.register] = x
	case maskRegister:
		m.masks[o.register] = uint16(x)
	default:
		binary.LittleEndian.PutUint64(at(m.address(o), 8), uint64(x))
	}
}

func (m *machine) compare(a, b int) { m.flags = flags{true, a == b, a < b} }

func move(convert func(int) int) func(*machine, *instruction) {
	return func(m *machine, in *instruction) {
		to, from := &in.operands[0], &in.operands[1]
		if m.set(to, convert(m.get(from))); from.kind == immediate && from.value == 0 {
			m.flags = flags{} // the assembler makes it an XOR
		}
	}
}

func arithmetic(f func(a, b int) int) func(*machine, *instruction) {
	return func(m *machine, in *instruction) {
		x := f(m.get(&in.operands[0]), m.get(&in.operands[len(in.operands)-1]))
		m.set(&in.operands[0], x)
		m.compare(x, 0)
	}
}

func multiply(m *machine, in *instruction) {
	factors := in.operands[len(in.operands)-2:]
	m.set(&in.operands[0], m.get(&factors[0])*m.get(&factors[1]))
	m.flags = flags{}
}

func jumpIf(holds func(flags) bool) func(*machine, *instruction) {
	return func(m *machine, in *instruction) {
		if !m.flags.defined {
			panic(errors.New("the flags are undefined"))
		}
		if holds(m.flags) {
			m.next = in.operands[0].value
		}
	}
}

func readWhole[F float](m *machine, in *instruction) {
	x, whole := float64(lanes[F](m.read(in, &in.operands[1], sizeOf[F](), sizeOf[F]()))[0]), math.MinInt
	if math.Abs(x) < 1<<63 {
		whole = int(x)
	}
	m.set(&in.operands[0], whole)
}

func testSigns[I int32 | int64](m *machine, in *instruction) {
	a, b, common := lanes[I](&m.vectors[in.operands[0].register]), lanes[I](&m.vectors[in.operands[1].register]), 0
	for i := range in.width / sizeOf[I]() {
		if a[i]&b[i] < 0 {
			common++
		}
	}
	m.compare(common, 0)
}

func moveSigns[I int32 | int64](m *machine, in *instruction) {
	signs := 0
	for i, x := range lanes[I](&m.vectors[in.operands[1].register])[:in.width/sizeOf[I]()] {
		if x < 0 {
			signs |= 1 << i
		}
	}
	m.set(&in.operands[0], signs)
}

// gather takes the lanes that a mask selects, or in AVX2 the signs of a third operand. It clears either.
func gather[I int32 | int64](m *machine, in *instruction) {
	result, from, size := &m.vectors[in.operands[0].register], &in.operands[1], sizeOf[I]()
	indices, signs := &m.vectors[from.index.register], &m.loaded
	if in.mask == 0 {
		signs = &m.vectors[in.operands[2].register]
	}
	if result == indices || result == signs || indices == signs {
		panic(errors.New("the registers of a gather must differ"))
	}
	for i, index := range lanes[int32](indices)[:in.operands[0].width/size] {
		if m.selects(in, i) && (in.mask != 0 || lanes[I](signs)[i] < 0) {
			copy(result.bytes()[i*size:], at(m.general[from.register]+from.value+int(index)*from.scale, size))
		}
	}
	clear(result.bytes()[in.operands[0].width:])
	*signs, m.masks[in.mask] = vector{}, 0
}

func zeroUpper(m *machine, _ *instruction) {
	for i := range 16 {
		clear(m.vectors[i].bytes()[16:])
	}
}

func setControl(m *machine, in *instruction) {
	const usual, flushToZero = 0x1f80, 0x8000
	control := binary.LittleEndian.Uint32(at(m.address(&in.operands[0]), 4))
	if m.flush = control&flushToZero != 0; control&^flushToZero != usual {
		panic(errors.New("unknown bits in MXCSR"))
	}
}
