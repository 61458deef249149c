package x86

import (
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/vector"
	"github.com/nngen-go/nngen/ir/graph"
)

// Every processor with AVX2 and FMA has F16C, and every one with AVX-512 DQ has BW.

// WithDotAdd is t with VNNI.
func (t Target) WithDotAdd(symbol string) (vector.Target, []string) {
	t.vnni = true
	variable := "nnUseAVXVNNI"
	if t.Wide {
		variable = "nnUseAVX512VNNI"
	}
	return t, []string{"CMPB ·" + variable + "(SB), $0", "JEQ 2(PC)", "JMP " + symbol + "(SB)"}
}

func (t Target) widen(in vector.Instruction) []string {
	result := vector.Operand{Register: in.Result}
	if in.Element == graph.Float16 {
		return []string{line("VCVTPH2PS", in.Width, result, in.At)}
	}
	extend := map[graph.Type]string{graph.Int8: "VPMOVSXBD", graph.Uint8: "VPMOVZXBD"}[in.Element]
	return []string{line(extend, in.Width, result, in.At), line("VCVTDQ2PS", in.Width, result, result)}
}

func (t Target) narrow(in vector.Instruction) (lines []string) {
	result, high := vector.Operand{Register: in.Result}, in.Args[0]
	if t.Wide {
		return []string{line("VPMOVUSDB", in.Width, register(in.Result, 16), in.Args[0])}
	}
	if in.Width == 32 {
		high = vector.Operand{Register: in.Spare}
		lines = append(lines, line("VEXTRACTI128", 32, register(in.Spare, 16), in.Args[0], 1))
	}
	return append(lines, line("VPACKSSDW", 16, result, in.Args[0], high), line("VPACKUSWB", 16, result, result, result))
}

// halves extends the even or the odd bytes to 16 bits.
func halves(in vector.Instruction) (lines []string) {
	result, from := vector.Operand{Register: in.Result}, in.Args[0]
	if in.Op == vector.EvenBytes {
		lines, from = append(lines, line("VPSLLW", in.Width, result, from, 8)), result
	}
	shift := map[graph.Type]string{graph.Int8: "VPSRAW", graph.Uint8: "VPSRLW"}[in.Element]
	return append(lines, line(shift, in.Width, result, from, 8))
}

func dotHalvesAdd(in vector.Instruction) []string {
	products := vector.Operand{Register: in.Spare}
	return []string{
		line("VPMADDWD", in.Width, products, in.Args[0], in.Args[1]),
		line("VPADDD", in.Width, vector.Operand{Register: in.Result}, in.Args[2], products),
	}
}

func dotPairsAdd(in vector.Instruction) []string {
	pairs := vector.Operand{Register: in.Spare}
	first := line("VPMADDUBSW", in.Width, pairs, in.Args[0], in.Args[1])
	in.Args = []vector.Operand{pairs, in.Args[2], in.Args[3]}
	return append([]string{first}, dotHalvesAdd(in)...)
}

func (t Target) dotAdd(in vector.Instruction) (lines []string) {
	result, a, b := vector.Operand{Register: in.Result}, in.Args[0], in.Args[1]
	if in.Args[2] != result {
		lines = append(lines, t.fetch(result, in.Args[2], in.Width))
	}
	text := line("VPDPBUSD", in.Width, result, a, b)
	if t.Wide {
		return append(lines, text)
	}
	// Go knows only the form of AVX-512, which a processor with just AVX-VNNI refuses. This is VEX.66.0F38.W0 50 /r.
	second := 0xe2 ^ in.Result>>3<<7 ^ b.Register>>3<<5
	third := (a.Register^15)<<3 | in.Width/32<<2 | 1
	return append(lines, fmt.Sprintf("LONG $0x50%02x%02xc4; BYTE $0x%02x // %s", third, second, 0xc0|in.Result&7<<3|b.Register&7, text))
}
