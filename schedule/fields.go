package schedule

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Where Input and Output are structs of slices, a method checks them, and copies them to and from arrays of floats in which
// each field has room for its greatest shape. So their strides are constants or a pitch, and nothing can reach beyond a slice.
// Only a lone picture of floats is worth reading where it lies. Its loads then end exactly with its rows.

// Staging is the layout of those arrays.
type Staging struct{ Input, Output Record }

// Borrows reports whether f reads the one slice of an Input where it lies.
func (s *Staging) Borrows(f *Function, param string) bool {
	return s.mayBorrow(param) && f.Program.EndToEnd[param]
}

func (s *Staging) mayBorrow(param string) bool {
	const mostPitches = 2
	first := s.Input.Fields[0]
	varying := slices.DeleteFunc(slices.Clone(first.Shape), func(length shapes.Extent) bool { return !length.Varies() })
	return param == "x" && len(s.Input.Fields) == 1 && first.Type == "" && len(varying) <= mostPitches
}

// Record is an array with room for each field of a struct.
type Record struct {
	Fields []Field
	Length int
}

// Field is the room of an input or output: element (i, k, …) is at Offset + i*Strides[0] + k*Strides[1] + ….
type Field struct {
	*desc.Node
	Offset  int
	Strides []int
	IDs     *ir.IDRange // what it must hold, if it is looked up in a table
}

// EndToEnd is the strides of a field in a call, where a program has its rows so. They differ from Strides only if two axes vary.
func (f Field) EndToEnd() (strides []shapes.Extent) {
	width := len(f.Shape) - 1
	for width > 0 && !f.Shape[width].Varies() {
		width--
	}
	for axis, stride := range f.Strides {
		if strides = append(strides, shapes.Of(stride)); axis < width && f.Shape[:width].Varies() {
			strides[axis] = f.Shape[width:].Count().Scaled(stride / f.Strides[width-1])
		}
	}
	return strides
}

// Lengths is the parameter through which a program gets its Function.Lengths, as numbers.
const Lengths = "lengths"

func stage(d *desc.Description, m *ir.Model) *Staging {
	if m.Fields == nil {
		return nil
	}
	s := &Staging{recordOf(d.Inputs, machine(d)), recordOf(d.Outputs, machine(d))}
	for i, x := range m.Fields.X {
		if ids, ok := m.Fields.IDs[x]; ok {
			s.Input.Fields[i].IDs = &ids
		}
	}
	return s
}

// recordOf leaves a register's room after each field, so that whole ones can be loaded.
func recordOf(nodes []*desc.Node, m fuse.Machine) (r Record) {
	for _, n := range nodes {
		f := Field{Node: n, Offset: r.Length}
		for axis := range n.Shape {
			f.Strides = append(f.Strides, max(1, n.Shape[axis+1:].Size()))
		}
		r.Fields, r.Length = append(r.Fields, f), r.Length+m.Padded(n.Size+m.Lanes)
	}
	return r
}

// region is where the i-th field lies in an argument.
func (r Record) region(array string, i int) (fuse.Region, graph.Shape) {
	shape := graph.Features(r.Fields[i].Shape...)
	return fuse.Region{Array: array, At: shape.Flat().Shifted(r.Fields[i].Offset), Len: r.Length, Staged: true}, shape
}

func (b *builder) readFields() {
	for i, x := range b.Fields.X {
		region, _ := b.staging.Input.region("x", i)
		region.Borrowed = b.staging.mayBorrow("x")
		b.Regions[x.Name] = region
	}
	for i, target := range b.Fields.Target {
		b.Regions[target.Name], _ = b.staging.Output.region("target", i)
	}
}

func (b *builder) writeFields(array string, r Record, values []*graph.Value) {
	for i, v := range values {
		to, shape := r.region(array, i)
		b.Results = append(b.Results, fuse.Result{Value: v, Shape: shape, To: to, Label: v.Label})
	}
}

func (b *builder) vjpOfFields() {
	var seeds []autodiff.Seed
	for i, y := range b.Fields.Y {
		name := "gy " + b.staging.Output.Fields[i].Name
		from, shape := b.staging.Output.region("gy", i)
		b.Regions[name], seeds = from, append(seeds, autodiff.Seed{Of: b.Graph.Variable(y, shape), Derivative: b.Graph.Read(name, shape)})
	}
	inputs := len(b.Fields.X)
	by := autodiff.Reverse(b.Graph, seeds, slices.Concat(b.Fields.X, b.trainable())...)
	b.writeFields("gx", b.staging.Input, by[:inputs])
	b.writeWeights("gw", by[inputs:], single)
}

// readLengths gives a place to each length that the results need as a number.
func (b *builder) readLengths() {
	for _, v := range graph.Order(b.roots()...) {
		if v.Extent.Varies() {
			b.Regions[v.Name] = fuse.Region{Array: Lengths, At: graph.At(len(b.lengths)), Len: len(b.lengths) + 1}
			b.lengths = append(b.lengths, v.Extent)
		}
	}
}
