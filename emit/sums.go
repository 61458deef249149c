package emit

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/schedule"
)

// This file prints the Go around methods that add up a result over their rows.

// longBatch is the most rows that go into one running sum. The sums of such parts are then added, which keeps the digits.
const longBatch = 1 << 14

// clearSums empties what f adds to.
func clearSums(f *schedule.Function) (code []jen.Code) {
	for _, param := range f.Params {
		if param.Summed {
			code = append(code, jen.Id("clear").Call(jen.Id(param.Name+"[:]")))
		}
	}
	return code
}

// inParts gives the statement that hands a long batch on, and what declares the function that takes it.
func (p *printer) inParts(f *schedule.Function, params, args []jen.Code) (divert jen.Code, declareFunction func()) {
	name := entry(f) + "InParts"
	header, call := jen.Func().Id(name).Params(append([]jen.Code{pointer("w", "Weights")}, params...)...), jen.Id(name).Call(args...)
	leave := []jen.Code{call, jen.Return()}
	if f.ReturnsLoss {
		header.Params(jen.Id("loss").Add(p.float()))
		leave = []jen.Code{jen.Return(call)}
	}
	loop := jen.For(jen.Id("i := 0"), jen.Id("i < len(xs)"), jen.Id("i +=").Lit(longBatch))
	return jen.If(jen.Id("len(xs) >").Lit(longBatch)).Block(leave...), func() {
		body := p.summedParts(f, name, f.Name, loop, fmt.Sprintf("%%s[i:min(i+%d, len(xs))]", longBatch))
		declare(p.api, name+" adds up a long batch in parts, so that rounding does not build up.", header.Block(body...))
	}
}

// summedParts is the body of a function that calls a method for each part of f's rows, and adds up what those give.
// The format spells the part of a slice in a round of the loop.
func (p *printer) summedParts(f *schedule.Function, function, method string, loop *jen.Statement, format string) []jen.Code {
	var args []string
	var sum string
	for _, param := range f.Params {
		if param.Summed {
			sum, args = param.Name, append(args, "part")
		} else {
			args = append(args, fmt.Sprintf(format, param.Name))
		}
	}
	call, end := jen.Id("w").Dot(method).Call(jen.Id(strings.Join(args, ", "))), []jen.Code(nil)
	if f.ReturnsLoss {
		call, end = jen.Id("loss +=").Add(call), []jen.Code{jen.Return(jen.Id("loss"))}
	}
	room := []jen.Code{jen.Id("part := new(Weights)")}
	if pool := function + "Room"; p.plan.Layout.Length*p.desc.Precision.Bytes() > maxStackBytes/2 { // Go's limit for new
		p.declarePool(p.api, pool, jen.Id(string(schedule.Weights)))
		room = []jen.Code{jen.Id("part :=").Id(pool).Dot("get").Call(), jen.Defer().Id(pool).Dot("put").Call(jen.Id("part"))}
	}
	add := jen.For(jen.Id("k := range").Id(sum)).Block(jen.Id(sum + "[k] += part[k]"))
	return append(append(room, loop.Block(call, add)), end...)
}
