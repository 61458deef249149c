// Package onnxfile reads ONNX files, and encodes their parts. It checks every size against the bytes that are really there,
// and leaves weights where they lie until they are asked for.
//
// The field numbers are those of onnx.proto in the ONNX specification.
package onnxfile

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Model is the part of an ONNX model that says what it computes.
type Model struct {
	Producer  string
	Metadata  map[string]string
	Opsets    Opsets
	Graph     *Graph
	Functions []*Function
	SideFiles []string // the paths of the files that hold its weights
}

// IsPyTorch reports whether PyTorch has exported the model.
func (m *Model) IsPyTorch() bool { return m.Producer == "pytorch" }

// Opsets gives the version of each domain of operators. The standard domain is "".
type Opsets map[string]int

// Graph is a model's graph, or a branch within it.
type Graph struct {
	Nodes           []*Node
	Initializers    []*Tensor
	Inputs, Outputs []Port

	// What PyTorch's newer exporter notes: whether each tensor of the state dict is a parameter,
	// and from which values it has folded a constant.
	Trained    map[string]bool
	FoldedFrom map[string][]string
}

// Function is an operator that the model defines for itself.
type Function struct {
	Domain, Name, Overload string
	Opsets                 Opsets
	Inputs, Outputs        []string
	Defaults               []*Attribute
	Nodes                  []*Node
}

// Node is one use of an operator. An input or output that is left out has the name "".
type Node struct {
	Name, Domain, Op, Overload string
	Inputs, Outputs            []string
	Attributes                 []*Attribute
}

// Attribute is a node's setting. Numbers and text, alone or in lists, are held as a tensor.
type Attribute struct {
	Name   string
	Refers string // within a function, the attribute of the caller that this one stands for
	Tensor *Tensor
	Graph  *Graph
}

// Port is an input or output of a graph.
type Port struct {
	Name   string
	Type   Type // Undefined for a sequence or a map
	Shaped bool // whether Dims is known
	Dims   []int
	Sizes  []string // for each of Dims that is Dynamic, the name that the file gives it, if any
}

// Dynamic stands in Port.Dims for a size that is chosen at run time.
const Dynamic = -1

// Zero stands in Port.Sizes where the file writes the size 0. Most exporters mean an open size by it.
const Zero = "0"

// Read reads the model at path. Side files must lie in the same folder or below it.
func Read(path string) (*Model, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > math.MaxInt32 {
		return nil, fmt.Errorf("%s: an ONNX model is an ordinary file of at most 2 GiB, and this is not", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Decode(data, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Decode reads a model from data, which it keeps. Side files are looked for in folder.
func Decode(data []byte, folder string) (*Model, error) {
	d := &decoder{sides: &sideFiles{folder, map[sideSpan]sideData{}, map[string]int64{}}}
	m := &Model{Opsets: Opsets{}, Metadata: map[string]string{}}
	for f := range d.scan(data) {
		switch f.number {
		case 2:
			m.Producer = d.text(f)
		case 7:
			m.Graph = d.graph(f)
		case 8:
			d.opset(f, m.Opsets)
		case 14:
			d.entry(f, m.Metadata)
		case 25:
			m.Functions = append(m.Functions, d.function(f))
		}
	}
	if m.Graph == nil || len(m.Opsets) == 0 {
		d.fail(errDamaged)
	}
	if errors.Is(d.err, errDamaged) {
		return nil, recognize(data)
	}
	for _, name := range slices.Sorted(maps.Keys(d.sides.claimed)) {
		m.SideFiles = append(m.SideFiles, filepath.Join(folder, name))
	}
	return m, d.err
}

// recognize names the files that are most often taken for a model.
func recognize(data []byte) error {
	switch start := string(data[:min(len(data), 64)]); {
	case strings.HasPrefix(start, "version https://git-lfs"):
		return errors.New(`this is a Git LFS pointer, not the model; fetch the model with "git lfs pull"`)
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "\x89HDF"):
		return errors.New("this is an archive, such as PyTorch and Keras save, not an ONNX model; export the model to ONNX first")
	default:
		return errDamaged
	}
}

func (d *decoder) domain(f field) string {
	if domain := d.text(f); domain != "ai.onnx" {
		return domain
	}
	return ""
}

func (d *decoder) opset(f field, into Opsets) {
	var domain string
	var version int
	for f := range d.message(f) {
		switch f.number {
		case 1:
			domain = d.domain(f)
		case 2:
			version = d.size(d.integer(f))
		}
	}
	into[domain] = max(into[domain], version)
}

// size brings a number into the range of int on any machine. What is cut off is too large anyway.
func (*decoder) size(n int64) int { return int(max(-1, min(n, math.MaxInt32))) }

func (d *decoder) graph(f field) *Graph {
	d.depth++
	if d.depth > maxDepth {
		d.fail(fmt.Errorf("graphs are nested over %d deep", maxDepth))
	}
	defer func() { d.depth-- }()
	g := &Graph{FoldedFrom: map[string][]string{}}
	for f := range d.message(f) {
		switch f.number {
		case 1:
			g.Nodes = append(g.Nodes, d.node(f))
		case 5:
			g.Initializers = append(g.Initializers, d.tensor(f))
		case 11:
			g.Inputs = append(g.Inputs, d.port(f))
		case 12:
			g.Outputs = append(g.Outputs, d.port(f))
		case 13:
			d.foldedFrom(f, g)
		case 16:
			d.signature(f, g)
		case 15:
			d.fail(errors.New("the model has sparse tensors, which nngen does not read; export it with dense weights"))
		}
	}
	return g
}

func (d *decoder) function(f field) *Function {
	fn := &Function{Opsets: Opsets{}}
	for f := range d.message(f) {
		switch f.number {
		case 1:
			fn.Name = d.text(f)
		case 4:
			fn.Inputs = append(fn.Inputs, d.text(f))
		case 5:
			fn.Outputs = append(fn.Outputs, d.text(f))
		case 7:
			fn.Nodes = append(fn.Nodes, d.node(f))
		case 9:
			d.opset(f, fn.Opsets)
		case 10:
			fn.Domain = d.domain(f)
		case 11:
			fn.Defaults = append(fn.Defaults, d.attribute(f))
		case 13:
			fn.Overload = d.text(f)
		}
	}
	return fn
}

func (d *decoder) node(f field) *Node {
	n := &Node{}
	for f := range d.message(f) {
		switch f.number {
		case 1:
			n.Inputs = append(n.Inputs, d.text(f))
		case 2:
			n.Outputs = append(n.Outputs, d.text(f))
		case 3:
			n.Name = d.text(f)
		case 4:
			n.Op = d.text(f)
		case 5:
			n.Attributes = append(n.Attributes, d.attribute(f))
		case 7:
			n.Domain = d.domain(f)
		case 8:
			n.Overload = d.text(f)
		}
	}
	return n
}

// attributeTypes gives, for each AttributeType of numbers or text, the type and whether it is a list.
var attributeTypes = map[int64]struct {
	element Type
	list    bool
}{1: {Float32, false}, 2: {Int64, false}, 3: {String, false}, 6: {Float32, true}, 7: {Int64, true}, 8: {String, true}}

func (d *decoder) attribute(f field) *Attribute {
	a, t := &Attribute{}, &Tensor{}
	var declared int64
	var floats, integers []byte
	for f := range d.message(f) {
		switch f.number {
		case 1:
			a.Name = d.text(f)
		case 2, 7:
			floats = d.appendFixed(floats, f, Float32.width())
		case 3, 8:
			integers = d.appendVarints(integers, f, Int64.width())
		case 4, 9:
			t.Strings = append(t.Strings, d.text(f))
		case 5:
			a.Tensor = d.tensor(f)
		case 6:
			a.Graph = d.graph(f)
		case 20:
			declared = d.integer(f)
		case 21:
			a.Refers = d.text(f)
		}
	}
	kind, ok := attributeTypes[declared]
	if !ok {
		return a
	}
	t.Type = kind.element
	switch t.Type {
	case Float32:
		t.data = floats
	case Int64:
		t.data = integers
	}
	switch {
	case kind.list:
		t.Dims = []int{t.held()}
	case t.held() == 0: // proto3 writers leave out a zero
		t.data, t.Strings = make([]byte, t.Type.width()), []string{""}
	case t.held() > 1:
		d.fail(errDamaged)
	}
	a.Tensor = t
	return a
}

func (d *decoder) port(f field) (p Port) {
	for f := range d.message(f) {
		switch f.number {
		case 1:
			p.Name = d.text(f)
		case 2:
			for f := range d.message(f) {
				if f.number == 1 {
					d.tensorType(f, &p)
				}
			}
		}
	}
	return p
}

func (d *decoder) tensorType(f field, p *Port) {
	for f := range d.message(f) {
		switch f.number {
		case 1:
			p.Type = Type(d.size(d.integer(f)))
		case 2:
			p.Shaped = true
			for f := range d.message(f) {
				if f.number == 1 {
					size, name := d.dimension(f)
					p.Dims, p.Sizes = append(p.Dims, size), append(p.Sizes, name)
				}
			}
		}
	}
}

// dimension reads the size of an axis. Besides a name, exporters write 0 or -1 for a dynamic one.
func (d *decoder) dimension(f field) (size int, name string) {
	size = Dynamic
	for f := range d.message(f) {
		switch {
		case f.number == 1 && d.integer(f) > 0:
			size = d.size(d.integer(f))
		case f.number == 1 && d.integer(f) == 0:
			name = Zero
		case f.number == 2:
			name = d.text(f)
		}
	}
	return size, name
}
