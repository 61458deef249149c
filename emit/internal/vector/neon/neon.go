// Package neon prints the vector instructions of arm64.
package neon

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/emit/internal/vector"
)

// Target is NEON in one precision.
type Target struct {
	ElementBytes int

	sdot bool
}

// Facts describes the registers.
func (t Target) Facts() vector.Facts {
	return vector.Facts{ElementBytes: t.ElementBytes, RegisterBytes: 16, Registers: 32, KeepsNaN: true, SignedBytes: true}
}

// encoded are the instructions that Go's assembler has no name for, with their bits for float32.
var encoded = map[vector.Op]struct {
	name string
	bits uint32
}{
	vector.Add:     {"FADD", 0x4e20d400},
	vector.Sub:     {"FSUB", 0x4ea0d400},
	vector.Mul:     {"FMUL", 0x6e20dc00},
	vector.Div:     {"FDIV", 0x6e20fc00},
	vector.Min:     {"FMIN", 0x4ea0f400},
	vector.Max:     {"FMAX", 0x4e20f400},
	vector.Sqrt:    {"FSQRT", 0x6ea1f800},
	vector.IfLess:  {"FCMGT", 0x6ea0e400},
	vector.IfEqual: {"FCMEQ", 0x4e20e400},
	vector.Index:   {"FCVTZS", 0x4ea1b800},
	vector.Round:   {"FRINTN", 0x4e218800},
	vector.Nearest: {"FCVTNS", 0x4e21a800},
	vector.Float:   {"SCVTF", 0x4e21d800},
	vector.IntMul:  {"MUL", 0x4ea09c00},
}

var named = map[vector.Op]string{
	vector.MulAdd: "VFMLA", vector.NegMulAdd: "VFMLS", vector.And: "VAND", vector.Or: "VORR", vector.Xor: "VEOR",
	vector.IntAdd: "VADD", vector.ShiftLeft: "VSHL", vector.ShiftRight: "VUSHR", vector.Even: "VUZP1", vector.Odd: "VUZP2",
}

// Constraints tells how op takes its operands.
func (t Target) Constraints(op vector.Op) (form vector.Constraints, exists bool) {
	switch op {
	case vector.MulAdd, vector.NegMulAdd, vector.MulAddLane: // the addend is copied to the result first
		form.Apart = vector.A | vector.B
	case vector.IfLess, vector.IfEqual: // the comparison goes through the result's register
		form.Apart = vector.C | vector.D
	case vector.DotHalvesAdd:
		form.Spare = true
	case vector.DotAdd, vector.DotAddLane:
		return vector.Constraints{Apart: vector.A | vector.B}, t.sdot
	}
	return form, op != vector.Scale && op != vector.Prefetch && op != vector.DotPairsAdd
}

var (
	moves        = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}
	arrangements = map[int]string{1: "B16", 4: "S4", 8: "D2"}
)

// Vector prints one operation.
func (t Target) Vector(in vector.Instruction) []string {
	var r [4]int
	for i, arg := range in.Args {
		r[i] = arg.Register
	}
	lanes := arrangements[t.ElementBytes]
	switch in.Op {
	case vector.Load:
		return one("%s %s, F%d", moves[in.Size], address(in.At), in.Result)
	case vector.Store:
		return one("%s F%d, %s", moves[in.Size], r[0], address(in.At))
	case vector.Broadcast:
		return append(one("%s %s, F%d", moves[t.ElementBytes], address(in.At), in.Result), spread(lanes, in.Result, in.Result))
	case vector.Spread:
		return []string{spread(lanes, in.Result, r[0])}
	case vector.Zero:
		return three("VEOR", 1, in.Result, in.Result, in.Result)
	case vector.Move:
		return move(in.Result, r[0])
	case vector.MulAdd, vector.NegMulAdd:
		return append(move(in.Result, r[2]), three(named[in.Op], t.ElementBytes, in.Result, r[0], r[1])...)
	case vector.MulAddLane, vector.DotAddLane:
		return append(move(in.Result, r[2]), t.byLane(in))
	case vector.IfLess, vector.IfEqual:
		return append(t.word(in.Op, in.Result, r[1], r[0]), three("VBSL", 1, in.Result, r[2], r[3])...)
	case vector.And, vector.Or, vector.Xor:
		return three(named[in.Op], 1, in.Result, r[0], r[1])
	case vector.IntAdd:
		return three(named[in.Op], t.ElementBytes, in.Result, r[0], r[1])
	case vector.ShiftLeft, vector.ShiftRight:
		return one("%s $%d, V%d.%s, V%d.%[4]s", named[in.Op], in.Size, r[0], lanes, in.Result)
	case vector.Even, vector.Odd:
		return three(named[in.Op], in.Size, in.Result, r[0], r[1])
	case vector.Gather:
		return t.gather(in.Result, r[0], in.At)
	case vector.Widen:
		return t.widen(in)
	case vector.Narrow:
		return []string{xtnWords.of(in.Result, r[0]), xtnHalves.of(in.Result, in.Result)}
	case vector.StoreByte:
		return append(one("VMOV V%d.B[%d], R15", r[0], in.Size), "MOVB R15, "+address(in.At))
	case vector.EvenBytes: // they stay bytes, as SMULL is twice as fast as a product of halves
		return []string{xtnHalves.of(in.Result, r[0])}
	case vector.OddBytes:
		return []string{shrnByte.of(in.Result, r[0])}
	case vector.DotHalvesAdd:
		return slices.Concat([]string{smull.of(in.Spare, r[0], r[1])}, move(in.Result, r[2]), []string{sadalp.of(in.Result, in.Spare)})
	case vector.DotAdd:
		return append(move(in.Result, r[2]), sdot.of(in.Result, r[0], r[1]))
	default:
		return t.word(in.Op, append([]int{in.Result}, r[:len(in.Args)]...)...)
	}
}

// byLane encodes FMLA or SDOT by element. The lane's number is that of its first word, with its two bits apart.
func (t Target) byLane(in vector.Instruction) string {
	lanes := arrangements[t.ElementBytes]
	name, word, factors, element := "FMLA", 0x4f801000|t.ElementBytes/8<<22, lanes, lanes[:1]
	if in.Op == vector.DotAddLane {
		name, word, factors = "SDOT", 0x4f80e000, arrangements[1]
	}
	a, b, index := in.Args[0].Register, in.Args[1].Register, in.Size*t.ElementBytes/4
	word |= index&1<<21 | b<<16 | index>>1<<11 | a<<5 | in.Result
	return fmt.Sprintf("WORD $0x%08x // V%s V%d.%s[%d], V%d.%s, V%d.%s", word, name, b, element, in.Size, a, factors, in.Result, lanes)
}

// gather goes lane by lane, so the result may take the place of the indices.
func (t Target) gather(result, indices int, table vector.Address) []string {
	lines, size := t.Sum(vector.Temporary, table.Base, table.Offset), arrangements[t.ElementBytes][0]
	for lane := range t.Facts().RegisterBytes / t.ElementBytes {
		lines = append(lines,
			fmt.Sprintf("VMOV V%d.%c[%d], R15", indices, size, lane),
			fmt.Sprintf("ADD R15<<%d, %s, R15", bits.TrailingZeros(uint(t.ElementBytes)), general(vector.Temporary)),
			fmt.Sprintf("VLD1 (R15), V%d.%c[%d]", result, size, lane))
	}
	return lines
}

// JumpUnlessLess adds up the lanes of a comparison.
func (t Target) JumpUnlessLess(in vector.Instruction, label string) []string {
	return append(t.word(vector.IfLess, in.Result, in.Args[1].Register, in.Args[0].Register),
		fmt.Sprintf("VADDV V%d.S4, V%[1]d", in.Result), fmt.Sprintf("FMOVS F%d, R15", in.Result), "CBZW R15, "+label)
}

func spread(lanes string, to, from int) string {
	return fmt.Sprintf("VDUP V%d.%c[0], V%d.%s", from, lanes[0], to, lanes)
}

func move(to, from int) []string {
	if to == from {
		return nil
	}
	return one("VMOV V%d.B16, V%d.B16", from, to)
}

func three(mnemonic string, laneBytes, result, a, b int) []string {
	return one("%s V%d.%s, V%d.%[3]s, V%[5]d.%[3]s", mnemonic, b, arrangements[laneBytes], a, result)
}

// word encodes an instruction from its registers, the result first, and names it in a comment.
func (t Target) word(op vector.Op, registers ...int) []string {
	const doublePrecision = 1 << 22
	word, text := encoded[op].bits, ""
	if t.ElementBytes == 8 {
		word |= doublePrecision
	}
	for i, r := range registers {
		word |= uint32(r) << []int{0, 5, 16}[i]
		text = fmt.Sprintf(", V%d.%s%s", r, arrangements[t.ElementBytes], text)
	}
	return one("WORD $0x%08x // V%s%s", word, encoded[op].name, text[1:])
}

// SetMask is never needed: NEON has no masks.
func (Target) SetMask(int, int) []string { return nil }
