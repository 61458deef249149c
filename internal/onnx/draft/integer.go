package draft

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/interval"
)

// Integer is a type of whole numbers. The zero Integer stands for floats.
//
// An operation in such a type wraps round as the type does, and may also be one of these functions:
//
//	cast          x, brought into the type
//	trunc         a float without its fraction
//	quotient      x / y, rounded towards zero
//	power         x to any power y, without its fraction
//	and, or, xor  bit by bit
//
// Network.Exact restates them all in floats.
type Integer struct {
	Bits   int
	Signed bool
}

func (i Integer) exists() bool { return i.Bits > 0 }

// count is how many numbers the type has.
func (i Integer) count() float64 { return math.Ldexp(1, i.Bits) }

// Range is the numbers of the type. At 64 bits the upper end is rounded up.
func (i Integer) Range() interval.Interval {
	switch {
	case !i.exists():
		return interval.All
	case i.Signed:
		return interval.Of(-i.count()/2, i.count()/2-1)
	}
	return interval.Of(0, i.count()-1)
}

// In makes the operations of f in a type of whole numbers.
func (d *Draft) In(integer Integer, f func() Value) Value {
	defer func(before Integer) { d.integer = before }(d.integer)
	d.integer = integer
	return f()
}

func (d *Draft) inIntegers() bool { return d.integer.exists() }

// A constant is folded in two's complement, as a machine would compute it. Its elements are float64,
// so beyond 2⁵³ it has a second constant: its excess over them.

// WithExcess adds to a stored tensor of whole numbers what float64 has lost of each.
func (v Value) WithExcess(at func(int) float64) Value {
	v.term.excess = v.term.draft.constant(v.Shape, elements{at: at, cost: 1}).term
	return v
}

func (v Value) excess() Value {
	if v.term.excess == nil {
		return v.term.draft.Full(v.Shape, 0)
	}
	return Value{v.Shape, v.term.excess}
}

// moveExcess does to the excess what t does to the elements, if it only picks among them.
func (t *term) moveExcess() {
	if !slices.ContainsFunc(t.picked(), func(v Value) bool { return v.term.excess != nil }) {
		return
	}
	args := slices.Clone(t.args)
	for i, arg := range args {
		if t.picks(i) {
			args[i] = arg.excess()
		}
	}
	switch {
	case t.op == pad:
		t.excess = args[0].Pad(t.padding(), formula.Mode(t.function), 0).term
	case t.op != call && t.op != reduce || t.function == "where":
		t.excess = t.redo(args...).term
	}
}

// words lists the elements of a constant in two's complement.
func (v Value) words() []uint64 {
	words, excess := make([]uint64, v.Len()), v.excess().Numbers()
	for i, x := range v.Numbers() {
		if !(math.Abs(x) <= 0x1p64) {
			Refuse("%v stands where a whole number is needed", x)
		}
		high := math.Floor(x / 0x1p32)
		words[i] = uint64(int64(high))<<32 + uint64(x-high*0x1p32) + uint64(int64(excess[i]))
	}
	return words
}

// storeWords makes words, wrapped into t's type, its elements.
func (t *term) storeWords(words []uint64) {
	numbers, excess, unused := make([]float64, len(words)), make([]float64, len(words)), 64-t.integer.Bits
	for i, word := range words {
		high, low := float64(word<<unused>>unused>>32), float64(uint32(word<<unused>>unused))
		if t.integer.Signed {
			signed := int64(word) << unused >> unused
			high, low = float64(signed>>32), float64(uint32(signed))
		}
		numbers[i] = high*0x1p32 + low
		excess[i] = high*0x1p32 - numbers[i] + low
	}
	if t.store(numbers); slices.ContainsFunc(excess, func(x float64) bool { return x != 0 }) {
		t.value().WithExcess(func(i int) float64 { return excess[i] })
	}
	t.computed = false
}

// foldWhole finds the elements of an operation in a type of whole numbers.
func (t *term) foldWhole() {
	t.draft.Reserve(t.size())
	switch x := t.args[0]; t.op {
	case matmul:
		terms := Call("*", x.WithAxis(x.Rank()), t.args[1].WithAxis(x.Rank()-2))
		t.storeWords(terms.Reduce("sum", x.Rank()-1).words())
	case scatterAdd:
		axis := t.axes[0]
		sums, places, width := x.words(), t.args[1].Places(x.Dim(axis)), Fixed(Count(x.Shape[axis+1:]))
		for i, update := range t.args[2].words() {
			row := i / width
			sums[(row/len(places)*x.Dim(axis)+places[row%len(places)])*width+i%width] += update
		}
		t.storeWords(sums)
	case call:
		t.storeWords(t.foldCall())
	default:
		t.storeWords(t.foldRows())
	}
}

func (t *term) foldCall() []uint64 {
	operand := func(i int) Value { return t.args[min(i, len(t.args)-1)].Broadcast(t.shape) }
	switch t.function {
	case "trunc":
		return t.integer.truncated(operand(0))
	case "clip":
		return Call("min", Call("max", t.args[0], t.args[1]), t.args[2]).Broadcast(t.shape).words()
	case "power":
		if !t.args[1].All(func(y float64) bool { return y >= 0 && y == math.Trunc(y) }) {
			return t.integer.truncated(t.draft.In(Integer{}, func() Value { return wholePower(operand(0), operand(1)) }))
		}
	}
	words, others := operand(0).words(), operand(1).words()
	for i, x := range words {
		words[i] = t.integer.apply(t.function, x, others[i])
	}
	return words
}

// truncated is words for floats. ONNX leaves open what one beyond the type's range gives, and models rely on
// discarding that, as T5 does with log(0). It gives what it does on amd64.
func (i Integer) truncated(v Value) []uint64 {
	register := Integer{64, true}.Range()
	switch {
	case i.Bits < 32, i == Integer{32, true}:
		register = Integer{32, true}.Range()
	case i == Integer{64, false}:
		register.High = 0x1p64
	}
	return v.Map(fmt.Sprint("trunc to ", i), func(x float64) float64 {
		if x >= register.Low && x < register.High+1 {
			return math.Trunc(x)
		}
		return register.Low
	}).words()
}

// foldRows folds a reduction or a cumulative sum.
func (t *term) foldRows() (results []uint64) {
	x := t.args[0]
	order := append(Without(x.Rank(), t.axes...), t.axes...)
	words := x.Transpose(order...).words()
	join := map[string]string{"sum": "+", "cumsum": "+", "prod": "*", "amax": "max", "argmax": "max", "amin": "min", "argmin": "min"}[t.function]
	for row := range slices.Chunk(words, t.length()) {
		for i := 1; i < len(row); i++ {
			row[i] = t.integer.apply(join, row[i-1], row[i])
		}
		result := row[len(row)-1]
		if t.function == "argmax" || t.function == "argmin" {
			result = uint64(slices.Index(row, result))
		}
		results = append(results, result)
	}
	if t.op == reduce {
		return results
	}
	results = make([]uint64, len(words))
	for i, place := range t.draft.Count(x.Len()).Reshape(x.Shape...).Transpose(order...).Places(x.Len()) {
		results[place] = words[i]
	}
	return results
}

// apply computes a function of one operand or two, but for the wrapping.
func (i Integer) apply(function string, x, y uint64) uint64 {
	if i.Signed {
		return uint64(apply(function, int64(x), int64(y)))
	}
	return apply(function, x, y)
}

func apply[T int64 | uint64](function string, x, y T) T {
	switch function {
	case "cast":
		return x
	case "neg":
		return -x
	case "abs":
		return x * T(cmp.Compare(x, 0))
	case "sign":
		return T(cmp.Compare(x, 0))
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "min":
		return min(x, y)
	case "max":
		return max(x, y)
	case "and":
		return x & y
	case "or":
		return x | y
	case "xor":
		return x ^ y
	case "quotient", "fmod", "mod":
		return divide(function, x, y)
	case "power":
		result := T(1)
		for ; y > 0; x, y = x*x, y/2 {
			if y%2 == 1 {
				result *= x
			}
		}
		return result
	}
	if slices.Contains(holdsOf[1+cmp.Compare(x, y)], function) {
		return 1
	}
	return 0
}

// holdsOf lists the comparisons that are true of a lesser, an equal and a greater number.
var holdsOf = [][]string{{"<", "<=", "!="}, {"<=", "==", ">="}, {">", ">=", "!="}}

func divide[T int64 | uint64](function string, x, y T) T {
	switch {
	case y == 0:
		Refuse("it divides whole numbers by 0")
	case function == "quotient":
		return x / y
	case function == "mod" && x%y != 0 && (x < 0) != (y < 0):
		return x%y + y
	}
	return x % y
}
