package neon

import (
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/vector"
)

// general names a register. They are numbered as their jobs are; R15 has none.
func general(r vector.Register) string { return fmt.Sprint("R", int(r)) }

func address(a vector.Address) string { return fmt.Sprintf("%d(%s)", a.Offset, general(a.Base)) }

func one(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }

// Enter aligns the frame, above the saved link register.
func (t Target) Enter(hasFrame bool) []string {
	lines, frame := t.AddressOf(vector.Constants, vector.ConstantsSymbol), general(vector.Frame)
	if hasFrame {
		lines = append(lines, "ADD $71, RSP, "+frame, "AND $~63, "+frame)
	}
	return lines
}

// Leave has nothing to do.
func (Target) Leave() []string { return nil }

// Flush has nothing to do: NEON takes denormal numbers at full speed.
func (Target) Flush(bool, func(uint32) vector.Address) []string { return nil }

// Set is r = n.
func (Target) Set(r vector.Register, n int) []string { return one("MOVD $%d, %s", n, general(r)) }

// Sum is r = base + n.
func (Target) Sum(r, base vector.Register, n int) []string {
	if n < 0 {
		return one("SUB $%d, %s, %s", -n, general(base), general(r))
	}
	return one("ADD $%d, %s, %s", n, general(base), general(r))
}

// AddProduct is r += n · each of the words.
func (Target) AddProduct(r vector.Register, n int, words ...vector.Address) []string {
	lines := []string{"MOVD " + address(words[0]) + ", R14"}
	for _, word := range words[1:] {
		lines = append(lines, "MOVD "+address(word)+", R15", "MUL R15, R14")
	}
	return append(lines, fmt.Sprintf("MOVD $%d, R15", n), fmt.Sprintf("MADD R14, %s, R15, %[1]s", general(r)))
}

// Read loads a word.
func (Target) Read(r vector.Register, from vector.Address) []string {
	return one("MOVD %s, %s", address(from), general(r))
}

// ReadWhole converts an element.
func (t Target) ReadWhole(r vector.Register, from vector.Address) []string {
	precision := map[int]string{4: "S", 8: "D"}[t.ElementBytes]
	return append(one("FMOV%s %s, F0", precision, address(from)), one("FCVTZS%s F0, %s", precision, general(r))...)
}

// Write stores a word.
func (Target) Write(r vector.Register, to vector.Address) []string {
	return one("MOVD %s, %s", general(r), address(to))
}

// ReadArgument loads a word of the function's arguments.
func (Target) ReadArgument(r vector.Register, name string, offset int) []string {
	return one("MOVD %s+%d(FP), %s", name, offset, general(r))
}

// WriteResult stores the function's result.
func (Target) WriteResult(r vector.Register, name string, offset int) []string {
	return one("MOVD %s, %s+%d(FP)", general(r), name, offset)
}

// AddressOf loads the address of a variable.
func (Target) AddressOf(r vector.Register, symbol string) []string {
	return one("MOVD $%s(SB), %s", symbol, general(r))
}

// JumpIfBelow jumps if r < n.
func (Target) JumpIfBelow(r vector.Register, n int, label string) []string {
	return append(one("CMP $%d, %s", n, general(r)), "BLT "+label)
}

// CountDown subtracts 1, and jumps unless that leaves 0.
func (Target) CountDown(r vector.Register, label string) []string {
	return append(one("SUBS $1, %s", general(r)), "BNE "+label)
}

// Call keeps the link register, which code without a frame has not saved.
func (Target) Call(symbol string) []string {
	return []string{"MOVD R30, R15", "CALL " + symbol + "(SB)", "MOVD R15, R30"}
}
