package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/ir/sparse"
)

// This file builds the derivatives by the inputs, which may have a pattern.

// Sweeps is how a Jacobian or a Hessian is taken, where that was decided by counting the work of each way.
type Sweeps struct {
	Ways    []sparse.Way    // the first is taken
	Pattern *sparse.Pattern // nil if that way has a direction for each input
}

// How many elements may be visited to find a pattern that is asked for, and one that might spare a dense product some work.
const fullEffort, someEffort = 400_000_000, 10_000_000

func (b *builder) problem(gy *graph.Value) sparse.Problem {
	return sparse.Problem{
		X: b.X, Y: b.Y, GY: gy, Outputs: graph.NewShape(b.outputs), Samples: b.rows,
		Bytes: b.desc.Precision.Bytes(), Mode: b.desc.Mode, Effort: fullEffort,
	}
}

func (b *builder) jacobianXSparse() {
	b.writeSparse(b.problem(nil))
	b.forward()
}

func (b *builder) hessianXSparse() {
	p := b.problem(b.read("gy", b.outputs))
	p.Lower = true
	b.writeSparse(p)
}

func (b *builder) writeSparse(p sparse.Problem) {
	d, err := sparse.Solve(b.Graph, p)
	if err != nil {
		b.refusal = inUsersWords(err, p)
		return
	}
	b.Y, b.sweeps = d.Y, &Sweeps{d.Ways, &d.Pattern}
	if d.Pattern.Len() > 0 {
		b.write("values", d.Values, d.Places)
	}
}

func inUsersWords(err error, p sparse.Problem) error {
	const mend = "make the problem smaller, or take products with a vector, by \"jvp\" or \"vjp\""
	switch large, isLarge := errors.AsType[sparse.TooLarge](err); {
	case isLarge:
		return fmt.Errorf("has %s entries that can be other than 0, and the limit is %s; %s", humanize.Comma(large.Places), humanize.Comma(sparse.MaxPlaces), mend)
	case errors.Is(err, sparse.ErrIntricate):
		return fmt.Errorf("would take over %s steps to find its pattern; %s", humanize.Comma(fullEffort), mend)
	case p.Mode != desc.Auto:
		return fmt.Errorf("would need too many directions in %s mode; leave mode out", p.Mode)
	default:
		return fmt.Errorf("would need too many directions, as too few of its rows or columns lie apart; %s", mend)
	}
}

// matrix is a dense derivative that is yet to be written.
type matrix struct {
	sparse.Way
	value         *graph.Value
	rows, columns graph.Dim
}

func (b *builder) counted(mode desc.Mode, colours sparse.Colours, v *graph.Value, rows, columns graph.Dim) matrix {
	work := sparse.Work(v, b.Y) + int64(rows.Size.Int())*int64(columns.Size.Int())
	return matrix{sparse.Way{Mode: mode, Colours: colours, Work: work}, v, rows, columns}
}

func (b *builder) jacobianX() {
	var j matrix
	switch g := b.Graph; b.choice.Compiled {
	case desc.Mixed:
		width := b.choice.Cut.Width()
		j = b.counted(desc.Mixed, sparse.Colours{Forward: width, Reverse: width},
			autodiff.Through(g, b.Y, b.X, b.Cut), graph.Dim{Axis: graph.FromEnd(1), Size: b.outputs.Size}, b.inputs)
	case desc.Forward:
		v, columns := autodiff.Columns(g, b.Y, b.X)
		j = b.counted(desc.Forward, sparse.Colours{Forward: columns.Size.Int()}, v, b.outputs, columns)
	default:
		v, rows := autodiff.Rows(g, g.Variable(b.Y, b.rows), graph.NewShape(b.outputs), b.X)
		j = b.counted(desc.Reverse, sparse.Colours{Reverse: rows.Size.Int()}, v, rows, b.inputs)
	}
	j = b.byPattern(j, nil)
	b.forward()
	b.write("j", j.value, j.rows, j.columns)
}

// hessianX takes the derivative of the gradient forwards or in reverse, or adds up outer products.
func (b *builder) hessianX() {
	g, gy, n := b.Graph, b.read("gy", b.outputs), b.inputs.Size.Int()
	gradient := b.pullBack(b.X)[0]
	forward, columns := autodiff.Columns(g, gradient, b.X)
	reverse, rows := autodiff.Rows(g, gradient, graph.NewShape(b.inputs), b.X)
	all := []matrix{
		b.counted(desc.Forward, sparse.Colours{Forward: n}, forward, columns, b.inputs), // it is symmetric
		b.counted(desc.Reverse, sparse.Colours{Reverse: n}, reverse, rows, b.inputs),
	}
	if mixed, rows, columns := autodiff.Curvature(g, autodiff.Seed{Of: g.Variable(b.Y, gy.Shape), Derivative: gy}, b.X); mixed != nil {
		all = append(all, b.counted(desc.Mixed, sparse.Colours{Forward: n}, mixed, rows, columns))
	}
	slices.SortStableFunc(all, func(a, b matrix) int { return cmp.Compare(a.Work, b.Work) })
	if asked := slices.IndexFunc(all, func(m matrix) bool { return m.Mode == b.desc.Mode }); asked >= 0 {
		all = all[asked : asked+1]
	}
	b.sweeps = &Sweeps{}
	for _, m := range all {
		b.sweeps.Ways = append(b.sweeps.Ways, m.Way)
	}
	h := b.byPattern(all[0], gy)
	b.write("h", h.value, h.rows, h.columns)
}

// byPattern is a dense derivative from the sweeps of the sparse one, if that is clearly less work.
func (b *builder) byPattern(dense matrix, gy *graph.Value) matrix {
	const leastWork, gain = 4000, 2
	whole := graph.Dim{Axis: elements, Size: dense.rows.Size.Times(dense.columns.Size)}
	if b.desc.Mode != desc.Auto || dense.Work < leastWork || b.desc.Precision == desc.Float32 && whole.Size.Int() > desc.MaxCount {
		return dense
	}
	p := b.problem(gy)
	p.Effort, p.Rival = someEffort, &dense.Way
	d, err := sparse.Solve(b.Graph, p)
	if err != nil {
		return dense
	}
	v := d.Dense(b.Graph, whole)
	if gain*(sparse.Work(v, d.Y)-int64(whole.Size.Int())) > dense.Work-int64(whole.Size.Int()) {
		return dense
	}
	b.Y, b.sweeps = d.Y, &Sweeps{append(d.Ways, dense.Way), &d.Pattern}
	return matrix{d.Ways[0], v, graph.Dim{Axis: graph.FromEnd(1), Size: single.Size}, whole}
}
