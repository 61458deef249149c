package schedule_test

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// machine runs a program as its back ends would, but in float64. What has not been written,
// and the slack that a vector may overwrite, is NaN.
type machine struct {
	arrays   map[string][]float64 // scratch has no name
	counters []int                // of the loops around the current step

	sizes map[shapes.Size]int
}

// run returns what a call to f leaves in its arguments.
func run(plan *schedule.Plan, f *schedule.Function, c oracle.Case) (arrays [][]float64) {
	named := map[string][]float64{}
	for _, arg := range c.Args {
		named[arg.Name] = slices.Clone(arg.Before)
		arrays = append(arrays, named[arg.Name])
	}
	for _, p := range f.Params {
		if p.Summed {
			clear(named[p.Name])
		}
	}
	clear(named[schedule.LossArray])
	if f.Run == 0 {
		execute(f.Program, named, c.Samples)
		return arrays
	}
	inputs, outputs := plan.Description.NumInputs(), plan.Description.NumOutputs()
	for xs, ys, ss := named["xs"], named["ys"], named["ss"]; len(xs) > 0; {
		program, rows := f.Program, f.Run
		if program == nil || len(xs) < rows*inputs {
			program, rows = plan.Function(f.OneRow).Program, 1
		}
		named["x"], named["y"], named["xs"], named["ys"] = xs, ys, xs, ys
		if ss != nil {
			named["s"], named["ss"], ss = ss, ss, ss[rows*plan.Layout.StateLength:]
		}
		execute(program, named, rows)
		xs, ys = xs[rows*inputs:], ys[rows*outputs:]
	}
	return arrays
}

func execute(p *kernel.Program, arrays map[string][]float64, samples int) {
	arrays[""] = slices.Repeat([]float64{math.NaN()}, p.Scratch)
	(&machine{arrays: arrays, sizes: map[shapes.Size]int{kernel.Samples: samples}}).steps(p.Steps)
}

func (m *machine) steps(steps []kernel.Step) {
	for _, step := range steps {
		switch {
		case step.Loop != nil:
			m.loop(step.Loop)
		case step.Kernel != nil:
			m.kernel(step)
		}
	}
}

func (m *machine) loop(loop *kernel.Loop) {
	round := func(counter int) {
		m.counters = append(m.counters, counter)
		m.steps(loop.Body)
		m.counters = m.counters[:len(m.counters)-1]
	}
	if loop.ID != nil {
		round(int(*m.element(*loop.ID, kernel.Operand{}, nil)))
		return
	}
	for i := m.value(loop.Start); i < m.value(loop.End); i += loop.Step {
		for _, tile := range loop.Tile.Sizes() {
			m.sizes[tile] = min(loop.Step, m.value(loop.End)-i)
		}
		round(i)
	}
}

func (m *machine) value(e shapes.Extent) int {
	return e.At(func(s shapes.Size) int { return m.sizes[s] })
}

// point has an index for each axis of a kernel.
type point []int

func (m *machine) element(r kernel.Ref, o kernel.Operand, at point) *float64 {
	offset := r.Array.Offset + m.value(r.Offset)
	for c, per := range r.Per {
		offset += m.value(per) * m.counters[c]
	}
	for a, stride := range o.Strides {
		offset += stride * at[a]
	}
	if r.Array.Numbers != nil {
		return &r.Array.Numbers[offset]
	}
	return &m.arrays[r.Array.Name][offset]
}

// sweep moves a point through some axes, which are listed from the innermost.
func sweep(at point, extent []int, axes []kernel.Axis, visit func()) {
	if len(axes) == 0 {
		visit()
		return
	}
	a := axes[len(axes)-1]
	for at[a] = 0; at[a] < extent[a]; at[a]++ {
		sweep(at, extent, axes[:len(axes)-1], visit)
	}
	at[a] = 0
}

// withPitches is k with those in its strides.
func (m *machine) withPitches(k *kernel.Kernel, pitches []shapes.Extent) *kernel.Kernel {
	with := *k
	with.Operands = slices.Clone(k.Operands)
	for i, pitch := range k.Pitches {
		o := &with.Operands[pitch.Operand]
		o.Strides = slices.Clone(o.Strides)
		for a, count := range pitch.Counts {
			o.Strides[a] += count * m.value(pitches[i])
		}
	}
	return &with
}

func (m *machine) kernel(step kernel.Step) {
	k, refs := step.Kernel.Strided(), step.Refs
	extent, at := slices.Clone(k.Extent), make(point, len(k.Extent))
	for i, a := range k.Varying {
		extent[a] = m.value(step.Lengths[i])
	}
	k = m.withPitches(k, step.Pitches)
	inTerm, values := k.InTerm(), make([]float64, len(k.Exprs))
	var evaluate func(term bool)
	evaluate = func(term bool) {
		var args [4]float64
		for i, e := range k.Exprs {
			switch {
			case e.Op == graph.Const:
				values[i] = e.Number
			case inTerm[i] != term:
			case e.Op == graph.Read:
				values[i] = *m.element(refs[e.Operand], k.Operands[e.Operand], at)
			case e.Op == graph.Gather:
				table := k.Exprs[e.Args[0]].Operand
				entry := refs[table]
				entry.Offset = entry.Offset.Shifted(int(values[e.Args[1]]))
				values[i] = *m.element(entry, k.Operands[table], at)
			case e.Op.Class() == graph.Reduction:
				fold, total := e.Op.Fold()
				if len(e.Args) > 1 {
					total = values[e.Args[1]]
				}
				sweep(at, extent, k.Terms(), func() {
					evaluate(true)
					total = fold.Eval(total, values[e.Args[0]])
				})
				values[i] = total
			default:
				for n, arg := range e.Args {
					args[n] = values[arg]
				}
				values[i] = e.Op.Eval(args[:len(e.Args)]...)
			}
		}
	}
	sweep(at, extent, append([]kernel.Axis{kernel.Lanes, kernel.Rows}, k.Planes()...), func() {
		evaluate(false)
		for i, s := range k.Stores {
			o := k.Operands[i]
			if k.Varies(kernel.Lanes) {
				o.Slack &= -extent[kernel.Lanes] // only to the end of the last register
			}
			m.store(refs[i], o, s, at, values[s.Expr], at[kernel.Lanes] == extent[kernel.Lanes]-1)
		}
	})
}

func (m *machine) store(r kernel.Ref, o kernel.Operand, s kernel.Store, at point, value float64, endsRun bool) {
	to := m.element(r, o, at)
	if s.Add {
		value += *to
	}
	*to = value
	if !endsRun {
		return
	}
	for i := range max(o.Slack, s.Pad) {
		r.Offset = r.Offset.Shifted(1)
		*m.element(r, o, at) = math.NaN()
		if i < s.Pad {
			*m.element(r, o, at) = 0
		}
	}
}
