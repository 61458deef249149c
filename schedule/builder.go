package schedule

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// builder collects what one function writes, as values of its own copy of the model.
type builder struct {
	*ir.Model
	fuse.Function
	desc            *desc.Description
	layout          *Layout
	staging         *Staging
	lengths         []shapes.Extent // those that it reads as numbers
	choice          cost.Choice
	inputs, outputs graph.Dim
	kind            rowKind
	rows            graph.Shape // the axis of samples or steps, if there are several
	sweeps          *Sweeps
	refusal         error // why the function cannot be made, to follow its name
}

// newBuilder has the rows go together that one round of a loop over them takes.
func (p *Plan) newBuilder(f *Function, rows kernel.Loop) *builder {
	d := p.Description
	b := &builder{
		desc: d, layout: &p.Layout, choice: f.Choice, kind: f.rows,
		inputs: graph.Dim{Axis: elements, Size: shapes.Of(d.NumInputs())}, outputs: graph.Dim{Axis: elements, Size: shapes.Of(d.NumOutputs())},
	}
	if f.drops {
		b.Model = ir.LowerDropping(d)
	} else {
		b.Model = ir.LowerCut(d, f.Choice.Cut)
	}
	b.Regions = map[string]fuse.Region{}
	for _, t := range p.Layout.Tensors {
		r := t.in("w", p.Layout.Length)
		r.Finite = f.key == desc.GenForward && p.Trained != nil
		b.Regions[t.Name()] = r
	}
	for _, s := range p.Layout.states {
		b.Regions[s.name] = s.in(state.Name, p.Layout.StateLength)
	}
	switch count := cmp.Or(rows.Tile, shapes.Of(rows.Step)); {
	case b.Fields != nil:
		b.staging = p.Staging
		b.readFields()
		return b
	case f.rows == batch:
		b.Batch, b.rows = &rows, graph.NewShape(graph.Dim{Axis: graph.Batch, Size: count})
	default:
		b.rows = graph.NewShape(b.Graph.NewAxis(graph.Time, count))
	}
	b.spread()
	return b
}

// spread gives the model the axis of the rows. Along time, each state is carried from step to step.
func (b *builder) spread() {
	g, m := b.Graph, b.Model
	replacements := map[*graph.Value]*graph.Value{m.X: b.read("x", b.inputs), m.Target: b.read("target", b.outputs)}
	if m.Noise != nil {
		replacements[m.Noise] = b.read("noise", m.Noise.Shape...)
	}
	if b.kind == oneRow {
		return
	}
	roots := append([]*graph.Value{m.X, m.Target, m.Y, m.Loss}, m.Cut...)
	if b.kind == batch {
		maps.Copy(replacements, b.spreadStates())
	}
	isCarried := b.kind != batch && len(b.rows) > 0
	for _, s := range m.States {
		roots = append(roots, s.After)
		if isCarried {
			g.Label = s.After.Label
			replacements[s.Before] = g.Carry(b.rows[0], false, s.Before.Shape, s.Before)
		}
	}
	made := g.Substitute(replacements, roots...)
	m.X, m.Target, m.Y, m.Loss = made[m.X], made[m.Target], made[m.Y], made[m.Loss]
	for i, v := range m.Cut {
		m.Cut[i] = made[v]
	}
	for i, s := range m.States {
		m.States[i].After = made[s.After]
		if b.kind == batch {
			m.States[i].Before = replacements[s.Before]
		} else if isCarried {
			replacements[s.Before].Tie(made[s.After])
			m.States[i].After = g.Slice(made[s.After], b.rows[0].Axis, b.rows[0].Size.Shifted(-1), shapes.Of(1))
		}
	}
}

// region is an argument with the given axes for each row. Where there are rows, its name is a plural.
func (b *builder) region(name string, dims []graph.Dim) (fuse.Region, graph.Shape) {
	all := slices.Concat(b.rows, dims)
	shape := graph.NewShape(all...)
	r := fuse.Region{Array: name, At: all.Flat().Within(shape), Len: shape.Len()}
	if b.kind != oneRow {
		r.Array += "s"
	}
	if b.kind == batch {
		r.Len = graph.Shape(dims).Len()
		r.PerSample = r.Len
	}
	return r, shape
}

func (b *builder) read(name string, dims ...graph.Dim) *graph.Value {
	r, shape := b.region(name, dims)
	b.Regions[r.Array] = r
	return b.Graph.Read(r.Array, shape)
}

// write has v go to an argument in the row-major order of dims.
func (b *builder) write(name string, v *graph.Value, dims ...graph.Dim) {
	to, shape := b.region(name, dims)
	b.Results = append(b.Results, fuse.Result{Value: v, Shape: shape, To: to, Label: v.Label})
}

// advance writes each state's next value.
func (b *builder) advance() {
	for _, s := range b.States {
		b.Results = append(b.Results, fuse.Result{
			Value: s.After, Shape: s.Before.Shape, To: b.Regions[s.Before.Name], Replaces: s.Before.Name, Label: s.After.Label,
		})
	}
}

func (b *builder) trainable() (leaves []*graph.Value) {
	for _, p := range b.layout.where(false) {
		leaves = append(leaves, b.Weights[p.Name()])
	}
	return leaves
}

// writeWeights writes a derivative by each trainable tensor to rows of Weights, and zeros in the rest of them.
func (b *builder) writeWeights(array string, by []*graph.Value, rows graph.Dim) {
	end := 0
	for i, p := range b.layout.where(false) {
		if !by[i].Is(0) {
			b.writeZeros(array, rows, end, p.Offset)
			b.writeRows(array, rows, fuse.Result{
				Value: by[i], Shape: p.shape, To: p.in(array, 0), Padding: p.padding, Label: graph.Label{Node: p.Name(), Derivative: true},
			})
			end = p.Offset + p.room
		}
	}
	b.writeZeros(array, rows, end, b.layout.Length)
}

// writeRows places a result for one row in each of an array of Weights. A batch adds to it.
func (b *builder) writeRows(array string, rows graph.Dim, r fuse.Result) {
	r.Shape, r.Add = r.Shape.Union([]graph.Dim{rows}), b.Batch != nil
	r.To.Array, r.To.At = array, r.To.At.Plus(graph.Along(rows.Axis).Times(b.layout.Length).Within(graph.NewShape(rows))).Within(r.Shape)
	b.Results = append(b.Results, r)
}

// writeZeros clears the elements [start, end) of each row. A batch finds them cleared.
func (b *builder) writeZeros(array string, rows graph.Dim, start, end int) {
	if start < end && b.Batch == nil {
		run := b.Graph.NewAxis(graph.Inner, shapes.Of(end-start))
		b.writeRows(array, rows, fuse.Result{
			Value: b.Graph.Const(0), Shape: graph.NewShape(run), To: fuse.Region{At: graph.Along(run.Axis).Shifted(start)},
		})
	}
}

func (b *builder) roots() (roots []*graph.Value) {
	for _, r := range b.Results {
		roots = append(roots, r.Value)
	}
	return roots
}

func (b *builder) replaceRoots(roots []*graph.Value) {
	for i, v := range roots {
		b.Results[i].Value = v
	}
}

// simplify moves the results to a graph without dead work or what only derivatives needed.
func (b *builder) simplify() {
	var copies map[*graph.Value]*graph.Value
	b.Graph, copies = b.Graph.Optimized(b.roots()...)
	for i, r := range b.Results {
		b.Results[i].Value = copies[r.Value]
	}
	b.replaceRoots(algebra.Trim(b.Graph, b.roots()...))
}

// finish notes what follows from the final graph, and verifies that.
func (b *builder) finish() error {
	costly := 0
	for _, v := range graph.Order(b.roots()...) {
		if v.Op.Class() == graph.Elementwise && kernel.IsCostly(v.Op) {
			costly++
		}
	}
	b.readLengths()
	b.Compact = costly > kernel.ManyCostly
	return graph.Verify(b.roots()...)
}
