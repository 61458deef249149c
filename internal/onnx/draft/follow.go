package draft

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// followed is the symbols that t gives, if they follow from those of its operands, and else t.
func (t *term) followed() *term {
	if t.size() > maxSymbols || slices.ContainsFunc(t.args, func(v Value) bool { return !v.isKnown() }) {
		return t
	}
	var symbols []symbol
	switch {
	case t.op == call && t.function != "where":
		symbols = t.followCall()
	case t.op == reduce && t.size() == 1:
		symbols = t.followReduction()
	case t.op != reduce:
		symbols = t.followPicks()
	}
	if symbols == nil {
		return t
	}
	return t.draft.symbolic(t.shape, symbols).term
}

// followPicks does to the places of the symbols what t does to them.
func (t *term) followPicks() (picked []symbol) {
	var all []symbol
	args := slices.Clone(t.args)
	for i, arg := range args {
		if first := len(all); t.picks(i) {
			all = append(all, arg.symbols()...)
			args[i] = t.draft.Table(arg.Shape.Ints(), func(i int) float64 { return float64(first + i) })
		} else if arg.isComputed() {
			return nil
		}
	}
	if all == nil {
		return nil
	}
	if t.op == pad { // the fill comes after the others
		places := args[0].Pad(t.padding(), formula.Mode(t.function), float64(len(all)))
		return Pick(append(all, symbolOf(t.fill)), places.Places(len(all)+1))
	}
	return Pick(all, t.redo(args...).Places(len(all)))
}

func (t *term) followCall() (results []symbol) {
	var operands [][]symbol
	for _, arg := range t.args {
		operands = append(operands, arg.Broadcast(t.shape).symbols())
	}
	for i, x := range operands[0] {
		y := operands[min(1, len(operands)-1)][i]
		result, ok := follow(t.function, x, y)
		if t.function == "clip" {
			if result, ok = follow("max", x, y); ok {
				result, ok = follow("min", result, operands[2][i])
			}
		}
		if !ok || result.below > maxBelow || result.span().Magnitude() >= maxLength && result.below > 0 || !t.integer.Range().Holds(result.span()) {
			return nil
		}
		results = append(results, result)
	}
	return results
}

func (t *term) followReduction() []symbol {
	symbols := t.args[0].symbols()
	result := symbols[0]
	for _, s := range symbols[1:] {
		next, ok := follow(map[string]string{"sum": "+", "prod": "*", "amax": "max", "amin": "min"}[t.function], result, s)
		if !ok {
			return nil
		}
		result = next
	}
	return []symbol{result}
}

// follow applies a function of one symbol or two, if its result is one symbol at all sizes.
func follow(function string, x, y symbol) (_ symbol, ok bool) {
	difference := x.span().Add(y.span().Neg())
	a, b := x.above.Scaled(y.below), y.above.Scaled(x.below)
	if ok = x.below > 0 && y.below > 0; ok {
		difference = symbol{above: a.Minus(b), below: 1}.span()
	}
	switch below := x.below * y.below; {
	case function == "cast":
		return x, true
	case function == "min" && difference.High <= 0, function == "max" && difference.Low >= 0:
		return x, true
	case function == "min" && difference.Low >= 0, function == "max" && difference.High <= 0:
		return y, true
	case precedence[function] == comparison:
		verdict := compared(function, difference)
		return symbolOf(verdict.Low), verdict.Low == verdict.High
	case !ok || x.span().Magnitude()*y.span().Magnitude() >= maxLength && function == "*":
		return x, false
	case function == "+":
		return ratio(a.Plus(b), below), true
	case function == "-":
		return ratio(a.Minus(b), below), true
	case function == "*":
		return ratio(x.above.Times(y.above), below), true
	case function == "/", function == "quotient", function == "mod", function == "fmod":
		return divided(function, a, b, below)
	}
	return followUnary(function, x)
}

// divided is follow for a division of a by b, which both stand over below.
func divided(function string, a, b Extent, below int) (symbol, bool) {
	if b.Max() < 0 && function != "mod" && function != "fmod" {
		a, b = a.Scaled(-1), b.Scaled(-1)
	}
	whole, divides := a.Over(b)
	switch {
	case b.Min() <= 0, b.Varies() && !divides:
		return symbol{}, false
	case divides:
	case function == "/":
		return ratio(a, b.Int()), true
	case function == "mod" || a.Min() >= 0:
		whole = a.Div(b.Int())
	case a.Max() <= 0:
		whole = a.CeilDiv(b.Int())
	default:
		return symbol{}, false
	}
	if function == "mod" || function == "fmod" {
		return ratio(a.Minus(whole.Times(b)), below), true
	}
	return wholeSymbol(whole), true
}

func followUnary(function string, x symbol) (symbol, bool) {
	positive, negative := x.above.Min() >= 0, x.above.Max() <= 0
	switch {
	case function == "neg", function == "abs" && negative:
		return ratio(x.above.Scaled(-1), x.below), true
	case function == "abs" && positive, function == "round" && x.below == 1:
		return x, true
	case function == "sign":
		return symbolOf(math.Copysign(1, x.span().Low)), x.above.Min() > 0 || x.above.Max() < 0
	case function == "floor", function == "trunc" && (positive || x.below == 1):
		return wholeSymbol(x.above.Div(x.below)), true
	case function == "ceil", function == "trunc" && negative:
		return wholeSymbol(x.above.CeilDiv(x.below)), true
	}
	return x, false
}
