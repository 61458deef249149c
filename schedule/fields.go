package schedule

import (
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Where Input and Output are structs of slices, a program takes each field as a slice of floats. Where it can, that is the
// caller's own, and its loads and stores end exactly with the rows. Otherwise a method copies the field to or from a room.

// Staging has the fields of those structs.
type Staging struct{ Input, Output []Field }

// Field is an input or an output.
type Field struct {
	*desc.Node
	Room int         // holds its greatest shape, and a register more, so that whole ones can be loaded
	IDs  *ir.IDRange // what it must hold, if it is looked up in a table
}

// Argument is a field as a program takes it.
type Argument struct {
	Field
	Index  int    // among the fields of its struct
	Array  string // the program's name for it
	Access kernel.Access
}

// Arguments lists those that stand for a parameter of f, if it is a struct. Whole numbers have no derivative, and so are never written.
func (s *Staging) Arguments(f *Function, param Param) (all []Argument) {
	for i, field := range map[Type][]Field{Input: s.Input, Output: s.Output}[param.Type] {
		if array := fieldArray(param.Name, i); field.Type == "" || !param.Destination {
			access, isUsed := f.Program.Fields[array]
			if !isUsed && field.Type == "" && !param.Destination {
				access = kernel.InPlace
			}
			all = append(all, Argument{field, i, array, access})
		}
	}
	return all
}

// Stride is that of an axis in a call.
func (a Argument) Stride(axis int) shapes.Extent {
	if a.Access == kernel.Spaced {
		return shapes.Of(a.Shape[axis+1:].Count().Max())
	}
	return a.Shape[axis+1:].Count()
}

func fieldArray(param string, i int) string { return param + strconv.Itoa(i) }

// Lengths is the parameter through which a program gets its Function.Lengths, as numbers.
const Lengths = "lengths"

func stage(d *desc.Description, m *ir.Model) *Staging {
	if m.Fields == nil {
		return nil
	}
	s := &Staging{fieldsOf(d.Inputs, machine(d)), fieldsOf(d.Outputs, machine(d))}
	for i, x := range m.Fields.X {
		if ids, ok := m.Fields.IDs[x]; ok {
			s.Input[i].IDs = &ids
		}
	}
	return s
}

func fieldsOf(nodes []*desc.Node, m fuse.Machine) (fields []Field) {
	for _, n := range nodes {
		fields = append(fields, Field{Node: n, Room: m.Padded(n.Size + m.Lanes)})
	}
	return fields
}

// room is the most that a call needs for its copies.
func (s *Staging) room() (length int) {
	for _, f := range slices.Concat(s.Input, s.Output) {
		length += f.Room
	}
	return length
}

// region is that of f as the i-th field of a parameter.
func (f Field) region(param string, i int) (fuse.Region, graph.Shape) {
	const fewValues = 256 // are copied faster than checked for overlap
	shape := graph.Features(f.Shape...)
	return fuse.Region{
		Array: fieldArray(param, i), At: shape.Flat(), Len: f.Room, Staged: true,
		Borrowed: f.Type == "" && f.Shape.Count().Min() > 0 && (f.Shape.Varies() || f.Size > fewValues),
	}, shape
}

func (b *builder) readFields() {
	for i, x := range b.Fields.X {
		b.Regions[x.Name], _ = b.staging.Input[i].region("x", i)
	}
	for i, target := range b.Fields.Target {
		b.Regions[target.Name], _ = b.staging.Output[i].region("target", i)
	}
}

func (b *builder) writeFields(param string, fields []Field, values []*graph.Value) {
	for i, v := range values {
		if to, shape := fields[i].region(param, i); fields[i].Type == "" {
			b.Results = append(b.Results, fuse.Result{Value: v, Shape: shape, To: to, Label: v.Label})
		}
	}
}

func (b *builder) vjpOfFields() {
	var seeds []autodiff.Seed
	for i, y := range b.Fields.Y {
		name := "gy " + b.staging.Output[i].Name
		from, shape := b.staging.Output[i].region("gy", i)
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
