// Package x86 prints AVX2 and AVX-512.
package x86

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/emit/internal/vector"
)

// Target is AVX2 with FMA or, if Wide, AVX-512 F, DQ and VL.
type Target struct {
	Wide         bool
	ElementBytes int

	vnni bool
}

// Facts describes the registers.
func (t Target) Facts() vector.Facts {
	if t.Wide {
		return vector.Facts{ElementBytes: t.ElementBytes, RegisterBytes: 64, Registers: 32, Masks: true, Broadcasts: true, Clips: vector.Above}
	}
	return vector.Facts{ElementBytes: t.ElementBytes, RegisterBytes: 32, Registers: 16, Clips: vector.Below}
}

type row struct {
	single, double string
	memory         vector.Args
	wideOnly       bool
}

const either = vector.A | vector.B

var table = map[vector.Op]row{
	vector.Move:       {single: "VMOVAPS", double: "VMOVAPD"},
	vector.Add:        {single: "VADDPS", double: "VADDPD", memory: either},
	vector.Sub:        {single: "VSUBPS", double: "VSUBPD", memory: vector.B},
	vector.Mul:        {single: "VMULPS", double: "VMULPD", memory: either},
	vector.Div:        {single: "VDIVPS", double: "VDIVPD", memory: vector.B},
	vector.Sqrt:       {single: "VSQRTPS", double: "VSQRTPD"},
	vector.Min:        {single: "VMINPS", double: "VMINPD", memory: vector.B},
	vector.Max:        {single: "VMAXPS", double: "VMAXPD", memory: vector.B},
	vector.MulAdd:     {single: "VFMADD%dPS", double: "VFMADD%dPD", memory: either | vector.C},
	vector.NegMulAdd:  {single: "VFNMADD%dPS", double: "VFNMADD%dPD", memory: either | vector.C},
	vector.IfLess:     {single: "VCMPPS", double: "VCMPPD", memory: vector.B | vector.C},
	vector.IfEqual:    {single: "VCMPPS", double: "VCMPPD", memory: vector.B | vector.C},
	vector.And:        {single: "VANDPS", double: "VANDPD", memory: either},
	vector.Or:         {single: "VORPS", double: "VORPD", memory: either},
	vector.Xor:        {single: "VXORPS", double: "VXORPD", memory: either},
	vector.IntAdd:     {single: "VPADDD", double: "VPADDQ", memory: either},
	vector.IntMul:     {single: "VPMULLD", memory: either},
	vector.Float:      {single: "VCVTDQ2PS"},
	vector.Nearest:    {single: "VCVTPS2DQ"},
	vector.ShiftLeft:  {single: "VPSLLD", double: "VPSLLQ"},
	vector.ShiftRight: {single: "VPSRLD", double: "VPSRLQ"},
	vector.Scale:      {single: "VSCALEFPS", double: "VSCALEFPD", memory: vector.B, wideOnly: true},
}

// Constraints tells how op takes its operands.
func (t Target) Constraints(op vector.Op) (form vector.Constraints, exists bool) {
	form.Memory = table[op].memory
	if (op == vector.IfLess || op == vector.IfEqual) && !t.Wide {
		form.Apart = vector.C | vector.D // the comparison goes through the result's register
	}
	switch op {
	case vector.Gather:
		form.Apart, form.Spare = vector.A, !t.Wide
	case vector.Narrow:
		form.Spare = !t.Wide
	case vector.DotHalvesAdd, vector.DotPairsAdd:
		form.Spare = true
	case vector.DotAdd: // the sum is copied to the result first
		form.Apart = either
		if t.Wide {
			form.Memory = vector.B
		}
		return form, t.vnni
	}
	return form, op != vector.MulAddLane && op != vector.DotAddLane && (t.Wide || !table[op].wideOnly)
}

func (t Target) mnemonic(op vector.Op) string { return t.pick(table[op].single, table[op].double) }

func (t Target) pick(single, double string) string {
	if t.ElementBytes == 4 {
		return single
	}
	return double
}

func register(n, width int) string { return string("XYZ"[width/32]) + strconv.Itoa(n) }

// line is one instruction. Operands are in Intel's order, the result first; Go's is the reverse.
func line(mnemonic string, width int, operands ...any) string {
	var words []string
	for _, operand := range slices.Backward(operands) {
		switch o := operand.(type) {
		case string:
			words = append(words, o)
		case int:
			words = append(words, "$"+strconv.Itoa(o))
		case vector.Address:
			words = append(words, address(o))
		case vector.Operand:
			if o.Memory == nil {
				words = append(words, register(o.Register, width))
				break
			}
			if words = append(words, address(*o.Memory)); o.Broadcast {
				mnemonic += ".BCST"
			}
		}
	}
	return mnemonic + " " + strings.Join(words, ", ")
}

// Vector prints one operation.
func (t Target) Vector(in vector.Instruction) []string {
	result, args := vector.Operand{Register: in.Result}, in.Args
	switch in.Op {
	case vector.Load, vector.Store:
		return []string{t.move(in)}
	case vector.Broadcast:
		return []string{t.fetch(result, vector.Operand{Memory: &in.At, Broadcast: true}, in.Width)}
	case vector.Prefetch:
		return one("PREFETCHT%d %s", in.Size, address(in.At))
	case vector.Spread:
		return []string{t.spread(result, register(args[0].Register, 16), in.Width)}
	case vector.Zero:
		return []string{line("VXORPS", 16, result, result, result)}
	case vector.Round:
		return []string{t.round(in)}
	case vector.Move, vector.Sqrt, vector.Float, vector.Nearest:
		return []string{line(t.mnemonic(in.Op), in.Width, result, args[0])}
	case vector.ShiftLeft, vector.ShiftRight:
		return []string{line(t.mnemonic(in.Op), in.Width, result, args[0], in.Size)}
	case vector.MulAdd, vector.NegMulAdd:
		return t.fused(in)
	case vector.IfLess, vector.IfEqual:
		return t.choice(in)
	case vector.Even, vector.Odd, vector.HighHalf:
		return []string{t.shuffle(in)}
	case vector.Index:
		return []string{t.index(in)}
	case vector.Gather:
		return t.gather(in)
	case vector.Widen:
		return t.widen(in)
	case vector.Narrow:
		return t.narrow(in)
	case vector.StoreByte:
		return []string{line("VPEXTRB", 16, in.At, args[0], in.Size)}
	case vector.EvenBytes, vector.OddBytes:
		return halves(in)
	case vector.DotHalvesAdd:
		return dotHalvesAdd(in)
	case vector.DotPairsAdd:
		return dotPairsAdd(in)
	case vector.DotAdd:
		return t.dotAdd(in)
	}
	a, b := args[0], args[1]
	if a.Memory != nil {
		a, b = b, a
	}
	return []string{line(t.mnemonic(in.Op), in.Width, result, a, b)}
}

func (t Target) round(in vector.Instruction) string {
	const nearestQuietly = 8
	mnemonic := t.pick("VROUNDPS", "VROUNDPD")
	if t.Wide {
		mnemonic = t.pick("VRNDSCALEPS", "VRNDSCALEPD")
	}
	return line(mnemonic, in.Width, vector.Operand{Register: in.Result}, in.Args[0], nearestQuietly)
}

// fetch copies an operand to a register.
func (t Target) fetch(to, from vector.Operand, width int) string {
	if from.Broadcast {
		return t.spread(to, *from.Memory, width)
	}
	return line("VMOVUPS", width, to, from)
}

// spread fills a register with one element, from memory or from the first lane of another.
func (t Target) spread(to vector.Operand, from any, width int) string {
	if t.ElementBytes == 8 && width == 16 {
		return line("VMOVDDUP", width, to, from)
	}
	return line(t.pick("VBROADCASTSS", "VBROADCASTSD"), width, to, from)
}

func (t Target) move(in vector.Instruction) string {
	mnemonic := t.pick("VMOVUPS", "VMOVUPD")
	if in.Size <= 8 {
		mnemonic = map[int]string{4: "VMOVSS", 8: "VMOVSD"}[in.Size]
	}
	operands := []any{vector.Operand{Register: in.Result}, in.At}
	if in.Op == vector.Store {
		operands = []any{in.At, in.Args[0]}
	}
	if in.Mask != 0 {
		if operands = slices.Insert(operands, 1, any(mask(in.Mask))); in.Op == vector.Load {
			mnemonic += ".Z"
		}
	}
	return line(mnemonic, in.Width, operands...)
}

// mask names a mask register. K1 is for comparisons and gathers.
func mask(n int) string { return fmt.Sprint("K", 1+n) }

// SetMask selects the first lanes.
func (t Target) SetMask(n, lanes int) []string {
	return []string{fmt.Sprintf("MOVL $%#x, AX", 1<<lanes-1), "KMOVW AX, " + mask(n)}
}

// fused picks the form that overwrites the right argument; the digits say which are multiplied and added.
func (t Target) fused(in vector.Instruction) (lines []string) {
	result, a, b, c := vector.Operand{Register: in.Result}, in.Args[0], in.Args[1], in.Args[2]
	if b == result || a.Memory != nil {
		a, b = b, a
	}
	form := func(digits int, second, third vector.Operand) []string {
		return append(lines, line(fmt.Sprintf(t.mnemonic(in.Op), digits), in.Width, result, second, third))
	}
	switch {
	case c == result && a.Memory == nil:
		return form(231, a, b)
	case a == result && b.Memory != nil:
		return form(132, c, b)
	case a == result:
		return form(213, b, c)
	default:
		lines = []string{t.fetch(result, c, in.Width)}
		return form(231, a, b)
	}
}

// The predicates of a comparison are false for NaN, and quiet.
const equal, less = 0x00, 0x11

// JumpUnlessLess tests the lanes of a comparison.
func (t Target) JumpUnlessLess(in vector.Instruction, label string) []string {
	lanes, test := any(vector.Operand{Register: in.Result}), t.pick("VTESTPS", "VTESTPD")
	if t.Wide {
		lanes, test = "K1", "KORTESTW"
	}
	return []string{line(t.mnemonic(vector.IfLess), in.Width, lanes, in.Args[0], in.Args[1], less), line(test, in.Width, lanes, lanes), "JEQ " + label}
}

func (t Target) choice(in vector.Instruction) []string {
	predicate := less
	if in.Op == vector.IfEqual {
		predicate = equal
	}
	result, args := vector.Operand{Register: in.Result}, in.Args
	if t.Wide {
		return []string{
			line(t.mnemonic(in.Op), in.Width, "K1", args[0], args[1], predicate),
			line(t.pick("VBLENDMPS", "VBLENDMPD"), in.Width, result, "K1", args[3], args[2]),
		}
	}
	return []string{
		line(t.mnemonic(in.Op), in.Width, result, args[0], args[1], predicate),
		line(t.pick("VBLENDVPS", "VBLENDVPD"), in.Width, result, args[3], args[2], result),
	}
}

func (t Target) shuffle(in vector.Instruction) string {
	result, odd := vector.Operand{Register: in.Result}, 0
	if in.Op == vector.HighHalf {
		mnemonic := "VEXTRACTF128"
		if t.Wide {
			mnemonic = map[int]string{16: "VEXTRACTF32X4", 32: "VEXTRACTF64X4"}[in.Width]
		}
		return line(mnemonic, in.Width, result, register(in.Args[0].Register, 2*in.Width), 1)
	}
	if in.Op == vector.Odd {
		odd = 1
	}
	with := func(mnemonic string, selectors ...int) string {
		return line(mnemonic, in.Width, result, in.Args[0], in.Args[1], selectors[odd])
	}
	switch {
	case in.Size == 4:
		return with("VSHUFPS", 0x88, 0xdd)
	case in.Size == 8:
		return with("VSHUFPD", 0x00, 0xff)
	case in.Width == 64:
		return with("VSHUFF32X4", 0x88, 0xdd)
	case t.Wide:
		return with("VSHUFF32X4", 0, 3)
	default:
		return with("VPERM2F128", 0x20, 0x31)
	}
}
