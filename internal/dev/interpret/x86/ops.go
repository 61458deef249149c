package x86

import "math"

// vectorOps follows the second volume of Intel's Software Developer's Manual.
var vectorOps = map[string]vectorOp{
	"VMOVUPS":       whole(4),
	"VMOVUPD":       whole(8),
	"VMOVAPS":       whole(4).withMemory(never), // as nothing here checks alignment
	"VMOVAPD":       whole(8).withMemory(never),
	"VMOVSS":        whole(4).withMemory(exactly(4)), // only to and from memory
	"VMOVSD":        whole(8).withMemory(exactly(8)),
	"VBROADCASTSS":  spread(4),
	"VBROADCASTSD":  spread(8),
	"VMOVDDUP":      spread(8), // only of 16 bytes
	"VPEXTRB":       extract(1),
	"VEXTRACTF128":  extract(16),
	"VEXTRACTI128":  extract(16),
	"VEXTRACTF32X4": extract(16),
	"VEXTRACTF64X4": extract(32),

	"VSHUFPS":    permute(4, 4, func(x inputs, i int) (*vector, int) { return x.either(i & 2), i&^3 + x.immediate>>(i%4*2)&3 }),
	"VSHUFPD":    permute(8, 8, func(x inputs, i int) (*vector, int) { return x.either(i & 1), i&^1 + x.immediate>>i&1 }),
	"VSHUFF32X4": permute(4, 16, shuffleBlocks),
	"VPERM2F128": permute(4, 16, permuteHalves),
	"VBLENDVPS":  blendBySign[int32](),
	"VBLENDVPD":  blendBySign[int64](),
	"VBLENDMPS":  blendByMask[int32](),
	"VBLENDMPD":  blendByMask[int64](),

	"VANDPS":   each(func(a, b uint32) uint32 { return a & b }),
	"VANDPD":   each(func(a, b uint64) uint64 { return a & b }),
	"VORPS":    each(func(a, b uint32) uint32 { return a | b }),
	"VORPD":    each(func(a, b uint64) uint64 { return a | b }),
	"VXORPS":   each(func(a, b uint32) uint32 { return a ^ b }),
	"VXORPD":   each(func(a, b uint64) uint64 { return a ^ b }),
	"VPADDD":   each(func(a, b uint32) uint32 { return a + b }),
	"VPADDQ":   each(func(a, b uint64) uint64 { return a + b }),
	"VPMULLD":  each(func(a, b uint32) uint32 { return a * b }),
	"VPCMPEQD": each(func(a, b int32) int32 { return allOnesIf[int32](a == b) }),
	"VPSLLW":   shiftLeft[uint16](),
	"VPSLLD":   shiftLeft[uint32](),
	"VPSLLQ":   shiftLeft[uint64](),
	"VPSRLW":   shiftRight[uint16](),
	"VPSRLD":   shiftRight[uint32](),
	"VPSRLQ":   shiftRight[uint64](),
	"VPSRAW":   shiftRight[int16](),

	"VPMOVSXBD":   cast[int8, int32](),
	"VPMOVZXBD":   cast[uint8, int32](),
	"VPMOVUSDB":   convert(func(a uint32, _ int) uint8 { return uint8(min(a, math.MaxUint8)) }),
	"VCVTDQ2PS":   cast[int32, float32](),
	"VCVTPH2PS":   convert(fromHalf),
	"VCVTPS2DQ":   convert(func(a float32, n int) int32 { return truncate(math.RoundToEven(float64(a)), n) }),
	"VCVTTPS2DQ":  convert(truncate[float32]),
	"VCVTTPD2DQ":  convert(truncate[float64]).withMemory(nil),
	"VCVTTPD2DQX": convert(truncate[float64]).withMemory(never),
	"VCVTTPD2DQY": convert(truncate[float64]).withMemory(never),
	"VPACKSSDW":   pack[int32, int16](math.MinInt16, math.MaxInt16),
	"VPACKUSWB":   pack[int16, uint8](0, math.MaxUint8),
	"VPMADDUBSW":  {element: 2, compute: dotPairs},
	"VPMADDWD":    {element: 4, compute: dotHalves},
	"VPDPBUSD":    {element: 4, compute: dotBytes},
}

func init() {
	addFloatOps[float32, int32]("PS")
	addFloatOps[float64, int64]("PD")
}

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

func whole(element int) vectorOp {
	return vectorOp{element: element, compute: func(x inputs) { *x.result = *x.a }}
}

func spread(element int) vectorOp {
	return permute(element, element, func(x inputs, _ int) (*vector, int) { return x.a, 0 }).withMemory(exactly(element))
}

func extract(size int) vectorOp {
	return vectorOp{element: min(size, 4), memory: exactly(size), compute: func(x inputs) {
		copy(x.result.bytes(), x.a.bytes()[x.immediate*size%x.width:][:size])
	}}
}

// either is a for 0, and else b.
func (x inputs) either(which int) *vector {
	if which == 0 {
		return x.a
	}
	return x.b
}

// shuffleBlocks takes the low half of the result from a, and the high half from b.
func shuffleBlocks(x inputs, i int) (*vector, int) {
	if x.width == 32 {
		return x.either(i), x.immediate >> i & 1
	}
	return x.either(i & 2), x.immediate >> (2 * i) & 3
}

func permuteHalves(x inputs, i int) (*vector, int) {
	control := x.immediate >> (4 * i)
	if control&8 != 0 {
		return new(vector), 0
	}
	return x.either(control & 2), control & 1
}

func blendBySign[I int32 | int64]() vectorOp {
	return permute(sizeOf[I](), sizeOf[I](), func(x inputs, i int) (*vector, int) {
		if lanes[I](x.c)[i] < 0 {
			return x.b, i
		}
		return x.a, i
	})
}

func blendByMask[I integer]() vectorOp {
	op := each(func(_, b I) I { return b })
	op.blends = true
	return op
}

func allOnesIf[I int32 | int64](condition bool) I {
	if condition {
		return -1
	}
	return 0
}

func shiftLeft[I integer]() vectorOp  { return convert(func(a I, n int) I { return a << n }) }
func shiftRight[I integer]() vectorOp { return convert(func(a I, n int) I { return a >> n }) }

func cast[From integer, To integer | float]() vectorOp {
	return convert(func(a From, _ int) To { return To(a) })
}

// pack narrows with saturation. Each block of 16 bytes gets that of a, and then that of b.
func pack[From, To integer](least, most From) vectorOp {
	return vectorOp{element: sizeOf[To](), compute: func(x inputs) {
		n := 16 / sizeOf[From]()
		for i := range x.width / sizeOf[To]() {
			lanes[To](x.result)[i] = To(min(max(lanes[From](x.either(i / n % 2))[i/(2*n)*n+i%n], least), most))
		}
	}}
}

func dotPairs(x inputs) {
	result, a, b := lanes[int16](x.result), lanes[uint8](x.a), lanes[int8](x.b)
	for i := range x.width / 2 {
		sum := int(a[2*i])*int(b[2*i]) + int(a[2*i+1])*int(b[2*i+1])
		result[i] = int16(min(max(sum, math.MinInt16), math.MaxInt16))
	}
}

func dotHalves(x inputs) {
	result, a, b := lanes[int32](x.result), lanes[int16](x.a), lanes[int16](x.b)
	for i := range x.width / 2 {
		result[i/2] += int32(a[i]) * int32(b[i])
	}
}

func dotBytes(x inputs) {
	*x.result = *x.old
	result, a, b := lanes[int32](x.result), lanes[uint8](x.a), lanes[int8](x.b)
	for i := range x.width {
		result[i/4] += int32(a[i]) * int32(b[i])
	}
}
