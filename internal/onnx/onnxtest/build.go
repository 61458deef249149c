// Package onnxtest builds ONNX files for tests.
package onnxtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// Message is an encoded protobuf message.
type Message = onnxfile.Message

// Tensor is a TensorProto without data.
var Tensor = onnxfile.EncodeTensor

// Model is a model under construction, or a branch or function body within one.
type Model struct {
	Type onnxfile.Type // of the inputs, outputs and weights added from now on

	producer         string
	opset            int
	nodes            []Message
	graph, functions Message
}

// New starts a float32 model of the given opset.
func New(opset int) *Model { return &Model{Type: onnxfile.Float32, opset: opset} }

// By names the exporter.
func (m *Model) By(producer string) *Model {
	m.producer = producer
	return m
}

// Note adds an entry to the metadata of a value, or of the graph if the value's name is empty.
func (m *Model) Note(value, key, text string) *Model {
	entry := Message{}.Text(1, key).Text(2, text)
	if value == "" {
		m.graph = m.graph.Bytes(16, entry)
	} else {
		m.graph = m.graph.Bytes(13, Message{}.Text(1, value).Bytes(4, entry))
	}
	return m
}

// Of sets m.Type.
func (m *Model) Of(dtype onnxfile.Type) *Model {
	m.Type = dtype
	return m
}

// Input adds an input. A size may be onnxfile.Dynamic.
func (m *Model) Input(name string, dims ...int) *Model {
	var shape Message
	for a, size := range dims {
		dim := Message{}.Int(1, size)
		if size == onnxfile.Dynamic {
			dim = Message{}.Text(2, fmt.Sprint("open", a))
		}
		shape = shape.Bytes(1, dim)
	}
	m.graph = m.graph.Bytes(11, onnxfile.ValueInfo(name, Message{}.Int(1, int(m.Type)).Bytes(2, shape)))
	return m
}

// Output adds outputs.
func (m *Model) Output(names ...string) *Model {
	for _, name := range names {
		m.graph = m.graph.Bytes(12, onnxfile.ValueInfo(name, Message{}.Int(1, int(m.Type))))
	}
	return m
}

// Initializer adds a tensor.
func (m *Model) Initializer(tensor Message) *Model {
	m.graph = m.graph.Bytes(5, tensor)
	return m
}

// Weight adds a float32 or float64 tensor.
func (m *Model) Weight(name string, dims []int, values ...float64) *Model {
	if m.Type == onnxfile.Float64 {
		return m.Initializer(Tensor(name, m.Type, dims...).Raw(values))
	}
	narrow := make([]float32, len(values))
	for i, v := range values {
		narrow[i] = float32(v)
	}
	return m.Initializer(Tensor(name, m.Type, dims...).Raw(narrow))
}

// Scalar adds a tensor without axes.
func (m *Model) Scalar(name string, value float64) *Model { return m.Weight(name, nil, value) }

// Vector adds a tensor of one axis.
func (m *Model) Vector(name string, values ...float64) *Model {
	return m.Weight(name, []int{len(values)}, values...)
}

// Ints adds an int64 tensor of one axis.
func (m *Model) Ints(name string, values ...int64) *Model {
	return m.Initializer(Tensor(name, onnxfile.Int64, len(values)).Raw(values))
}

// Int adds an int64 tensor without axes.
func (m *Model) Int(name string, value int64) *Model {
	return m.Initializer(Tensor(name, onnxfile.Int64).Raw([]int64{value}))
}

// Refers is an attribute, within a function, that stands for one of the caller's.
type Refers = onnxfile.Refers

// Node adds a node written as "y, z = domain.Op(a, b)", with pairs of attribute name and value.
// The node is named after its first output.
func (m *Model) Node(text string, attributes ...any) *Model {
	outputs, domain, op, inputs := parseCall(text)
	node := Message{}.Text(1, inputs...).Text(2, outputs...).Text(3, m.nodePrefix()+outputs[0]).Text(4, op).Text(7, domain)
	for pair := range slices.Chunk(attributes, 2) {
		node = node.Bytes(5, attribute(pair[0].(string), pair[1]))
	}
	m.nodes = append(m.nodes, node)
	return m
}

func (m *Model) nodePrefix() string {
	if m.producer == "pytorch" {
		return "/" // as its older exporter
	}
	return "node_"
}

// Nodes adds nodes without attributes.
func (m *Model) Nodes(texts ...string) *Model {
	for _, text := range texts {
		m.Node(text)
	}
	return m
}

// Function adds the function "y = domain.Name(a, b)" with the nodes of body.
func (m *Model) Function(text string, body *Model) *Model {
	outputs, domain, name, inputs := parseCall(text)
	function := Message{}.Text(1, name).Text(4, inputs...).Text(5, outputs...).Text(10, domain).Bytes(9, Message{}.Int(2, body.opset))
	for _, node := range body.nodes {
		function = function.Bytes(7, node)
	}
	m.functions = m.functions.Bytes(25, function)
	return m
}

func parseCall(text string) (outputs []string, domain, op string, inputs []string) {
	left, right, _ := strings.Cut(text, " = ")
	op, args, _ := strings.Cut(strings.TrimSuffix(right, ")"), "(")
	if dot := strings.LastIndex(op, "."); dot >= 0 {
		domain, op = op[:dot], op[dot+1:]
	}
	if args != "" {
		inputs = strings.Split(args, ", ")
	}
	return strings.Split(left, ", "), domain, op, inputs
}

func attribute(name string, value any) Message {
	if body, ok := value.(*Model); ok {
		value = onnxfile.EncodedGraph(body.encodeGraph().Text(2, "body"))
	}
	return onnxfile.EncodeAttribute(name, value)
}

func (m *Model) encodeGraph() (graph Message) {
	for _, node := range m.nodes {
		graph = append(graph, Message{}.Bytes(1, node)...)
	}
	return append(graph, m.graph...)
}

// Encode gives the bytes of the file.
func (m *Model) Encode() []byte {
	return slices.Concat(Message{}.Int(1, 9).Text(2, m.producer).Bytes(7, m.encodeGraph()), m.functions, Message{}.Bytes(8, Message{}.Int(2, m.opset)))
}

// Save writes model.onnx to a new temporary folder, and returns its path.
func (m *Model) Save(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.onnx")
	if err := os.WriteFile(path, m.Encode(), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
