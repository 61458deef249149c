package onnxfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Two bytes of a file can stand for a part that takes a hundred in memory, so parts are counted.
const (
	maxParts = 500_000
	maxDepth = 32 // of graphs within attributes
)

var errDamaged = errors.New("the file is cut short, damaged or not an ONNX model; export or download it again")

// decoder remembers the first fault that it meets, and yields nothing after it.
type decoder struct {
	sides        *sideFiles
	parts, depth int
	err          error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// field is one field of a message. Its payload is part of the file, never a copy.
type field struct {
	number  protowire.Number
	wire    protowire.Type
	payload []byte
}

// scan yields the fields of a message.
func (d *decoder) scan(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := message; len(rest) > 0 && d.err == nil; {
			number, wire, tagLen := protowire.ConsumeTag(rest)
			if tagLen < 0 || wire == protowire.StartGroupType {
				d.fail(errDamaged)
				return
			}
			size := protowire.ConsumeFieldValue(number, wire, rest[tagLen:])
			if size < 0 {
				d.fail(errDamaged)
				return
			}
			f := field{number, wire, rest[tagLen : tagLen+size]}
			if wire == protowire.BytesType {
				f.payload, _ = protowire.ConsumeBytes(f.payload)
			}
			if rest = rest[tagLen+size:]; !yield(f) {
				return
			}
		}
	}
}

// count notes one more part that will be kept.
func (d *decoder) count() {
	d.parts++
	if d.parts > maxParts {
		d.fail(fmt.Errorf("the model has over %d nodes, names and attributes, more than nngen imports", maxParts))
	}
}

func (d *decoder) bytes(f field) []byte {
	if d.count(); f.wire != protowire.BytesType {
		d.fail(errDamaged)
	}
	return f.payload
}

func (d *decoder) text(f field) string { return string(d.bytes(f)) }

// message yields the fields of the message that f holds.
func (d *decoder) message(f field) iter.Seq[field] { return d.scan(d.bytes(f)) }

func (d *decoder) integer(f field) int64 {
	if f.wire != protowire.VarintType {
		d.fail(errDamaged)
	}
	v, _ := protowire.ConsumeVarint(f.payload)
	return int64(v)
}

// varints yields the numbers of a repeated field, packed or not.
func (d *decoder) varints(f field) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.wire != protowire.VarintType && f.wire != protowire.BytesType {
			d.fail(errDamaged)
		}
		for rest := f.payload; len(rest) > 0 && d.err == nil; {
			v, size := protowire.ConsumeVarint(rest)
			if size < 0 {
				d.fail(errDamaged)
				return
			}
			if rest = rest[size:]; !yield(v) {
				return
			}
		}
	}
}

// appendVarints appends the numbers of f as little-endian values of the given width.
func (d *decoder) appendVarints(data []byte, f field, width int) []byte {
	count := 0
	for range d.varints(f) {
		count++
	}
	data = slices.Grow(data, count*width+8) // at once, or the outgrown copies would treble the memory
	for v := range d.varints(f) {
		data = binary.LittleEndian.AppendUint64(data, v)[:len(data)+width]
	}
	return data
}

// appendFixed appends the floats of f, which the wire holds in little-endian order already.
func (d *decoder) appendFixed(data []byte, f field, width int) []byte {
	if f.wire == protowire.VarintType || len(f.payload)%width != 0 {
		d.fail(errDamaged)
	}
	if data == nil {
		return f.payload[:len(f.payload):len(f.payload)]
	}
	return append(data, f.payload...)
}
