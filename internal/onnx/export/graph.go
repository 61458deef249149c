package export

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

type message = onnxfile.Message

// pieces is a message in parts, so that weights are not copied into each message around them.
type pieces [][]byte

func (p pieces) len() (size int64) {
	for _, piece := range p {
		size += int64(len(piece))
	}
	return size
}

func (p pieces) asField(number protowire.Number) pieces {
	return append(pieces{protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), uint64(p.len()))}, p...)
}

// value is a tensor of the model.
type value struct {
	name  string
	dtype onnxfile.Type
	// shape is that of one row. A batched value has the batch axis in front of it. Any other is the same for all rows.
	shape   shapes.Shape
	batched bool

	dynamic bool         // it is a weight that has what it multiplies rounded to 8 bits
	log     func() value // if it is a probability, its logarithm from the logits
}

// axis is where an axis of x's shape lies in the tensor.
func (x value) axis(axis int) int {
	if x.batched {
		return axis + 1
	}
	return axis
}

func (x value) last() int { return len(x.shape) - 1 }

// body is the nodes of the model's graph, or of a loop in it.
type body struct {
	nodes message
	made  map[string][]string // the outputs of each node, so that an equal one is not made again
}

// graph makes values.
type graph struct {
	*body
	float onnxfile.Type // the precision
	ends  []*desc.Node  // the inputs, from whose shapes the batch and the sizes are read
	label string        // the node for which values are being made

	initializers pieces
	constants    map[string]string
	count        int
	narrowed     map[string]bool // the operators that have had to work in float32
}

func newGraph(d *desc.Description) *graph {
	g := &graph{body: &body{made: map[string][]string{}}, float: onnxfile.Float32, ends: d.Inputs, constants: map[string]string{}, narrowed: map[string]bool{}}
	if d.Precision == desc.Float64 {
		g.float = onnxfile.Float64
	}
	return g
}

var types = map[desc.Type]onnxfile.Type{
	desc.Int32: onnxfile.Int32, desc.Int8: onnxfile.Int8, desc.Uint8: onnxfile.Uint8,
	desc.Int4: onnxfile.Int4, desc.Uint4: onnxfile.Uint4, desc.Float16: onnxfile.Float16,
}

func (g *graph) typeOf(t desc.Type) onnxfile.Type {
	if t == "" {
		return g.float
	}
	return types[t]
}

// newName has a slash, as no name of the user's has.
func (g *graph) newName(what string) string {
	g.count++
	return fmt.Sprintf("%s/%s_%d", g.label, what, g.count)
}

// operator is one of ONNX's, with its attributes.
type operator struct {
	name       string
	attributes message
}

// op takes pairs of an attribute's name and its value.
func op(name string, attributes ...any) operator {
	o := operator{name: name}
	for pair := range slices.Chunk(attributes, 2) {
		o.attributes = o.attributes.Bytes(5, onnxfile.EncodeAttribute(pair[0].(string), pair[1]))
	}
	return o
}

// unnamed is the node that applies o, but for its name and its outputs. The zero value is an input that is left out.
func (o operator) unnamed(inputs ...value) message {
	node := message{}.Text(4, o.name)
	for _, x := range inputs {
		node = append(node, message{}.Text(1, x.name)...)
	}
	return append(node, o.attributes...)
}

func (g *graph) add(node message, name string, outputs ...string) {
	g.nodes = append(g.nodes, message{}.Bytes(1, node.Text(3, name).Text(2, outputs...))...)
}

// emit gives the names of so many outputs.
func (g *graph) emit(o operator, outputs int, inputs ...value) []string {
	node := o.unnamed(inputs...)
	names := g.made[string(node)]
	if names == nil {
		for range outputs {
			names = append(names, g.newName(o.name))
		}
		g.add(node, names[0], names...)
		g.made[string(node)] = names
	}
	return names
}

// rename gives a graph's output a tensor of its own.
func (g *graph) rename(x value, name string) value {
	g.add(op("Identity").unnamed(x), g.newName("Identity"), name)
	x.name = name
	return x
}

// singleOnly lists the operators that we use, and that ONNX Runtime does not have in float64.
// It has Sigmoid, but fuses that and a product into one that it lacks.
var singleOnly = []string{
	"Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "AveragePool", "Conv", "ConvTranspose", "Cos", "Cosh",
	"Elu", "Erf", "Gelu", "HardSwish", "LeakyRelu", "Mish", "Selu", "Sigmoid", "Sinh", "Softplus", "Softsign", "Tan",
}

func (g *graph) lacks(operator string) bool {
	return g.float == onnxfile.Float64 && slices.Contains(singleOnly, operator)
}

// apply gives an operator's only output, which has the type of the first input.
func (g *graph) apply(o operator, shape shapes.Shape, inputs ...value) value {
	y := value{dtype: inputs[0].dtype, shape: shape, batched: slices.ContainsFunc(inputs, func(x value) bool { return x.batched })}
	if y.dtype == onnxfile.Float64 && g.lacks(o.name) {
		g.narrowed[o.name] = true
		return g.cast(g.apply(o, shape, each(inputs, func(x value) value { return g.cast(x, onnxfile.Float32) })...), y.dtype)
	}
	y.name = g.emit(o, 1, inputs...)[0]
	return y
}

func each[S, T any](list []S, f func(S) T) []T {
	results := make([]T, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

func (g *graph) cast(x value, to onnxfile.Type) value {
	if x.dtype != to {
		x = g.apply(op("Cast", "to", int(to)), x.shape, x)
		x.dtype = to
	}
	return x
}

// initializer is made when its name is first asked for.
func (g *graph) initializer(name string, dtype onnxfile.Type, dims []int, values []float64) value {
	if g.constants[name] == "" {
		tensor := append(pieces{onnxfile.EncodeTensor(name, dtype, dims...)}, pieces{dtype.Encode(values)}.asField(9)...)
		g.initializers, g.constants[name] = append(g.initializers, tensor.asField(5)...), name
	}
	return value{name: name, dtype: dtype, shape: shapes.Fixed(dims...)}
}

func (g *graph) constant(dtype onnxfile.Type, dims []int, values ...float64) value {
	key := fmt.Sprint(dtype, dims, values)
	if g.constants[key] == "" {
		g.constants[key] = g.newName("constant")
	}
	return g.initializer(g.constants[key], dtype, dims, values)
}

func (g *graph) number(x float64) value { return g.constant(g.float, []int{1}, x) }

func (g *graph) ints(numbers ...int) value {
	return g.constant(onnxfile.Int64, []int{len(numbers)}, each(numbers, func(n int) float64 { return float64(n) })...)
}

// inputLength is that of an axis of an input's tensor.
func (g *graph) inputLength(n *desc.Node, axis int) value {
	return g.apply(op("Shape", "start", axis, "end", axis+1), shapes.Scalar, value{name: n.Name, dtype: onnxfile.Int64})
}

// placeOf finds an input that has a size, and the axis of its shape.
func (g *graph) placeOf(s shapes.Size) (input *desc.Node, axis int) {
	for _, n := range g.ends {
		if axis := slices.Index(n.Shape, s.Extent()); axis >= 0 {
			return n, axis
		}
	}
	return nil, 0
}

// size is an input of its own, unless another's shape tells it.
func (g *graph) size(s shapes.Size) value {
	if n, axis := g.placeOf(s); n != nil {
		return g.inputLength(n, 1+axis)
	}
	return value{name: s.Name, dtype: onnxfile.Int64, shape: shapes.Scalar}
}

// length is e as an int64.
func (g *graph) length(e shapes.Extent) value {
	by := func(operator string) func(a, b value) value {
		return func(a, b value) value { return g.apply(op(operator), shapes.Scalar, a, b) }
	}
	return shapes.Arithmetic[value]{
		Constant: func(n int) value { return g.ints(n) }, Size: g.size, Plus: by("Add"), Times: by("Mul"), Div: by("Div"),
	}.Evaluate(e)
}

// lengths is some extents as a vector.
func (g *graph) lengths(extents ...shapes.Extent) value {
	if s := shapes.Shape(extents); !s.Varies() {
		return g.ints(s.Ints()...)
	}
	return g.concat(0, each(extents, g.length)...)
}

// arange counts from 0, in int64.
func (g *graph) arange(count shapes.Extent) value {
	bare := func(n int) value { return g.constant(onnxfile.Int64, nil, float64(n)) }
	if !count.Varies() {
		return g.apply(op("Range"), shapes.Shape{count}, bare(0), bare(count.Int()), bare(1))
	}
	return g.apply(op("Range"), shapes.Shape{count}, bare(0), g.apply(op("Squeeze"), nil, g.length(count), g.ints(0)), bare(1))
}
