package graph

// Values are computed in the precision. Only a prediction with stored types has any others, and only after
// differentiation: what it keeps in memory may be narrower, and its products of bytes are summed in integers.

// Type is how the elements of a value lie in memory. A load widens them, and a store narrows them.
type Type uint8

// The types.
const (
	Real Type = iota // the precision
	Float16
	Int8
	Uint8
	// Skewed holds a number from 0 to 255 as the machine's DotBytes takes it: as Skew of it.
	Skewed
	// Uint4 exists only in pairs, which Pack makes.
	Uint4
	// Int32 is never converted by a load or a store. It is a sum in integers, or four bytes that Pack has joined.
	Int32
)

func (t Type) String() string {
	return [...]string{"real", "float16", "int8", "uint8", "skewed", "uint4", "int32"}[t]
}

// Bytes is the room of an element, given that of a Real.
func (t Type) Bytes(floatBytes int) int {
	return [...]int{Real: floatBytes, Float16: 2, Int8: 1, Uint8: 1, Skewed: 1, Int32: 4}[t]
}

// IsNarrow reports whether loads and stores convert t.
func (t Type) IsNarrow() bool { return t != Real && t != Int32 }

// Packed gives the type of what Pack makes of t, and how many elements go into one of those.
func (t Type) Packed() (word Type, count int) {
	if t == Uint4 {
		return Uint8, 2
	}
	return Int32, 4
}

// Stored is the type in which v lies in memory, if it does.
func (v *Value) Stored() Type {
	switch v.Op {
	case Read, Narrow:
		return v.Type
	case Pack:
		word, _ := v.Type.Packed()
		return word
	case View:
		return v.Args[0].Stored()
	default:
		return ops[v.Op].result
	}
}

// ReadAs is Read for an array of any type.
func (g *Graph) ReadAs(t Type, name string, shape Shape) *Value {
	return g.intern(Read, shape, Attr{Name: name, Type: t})
}

// Narrow is x, kept in memory in a type that holds each of its elements exactly. NaN may become any number.
func (g *Graph) Narrow(t Type, x *Value) *Value {
	if x.Op == Const || t != Real && x.Stored() == t {
		return x
	}
	return g.intern(Narrow, x.Shape, Attr{Type: t}, x)
}

// Pack narrows x, and joins neighbours along an axis into words, the first in the lowest bits. What fills
// up the last word is 0 if that is worked out beforehand, and may otherwise be anything.
func (g *Graph) Pack(t Type, x *Value, along Dim) *Value {
	_, count := t.Packed()
	return g.intern(Pack, x.Shape.Resized(along.Axis, along.Size.CeilDiv(count)), Attr{Type: t, Along: along}, x)
}

// SmallByte is the largest factor of which two products with unsigned bytes add up within 16 bits.
const SmallByte = 64

// MultipliesBytes reports whether op is the dot product of two words.
func (op Op) MultipliesBytes() bool { return op == DotBytes || op == DotSmall }

func dotBytes(x []float64) (sum float64) {
	a, b := uint32(int32(x[0])), uint32(int32(x[1]))
	for shift := 0; shift < 32; shift += 8 {
		sum += float64(uint8(a>>shift)) * float64(int8(b>>shift))
	}
	return sum
}

// pack works out a Pack, one place in the words at a time.
func (e *Evaluation) pack(v *Value) {
	word, count := v.Type.Packed()
	bits, axis := 8*word.Bytes(0)/count, v.Along.Axis
	for i := range min(count, v.Along.Size.Int()) {
		part := e.arrays[v.Args[0]].through(Coordinates{{axis, Along(axis).Times(count).Shifted(i)}})
		e.each(v.Shape.Resized(axis, v.Along.Size.Shifted(-i).CeilDiv(count)), func(x []*float64) {
			field := (int32(*x[1]) & (1<<bits - 1)) << (i * bits)
			if i > 0 {
				field |= int32(*x[0])
			}
			*x[0] = float64(field)
		}, e.arrays[v], part)
	}
}
