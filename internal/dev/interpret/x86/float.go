package x86

import (
	"errors"
	"math"
)

type float interface{ float32 | float64 }

var errImmediate = errors.New("this immediate is not interpreted")

// addFloatOps adds the arithmetic of one precision to vectorOps. I has the size of F.
func addFloatOps[F float, I int32 | int64](suffix string) {
	for name, op := range map[string]vectorOp{
		"VADD":    rounding(func(_, a, b F) F { return a + b }),
		"VSUB":    rounding(func(_, a, b F) F { return a - b }),
		"VMUL":    rounding(func(_, a, b F) F { return a * b }),
		"VDIV":    rounding(func(_, a, b F) F { return a / b }),
		"VSCALEF": rounding(func(_, a, b F) F { return scale(a, b) }),

		"VFMADD132":  rounding(func(x1, x2, x3 F) F { return fused(x1, x3, x2, 1) }),
		"VFMADD213":  rounding(func(x1, x2, x3 F) F { return fused(x2, x1, x3, 1) }),
		"VFMADD231":  rounding(func(x1, x2, x3 F) F { return fused(x2, x3, x1, 1) }),
		"VFNMADD132": rounding(func(x1, x2, x3 F) F { return fused(x1, x3, x2, -1) }),
		"VFNMADD213": rounding(func(x1, x2, x3 F) F { return fused(x2, x1, x3, -1) }),
		"VFNMADD231": rounding(func(x1, x2, x3 F) F { return fused(x2, x3, x1, -1) }),

		"VMIN":      each(func(a, b F) F { return firstIf(a < b, a, b) }),
		"VMAX":      each(func(a, b F) F { return firstIf(a > b, a, b) }),
		"VSQRT":     convert(func(a F, _ int) F { return F(math.Sqrt(float64(a))) }),
		"VROUND":    convert(round[F]),
		"VRNDSCALE": convert(round[F]),
		"VCMP":      {element: sizeOf[F](), compute: compare[F, I]},
	} {
		vectorOps[name+suffix] = op
	}
}

// rounding applies f to the lanes of all three operands, and may flush its results.
func rounding[F float](f func(old, a, b F) F) vectorOp {
	smallest := F(firstIf(sizeOf[F]() == 4, 0x1p-126, 0x1p-1022))
	return vectorOp{element: sizeOf[F](), compute: func(x inputs) {
		result, old, a, b := lanes[F](x.result), lanes[F](x.old), lanes[F](x.a), lanes[F](x.b)
		for i := range x.width / sizeOf[F]() {
			if result[i] = f(old[i], a[i], b[i]); x.flush && max(result[i], -result[i]) < smallest {
				result[i] *= 0
			}
		}
	}}
}

func firstIf[T any](condition bool, a, b T) T {
	if condition {
		return a
	}
	return b
}

// fused is sign·a·b + c, rounded once.
func fused[F float](a, b, c, sign F) F {
	x, y, z := float64(sign*a), float64(b), float64(c)
	if sizeOf[F]() == 8 {
		return F(math.FMA(x, y, z))
	}
	// The product is exact. A sum that is not gets an odd last bit, so that rounding it again does no harm.
	product := float64(x * y)
	sum := product + z
	part := sum - product
	if lost := (product - (sum - part)) + (z - part); math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return F(sum)
}

// scale is a·2^⌊b⌋. An infinite b overrules even a NaN in a.
func scale[F float](a, b F) F {
	x, power := float64(a), math.Floor(float64(b))
	switch {
	case math.IsInf(power, 0) && math.IsNaN(x):
		return F(math.Exp2(power))
	case math.IsInf(power, 0) || math.IsNaN(power):
		return F(x * math.Exp2(power))
	default:
		return F(math.Ldexp(x, int(min(max(power, -4096), 4096))))
	}
}

func round[F float](a F, mode int) F {
	const quietly = 8
	if mode&^quietly > 3 {
		panic(errImmediate)
	}
	return F([...]func(float64) float64{math.RoundToEven, math.Floor, math.Ceil, math.Trunc}[mode&3](float64(a)))
}

func compare[F float, I int32 | int64](x inputs) {
	const equal, unequal, less = 0x00, 0x04, 0x11
	if x.immediate != equal && x.immediate != unequal && x.immediate != less {
		panic(errImmediate)
	}
	a, b := lanes[F](x.a), lanes[F](x.b)
	for i := range x.width / sizeOf[F]() {
		lanes[I](x.result)[i] = allOnesIf[I](firstIf(x.immediate == less, a[i] < b[i], a[i] == b[i] == (x.immediate == equal)))
	}
}

// truncate gives the least integer for what does not fit.
func truncate[F float](a F, _ int) int32 {
	if math.Abs(float64(a)) < 1<<31 {
		return int32(a)
	}
	return math.MinInt32
}

func fromHalf(bits uint16, _ int) float32 {
	sign, rest := uint32(bits>>15)<<31, uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 { // infinite, or NaN
		return math.Float32frombits(sign | 0xff<<23 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112
}
