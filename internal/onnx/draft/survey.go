package draft

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/interval"
)

// survey is where the whole numbers of a network come from, and what is asked of them.
type survey struct {
	Network
	order   []*term
	sources []*term // the inputs of whole numbers, and the floats that are made whole
	counts  []*term // the sources that are used as masks and counts are: as floats, in comparisons or in an index
	demands []demand
	given   bounds // by the user
	implied bounds // by the model
}

// demand asks that a term be exact up to a magnitude.
type demand struct {
	*term
	upTo float64
}

// asFloat is the demand on a whole number that is used as a float: an error of a part in a million at most.
const asFloat = 1 << 20

// Indexes says that the model fails unless v holds places along an axis of the given size.
func (v Value) Indexes(size int) Value {
	if t := v.term; v.isComputed() && size > 0 && (t.indexes == 0 || size < t.indexes) {
		t.indexes = size
	}
	return v
}

func newSurvey(n Network) *survey {
	s := &survey{Network: n, given: bounds{}, implied: bounds{}}
	s.order, _ = inOrder(n.roots())
	whole := map[*term]bool{}
	isWhole := func(v Value) bool { return whole[v.term] }
	for _, t := range s.order {
		if t.elements != nil {
			continue
		}
		whole[t] = t.integer.exists() || slices.ContainsFunc(t.picked(), isWhole)
		if t.integer.exists() && (t.op == input || t.function == "trunc" && !isWhole(t.args[0])) {
			s.sources = append(s.sources, t)
		}
		for i, arg := range t.args {
			if isWhole(arg) && !t.integer.exists() && !t.picks(i) {
				s.demands = append(s.demands, demand{arg.term, asFloat})
			}
		}
		if whole[t] && t.indexes > 0 {
			s.demands = append(s.demands, demand{t, float64(t.indexes)})
		}
	}
	for _, out := range n.Outputs {
		if out.Whole {
			s.demands = append(s.demands, demand{out.term, math.Inf(1)})
		} else if isWhole(out.Value) {
			s.demands = append(s.demands, demand{out.term, asFloat})
		}
	}
	for _, state := range n.States {
		if state.term.integer.exists() {
			s.demands = append(s.demands, demand{state.Next.term, math.Inf(1)}) // errors would add up
		}
	}
	for _, in := range s.ports() {
		if in.Range != nil {
			s.given[in.term] = *in.Range
		}
		if in.Type == desc.Int32 {
			s.implied.narrow(in.term, Integer{32, true}.Range())
		}
	}
	s.findCounts()
	s.boundIndices()
	s.boundStates()
	return s
}

func (s *survey) ports() []Port {
	ports := slices.Clone(s.Inputs)
	for _, state := range s.States {
		ports = append(ports, state.Port)
	}
	return ports
}

// masks lists the inputs that are likely to be 0 or 1.
func (s *survey) masks() (masks []*term) {
	for _, in := range s.Inputs {
		if in.Mask && in.Range == nil && slices.Contains(s.sources, in.term) {
			masks = append(masks, in.term)
		}
	}
	return masks
}

func (s *survey) findCounts() {
	used, indexes := map[*term]bool{}, map[*term]bool{}
	for _, t := range slices.Backward(s.order) {
		for i, arg := range t.args {
			passes := t.picks(i) || t.integer.exists()
			indexes[arg.term] = indexes[arg.term] || passes && (indexes[t] || t.indexes > 0)
			used[arg.term] = used[arg.term] || indexes[arg.term] || !passes || t.isComparison() || t.picks(i) && used[t]
		}
	}
	s.counts = slices.DeleteFunc(slices.Clone(s.sources), func(t *term) bool { return !used[t] })
}

// boundIndices finds what is small because an index is: all that it is a sum or a multiple of.
func (s *survey) boundIndices() {
	usual := rangesIf(s.nonNegative(s.given, s.sources))
	for _, t := range slices.Backward(s.order) {
		if t.indexes > 0 {
			s.implied.narrow(t, interval.Of(-float64(t.indexes), float64(t.indexes-1)))
		}
		span, ok := s.implied[t]
		if !ok || t.op == input || t.wrapsToSmall() {
			continue
		}
		for i, arg := range t.args {
			if within, ok := usual.operand(t, i, span); ok && arg.isComputed() {
				s.implied.narrow(arg.term, within)
			}
		}
	}
}

// operand bounds operand i of t, given that t lies in span.
func (r ranges) operand(t *term, i int, span interval.Interval) (interval.Interval, bool) {
	switch {
	case t.op == transpose, t.op == concat, t.op == repeat, t.function == "cast":
		return span, true
	case !t.integer.exists():
		return span, false
	}
	own, other := r.of(t.args[i].term), r.of(t.args[len(t.args)-1-i].term)
	switch most := span.Magnitude(); t.function {
	case "+", "-":
		if t.args[1-i].IsConstant() || other.Magnitude() <= asFloat {
			return interval.Around(most + other.Magnitude()), true
		}
		// Two numbers that are not negative cannot cancel.
		least := min(own.Low, other.Low, 0)
		return interval.Around(most - least), t.function == "+" && least >= -asFloat
	case "*":
		return interval.Around(most), other.Abs().Low >= 1
	case "sum", "cumsum":
		return interval.Around(most), own.Low >= 0
	}
	return span, false
}

// boundStates finds the states that stay within bounds of their own, as a counter that goes round does.
func (s *survey) boundStates() {
	for _, state := range s.States {
		t := state.term
		for _, before := range []interval.Interval{interval.Of(0, limit32), interval.Around(limit32)} {
			// It starts at 0. So if no step leads out of some bounds, none ever does.
			after := s.audit(desc.Float64, s.given.with(before, t)).of(state.Next.term).Hull(interval.Point(0))
			if t.integer.exists() && before.Holds(after) {
				s.implied.narrow(t, after)
			}
		}
	}
}

func (s *survey) audit(precision desc.Precision, limits bounds) *audit {
	assumed := maps.Clone(s.implied)
	for t, limit := range limits {
		assumed.narrow(t, limit)
	}
	s.order[0].draft.Spend(16 * (len(assumed) + len(s.counts)))
	return newAudit(precision, assumed, s.nonNegative(assumed, s.counts))
}

// nonNegative is b, and that the sources are not negative unless the user has said so.
func (s *survey) nonNegative(b bounds, sources []*term) bounds {
	b = maps.Clone(b)
	for _, t := range sources {
		if _, given := s.given[t]; !given {
			b.narrow(t, interval.NonNegative)
		}
	}
	return b
}

// shortfall is a term that does not meet a demand.
type shortfall struct{ term, cause *term }

func (s *survey) unmet(precision desc.Precision, limits bounds) (unmet []shortfall) {
	a := s.audit(precision, limits)
	for _, d := range s.demands {
		if found := a.accuracy(d.term); found.upTo < d.upTo {
			unmet = append(unmet, shortfall{d.term, found.cause})
		}
	}
	return unmet
}

// behind lists the sources whose whole numbers reach the shortfalls.
func (s *survey) behind(unmet []shortfall) []*term {
	reaches := map[*term]bool{}
	for _, short := range unmet {
		reaches[short.term] = true
	}
	isSource := map[*term]bool{}
	for _, t := range s.sources {
		isSource[t] = true
	}
	for _, t := range slices.Backward(s.order) {
		for i, arg := range t.args {
			if reaches[t] && !isSource[t] && (t.integer.exists() || t.picks(i) || t.function == "where") {
				reaches[arg.term] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.sources), func(t *term) bool { return !reaches[t] })
}
