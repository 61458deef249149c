package formula

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/shapes"
)

// The limits of a formula.
const (
	MaxBytes = 64 << 10
	MaxDepth = 100 // of parentheses, calls and signs
)

// Parse reads a formula. The result has no shapes until it has been through Check.
//
//	formula   = sum [ ("<" | "<=" | ">" | ">=" | "==" | "!=") sum ]
//	sum       = product { ("+" | "-") product }
//	product   = signed { ("*" | "/") signed }
//	signed    = ("+" | "-") signed | operand { "[" subscript { "," subscript } "]" }
//	operand   = number | list | quoted | name | name "(" argument { "," argument } ")" | "(" formula ")"
//	argument  = [ name "=" ] formula
//	subscript = sum | [sum] ":" [sum] [ ":" [sum] ] | "None" | "..."
func Parse(text string) (*Expr, *Fault) {
	if len(text) > MaxBytes {
		return nil, faultf(0, "the formula has %d bytes, over the limit of 64 KiB; split it into several nodes", len(text))
	}
	p := &parser{text: text, next: scan(text, 0)}
	e := p.formula()
	if p.next.kind != endOfText {
		p.unexpected("an operator")
	}
	if p.fault != nil {
		return nil, p.fault
	}
	return e, nil
}

type parser struct {
	text  string
	next  token
	depth int
	fault *Fault
}

// fail keeps the first fault and skips the rest of the text, so that every rule returns.
func (p *parser) fail(offset int, format string, args ...any) {
	if p.fault == nil {
		p.fault = faultf(offset, format, args...)
	}
	p.next = token{endOfText, "", len(p.text)}
}

// foreignOperators holds the mend for the operators of other languages.
var foreignOperators = map[string]string{
	"^":  "write a power as pow(base, exponent)",
	"**": "write a power as pow(base, exponent)",
	"@":  "write a matrix product as matmul(a, b)",
	"%":  "write a remainder as mod(a, b)",
	"&&": "multiply the comparisons, as in (a < x) * (x < b)",
	"||": "take the larger of the comparisons, as in max(x < a, x > b)",
	"=":  "compare with ==",
}

func (p *parser) unexpected(wanted string) {
	if mend, ok := foreignOperators[p.next.text]; ok {
		p.fail(p.next.offset, "%s is not an operator; %s", p.next, mend)
		return
	}
	p.fail(p.next.offset, "expected %s, but found %s", wanted, p.next)
}

func (p *parser) at(symbols ...string) bool { return slices.Contains(symbols, p.next.text) }

func (p *parser) take() token {
	t := p.next
	p.next = scan(p.text, t.offset+len(t.text))
	return t
}

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected(strconv.Quote(symbol))
	}
}

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

func (p *parser) formula() *Expr {
	e := p.sum()
	if !p.at(comparisons...) {
		return e
	}
	op := p.take()
	e = &Expr{Form: Call, Name: op.text, Args: []*Expr{e, p.sum()}, Offset: op.offset}
	if p.at(comparisons...) {
		p.fail(p.next.offset, "comparisons do not chain; multiply them, as in (a < x) * (x < b)")
	}
	return e
}

func (p *parser) sum() *Expr     { return p.chain(p.product, "+", "-") }
func (p *parser) product() *Expr { return p.chain(p.signed, "*", "/") }

func (p *parser) chain(operand func() *Expr, operators ...string) *Expr {
	e := operand()
	for p.at(operators...) {
		op := p.take()
		e = &Expr{Form: Call, Name: op.text, Args: []*Expr{e, operand()}, Offset: op.offset}
	}
	return e
}

func (p *parser) signed() *Expr {
	if p.depth > MaxDepth {
		p.fail(p.next.offset, "the formula is nested over the limit of %d deep; split it into several nodes", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()

	offset := p.next.offset
	if p.accept("+") {
		return p.signed()
	}
	if p.accept("-") {
		return &Expr{Form: Call, Name: negate, Args: []*Expr{p.signed()}, Offset: offset}
	}
	e := p.operand()
	for p.at("[") {
		e = p.index(e)
	}
	return e
}

func (p *parser) operand() *Expr {
	switch {
	case p.next.kind == number:
		return p.number()
	case p.next.kind == name:
		t := p.take()
		if p.accept("(") {
			return p.call(t)
		}
		return &Expr{Form: Ref, Name: t.text, Offset: t.offset}
	case p.next.kind == quoted:
		t := p.take()
		return &Expr{Form: word, Name: t.text[1 : len(t.text)-1], Offset: t.offset}
	case p.at("["):
		return p.list()
	case p.at("("):
		opening := p.take()
		e := p.formula()
		if p.at(",") { // a list as Python writes it
			p.next = opening
			return p.list()
		}
		p.expect(")")
		return e
	}
	p.unexpected(`a number, a name or "("`)
	return nil
}

func (p *parser) number() *Expr {
	t := p.take()
	value, err := strconv.ParseFloat(t.text, 64)
	if errors.Is(err, strconv.ErrRange) {
		p.fail(t.offset, "%s is too large for a float64", t)
	} else if err != nil || strings.ContainsAny(t.text, "xX") {
		p.fail(t.offset, "%s is not a decimal number; write numbers as 0.5 or 1e-3, and products as 2*x", t)
	}
	return &Expr{Form: Number, Value: value, Offset: t.offset}
}

func (p *parser) call(function token) *Expr {
	e := &Expr{Form: Call, Name: function.text, Offset: function.offset}
	var options []option
	for !p.at(")") {
		switch {
		case p.next.kind == name && scan(p.text, p.next.offset+len(p.next.text)).text == "=":
			key := p.take()
			p.take()
			options = append(options, option{key.text, p.formula(), key.offset})
		case len(options) > 0:
			p.fail(p.next.offset, "an argument follows the option %s; put the options last", options[len(options)-1].name)
		default:
			e.Args = append(e.Args, p.formula())
		}
		if !p.accept(",") {
			break
		}
	}
	p.expect(")")
	if e.Name == scanName {
		e.bind(options)
	} else if len(options) > 0 {
		e.written = &written{options: options}
	}
	return e
}

var closing = map[string]string{"[": "]", "(": ")"}

// list reads numbers in brackets, which nest once for each axis.
func (p *parser) list() *Expr {
	e := &Expr{Form: List, Offset: p.next.offset}
	e.Shape = p.rows(e, 1)
	return e
}

func (p *parser) rows(list *Expr, depth int) Shape {
	if depth > MaxAxes {
		p.fail(p.next.offset, "the list has more than the limit of %d axes; nest it less", MaxAxes)
	}
	end := closing[p.take().text]
	var row Shape
	count := 0
	for count == 0 || p.accept(",") && !p.at(end) {
		offset := p.next.offset
		var shape Shape
		if p.opensRow() {
			shape = p.rows(list, depth+1)
		} else {
			list.add(p.sum())
		}
		if count > 0 && !slices.Equal(shape, row) {
			p.fail(offset, "the rows of the list differ in length; write [1, 2] or [[1, 2], [3, 4]]")
		}
		row = shape
		count++
	}
	p.expect(end)
	return append(shapes.Fixed(count), row...)
}

// opensRow tells a row in parentheses from arithmetic in them, by what follows the first item.
func (p *parser) opensRow() bool {
	if !p.at("(") {
		return p.at("[")
	}
	first := scan(p.text, p.next.offset+1)
	if first.text == "-" {
		first = scan(p.text, first.offset+1)
	}
	return first.kind == number || first.text == "(" || first.text == "[" || scan(p.text, first.offset+len(first.text)).text == ","
}

// add appends an item to a list.
func (e *Expr) add(item *Expr) {
	value, isNumber := literal(item)
	if !isNumber && e.written == nil {
		e.written = &written{items: map[int]*Expr{}}
	}
	if !isNumber {
		e.written.items[len(e.Values)] = item
	}
	e.Values = append(e.Values, value)
}
