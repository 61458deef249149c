package vector

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
)

// pool is the read-only data of a file.
type pool struct {
	data    []byte
	offsets map[string]int
}

func (p *pool) address(entry []byte) Address {
	offset, ok := p.offsets[string(entry)]
	if !ok {
		alignment := len(entry) & -len(entry)
		p.data = append(p.data, make([]byte, -len(p.data)&(min(alignment, lineBytes)-1))...)
		offset, p.data = len(p.data), append(p.data, entry...)
		p.offsets[string(entry)] = offset
	}
	return Address{Constants, offset}
}

func (p *pool) print(w io.Writer) {
	data := append(slices.Clip(p.data), make([]byte, lineBytes-len(p.data)%lineBytes)...)
	for offset := 0; offset < len(data); offset += 8 {
		if word := binary.LittleEndian.Uint64(data[offset:]); word != 0 {
			fmt.Fprintf(w, "DATA %s+%d(SB)/8, $0x%016x\n", ConstantsSymbol, offset, word)
		}
	}
	fmt.Fprintf(w, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", ConstantsSymbol, len(data))
}

func (f Facts) encode(lanes []uint64) (entry []byte) {
	for _, lane := range lanes {
		entry = binary.LittleEndian.AppendUint64(entry, lane)[:len(entry)+f.ElementBytes]
	}
	return entry
}

func (f Facts) bitsOf(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return f.bitsOf(math.Inf(1)) | 1<<(f.fractionBits()-1)
	case f.single():
		return uint64(math.Float32bits(float32(x)))
	default:
		return math.Float64bits(x)
	}
}

func (f Facts) single() bool { return f.ElementBytes == 4 }

func (f Facts) fractionBits() int { return pick(f, 23, 52) }

// pick is the first in float32, and the second in float64.
func pick[T any](f Facts, single, double T) T {
	if f.single() {
		return single
	}
	return double
}

// table is a constant with the given bits in each lane.
func (c *coder) table(lanes []uint64) *value {
	return c.add(operation{op: Load, at: c.pool.address(c.encode(lanes)), size: c.RegisterBytes})
}

// list is where some constants lie, one after the other.
func (c *coder) list(numbers []float64) Address {
	elements := make([]uint64, len(numbers))
	for i, x := range numbers {
		elements[i] = c.bitsOf(x)
	}
	return c.pool.address(c.encode(elements))
}

// integer is the same bits in every lane.
func (c *coder) integer(bits uint64) bundle {
	switch {
	case bits == 0:
		return bundle{c.apply(Zero)}
	case c.Broadcasts:
		return bundle{c.add(operation{op: Broadcast, at: c.pool.address(c.encode([]uint64{bits}))})}
	default:
		return bundle{c.table(slices.Repeat([]uint64{bits}, c.lanes()))}
	}
}

func (c *coder) number(x float64) bundle { return c.integer(c.bitsOf(x)) }
