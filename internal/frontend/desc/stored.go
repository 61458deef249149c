package desc

import (
	"math"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// The types in which only a tensor can be stored. Uint8 is one too.
const (
	Int8    Type = "int8"
	Int4    Type = "int4"
	Uint4   Type = "uint4"
	Float16 Type = "float16"
)

// StoredTypes lists the types in which a tensor can be stored, besides the precision.
var StoredTypes = []Type{Int8, Uint8, Int4, Uint4, Float16}

// Bits is the room that a value of the type takes.
func (t Type) Bits() int {
	return map[Type]int{Int4: 4, Uint4: 4, Int8: 8, Uint8: 8, Float16: 16, Int32: 32}[t]
}

// IsWhole reports whether the type has only whole numbers.
func (t Type) IsWhole() bool { return t != "" && t != Float16 }

// Range gives the least and the greatest number of a whole type.
func (t Type) Range() (low, high float64) {
	count := math.Ldexp(1, t.Bits())
	if t == Uint8 || t == Uint4 {
		return 0, count - 1
	}
	return -count / 2, count/2 - 1
}

// Quantization says what a tensor of whole numbers q stands for: (q − zero point) · scale.
// The scales and the zero points are tensors of the same node.
type Quantization struct {
	Block     []int // along each axis, how many values share a scale; the last block may be short
	ZeroPoint ZeroPoint
	Dynamic   bool // each row that it multiplies is quantised to 8 bits first
}

// ZeroPoint says how a tensor's zero points are stored, in the words of the description.
type ZeroPoint string

// The ways.
const (
	NoZeroPoint    ZeroPoint = ""
	WholeZeroPoint ZeroPoint = "true" // in the tensor's own type
	FloatZeroPoint ZeroPoint = `"float"`
)

// What follows the name of a quantised tensor in those of its scales and its zero points.
const (
	ScaleSuffix     = "_scale"
	ZeroPointSuffix = "_zero_point"
)

// RowBlock is the block that gives a tensor a scale for each place along its first axis.
func RowBlock(shape []int) []int { return append([]int{1}, shape[1:]...) }

// Companions lists the tensors that hold t's scales and then its zero points, as far as it has any.
func (t Tensor) Companions() []Tensor {
	q := t.Quantized
	if q == nil {
		return nil
	}
	scale := Tensor{Node: t.Node, Param: t.Param + ScaleSuffix, Frozen: true, Start: Start{Center: 1}}
	for axis, length := range t.Shape {
		scale.Shape = append(scale.Shape, (length+q.Block[axis]-1)/q.Block[axis])
	}
	zero := Tensor{Node: t.Node, Param: t.Param + ZeroPointSuffix, Shape: scale.Shape, Frozen: true}
	switch q.ZeroPoint {
	case NoZeroPoint:
		return []Tensor{scale}
	case WholeZeroPoint:
		zero.Type = t.Type
	}
	return []Tensor{scale, zero}
}

// IsCompanion reports whether a tensor of n holds the scales or the zero points of another.
func (n *Node) IsCompanion(param string) bool {
	return slices.ContainsFunc(n.Tensors, func(t Tensor) bool {
		return slices.ContainsFunc(t.Companions(), func(c Tensor) bool { return c.Param == param })
	})
}

// HasQuantizedTensors reports whether any tensor is stored as whole numbers.
func (d *Description) HasQuantizedTensors() bool {
	return slices.ContainsFunc(d.Tensors(), func(t Tensor) bool { return t.Quantized != nil })
}

// readStored reads the key stored, once n has its tensors.
func (n *pending) readStored() {
	if n.Like != nil || n.hidden || !n.has("stored") {
		return
	}
	stored := n.table.table("stored", n.title+": stored")
	// A name sorts before those of its companions, which exist only once it has been read.
	for _, param := range slices.Sorted(slices.Values(stored.keys())) {
		i := slices.IndexFunc(n.Tensors, func(t Tensor) bool { return t.Param == param })
		if i < 0 {
			stored.faultf(param, "there is no tensor %s; %s", diag.Quote(param), diag.Suggest(param, spell(n.Tensors, func(t Tensor) string { return t.Param })))
			continue
		}
		t := n.Tensors[i]
		if t.Shape == nil {
			continue
		}
		t.Type, t.Quantized = stored.storage(param, t.Shape)
		switch companions := t.Companions(); {
		case t.Type == "":
		case n.IsCompanion(param) && (t.Type.IsWhole() || n.Tensors[i].Type != ""):
			stored.faultf(param, "%s belongs to a quantised tensor, and cannot be stored as %s; remove it", param, t.Type)
		case t.Type.IsWhole() && (t.Start.Values != nil || t.Bounds != nil):
			stored.faultf(param, "%s is stored as %s, so its values come from the weights file; give it only a shape", param, t.Type)
		case slices.ContainsFunc(companions, func(c Tensor) bool { _, taken := n.Tensor(c.Param); return taken }):
			stored.faultf(param, "it adds the tensor %s, and with zero points %s; rename the parameter of that name", param+ScaleSuffix, param+ZeroPointSuffix)
		default:
			if t.Type.IsWhole() {
				t.Frozen, t.Start = true, Start{}
			}
			n.Tensors = slices.Replace(n.Tensors, i, i+1, append([]Tensor{t}, companions...)...)
		}
	}
}

// storage reads how one tensor is stored: a type, or a table with one. The type is empty after a fault.
func (t *table) storage(param string, shape []int) (Type, *Quantization) {
	inner := &table{r: t.r, key: t.keyOf(param), title: t.title + "." + param, values: map[string]any{"type": t.values[param]}}
	if values, ok := t.values[param].(map[string]any); ok {
		inner.values = values
	}
	defer inner.refuseUnknownKeys()
	inner.require("type", `"int8"`)
	kind, known := choice(inner, "type", StoredTypes)
	if known && !kind.IsWhole() {
		return kind, nil
	}
	q := &Quantization{Block: inner.block(shape), ZeroPoint: inner.zeroPoint(), Dynamic: inner.flag("dynamic", false)}
	if !known || q.Block == nil {
		return "", nil
	}
	return kind, q
}

// block is nil after a fault.
func (t *table) block(shape []int) (block []int) {
	value, written := get[any](t, "block", "")
	switch {
	case !written:
		return RowBlock(shape)
	case value == "tensor":
		return shape
	}
	items, _ := value.([]any)
	for axis, item := range items[:min(len(items), len(shape))] {
		if length, ok := item.(int64); ok && length >= 1 {
			block = append(block, int(min(length, int64(shape[axis]))))
		}
	}
	if len(block) != len(shape) || len(items) != len(shape) {
		t.faultf("block", `block must be "tensor", or a whole number from 1 for each axis of the shape %s`, FormatShape(shape))
		return nil
	}
	return block
}

func (t *table) zeroPoint() ZeroPoint {
	switch value, written := get[any](t, "zero_point", ""); {
	case value == true:
		return WholeZeroPoint
	case value == "float":
		return FloatZeroPoint
	case written && value != false:
		t.wrongType("zero_point", `true, false or "float"`)
	}
	return NoZeroPoint
}

// stored writes a line for each tensor of n that has a type of its own.
func (w *writer) stored(n *Node) {
	for _, t := range n.Tensors {
		if t.Quantized != nil || t.Type == Float16 {
			w.key("stored."+bareKey(t.Param), formatStorage(t))
		}
	}
}

func formatStorage(t Tensor) string {
	var keys []string
	if q := t.Quantized; q != nil {
		switch {
		case slices.Equal(q.Block, RowBlock(t.Shape)):
		case slices.Equal(q.Block, t.Shape):
			keys = append(keys, `block = "tensor"`)
		default:
			keys = append(keys, "block = "+FormatShape(q.Block))
		}
		if q.ZeroPoint != NoZeroPoint {
			keys = append(keys, "zero_point = "+string(q.ZeroPoint))
		}
		if q.Dynamic {
			keys = append(keys, "dynamic = true")
		}
	}
	if keys == nil {
		return quote(string(t.Type))
	}
	return "{ type = " + quote(string(t.Type)) + ", " + strings.Join(keys, ", ") + " }"
}
