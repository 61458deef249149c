package x86

import (
	"bytes"
	"errors"
	"runtime/debug"
	"unsafe"
)

// machine is the state of one call. What the code may not rely on is filled with junk.
type machine struct {
	general [len(generalNames)]int
	vectors [32]vector
	masks   [8]uint16
	flags   flags
	flush   bool // denormal results become zero
	next    int
	returns []int

	// These hold a vector instruction's operands from memory, and its result.
	loaded, result vector
}

// flags are those of the last result: it was 0, or it was below 0 without wrapping.
type flags struct{ defined, zero, less bool }

// junk is NaN in either precision.
const junk = 0xff

// Call runs the file's n-th function for Go. Its arguments must not point into the stack, which may move.
func (p *Program) Call(n int, arguments unsafe.Pointer) {
	const line, margin = 64, 512
	r, m := p.routines[n], new(machine)
	// The arguments follow the frame and a margin. SP is as far from the next cache line as it can be.
	stack := bytes.Repeat([]byte{junk}, line+margin+r.frameBytes+margin+r.argumentBytes)
	stack = stack[(8-addressOf(stack))&(line-1):]
	below, frame, above, copied := stack[:margin], stack[margin:], stack[margin+r.frameBytes:][:margin], stack[2*margin+r.frameBytes:]
	copy(copied, unsafe.Slice((*byte)(arguments), r.argumentBytes))
	m.general[sp], m.general[fp] = addressOf(frame), addressOf(copied)
	m.clobber()

	in := &p.code[r.start]
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { explain(recover(), in.function, in.text) }()
	const toGo = -1
	for m.next, m.returns = r.start, []int{toGo}; m.next != toGo; {
		in = &p.code[m.next]
		m.next++
		in.run(m, in)
	}
	callGo(m, in)
	if bytes.Count(below, []byte{junk})+bytes.Count(above, []byte{junk}) != 2*margin {
		panic(errors.New("memory beside the frame was written"))
	}
	copy(unsafe.Slice((*byte)(arguments), r.argumentBytes), copied)
}

// callGo stands for Go code that does nothing, but keeps no register.
func callGo(m *machine, _ *instruction) {
	if m.flush {
		panic(errors.New("denormal numbers are still flushed in Go code"))
	}
	m.clobber()
}

func (m *machine) clobber() {
	const noAddress = 1 << 11 // in the page of nil
	for i := range m.general[:sp] {
		m.general[i] = noAddress
	}
	for i := range m.vectors {
		for k := range m.vectors[i] {
			m.vectors[i][k] = 1<<64 - 1
		}
	}
	for i := range m.masks {
		m.masks[i] = 0xa5a5
	}
	m.flags = flags{}
}

func addressOf(data []byte) int { return int(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }

// at is the real memory at an address.
//
//go:nocheckptr
func at(address, size int) []byte { return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size) }

func (m *machine) address(o *operand) int {
	if o.kind != memory {
		panic(errors.New("the operand is not in memory"))
	}
	address := m.general[o.register] + o.value
	if o.index != nil {
		address += m.general[o.index.register] * o.scale
	}
	return address
}

// selects reports whether an instruction's mask leaves a lane in.
func (m *machine) selects(in *instruction, lane int) bool {
	return in.mask == 0 || m.masks[in.mask]>>lane&1 != 0
}
