package schedule_test

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// machine runs a program as its back ends would, but in float64. What has not been written,
// and the slack that a vector may overwrite, is NaN.
type machine struct {
	arrays   map[string][]float64 // scratch has no name
	eyeAt    int
	counters [kernel.NumCounters]int
	samples  int
	inTile   int
}

// run returns what the call leaves in its arguments.
func run(p *kernel.Program, c oracle.Case) (arrays [][]float64) {
	m := machine{eyeAt: p.EyeReach, samples: c.Samples, arrays: map[string][]float64{
		"":         slices.Repeat([]float64{math.NaN()}, p.Scratch),
		kernel.Eye: make([]float64, 2*p.EyeReach+1),
	}}
	m.arrays[kernel.Eye][m.eyeAt] = 1
	for _, arg := range c.Args {
		m.arrays[arg.Name] = slices.Clone(arg.Before)
		arrays = append(arrays, m.arrays[arg.Name])
	}
	m.steps(p.Steps)
	return arrays
}

func (m *machine) steps(steps []kernel.Step) {
	for _, step := range steps {
		switch {
		case step.Loop != nil:
			m.loop(step.Loop)
		case step.First != nil && m.counters[kernel.Sample] == 0:
			m.kernel(step.First, step.Refs)
		case step.Kernel != nil:
			m.kernel(step.Kernel, step.Refs)
		}
	}
}

func (m *machine) loop(loop *kernel.Loop) {
	i := &m.counters[loop.Counter]
	if loop.Counter != kernel.Sample {
		for *i = 0; *i < loop.End; *i += loop.Step {
			m.steps(loop.Body)
		}
		return
	}
	for ; *i+loop.Step <= m.samples || loop.Partial && *i < m.samples; *i += loop.Step {
		m.inTile = min(loop.Step, m.samples-*i)
		m.steps(loop.Body)
	}
}

type point [kernel.NumAxes]int

func (m *machine) element(r kernel.Ref, o kernel.Operand, at point) *float64 {
	offset := r.Array.Offset + r.Offset
	if r.Array.Name == kernel.Eye {
		offset += m.eyeAt
	}
	for c, per := range r.Per {
		offset += per * m.counters[c]
	}
	for a, stride := range o.Strides {
		offset += stride * at[a]
	}
	return &m.arrays[r.Array.Name][offset]
}

func (m *machine) kernel(k *kernel.Kernel, refs []kernel.Ref) {
	extent := k.Extent
	if k.Dynamic != kernel.NoAxis {
		extent[k.Dynamic] = m.inTile
	}
	inTerm, values := k.InTerm(), make([]float64, len(k.Exprs))
	var evaluate func(at point, term bool)
	evaluate = func(at point, term bool) {
		var args [4]float64
		for i, e := range k.Exprs {
			switch {
			case inTerm[i] != term:
			case e.Op == graph.Const:
				values[i] = e.Number
			case e.Op == graph.Read:
				values[i] = *m.element(refs[e.Operand], k.Operands[e.Operand], at)
			case e.Op.Class() == graph.Reduction:
				fold, total := e.Op.Fold()
				if len(e.Args) > 1 {
					total = values[e.Args[1]]
				}
				for deep := at; deep[kernel.Depth] < extent[kernel.Depth]; deep[kernel.Depth]++ {
					evaluate(deep, true)
					total = fold.Eval(total, values[e.Args[0]])
				}
				values[i] = total
			default:
				for n, arg := range e.Args {
					args[n] = values[arg]
				}
				values[i] = e.Op.Eval(args[:len(e.Args)]...)
			}
		}
	}
	lanes, rows := extent[kernel.Lanes], extent[kernel.Rows]
	for n := range lanes * rows * extent[kernel.Planes] {
		at := point{kernel.Lanes: n % lanes, kernel.Rows: n / lanes % rows, kernel.Planes: n / lanes / rows}
		evaluate(at, false)
		for i, s := range k.Stores {
			m.store(refs[i], k.Operands[i], s, at, values[s.Expr], at[kernel.Lanes] == lanes-1)
		}
	}
}

func (m *machine) store(r kernel.Ref, o kernel.Operand, s kernel.Store, at point, value float64, endsRun bool) {
	to := m.element(r, o, at)
	if s.Add {
		value += *to
	}
	if *to = value; !endsRun {
		return
	}
	o.Strides[kernel.Lanes] = 1
	for i := range max(o.Slack, s.Pad) {
		at[kernel.Lanes]++
		if *m.element(r, o, at) = math.NaN(); i < s.Pad {
			*m.element(r, o, at) = 0
		}
	}
}
