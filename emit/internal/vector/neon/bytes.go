package neon

import (
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/vector"
	"github.com/nngen-go/nngen/ir/graph"
)

// WithDotAdd is t with SDOT.
func (t Target) WithDotAdd(symbol string) (vector.Target, []string) {
	t.sdot = true
	return t, []string{"MOVBU ·nnUseSDOT(SB), R15", "CBZ R15, 2(PC)", "JMP " + symbol + "(SB)"}
}

// An unnamed instruction is one that Go's assembler lacks, with the arrangements of its result and its arguments.
type unnamed struct {
	name             string
	bits             uint32
	result, argument string
}

var (
	sxtlBytes  = unnamed{"SXTL", 0x0f08a400, "H8", "B8"}
	sxtlHalves = unnamed{"SXTL", 0x0f10a400, "S4", "H4"}
	uxtlBytes  = unnamed{"UXTL", 0x2f08a400, "H8", "B8"}
	fcvtl      = unnamed{"FCVTL", 0x0e217800, "S4", "H4"}
	xtnWords   = unnamed{"XTN", 0x0e612800, "H4", "S4"}
	xtnHalves  = unnamed{"XTN", 0x0e212800, "B8", "H8"}
	shrnByte   = unnamed{"SHRN $8,", 0x0f088400, "B8", "H8"}
	smull      = unnamed{"SMULL", 0x0e20c000, "H8", "B8"}
	sadalp     = unnamed{"SADALP", 0x4e606800, "S4", "H8"}
	sdot       = unnamed{"SDOT", 0x4e809400, "S4", "B16"}
)

// of encodes the instruction, and names it in a comment.
func (u unnamed) of(result int, args ...int) string {
	word, text := u.bits|uint32(result), fmt.Sprintf("V%d.%s", result, u.result)
	for i, r := range args {
		word |= uint32(r) << []int{5, 16}[i]
		text = fmt.Sprintf("V%d.%s, %s", r, u.argument, text)
	}
	return fmt.Sprintf("WORD $0x%08x // V%s %s", word, u.name, text)
}

func (t Target) widen(in vector.Instruction) []string {
	r := in.Result
	if in.Element == graph.Float16 {
		return append(one("FMOVD %s, F%d", address(in.At), r), fcvtl.of(r, r))
	}
	extend := map[graph.Type]unnamed{graph.Int8: sxtlBytes, graph.Uint8: uxtlBytes}[in.Element]
	lines := append(one("FMOVS %s, F%d", address(in.At), r), extend.of(r, r), sxtlHalves.of(r, r))
	return append(lines, t.word(vector.Float, r, r)...)
}
