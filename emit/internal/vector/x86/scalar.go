package x86

import (
	"fmt"
	"strconv"

	"github.com/nngen-go/nngen/emit/internal/vector"
)

// general names the registers by their jobs. R15 is only an innermost counter,
// since in a plugin, taking the address of a variable overwrites it.
var general = [...]string{"DI", "SI", "DX", "CX", "BX", "R8", "R9", "R10", "R11", "R12", "R13", "R15", vector.Frame: "R14", vector.Temporary: "AX"}

func address(a vector.Address) string {
	switch {
	case a.Base == vector.Constants:
		return vector.ConstantsSymbol + "+" + strconv.Itoa(a.Offset) + "(SB)"
	case a.Offset == 0:
		return "(" + general[a.Base] + ")"
	default:
		return strconv.Itoa(a.Offset) + "(" + general[a.Base] + ")"
	}
}

func one(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }

func isSmall(n int) bool { return int64(n) == int64(int32(n)) }

// Enter aligns the frame.
func (Target) Enter(hasFrame bool) []string {
	if !hasFrame {
		return nil
	}
	return []string{"LEAQ 63(SP), R14", "ANDQ $~63, R14"}
}

// Leave spares the SSE code that follows a stall.
func (Target) Leave() []string { return []string{"VZEROUPPER"} }

// Flush sets MXCSR. Go keeps that at its default, so there is nothing to save.
func (Target) Flush(on bool, constant func(uint32) vector.Address) []string {
	const usual, flushToZero = 0x1f80, 0x8000
	control := uint32(usual)
	if on {
		control |= flushToZero
	}
	return one("VLDMXCSR %s", address(constant(control)))
}

// Set is r = n.
func (Target) Set(r vector.Register, n int) []string { return one("MOVQ $%d, %s", n, general[r]) }

// Sum is r = base + n.
func (Target) Sum(r, base vector.Register, n int) []string {
	switch {
	case !isSmall(n):
		return append(one("MOVQ $%d, AX", n), one("LEAQ (%s)(AX*1), %s", general[base], general[r])...)
	case r == base:
		return one("ADDQ $%d, %s", n, general[r])
	default:
		return one("LEAQ %d(%s), %s", n, general[base], general[r])
	}
}

// AddProduct is r += n · each of the words.
func (Target) AddProduct(r vector.Register, n int, words ...vector.Address) []string {
	if n == 1 && len(words) == 1 {
		return one("ADDQ %s, %s", address(words[0]), general[r])
	}
	product := one("MOVQ $%d, AX", n)
	if isSmall(n) {
		product, words = one("IMUL3Q $%d, %s, AX", n, address(words[0])), words[1:]
	}
	for _, word := range words {
		product = append(product, "IMULQ "+address(word)+", AX")
	}
	return append(product, "ADDQ AX, "+general[r])
}

// Read loads a word.
func (Target) Read(r vector.Register, from vector.Address) []string {
	return one("MOVQ %s, %s", address(from), general[r])
}

// ReadWhole converts an element.
func (t Target) ReadWhole(r vector.Register, from vector.Address) []string {
	return one("%s %s, %s", t.pick("VCVTTSS2SIQ", "VCVTTSD2SIQ"), address(from), general[r])
}

// Write stores a word.
func (Target) Write(r vector.Register, to vector.Address) []string {
	return one("MOVQ %s, %s", general[r], address(to))
}

// ReadArgument loads a word of the function's arguments.
func (Target) ReadArgument(r vector.Register, name string, offset int) []string {
	return one("MOVQ %s+%d(FP), %s", name, offset, general[r])
}

// WriteResult stores the function's result.
func (Target) WriteResult(r vector.Register, name string, offset int) []string {
	return one("MOVQ %s, %s+%d(FP)", general[r], name, offset)
}

// AddressOf loads the address of a variable.
func (Target) AddressOf(r vector.Register, symbol string) []string {
	return one("LEAQ %s(SB), %s", symbol, general[r])
}

// JumpIfBelow jumps if r < n.
func (Target) JumpIfBelow(r vector.Register, n int, label string) []string {
	return append(one("CMPQ %s, $%d", general[r], n), "JLT "+label)
}

// CountDown subtracts 1, and jumps unless that leaves 0.
func (Target) CountDown(r vector.Register, label string) []string {
	return []string{"DECQ " + general[r], "JNZ " + label}
}

// Call calls a subroutine.
func (Target) Call(symbol string) []string { return one("CALL %s(SB)", symbol) }
