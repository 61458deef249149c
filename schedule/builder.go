package schedule

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/schedule/internal/autodiff"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// builder collects what one function writes, as values of its own copy of the model.
type builder struct {
	*ir.Model
	fuse.Function
	layout *Layout
	mode   desc.Mode
	batch  bool // each sample is a Row
}

func newBuilder(d *desc.Description, layout *Layout, mode desc.Mode, gapped ...*desc.Node) *builder {
	b := &builder{Model: ir.Lower(d, gapped...), layout: layout, mode: mode}
	b.Reads = map[string]fuse.Region{"x": vector("x"), "target": vector("target")}
	for _, p := range layout.Tensors {
		b.Reads[p.Name()] = p.in("w")
	}
	return b
}

func vector(array string) fuse.Region { return matrix(array, 1, 0) }

func matrix(array string, unitStride, rowStride int) fuse.Region {
	return fuse.Region{Array: array, Strides: graph.Strides{graph.Unit: unitStride, graph.Row: rowStride}}
}

func fromRow(r fuse.Region, first int) fuse.Region {
	r.Offset += first * r.Strides[graph.Row]
	return r
}

// once adds results that have no rows.
func (b *builder) once(results []fuse.Result) {
	b.Sections = append(b.Sections, fuse.Section{Results: results, Rows: 1, Outer: 1})
}

func (b *builder) output(to fuse.Region) []fuse.Result {
	return []fuse.Result{{Value: b.Y, Shape: b.Y.Shape, To: to, Label: b.Y.Label}}
}

func (b *builder) trainable() (leaves []*graph.Value) {
	for _, p := range b.layout.where(false) {
		leaves = append(leaves, b.Weights[p.Name()])
	}
	return leaves
}

// cells writes a derivative whole. shape is that of the value, with the directions.
func (b *builder) cells(d autodiff.Derivative, shape graph.Shape, to fuse.Region) (results []fuse.Result) {
	for _, cell := range autodiff.Cells(b.Graph, d, shape) {
		r := fuse.Result{Value: b.Graph.Const(0), To: to, Label: graph.Label{Derivative: true}}
		r.Shape = cell.Shape.With(graph.Row, shape[graph.Row]).With(graph.Outer, shape[graph.Outer])
		r.To.Offset += to.Strides.Offset(cell.Start)
		if len(cell.Addends) == 0 {
			results = append(results, r)
		}
		for _, r.Value = range cell.Addends {
			r.Label.Node = r.Value.Label.Node
			results, r.Mode = append(results, r), fuse.Add
		}
	}
	return results
}

// zeros clears the elements [start, end) of some rows.
func (b *builder) zeros(to fuse.Region, rows, start, end int) []fuse.Result {
	if start == end {
		return nil
	}
	to.Offset += start
	shape := graph.Vector(end-start).With(graph.Row, rows)
	return []fuse.Result{{Value: b.Graph.Const(0), Shape: shape, To: to, Label: graph.Label{Derivative: true}}}
}

func (b *builder) roots() (roots []*graph.Value) {
	for _, section := range b.Sections {
		for _, r := range section.Results {
			roots = append(roots, r.Value)
		}
	}
	return roots
}

// simplify moves the results to a graph without dead work or what only derivatives needed.
// In a batch it gives the samples their axis, on which any extent above 1 stands for all of them.
func (b *builder) simplify() {
	const samples = 2
	g := graph.New()
	copies := g.Copy(func(read *graph.Value) graph.Shape {
		if b.batch && (read == b.X || read == b.Target) {
			return read.Shape.With(graph.Row, samples)
		}
		return read.Shape
	}, b.roots()...)
	for i, section := range b.Sections {
		var results []fuse.Result
		for _, r := range section.Results {
			if r.Value = copies[r.Value]; section.Batch && !r.SumRows {
				r.Shape[graph.Row] = samples
			}
			results = appendPeeled(results, g, r)
		}
		b.Sections[i].Results = results
	}
}

// appendPeeled lets the destination do what the outermost moves of r's value do, so that it needs no buffer.
func appendPeeled(results []fuse.Result, g *graph.Graph, r fuse.Result) []fuse.Result {
	switch v := r.Value; {
	case v.Op == graph.Concat:
		last := r
		for i, part := range v.Args {
			r.Value, r.Shape[graph.Unit], r.Pad = part, part.Shape[graph.Unit], last.Pad
			if r.PadAxis == graph.Unit && i < len(v.Args)-1 {
				r.Pad = 0
			}
			results = appendPeeled(results, g, r)
			r.To.Offset += r.Shape[graph.Unit] * r.To.Strides[graph.Unit]
		}
		return results
	case r.Shape[graph.Unit] == 1 && r.Shape[graph.Link] > 1:
		swap, strides := graph.Swapping(graph.Unit, graph.Link), &r.To.Strides
		r.Value, r.Shape, r.PadAxis = g.Transpose(v), swap.Apply(r.Shape), swap[r.PadAxis]
		strides[graph.Unit], strides[graph.Link] = strides[graph.Link], strides[graph.Unit]
		return appendPeeled(results, g, r)
	default:
		return append(results, r)
	}
}
