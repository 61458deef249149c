package ir

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Forward computes the outputs in float64, from row-major tensors by name. Any state is at its start.
func (m *Model) Forward(weights map[string][]float64, x []float64) []float64 {
	y, _ := m.Step(weights, nil, x)
	return y
}

// Step is Forward for a network with state. A state holds each of m.States in turn; nil is the start.
func (m *Model) Step(weights map[string][]float64, state, x []float64) (y, next []float64) {
	e := graph.Evaluate(m.Reads(weights, state, x), m.Prediction()...)
	for _, s := range m.States {
		next = append(next, e.Numbers(s.After, s.Before.Shape)...)
	}
	return e.Numbers(m.Y, m.Target.Shape), next
}

// Reads names the arguments of Step as [graph.Evaluate] takes them.
func (m *Model) Reads(weights map[string][]float64, state, x []float64) map[string][]float64 {
	reads := map[string][]float64{m.X.Name: x}
	maps.Copy(reads, weights)
	for _, s := range m.States {
		values := make([]float64, s.Before.Shape.Len())
		reads[s.Before.Name], state = values, state[copy(values, state):]
	}
	return reads
}

// Array is a constant value, in row-major order.
type Array struct {
	Shape []int
	Data  []float64
}

// Evaluate computes a formula of some arrays, in float64.
func Evaluate(text string, arrays map[string]Array) (Array, error) {
	e, fault := formula.Parse(text)
	if fault != nil {
		return Array{}, errors.New(fault.Message)
	}
	l, scope, reads := newLowering(), formula.Shapes{}, map[string][]float64{}
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		a := arrays[name]
		scope[name], reads[name] = shapes.Fixed(a.Shape...), a.Data
		if len(a.Data) == 0 || scope[name].Size() != len(a.Data) {
			return Array{}, fmt.Errorf("%s has the shape %s and %d values", name, scope[name], len(a.Data))
		}
		l.named[name] = l.Read(name, graph.Features(scope[name]...))
	}
	if faults := formula.Check(e, scope); len(faults) > 0 {
		return Array{}, errors.New(faults[0].Message)
	}
	l.enter("formula")
	for _, name := range slices.Compact(slices.Sorted(slices.Values(e.Variables()))) {
		l.named[name] = l.NamedVariable(name, l.named[name], graph.Features(scope[name]...))
	}
	v := l.usersFormula(e, nil)
	if l.model.fault != nil {
		return Array{}, errors.New(l.model.fault.why)
	}
	return Array{e.Shape.Ints(), graph.Evaluate(reads, v).Numbers(v, graph.Features(e.Shape...))}, nil
}
