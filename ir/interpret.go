package ir

import (
	"maps"

	"github.com/nngen-go/nngen/internal/graph"
)

// Forward computes the outputs in float64, from row-major tensors by name.
func (m *Model) Forward(weights map[string][]float64, x []float64) []float64 {
	reads := map[string][]float64{m.X.Name: x}
	maps.Copy(reads, weights)
	return Interpret(reads, m.Y)[0]
}

// Interpret computes values in float64, as plainly as can be: it is the oracle of the tests.
// reads gives the data of each Read by name. All data is in row-major order of the axes.
func Interpret(reads map[string][]float64, values ...*graph.Value) [][]float64 {
	done := interpreter{}
	for _, v := range graph.Order(values...) {
		if v.Op == graph.Read {
			done[v] = reads[v.Name]
			continue
		}
		data := make([]float64, 0, v.Shape.Len())
		for i := range v.Shape.Indices() {
			data = append(data, done.element(v, i))
		}
		done[v] = data
	}
	results := make([][]float64, len(values))
	for i, v := range values {
		results[i] = done[v]
	}
	return results
}

// interpreter holds the values computed so far.
type interpreter map[*graph.Value][]float64

func (done interpreter) at(v *graph.Value, i graph.Index) float64 {
	return done[v][v.Shape.Position(i)]
}

func (done interpreter) element(v *graph.Value, i graph.Index) float64 {
	switch v.Op {
	case graph.Const:
		return v.Number
	case graph.Eye:
		if v.Start+v.Strides.Offset(i) == 0 {
			return 1
		}
		return 0
	case graph.Slice:
		i[v.Axis] += v.Start
		return done.at(v.Args[0], i)
	case graph.Permute:
		var from graph.Index
		for a := range from {
			from[a] = i[v.To[a]]
		}
		return done.at(v.Args[0], from)
	case graph.Broadcast, graph.Sloped:
		return done.at(v.Args[0], i)
	case graph.Concat:
		parts := v.Args
		for ; i[graph.Unit] >= parts[0].Shape[graph.Unit]; parts = parts[1:] {
			i[graph.Unit] -= parts[0].Shape[graph.Unit]
		}
		return done.at(parts[0], i)
	case graph.Sum, graph.Product, graph.Peak:
		step, total := v.Op.Fold()
		for i[v.Axis] = range v.Args[0].Shape[v.Axis] {
			total = step.Eval(total, done.at(v.Args[0], i))
		}
		return total
	default:
		args := make([]float64, len(v.Args))
		for k, arg := range v.Args {
			args[k] = done.at(arg, i)
		}
		return v.Op.Eval(args...)
	}
}
