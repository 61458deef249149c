package draft

import (
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/interval"
)

// Exactness is what a network needs for its whole numbers to be those of the model.
type Exactness struct {
	Precision desc.Precision
	Limits    []Limit // beyond which the outputs are NaN

	Cause  Origin   // what is too large for the last precision that has failed
	Inputs []Origin // the inputs that take part in that
}

// Limit is the range within which a value must lie.
type Limit struct {
	Origin
	interval.Interval
}

// Exact chooses the precision, the given one or a greater, in which n computes its whole numbers exactly.
// If there is one, it gives n with all its operations in floats.
//
// No float holds every int64. So where it must, it limits the inputs, to no less than 2²⁴.
func (n Network) Exact(least desc.Precision) (_ Network, result Exactness, ok bool) {
	s := newSurvey(n)
	v := s.choose(least, s.given)
	if masks := s.masks(); masks != nil && v.precision != least {
		if other := s.choose(least, s.given.with(interval.Of(0, 1), masks...)); other.precision == least || v.precision == "" {
			v = other
		}
	}
	result.Precision = v.precision
	if v.unmet != nil {
		result.Cause = v.unmet[0].cause.origin
	}
	for _, t := range s.behind(v.unmet) {
		if t.op == input {
			result.Inputs = append(result.Inputs, t.origin)
		}
	}
	if v.precision == "" {
		return n, result, false
	}
	roots, limited := n.roots(), slices.DeleteFunc(slices.Clone(s.sources), func(t *term) bool { return !s.needsCheck(t, v) })
	for _, t := range limited {
		result.Limits = append(result.Limits, Limit{t.origin, v.limits[t].Clip(t.integer.Range())})
	}
	checkLimits(roots[:len(n.Outputs)], limited, v.limits)
	s.audit(v.precision, v.limits).lower(roots)

	n.Outputs, n.States = slices.Clone(n.Outputs), slices.Clone(n.States)
	for i := range n.Outputs {
		n.Outputs[i].Value = roots[i]
	}
	for i := range n.States {
		n.States[i].Next = roots[len(n.Outputs)+i]
	}
	return n, result, true
}

// verdict is a precision, or none, and the limits on the sources within which that is exact.
type verdict struct {
	precision desc.Precision
	limits    bounds
	unmet     []shortfall // in the precision below
}

func (s *survey) choose(least desc.Precision, limits bounds) verdict {
	if unmet := s.unmet(desc.Float64, limits); unmet != nil {
		open := slices.DeleteFunc(s.behind(unmet), func(t *term) bool { _, limited := limits[t]; return limited })
		if limits, unmet = s.widest(open, limits); unmet != nil {
			return verdict{unmet: unmet}
		}
	}
	if unmet := s.unmet(least, limits); unmet != nil {
		return verdict{desc.Float64, limits, unmet}
	}
	return verdict{least, limits, nil}
}

// maxApart is the most sources that each get a limit of their own.
const maxApart = 8

// widest limits the sources as little as float64 allows. If it allows less than float32 holds, it tells what fails.
func (s *survey) widest(sources []*term, limits bounds) (bounds, []shortfall) {
	passes := func(limits bounds) bool { return s.unmet(desc.Float64, limits) == nil }
	raise := func(sources ...*term) {
		of := func(bits int) interval.Interval {
			limit := interval.Around(math.Ldexp(1, bits) - 1)
			if limits[sources[0]].Low == 0 {
				limit.Low = 0
			}
			return limit
		}
		const least = 24
		more := sort.Search(64-least, func(i int) bool { return !passes(limits.with(of(least+i+1), sources...)) })
		limits = limits.with(of(least+more), sources...)
	}
	if signed := limits.with(interval.Around(limit32), sources...); passes(signed) {
		limits = signed
	} else if limits = limits.with(interval.Of(0, limit32), sources...); !passes(limits) {
		return nil, s.unmet(desc.Float64, limits)
	}
	raise(sources...)
	if len(sources) > 1 && len(sources) <= maxApart {
		for _, t := range sources {
			if signed := limits.with(interval.Around(limits[t].High), t); passes(signed) {
				limits = signed
			}
			raise(t)
		}
	}
	return limits, nil
}

// beyondUse is more than any mask, count or place that float32 serves will be.
const beyondUse = 1<<40 - 1

// needsCheck reports whether a source may pass its limit.
func (s *survey) needsCheck(t *term, v verdict) bool {
	limit, ok := v.limits[t]
	if !ok || v.precision == desc.Float32 && limit.Holds(interval.Around(beyondUse)) {
		return false
	}
	others := maps.Clone(v.limits)
	delete(others, t)
	return !limit.Holds(s.audit(v.precision, others).of(t))
}

// checkLimits makes the outputs NaN whenever one of the terms is beyond its limit.
func checkLimits(outputs []Value, terms []*term, limits bounds) {
	if len(terms) == 0 {
		return
	}
	d := terms[0].draft
	d.Origin = Origin{Operation: "checked"}
	within := d.Number(1)
	for _, t := range terms {
		if t.isInLoop() {
			Refuse("%s makes whole numbers within a loop that may be too large for float64 to hold exactly", t.origin)
		}
		x, limit := t.value().Flat(), limits[t]
		within = Call("*", within, Compute("(x >= low) * (x <= high)", x, d.Number(limit.Low), d.Number(limit.High)).Reduce("amin", 0).Reshape())
	}
	for i, v := range outputs {
		outputs[i] = v.onlyIf(within)
	}
}

// onlyIf is v, or NaN if the condition is 0. It comes before a last layer, which then still tells the loss.
func (v Value) onlyIf(condition Value) Value {
	t := v.term
	passes := t.op == along || t.op == layered && t.layer.Kind == desc.Dense ||
		t.op == call && (precedence[t.function] > comparison || t.function == "sigmoid")
	if !passes || t.integer.exists() || t.computedOperand() == nil {
		return Call("where", condition, v, t.draft.Number(math.NaN()))
	}
	checked, i := t.draft.fresh(*t), slices.IndexFunc(t.args, Value.isComputed)
	checked.args = slices.Clone(t.args)
	checked.args[i] = t.args[i].onlyIf(condition)
	return Value{v.Shape, checked}
}
