package onnxfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/x448/float16"
	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded protobuf message. Its methods give a copy with one more field.
type Message []byte

// Int adds a varint.
func (m Message) Int(field protowire.Number, v int) Message {
	return protowire.AppendVarint(protowire.AppendTag(slices.Clip(m), field, protowire.VarintType), uint64(v))
}

// Float adds a float32.
func (m Message) Float(field protowire.Number, v float64) Message {
	return protowire.AppendFixed32(protowire.AppendTag(slices.Clip(m), field, protowire.Fixed32Type), math.Float32bits(float32(v)))
}

// Bytes adds bytes or a message.
func (m Message) Bytes(field protowire.Number, v []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(slices.Clip(m), field, protowire.BytesType), v)
}

// Text adds a string for each of texts.
func (m Message) Text(field protowire.Number, texts ...string) Message {
	for _, text := range texts {
		m = m.Bytes(field, []byte(text))
	}
	return m
}

// EncodeTensor is a TensorProto without data.
func EncodeTensor(name string, dtype Type, dims ...int) Message {
	m := Message{}.Text(8, name).Int(2, int(dtype))
	for _, size := range dims {
		m = m.Int(1, size)
	}
	return m
}

// Raw adds raw_data: a slice of fixed-size numbers.
func (m Message) Raw(values any) Message {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return m.Bytes(9, data)
}

// External says that a tensor lies in a side file, by pairs of key and value.
func (m Message) External(pairs ...string) Message {
	for pair := range slices.Chunk(pairs, 2) {
		m = m.Bytes(13, Message{}.Text(1, pair[0]).Text(2, pair[1]))
	}
	return m.Int(14, 1)
}

// Encode is the raw_data of values that t holds: a type of whole numbers, or one of IEEE 754's floats.
func (t Type) Encode(values []float64) []byte {
	bits, size := types[t].bits, int(t.bytes(len(values)))
	data := make([]byte, size+8) // so that each element can be put as a word
	for i, x := range values {
		word := uint64(int64(x)) & (math.MaxUint64 >> (64 - bits))
		switch t {
		case Float16:
			word = uint64(float16.Fromfloat32(float32(x)).Bits())
		case Float32:
			word = uint64(math.Float32bits(float32(x)))
		case Float64:
			word = math.Float64bits(x)
		}
		first := int64(i) * int64(bits)
		little.PutUint64(data[first/8:], uint64(data[first/8])|word<<(first%8))
	}
	return data[:size]
}

// ValueInfo declares an input or an output of a graph.
func ValueInfo(name string, tensorType Message) Message {
	return Message{}.Text(1, name).Bytes(2, Message{}.Bytes(1, tensorType))
}

// EncodedGraph is a GraphProto, where a Message would be taken for a tensor.
type EncodedGraph Message

// Refers is an attribute, within a function, that stands for one of the caller's.
type Refers string

// EncodeAttribute is an AttributeProto.
func EncodeAttribute(name string, value any) Message {
	switch m := (Message{}).Text(1, name); v := value.(type) {
	case float64:
		return m.Float(2, v).Int(20, 1)
	case int:
		return m.Int(3, v).Int(20, 2)
	case string:
		return m.Text(4, v).Int(20, 3)
	case Message:
		return m.Bytes(5, v).Int(20, 4)
	case EncodedGraph:
		return m.Bytes(6, v).Int(20, 5)
	case []float64:
		for _, x := range v {
			m = m.Float(7, x)
		}
		return m.Int(20, 6)
	case []int:
		for _, x := range v {
			m = m.Int(8, x)
		}
		return m.Int(20, 7)
	case []string:
		return m.Text(9, v...).Int(20, 8)
	case Refers:
		return m.Text(21, string(v))
	default:
		panic(fmt.Sprintf("an attribute cannot be a %T", value))
	}
}
