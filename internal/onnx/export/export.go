// Package export writes a description and its weights as an ONNX model.
//
// It works from the description and not from primitives, so that a convolution stays a Conv and
// an LSTM an LSTM, which is what other runtimes are fast at. Each kind and each function of formulas
// is a short function over the values of graph.go. What ONNX cannot say is refused by name.
package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
)

// Opset 21 is the first with tensors of 4 bits, and goes with version 10 of the format.
const opset, formatVersion = 21, 10

// nextSuffix follows the name of a state in that of the output that gives its next value.
const nextSuffix = ".next"

// Model is an exported network.
type Model struct {
	Inputs, Outputs []Port // each in the order of the description, and then the states
	Notes           []string

	file pieces
}

// Port is an input or an output of a model.
type Port struct {
	Name  string
	Type  onnxfile.Type
	Shape shapes.Shape // without the batch axis; nil for a size, which is one number for all rows
}

func (p Port) String() string {
	if p.Shape == nil {
		return fmt.Sprintf("%s: %v [1]", p.Name, p.Type)
	}
	return fmt.Sprintf("%s: %v [batch, %s", p.Name, p.Type, strings.TrimPrefix(p.Shape.String(), "["))
}

// Write writes the model's file.
func (m *Model) Write(w io.Writer) error {
	for _, piece := range m.file {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// exporter is the state of Export. Its methods build the model.
type exporter struct {
	*graph
	d       *desc.Description
	weights map[string][]float64
	nodes   map[string]*desc.Node
	root    *scope
	scope   *scope
}

// Check refuses a description that cannot be exported, whatever its weights.
func Check(d *desc.Description) error {
	if err := refusals(d); err != nil {
		return err
	}
	return ir.Check(d)
}

// signature opens each file: its format, and its producer.
var signature = message{}.Int(1, formatVersion).Text(2, "nngen")

// MayReplace reports whether there is nothing at path, or an exported model, which can be made again.
func MayReplace(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer f.Close()
	start := make([]byte, len(signature))
	n, _ := io.ReadFull(f, start)
	return n == 0 || bytes.Equal(start, signature)
}

// Export makes the model of d, from the row-major values of each tensor.
func Export(d *desc.Description, weights map[string][]float64) (*Model, error) {
	if err := Check(d); err != nil {
		return nil, err
	}
	e := &exporter{graph: newGraph(d), d: d, weights: weights, nodes: map[string]*desc.Node{}}
	for _, n := range slices.Concat(d.Inputs, d.States, d.Nodes) {
		e.nodes[n.Name] = n
	}
	e.root = &scope{body: e.body, results: map[*desc.Node]result{}}
	e.scope = e.root

	m := e.ports()
	if narrowed := slices.Sorted(maps.Keys(e.narrowed)); narrowed != nil {
		m.Notes = append(m.Notes, fmt.Sprintf("%s: the model computes %s in float32, as ONNX Runtime lacks float64 there", d.Path, diag.Join(narrowed, "and")))
	}
	if d.Text != nil {
		m.Notes = append(m.Notes, fmt.Sprintf("%s: the model takes ids, which the tokenizer in %s gives", d.Path, d.Resolve(d.Text.Tokenizer)))
	}
	if d.Forecast != nil {
		m.Notes = append(m.Notes, d.Path+": the model takes the values at the lags, and gives no band; where [forecast] is relative, the caller scales both")
	}
	if m.file = e.encode(m); m.file.len() > math.MaxInt32 {
		return nil, fmt.Errorf(`%s: an ONNX file holds 2 GiB, and this would take %.1f; set precision = "float32"`, d.Path, float64(m.file.len())/(1<<30))
	}
	return m, nil
}

// ports works out the outputs and the next states, and so all that those need.
func (e *exporter) ports() *Model {
	m := &Model{}
	give := func(name string, v value) {
		v = e.rename(e.batched(e.cast(v, e.float)), name)
		m.Outputs = append(m.Outputs, Port{name, v.dtype, v.shape})
	}
	for _, n := range slices.Concat(e.d.Inputs, e.d.States) {
		m.Inputs = append(m.Inputs, Port{n.Name, e.typeOf(n.Type), n.Shape})
	}
	for _, n := range e.d.Outputs {
		y, name := e.lookUp(n.Name), n.Name
		if e.label = n.Name; n.Standardize {
			y = e.spell("y*scale + mean", y, e.tensor(n, "scale"), e.tensor(n, "mean"))
		}
		if n.Kind == desc.Input || n.Kind == desc.State {
			name += ".output"
		}
		give(name, y)
	}
	for _, n := range e.d.States {
		e.label = n.Name
		give(n.Name+nextSuffix, e.reshape(e.source(n.Next), n.Shape))
	}
	for _, n := range e.d.Nodes {
		if n.Cell.Stream {
			for _, state := range n.Kind.CellStates() {
				name := n.Name + "." + state
				m.Inputs = append(m.Inputs, Port{name, e.float, n.Shape})
				give(name+nextSuffix, e.lookUp(name))
			}
		}
	}
	for _, s := range e.d.Sizes {
		if n, _ := e.placeOf(s); n == nil && s.Min < s.Max {
			m.Inputs = append(m.Inputs, Port{s.Name, onnxfile.Int64, nil})
		}
	}
	return m
}

// The field numbers are those of onnx.proto.
func (e *exporter) encode(m *Model) pieces {
	name := strings.TrimSuffix(filepath.Base(e.d.Path), filepath.Ext(e.d.Path))
	graph := append(pieces{e.body.nodes, message{}.Text(2, "nngen "+name)}, e.initializers...)
	for i, p := range slices.Concat(m.Inputs, m.Outputs) {
		shape := message{}.Bytes(1, message{}.Text(2, e.batchName()))
		if p.Shape == nil {
			shape = message{}.Bytes(1, message{}.Int(1, 1))
		}
		for _, length := range p.Shape {
			if length.Varies() {
				shape = shape.Bytes(1, message{}.Text(2, length.String()))
			} else {
				shape = shape.Bytes(1, message{}.Int(1, length.Int()))
			}
		}
		info := onnxfile.ValueInfo(p.Name, message{}.Int(1, int(p.Type)).Bytes(2, shape))
		if i < len(m.Inputs) {
			graph = append(graph, message{}.Bytes(11, info))
		} else {
			graph = append(graph, message{}.Bytes(12, info))
		}
	}
	head := signature.Bytes(8, message{}.Text(1, "").Int(2, opset))
	notes := metadata(e.d)
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		head = head.Bytes(14, message{}.Text(1, key).Text(2, notes[key]))
	}
	return append(pieces{head}, graph.asField(7)...)
}

// batchName gives way to a size of the user's, since equal names promise equal lengths.
func (e *exporter) batchName() string {
	name := "batch"
	for slices.ContainsFunc(e.d.Sizes, func(s shapes.Size) bool { return s.Name == name }) {
		name += "_"
	}
	return name
}

// metadata is that of a weights file, and what else a program must know to use the outputs.
func metadata(d *desc.Description) map[string]string {
	notes := weightfile.Metadata(d)
	add := func(key string, value any) {
		text, _ := json.Marshal(value) // text and finite numbers
		notes[key] = string(text)
	}
	if len(d.Train.Target) > 0 {
		add("nngen.targets", d.Train.Target)
	}
	if t := d.Threshold; t != nil {
		add("nngen.threshold", map[string]float64{t.Label: t.Above})
	}
	return notes
}
