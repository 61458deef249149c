package formula

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// The limits of a formula.
const (
	MaxBytes = 64 << 10
	MaxDepth = 100 // of parentheses, calls and signs
)

// open is the End of v[i:] until Check knows the size of v.
const open = -1

// Parse reads a formula. The result has no sizes until it has been through Check.
//
//	sum     = product { ("+" | "-") product }
//	product = signed { ("*" | "/") signed }
//	signed  = ("+" | "-") signed | operand { "[" index "]" }
//	operand = number | name | name "(" sum { "," sum } ")" | "(" sum ")"
//	index   = digits | [digits] ":" [digits]
func Parse(text string) (*Expr, *Fault) {
	if len(text) > MaxBytes {
		return nil, faultf(0, "the formula has %d bytes, over the limit of 64 KiB; split it into several nodes", len(text))
	}
	p := &parser{text: text, next: scan(text, 0)}
	e := p.sum()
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

func (p *parser) unexpected(wanted string) {
	if p.at("^", "**") {
		p.fail(p.next.offset, "%s is not an operator; write a power as pow(base, exponent)", p.next)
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
	case p.accept("("):
		e := p.sum()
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
	for !p.at(")") {
		e.Args = append(e.Args, p.sum())
		if !p.accept(",") {
			break
		}
	}
	p.expect(")")
	return e
}

func (p *parser) index(of *Expr) *Expr {
	e := &Expr{Form: Index, Args: []*Expr{of}, Offset: p.take().offset}
	if !p.at(":") {
		e.Start = p.position()
	}
	switch {
	case !p.accept(":"):
		e.End = e.Start + 1
	case p.at("]"):
		e.End = open
	default:
		e.End = p.position()
	}
	p.expect("]")
	return e
}

func (p *parser) position() int {
	i, err := strconv.ParseUint(p.next.text, 10, 30)
	if err != nil {
		p.unexpected("an index, which is a whole number from 0")
	}
	p.take()
	return int(i)
}
