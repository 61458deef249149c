package draft

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A quantised weight is a constant like any other, which also remembers the whole numbers that it was made from.
// They follow it through views and gains, and are what the description stores.

// coding says that a constant is (q − zero) · scale. Each of the three has an element for each of the constant's.
type coding struct {
	q, zero, scale *term
	integer        Integer
	dynamic        bool // each row that it multiplies is quantised first
}

// decoded is the constant that c stands for. It takes no room, however large that is.
func (c coding) decoded(shape Shape) Value {
	q, z, s, d := c.q, c.zero, c.scale, c.q.draft
	key := fmt.Sprint("decoded ", q.id, z.id, s.id, c.dynamic)
	if d.terms[key] == nil {
		at := func(i int) float64 { return float64(float32((q.at(i) - z.at(i)) * s.at(i))) }
		d.terms[key] = d.constant(shape, elements{at: at, cost: max(q.cost, z.cost, s.cost) + 1, source: q.source, coding: &c}).term
	}
	return Value{shape, d.terms[key]}
}

// Dynamic is a quantised weight that has each row quantised before it multiplies that.
func (v Value) Dynamic() Value {
	if v.term.coded() == nil {
		return v
	}
	c := *v.term.coding
	c.dynamic = true
	return c.decoded(v.Shape)
}

// Halves says that the model holds a tensor as float16.
func (v Value) Halves() Value {
	v.term.draft.halves[v.term.source] = true
	return v
}

func (t *term) coded() *coding {
	if t.elements == nil {
		return nil
	}
	return t.coding
}

func (v Value) isOfHalves() bool { return v.IsConstant() && v.term.draft.halves[v.term.source] }

// moveCoding does to the parts of its operands what t does to their elements, if it only moves them.
func (t *term) moveCoding() {
	first := t.args[0].term.coding
	unlike := func(v Value) bool { return v.term.coding == nil || v.term.coding.integer != first.integer }
	if t.op != transpose && t.op != slice && t.op != concat || slices.ContainsFunc(t.args, unlike) {
		return
	}
	moved := func(part func(*coding) *term) *term {
		args := slices.Clone(t.args)
		for i, arg := range args {
			args[i].term = part(arg.term.coding)
		}
		return t.redo(args...).term
	}
	t.coding = &coding{
		q:     moved(func(c *coding) *term { return c.q }),
		zero:  moved(func(c *coding) *term { return c.zero }),
		scale: moved(func(c *coding) *term { return c.scale }),

		integer: first.integer, dynamic: first.dynamic,
	}
}

// rescaled gives a product or a quotient of a quantised weight and a smaller constant, which goes into the scale.
func rescaled(function string, args []Value) Value {
	v, by := args[0], args[1]
	if function == "*" && by.Count() == Count(jointOf(args)) {
		v, by = by, v
	}
	if v.term.coded() == nil || by.isComputed() || by.Len() >= v.Len() || v.Count() != Count(jointOf(args)) {
		return Value{}
	}
	c := *v.term.coding
	c.scale = Call(function, Value{v.Shape, c.scale}, by).term
	return c.decoded(v.Shape)
}

// compact chooses how a tensor with the elements of v is stored. It gives that tensor and then its companions,
// each with its elements.
func compact(tensor desc.Tensor, v Value) ([]desc.Tensor, []Value) {
	c := v.term.coding
	if len(tensor.Shape) < 2 || tensor.Start.Values != nil {
		return []desc.Tensor{tensor}, []Value{v}
	}
	shape := shapes.Fixed(tensor.Shape...)
	if c != nil && c.integer.Bits <= 8 {
		q, zero, scale := Value{shape, c.q}, Value{shape, c.zero}, Value{shape, c.scale}
		if block := blockOf(zero, scale); Size(block) > 1 {
			tensor.Quantized = &desc.Quantization{Block: block, Dynamic: c.dynamic}
			return quantized(tensor, c.integer, q, zero.eachBlock(block), scale.eachBlock(block))
		}
	}
	if v.isOfHalves() && v.All(isHalf) {
		tensor.Type = desc.Float16
	}
	return []desc.Tensor{tensor}, []Value{v}
}

func isHalf(x float64) bool { return safetensors.FromHalf(safetensors.ToHalf(x)) == x }

// quantized is compact for whole numbers with a zero point and a scale for each block.
func quantized(tensor desc.Tensor, integer Integer, q, zero, scale Value) ([]desc.Tensor, []Value) {
	integer.Bits = max(integer.Bits, 4)
	if middle := integer.count() / 2; !integer.Signed && zero.Is(middle) {
		integer.Signed, zero = true, q.term.draft.Number(0)
		q = q.Map("signed", func(x float64) float64 { return x - middle })
	}
	tensor.Type = map[Integer]desc.Type{{8, true}: desc.Int8, {8, false}: desc.Uint8, {4, true}: desc.Int4, {4, false}: desc.Uint4}[integer]
	switch span := integer.Range(); {
	case zero.Is(0):
	case zero.All(func(x float64) bool { return x == math.Trunc(x) && x >= span.Low && x <= span.High }):
		tensor.Quantized.ZeroPoint = desc.WholeZeroPoint
	default:
		tensor.Quantized.ZeroPoint = desc.FloatZeroPoint
	}
	tensors := append([]desc.Tensor{tensor}, tensor.Companions()...)
	if scale.isOfHalves() && scale.All(isHalf) {
		tensors[1].Type = desc.Float16
	}
	return tensors, []Value{q, scale, zero}[:len(tensors)]
}

// blockOf finds the greatest lengths along each axis within which none of some constants of one shape changes.
func blockOf(constants ...Value) []int {
	block := make([]int, constants[0].Rank())
	for _, v := range constants {
		v = v.Unrepeated()
		numbers, shape := v.term.at, v.Shape.Ints()
		v.term.draft.Spend(v.Len() * v.term.cost)
		for axis, stride := range Strides(v.Shape).Ints() {
			// Only the places at which a block would begin are allowed to differ from the one before.
			for i := stride; i < v.Len() && block[axis] != 1 && shape[axis] > 1; i++ {
				place := i / stride % shape[axis]
				if place > 0 && (block[axis] == 0 || place%block[axis] != 0) && numbers(i) != numbers(i-stride) {
					block[axis] = gcd(block[axis], place)
				}
			}
		}
	}
	for axis, length := range constants[0].Shape.Ints() {
		if block[axis] == 0 {
			block[axis] = length
		}
	}
	return block
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// eachBlock keeps the first element of each block.
func (v Value) eachBlock(block []int) Value {
	for axis, length := range block {
		v = v.Slice(axis, Zero, v.Shape[axis].CeilDiv(length), length)
	}
	return v
}
