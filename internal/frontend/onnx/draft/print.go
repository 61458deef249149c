package draft

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// A frozen constant is written out in the description, so that it holds even when training starts
// afresh. This many values, of at most 26 bytes each, stay well within a description's size.
const maxListed = 200_000

// precedence is how tightly each operator binds. Whatever else is an atom.
var precedence = map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3}

const atom = 4

// paramWords name a constant by the function that reads it.
var paramWords = map[string]string{
	"+": "offset", "-": "offset", "*": "scale", "/": "scale", "min": "upper", "max": "lower", "pow": "power",
}

// printer spells the formula of one node, and gives the node its parameters.
type printer struct {
	*writer
	node *desc.Node
}

// operand spells t as an argument of reader, in parentheses if it binds less tightly than needed.
func (p *printer) operand(t *Term, reader string, needed int) string {
	if n := p.nodes[t]; n != nil {
		return n.Name
	}
	text, binds := p.spell(t, reader)
	if binds < needed {
		return "(" + text + ")"
	}
	return text
}

// spell writes t out, and tells how tightly the text binds.
func (p *printer) spell(t *Term, reader string) (text string, binds int) {
	if x, ok := t.number(); ok && !math.IsInf(x, 0) && !math.IsNaN(x) {
		if math.Signbit(x) {
			return p.literal(x), precedence["neg"]
		}
		return p.literal(x), atom
	}
	var parts []string
	switch binds = precedence[t.function]; {
	case t.form == constant:
		return p.param(t, reader), atom
	case t.form == join:
		for _, s := range t.spans {
			parts = append(parts, p.span(s))
		}
		if len(parts) == 1 {
			return parts[0], atom
		}
		return "concat(" + strings.Join(parts, ", ") + ")", atom
	case t.function == "neg":
		return "-" + p.operand(t.args[0], t.function, atom), binds
	case binds > 0:
		// Rounding depends on the order of operations, so a + (b + c) keeps its parentheses.
		return p.operand(t.args[0], t.function, binds) + " " + t.function + " " + p.operand(t.args[1], t.function, binds+1), binds
	default:
		for _, arg := range t.args {
			parts = append(parts, p.operand(arg, t.function, 0))
		}
		return t.function + "(" + strings.Join(parts, ", ") + ")", atom
	}
}

func (p *printer) span(s span) string {
	switch name := p.operand(s.of, "", 0); {
	case s.whole():
		return name
	case s.end == s.start+1:
		return fmt.Sprintf("%s[%d]", name, s.start)
	default:
		return fmt.Sprintf("%s[%d:%d]", name, s.start, s.end)
	}
}

func (p *printer) param(t *Term, reader string) string {
	stem := cmp.Or(t.param, paramWords[reader], "values")
	tensor := desc.Tensor{Node: p.node.Name, Param: stem, Shape: []int{t.size}}
	hasName := func(other desc.Tensor) bool { return other.Param == tensor.Param }
	for i := max(2, len(p.node.Tensors)); p.names.taken[tensor.Param] || slices.ContainsFunc(p.node.Tensors, hasName); i++ {
		tensor.Param = stem + strconv.Itoa(i)
	}
	p.node.Frozen = !t.learns
	if !t.learns && p.listed+t.size <= maxListed {
		p.listed += t.size
		for _, x := range t.values {
			tensor.Start.Values = append(tensor.Start.Values, p.shortest(x))
		}
	}
	p.node.Tensors = append(p.node.Tensors, tensor)
	p.weights[tensor.Name()] = lookup(t.values)
	return tensor.Param
}

// literal spells x with the fewest digits that give it back in the description's precision.
func (w *writer) literal(x float64) string {
	return strconv.FormatFloat(w.shortest(x), 'g', -1, 64)
}

// shortest is the number with the fewest digits that rounds to x in the description's precision.
func (w *writer) shortest(x float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', -1, 8*w.description.Precision.Bytes()), 64)
	if w.description.Precision == desc.Float32 && (float32(short) != float32(x) || math.Abs(short) > math.MaxFloat32) {
		return x // rounding twice went astray
	}
	return short
}
