package x86

import (
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/vector"
)

// Mark sets a bit for each lane in which two operands differ, or one is NaN. The first lanes clear the others.
func (t Target) Mark(marks vector.Register, first int, in vector.Instruction) []string {
	const unequal = 0x04
	lanes, move, bits := any(vector.Operand{Register: in.Result}), t.pick("VMOVMSKPS", "VMOVMSKPD"), general[marks]
	if t.Wide {
		lanes, move = "K1", "KMOVW"
	}
	compare := line(t.mnemonic(vector.IfEqual), in.Width, lanes, in.Args[0], in.Args[1], unequal)
	if first == 0 {
		return []string{compare, line(move, in.Width, bits, lanes)}
	}
	return []string{compare, line(move, in.Width, "AX", lanes), fmt.Sprintf("SHLQ $%d, AX", first), "ORQ AX, " + bits}
}

// JumpIfUnmarked jumps if no bit is set.
func (Target) JumpIfUnmarked(marks vector.Register, label string) []string {
	return append(one("CMPQ %s, $0", general[marks]), "JEQ "+label)
}

// LowestMark needs no BMI1: a processor without that runs it as BSF, which gives the same.
func (Target) LowestMark(marks vector.Register) []string { return one("TZCNTQ %s, AX", general[marks]) }

// Indexed is r = base + n · AX.
func (Target) Indexed(r, base vector.Register, n int) []string {
	return append(one("IMUL3Q $%d, AX, %s", n, general[r]), one("ADDQ %s, %s", general[base], general[r])...)
}

// NextMark clears the lowest bit, and jumps if one is left.
func (Target) NextMark(marks vector.Register, label string) []string {
	return append(one("LEAQ -1(%s), AX", general[marks]), "ANDQ AX, "+general[marks], "JNZ "+label)
}
