package draft

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// How tightly a phrase binds.
const (
	comparison = iota + 1
	additive
	multiplicative
	signed
	atom
)

var precedence = map[string]int{
	"<": comparison, "<=": comparison, ">": comparison, ">=": comparison, "==": comparison, "!=": comparison,
	"+": additive, "-": additive, "*": multiplicative, "/": multiplicative, "neg": signed,
}

// phrase is a part of a formula.
type phrase struct {
	text  string
	binds int
	shape Shape
}

// written is a shape as a description has it, where there is no value without axes.
func written(shape Shape) Shape {
	if len(shape) == 0 {
		return Shape{One}
	}
	return shape
}

// within is the text of p, in parentheses if it binds less tightly than needed.
func (p phrase) within(needed int) string {
	if p.binds < needed {
		return "(" + p.text + ")"
	}
	return p.text
}

// called is a call of a function whose first operand is p.
func (p phrase) called(function string, shape Shape, others ...string) phrase {
	return phrase{function + "(" + strings.Join(append([]string{p.text}, others...), ", ") + ")", atom, shape}
}

func (p phrase) indexed(shape Shape, subscripts []string) phrase {
	for subscripts[len(subscripts)-1] == ":" {
		subscripts = subscripts[:len(subscripts)-1]
	}
	return phrase{p.within(atom) + "[" + strings.Join(subscripts, ", ") + "]", atom, shape}
}

// shaped is p in another shape. It takes an index if only axes of size 1 come or go.
func (p phrase) shaped(shape Shape) phrase {
	have, want := written(p.shape), written(shape)
	switch {
	case slices.Equal(have, want):
		return p
	case !differByOnes(have, want):
		return p.called("reshape", shape, numerals(want)...)
	}
	var subscripts []string
	for len(have)+len(want) > 0 {
		switch {
		case len(have) > 0 && len(want) > 0 && have[0] == want[0]:
			subscripts, have, want = append(subscripts, ":"), have[1:], want[1:]
		case len(have) > 0 && have[0].Is(1):
			subscripts, have = append(subscripts, "0"), have[1:]
		default:
			subscripts, want = append(subscripts, "None"), want[1:]
		}
	}
	return p.indexed(shape, subscripts)
}

func differByOnes(a, b Shape) bool { return slices.Equal(squeezed(a), squeezed(b)) }

func (p phrase) transposed(order []int) phrase {
	if last := len(order) - 1; slices.IsSorted(order[:last]) && order[last] == last-1 {
		return p.called("transpose", Pick(p.shape, order))
	}
	return p.called("transpose", Pick(p.shape, order), numerals(order)...)
}

func numerals[S ~[]T, T int | Extent](numbers S) []string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = fmt.Sprint(n)
	}
	return texts
}

// spell writes t as one operation on what read gives for its operands. It comes in any shape,
// but in the wanted one where that is as easy.
func (t *term) spell(want Shape, read func(Value) phrase) phrase {
	switch t.op {
	case lengths:
		return t.spellSymbols()
	case arange:
		return phrase{"arange(" + t.count().String() + ")", atom, t.shape}
	}
	x := t.args[0]
	switch t.op {
	case call:
		return t.spellCall(read)
	case transpose:
		return read(x).transposed(t.axes)
	case slice:
		return t.spellSlice(want, read(x))
	case concat:
		first, others := read(x), []string{}
		for _, part := range t.args[1:] {
			others = append(others, read(part).text)
		}
		return first.called("concat", t.shape, append(others, t.axisOption(0)...)...)
	case pad:
		return read(x).called("pad", t.shape, t.padOptions()...)
	case repeat:
		return read(x.Reshape(trimmed(x.Shape)...)).called("broadcast_to", t.shape, numerals(t.shape)...)
	case unfold:
		return read(x).called("unfold", t.shape, append(numerals(t.numbers), t.axisOption(x.Rank()-1)...)...)
	case resize:
		options := numerals(t.shape[t.axes[0]:])
		if t.function != string(formula.Nearest) {
			options = append(options, "mode='"+t.function+"'")
		}
		if t.numbers != nil {
			options = append(options, "align_corners=true")
		}
		return read(x).called("resize", t.shape, options...)
	case take:
		function, usual := "take", 0
		if t.function == takeAlong {
			function, usual = takeAlong, x.Rank()-1
		}
		return read(x).called(function, t.shape, append([]string{read(t.args[1]).text}, t.axisOption(usual)...)...)
	case scatter, scatterAdd:
		function := map[operation]string{scatter: "scatter", scatterAdd: "scatter_add"}[t.op]
		return read(x).called(function, t.shape, append([]string{read(t.args[1]).text, read(t.args[2]).text}, t.axisOption(0)...)...)
	case reduce:
		return t.spellReduction(want, read(x))
	case along:
		return read(x).called(t.function, t.shape, t.axisOption(x.Rank()-1)...)
	case dynamic, fourier:
		return read(x).called(t.function, t.shape)
	case matmul:
		return t.spellProduct(read)
	case row:
		return read(x).indexed(x.Shape[1:], []string{"0"})
	default:
		return read(x)
	}
}

func (t *term) axisOption(usual int) []string {
	if t.axes[0] == usual {
		return nil
	}
	return []string{"axis=" + strconv.Itoa(t.axes[0])}
}

func (t *term) spellCall(read func(Value) phrase) phrase {
	args := make([]phrase, len(t.args))
	for i, arg := range t.args {
		args[i] = read(arg.Reshape(trimmed(arg.Shape)...))
	}
	switch binds := precedence[t.function]; {
	case binds == signed:
		return phrase{"-" + args[0].within(atom), binds, t.shape}
	case t.function == "+" && args[1].binds == signed:
		return phrase{args[0].within(additive) + " - " + args[1].text[1:], binds, t.shape}
	case t.function == "-" && args[1].binds == signed:
		return phrase{args[0].within(additive) + " + " + args[1].text[1:], binds, t.shape}
	case binds > 0:
		// Rounding depends on the order of operations, so a + (b + c) keeps its parentheses.
		return phrase{args[0].within(max(binds, additive)) + " " + t.function + " " + args[1].within(binds+1), binds, t.shape}
	}
	var others []string
	for _, arg := range args[1:] {
		others = append(others, arg.text)
	}
	return args[0].called(t.function, t.shape, others...)
}

func (t *term) spellSlice(want Shape, of phrase) phrase {
	axis, start, step := t.axes[0], t.numbers[0], t.step()
	count, size := t.shape[axis], t.args[0].Shape[axis]
	subscripts := slices.Repeat([]string{":"}, axis+1)
	if count.Is(1) && !slices.Equal(want, t.shape) {
		subscripts[axis] = start.String()
		return of.indexed(squeezed(t.shape), subscripts)
	}
	var from, to string
	if start != Zero || step < 0 {
		from = start.String()
	}
	if beyond := start.Plus(count.Scaled(step)); beyond.Max() >= 0 && !size.AtMost(beyond) {
		to = beyond.Shifted(max(-1, min(step, 1)) - step).String()
	}
	subscripts[axis] = from + ":" + to
	if step != 1 {
		subscripts[axis] += ":" + strconv.Itoa(step)
	}
	return of.indexed(t.shape, subscripts)
}

func (t *term) padOptions() []string {
	var pairs []string
	for _, count := range t.padding()[t.axes[0]:] {
		pairs = append(pairs, Shape(count[:]).String())
	}
	options := []string{"[" + strings.Join(pairs, ", ") + "]"}
	switch {
	case t.function != string(formula.Constant):
		return append(options, "mode='"+t.function+"'")
	case t.fill != 0:
		return append(options, "value="+literal(t.fill, desc.Float64))
	}
	return options
}

func (t *term) spellReduction(want Shape, of phrase) phrase {
	if t.count().Is(1) {
		return of.called(t.function, nil)
	}
	option := "axis=" + strconv.Itoa(t.axes[0])
	if len(t.axes) > 1 {
		option = "axis=" + desc.FormatShape(t.axes)
	}
	if slices.Equal(want, t.shape) {
		return of.called(t.function, t.shape, option, "keepdims=true")
	}
	return of.called(t.function, squeezed(t.shape), option)
}

// spellProduct writes a lone row or column as a vector.
func (t *term) spellProduct(read func(Value) phrase) phrase {
	a, b, shape := t.args[0], t.args[1], t.shape
	matrices := func(v Value) Value {
		return v.Reshape(slices.Concat(trimmed(v.Shape[:v.Rank()-2]), v.Shape[v.Rank()-2:])...)
	}
	switch a, b = matrices(a), matrices(b); {
	case len(shape) == 2 && shape[0].Is(1):
		a, shape = a.Flat(), shape[1:]
	case len(shape) == 2 && shape[1].Is(1):
		b, shape = b.Flat(), shape[:1]
	}
	return read(a).called("matmul", shape, read(b).text)
}

func numberPhrase(x float64, precision desc.Precision) phrase {
	if math.Signbit(x) && !math.IsNaN(x) {
		return phrase{literal(x, precision), signed, nil}
	}
	return phrase{literal(x, precision), atom, nil}
}

// literal spells x with the fewest digits that give it back in a precision.
func literal(x float64, precision desc.Precision) string {
	x = shortest(x, precision)
	text := strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
	if plain := strconv.FormatFloat(x, 'f', -1, 64); math.Abs(x) > 1 && len(plain) < len(text) {
		return plain
	}
	return text
}

// shortest is the number with the fewest digits that rounds to x in a precision.
func shortest(x float64, precision desc.Precision) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', -1, 8*precision.Bytes()), 64)
	if precision == desc.Float32 && isFinite(short) && (float32(short) != float32(x) || math.Abs(short) > math.MaxFloat32) {
		return float64(float32(x)) // rounding twice went astray
	}
	return short
}
