package draft

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A model computes shapes from shapes. Where those depend on sizes, that arithmetic is followed in symbols,
// as it is folded in numbers where they do not.

// symbol is above/below. Without a below it is a number that takes no part in that arithmetic, such as the largest int64.
type symbol struct {
	above  Extent
	below  int
	number float64
}

const (
	maxSymbols = 64      // in one tensor
	maxLength  = 1 << 29 // beyond every axis
	maxBelow   = 1 << 12
)

func symbolOf(x float64) symbol {
	for below := 1; below <= maxBelow; below *= 2 {
		if above := x * float64(below); above == math.Trunc(above) && math.Abs(above) < maxLength {
			return symbol{above: shapes.Of(int(above)), below: below}
		}
	}
	return symbol{number: x}
}

func wholeSymbol(length Extent) symbol { return symbol{above: length, below: 1} }

func ratio(above Extent, below int) symbol {
	if whole, ok := above.Over(shapes.Of(below)); ok {
		return wholeSymbol(whole)
	}
	return symbol{above: above, below: below}
}

func (s symbol) span() interval.Interval {
	if s.below == 0 {
		return interval.Point(s.number)
	}
	return interval.Of(float64(s.above.Min())/float64(s.below), float64(s.above.Max())/float64(s.below))
}

// Length is a length as a number.
func (d *Draft) Length(length Extent) Value {
	if !length.Varies() {
		return d.Number(float64(length.Int()))
	}
	return d.symbolic(nil, []symbol{wholeSymbol(length)})
}

// Lengths is a shape as a vector.
func (d *Draft) Lengths(shape Shape) Value {
	symbols := make([]symbol, len(shape))
	for a, length := range shape {
		symbols[a] = wholeSymbol(length)
	}
	return d.symbolic(shapes.Fixed(len(shape)), symbols)
}

// Arange is 0, 1, ... up to a length.
func (d *Draft) Arange(length Extent) Value {
	if !length.Varies() {
		return d.Count(length.Int())
	}
	return d.leaf(term{op: arange, shape: Shape{Count(Shape{length})}})
}

// symbolic is a constant if no symbol depends on a size.
func (d *Draft) symbolic(shape Shape, symbols []symbol) Value {
	if !slices.ContainsFunc(symbols, func(s symbol) bool { return s.above.Varies() }) {
		return d.constant(shape, elements{at: func(i int) float64 { return symbols[i].span().Low }, cost: 1})
	}
	return d.leaf(term{op: lengths, shape: squeezed(shape), symbols: symbols}).Reshape(shape...)
}

func (d *Draft) leaf(t term) Value {
	key := t.key()
	for _, s := range t.symbols {
		key += fmt.Sprint(" ", s.above.Key(), "/", s.below, " ", s.number)
	}
	if d.terms[key] == nil {
		d.terms[key] = d.fresh(t)
	}
	return d.terms[key].value()
}

// isKnown reports whether v is a short list of numbers and symbols.
func (v Value) isKnown() bool { return v.term.op == lengths || v.IsConstant() && v.Len() <= maxSymbols }

// isLength reports whether v is one whole number, or one such symbol.
func (v Value) isLength() bool { return v.IsLone() && v.isKnown() && v.symbols()[0].below == 1 }

// IsSymbolic reports whether v is a constant, or arithmetic on sizes that has been followed.
func (v Value) IsSymbolic() bool { return v.IsConstant() || v.term.op == lengths }

func (v Value) symbols() []symbol {
	if v.term.op == lengths {
		return v.term.symbols
	}
	var symbols []symbol
	for _, x := range v.Numbers() {
		symbols = append(symbols, symbolOf(x))
	}
	return symbols
}

// Lengths lists the elements of a symbolic value, which must be whole. The largest only ever mean "to the end",
// so they are cut to a length that is beyond every axis and cannot overflow.
func (v Value) Lengths() Shape {
	list := Shape{}
	for _, s := range v.symbols() {
		if s.below > 1 || s.number != math.Trunc(s.number) {
			Refuse("%s stands where an integer is needed", s.spell().text)
		}
		list = append(list, s.above.Shifted(int(max(-maxLength, min(s.number, maxLength)))))
	}
	return list
}

// SizesIn is a length that depends on the sizes which v is computed from, or else a constant.
func (v Value) SizesIn() Extent {
	order, _ := inOrder([]Value{v})
	for _, t := range order {
		for _, s := range t.symbols {
			if s.above.Varies() {
				return s.above
			}
		}
		if t.op == arange {
			return t.count()
		}
	}
	return Zero
}

// progression reports whether the elements of v are start, start + step and so on, up to a size.
func (v Value) progression() (start Extent, step int, ok bool) {
	switch t := v.term; {
	case t.op == arange:
		return Zero, 1, true
	case t.function == "cast" && !t.wrapsToSmall():
		return t.args[0].progression()
	case t.op == slice && t.args[0].IsConstant() && t.args[0].Rank() == 1:
		first, next := t.args[0].term.at(0), -1.0
		ok = first == math.Trunc(first) && math.Abs(first) < maxLength && t.args[0].All(func(x float64) bool { next++; return x == first+next })
		return t.numbers[0].Shifted(int(first)), t.step(), ok
	case t.op == slice && t.args[0].Rank() == 1:
		start, step, ok = t.args[0].progression()
		return start.Plus(t.numbers[0].Scaled(step)), step * t.step(), ok
	case t.op == call && t.function == "-" && !t.wrapsToSmall() && t.args[1].isLength():
		start, step, ok = t.args[0].progression()
		return start.Minus(t.args[1].symbols()[0].above), step, ok
	case t.op == call && (t.function == "+" || t.function == "*") && !t.wrapsToSmall():
		for i, other := range t.args {
			if start, step, ok = t.args[1-i].progression(); !ok || !other.isLength() {
				continue
			}
			if by := other.symbols()[0].above; t.function == "+" {
				return start.Plus(by), step, true
			} else if !by.Varies() && math.Abs(float64(step)*float64(by.Int())) < maxLength {
				return start.Times(by), step * by.Int(), true
			}
		}
	}
	return Zero, 0, false
}

func (t *term) symbolsRange() interval.Interval {
	span := t.symbols[0].span()
	for _, s := range t.symbols {
		span = span.Hull(s.span())
	}
	return span
}

func (s symbol) spell() phrase {
	if !s.above.Varies() {
		return numberPhrase(s.span().Low, desc.Float64)
	}
	p := phrase{s.above.String(), atom, nil}
	if strings.ContainsAny(p.text, "+-*/") {
		p.binds = additive
	}
	if s.below > 1 {
		return phrase{fmt.Sprint(p.within(atom), " / ", s.below), multiplicative, nil}
	}
	return p
}

func (t *term) spellSymbols() phrase {
	var others []string
	for _, s := range t.symbols[1:] {
		others = append(others, s.spell().text)
	}
	if others == nil {
		return t.symbols[0].spell()
	}
	return t.symbols[0].spell().called("concat", Shape{t.count()}, others...)
}
