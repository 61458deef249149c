package emit

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/schedule"
)

// This file prints the methods of a network whose Input and Output are structs.

const errorDoc = " If a size, a length or an id is out of range, it returns an error and writes nothing."

func isStruct(param schedule.Param) bool {
	return param.Type == schedule.Input || param.Type == schedule.Output
}

func (p *printer) stagedMethod(f *schedule.Function) {
	declaration := method(f.Name).Params(parameters(f.Params)...)
	if f.ReturnsLoss {
		declaration.Params(jen.Id("loss").Add(p.float()), jen.Err().Error())
	} else {
		declaration.Error()
	}
	if f.Program == nil {
		doc, _, _ := strings.Cut(f.Doc, " It panics")
		declare(p.api, f.Name+" "+doc+" The rows may differ in size."+errorDoc, declaration.Block(p.rowByRow(f.Name, "w."+f.OneRow, f)...))
		return
	}
	body := append(p.argumentChecks(f.Name, slices.DeleteFunc(withWeights(f.Params), isStruct), f.Program), p.stagedBody(f.Name, "w", f, p.callEntry)...)
	declare(p.api, f.Name+" "+f.Doc+errorDoc+"\n\n"+p.workings(f), declaration.Block(body...))
}

// failure returns an error from the function of the given name.
func (p *printer) failure(name string, f *schedule.Function, format, args string) jen.Code {
	err := jen.Qual("fmt", "Errorf").Call(jen.Lit(p.pkg+"."+name+": "+format), jen.Id(args))
	if f.ReturnsLoss {
		return jen.Return(jen.Lit(0), err)
	}
	return jen.Return(err)
}

// runner prints a statement that runs f's program, as callEntry does.
type runner func(f *schedule.Function, args []jen.Code) *jen.Statement

// stagedBody checks the structs, and runs f's routine on some weights and on copies of them.
func (p *printer) stagedBody(name, weights string, f *schedule.Function, run runner) []jen.Code {
	body := []jen.Code{jen.Id("sizes, err := nnCheckInput(x)")}
	for _, param := range f.Params {
		if isStruct(param) && param.Destination { // it is written last
			body = slices.Insert(body, 0, nilCheck("*"+param.Name))
		}
		if param.Type == schedule.Output && !param.Destination {
			body = append(body, jen.If(jen.Id("err == nil")).Block(jen.Id("err = nnCheckOutput").Call(jen.Lit(param.Name), jen.Id(param.Name+", sizes"))))
		}
	}
	return append(append(body, jen.If(jen.Id("err != nil")).Block(p.failure(name, f, "%w", "err"))), p.stagedCall(weights, f, run)...)
}

// rowByRow is the body of a function that calls another for each row. It checks them all before it runs the first.
func (p *printer) rowByRow(name, oneRow string, f *schedule.Function) []jen.Code {
	return append(p.rowChecks(name, f),
		jen.For(jen.Id("i := range xs")).Block(
			jen.If(jen.Id("err := "+oneRow).Call(rowArguments(f)...), jen.Id("err != nil")).Block(jen.Return(jen.Err()))),
		jen.Return(jen.Nil()))
}

func (p *printer) rowChecks(name string, f *schedule.Function) []jen.Code {
	return []jen.Code{
		jen.If(jen.Id("len(ys) != len(xs)")).Block(p.failure(name, f, "ys has %d rows, and xs has %d", "len(ys), len(xs)")),
		jen.For(jen.Id("i := range xs")).Block(
			jen.If(jen.Id("_, err := nnCheckInput(&xs[i])"), jen.Id("err != nil")).Block(p.failure(name, f, "row %d: %w", "i, err"))),
	}
}

// stagedCall is the end of a method whose arguments are sound.
func (p *printer) stagedCall(weights string, f *schedule.Function, run runner) []jen.Code {
	var before []jen.Code
	args, result := append([]jen.Code{jen.Id(weights)}, p.stagedArguments(f)...), "nil"
	if f.ReturnsLoss {
		before, args, result = append(before, jen.Var().Id("sum").Id(p.arrayType(1))), append(args, jen.Id("&sum")), "sum[0], nil"
	}
	return slices.Concat(
		[]jen.Code{jen.Id("room :=").Id(roomsOf(f)).Dot("get").Call(), jen.Defer().Id(roomsOf(f)).Dot("put").Call(jen.Id("room")), p.callStage(f)},
		before, []jen.Code{run(f, args), p.callUnstage(f), jen.Return(jen.Id(result))})
}

// outputsInto declares y, an array of all outputs, and has a call with an *Output fill it.
func (p *printer) outputsInto(call func(output jen.Code) *jen.Statement) []jen.Code {
	r, end := p.record(schedule.Output), 0
	return []jen.Code{
		jen.Var().Id("y").Id(p.arrayType(p.desc.NumOutputs())),
		jen.If(jen.Err().Op(":=").Add(call(jen.Op("&").Id("Output").ValuesFunc(func(fields *jen.Group) {
			for i, f := range r.fields {
				fields.Id(r.names[i]).Op(":").Id("y").Index(jen.Lit(end), jen.Lit(end+f.Size))
				end += f.Size
			}
		}))), jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Lit(""), jen.Err())),
	}
}
