// Package x86 interprets the amd64 assembly of a generated package, so that tests can run instructions that the
// processor lacks. It works on the program's real memory, and panics at any line that it does not know.
//
// It is copied into the modules that use it, so it needs only the standard library of Go 1.22.
package x86

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Program is a parsed assembly file.
type Program struct {
	code      []instruction
	routines  []routine // the functions that Go calls, in the file's order
	constants []byte
	places    map[string]int // in code, of each function and label
	variables map[string]unsafe.Pointer
}

type routine struct{ start, frameBytes, argumentBytes int }

type instruction struct {
	text     string
	function string
	run      func(*machine, *instruction)
	operands []operand // in Intel's order, the result first, and without the mask
	width    int       // in bytes, of the widest vector register
	mask     int       // K0 stands for none
	// The suffixes .Z and .BCST.
	zeroing, broadcast bool
}

type kind int

const (
	immediate kind = iota
	generalRegister
	vectorRegister
	maskRegister
	memory
	place
)

type operand struct {
	kind     kind
	register int // the base, for memory
	width    int // of a vector register
	value    int // an immediate, a displacement, or a place in the code
	index    *operand
	scale    int
}

// The last three are the assembler's. SB stays 0, as a symbol's displacement is its address.
var generalNames = [...]string{"AX", "CX", "DX", "BX", "BP", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15", "SP", "FP", "SB"}

const sp, fp = 15, 16

var (
	textLine  = regexp.MustCompile(`^TEXT (\S+)\(SB\), \S+, \$(\d+)(?:-(\d+))?$`)
	dataLine  = regexp.MustCompile(`^DATA constants<>\+(\d+)\(SB\)/8, \$(\w+)$`)
	globlLine = regexp.MustCompile(`^GLOBL constants<>\(SB\), \S+, \$(\d+)$`)
	vexLine   = regexp.MustCompile(`^LONG \$(\w+); BYTE \$(\w+)$`)
)

// Parse reads an assembly file, given the addresses of the Go variables that it names.
func Parse(source string, variables map[string]unsafe.Pointer) *Program {
	p := &Program{places: map[string]int{}, variables: variables}
	var function, line string
	defer func() { explain(recover(), function, line) }()
	for _, line = range strings.Split(source, "\n") {
		line, _, _ = strings.Cut(line, "//")
		line = strings.TrimSpace(line)
		switch first, _, _ := strings.Cut(line, " "); {
		case line == "", first == "#include", line == "NO_LOCAL_POINTERS":
		case first == "TEXT":
			parts := textLine.FindStringSubmatch(line)
			function, p.places[parts[1]+"(SB)"] = parts[1], len(p.code)
			if strings.HasPrefix(function, "·") {
				p.routines = append(p.routines, routine{len(p.code), number(parts[2]), number(parts[3])})
			}
		case first == "DATA":
			parts := dataLine.FindStringSubmatch(line)
			p.growConstants(number(parts[1]) + 8)
			binary.LittleEndian.PutUint64(p.constants[number(parts[1]):], uint64(number(parts[2])))
		case first == "GLOBL":
			p.growConstants(number(globlLine.FindStringSubmatch(line)[1]))
		case strings.HasSuffix(line, ":"):
			p.places[function+" "+strings.TrimSuffix(line, ":")] = len(p.code)
		default:
			p.code = append(p.code, instruction{text: line, function: function})
		}
	}
	for i := range p.code {
		function, line = p.code[i].function, p.code[i].text
		p.decode(i)
	}
	return p
}

// explain passes a panic on, with the line that caused it.
func explain(fault any, function, line string) {
	if fault != nil {
		panic(fmt.Errorf("interpreting %q in %s: %v", line, function, fault))
	}
}

func (p *Program) growConstants(size int) {
	p.constants = append(p.constants, make([]byte, max(size-len(p.constants), 0))...)
}

func (p *Program) decode(at int) {
	in := &p.code[at]
	mnemonic, rest, _ := strings.Cut(disassemble(in.text), " ")
	mnemonic, in.zeroing = strings.CutSuffix(mnemonic, ".Z")
	mnemonic, in.broadcast = strings.CutSuffix(mnemonic, ".BCST")
	if mnemonic == "CALL" && strings.HasPrefix(rest, "·") {
		in.run = callGo
		return
	}
	for _, word := range strings.Fields(strings.ReplaceAll(rest, ",", "")) {
		o := p.operand(word, at)
		in.operands, in.width = append(in.operands, o), max(in.width, o.width)
	}
	slices.Reverse(in.operands)
	if in.width > 0 && len(in.operands) > 1 && in.operands[1].kind == maskRegister {
		in.mask = in.operands[1].register
		in.operands = slices.Delete(in.operands, 1, 2)
	}
	if op, ok := vectorOps[mnemonic]; ok {
		in.run = op.run
	} else if in.run = otherOps[mnemonic]; in.run == nil {
		panic(errors.New("unknown instruction; add it to a table in internal/dev/interpret/x86"))
	}
}

// disassemble spells out VEX.66.0F38.W0 50 /r on three registers, for which Go has no name. It leaves other lines as they are.
func disassemble(line string) string {
	if !strings.HasPrefix(line, "LONG") {
		return line
	}
	parts := vexLine.FindStringSubmatch(line)
	prefix, modRM := uint32(number(parts[1])), uint32(number(parts[2]))
	if prefix&0xff831fff != 0x500102c4 || modRM>>6 != 3 {
		panic(errors.New("unknown encoding"))
	}
	r, b, vvvv, size := ^prefix>>15&1, ^prefix>>13&1, ^prefix>>19&15, "XY"[prefix>>18&1]
	return fmt.Sprintf("VPDPBUSD %[1]c%[2]d, %[1]c%[3]d, %[1]c%[4]d", size, b<<3|modRM&7, vvvv, r<<3|modRM>>3&7)
}

func (p *Program) operand(word string, at int) operand {
	if target, ok := p.places[word]; ok {
		return operand{kind: place, value: target}
	}
	if target, ok := p.places[p.code[at].function+" "+word]; ok {
		return operand{kind: place, value: target}
	}
	if distance, ok := strings.CutSuffix(word, "(PC)"); ok {
		return operand{kind: place, value: at + number(distance)}
	}
	if n, ok := strings.CutPrefix(word, "$"); ok {
		return operand{kind: immediate, value: number(n)}
	}
	if strings.HasSuffix(word, ")") {
		return p.address(word)
	}
	return register(word)
}

// address reads symbol+offset(base)(index*scale), of which only the base must be there.
func (p *Program) address(word string) operand {
	parts := strings.Split(strings.ReplaceAll(word, ")", ""), "(")
	o := operand{kind: memory, register: register(parts[1]).register}
	offset := parts[0]
	if parts[1] == "SB" || parts[1] == "FP" {
		var symbol string
		if symbol, offset, _ = strings.Cut(offset, "+"); parts[1] == "SB" {
			o.value = p.symbol(symbol)
		}
	}
	if offset != "" {
		o.value += number(offset)
	}
	if len(parts) > 2 {
		name, scale, _ := strings.Cut(parts[2], "*")
		index := register(name)
		o.index, o.scale = &index, number(scale)
	}
	return o
}

func (p *Program) symbol(name string) int {
	if name == "constants<>" {
		return addressOf(p.constants)
	}
	variable, ok := p.variables[strings.TrimPrefix(name, "·")]
	if !ok {
		panic(errors.New("unknown symbol"))
	}
	return int(uintptr(variable))
}

func register(name string) operand {
	if n := slices.Index(generalNames[:], name); n >= 0 {
		return operand{kind: generalRegister, register: n}
	}
	if size := strings.IndexByte("XYZ", name[0]); size >= 0 {
		return operand{kind: vectorRegister, register: number(name[1:]), width: 16 << size}
	}
	return operand{kind: maskRegister, register: number(strings.TrimPrefix(name, "K"))}
}

func number(text string) int {
	if rest, ok := strings.CutPrefix(text, "~"); ok {
		return ^number(rest)
	}
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		return -number(rest)
	}
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		panic(err)
	}
	return int(n)
}
