package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/schedule"
)

// maxStackBytes is the most scratch that lies on the stack. Go would move a larger variable to the heap.
const maxStackBytes = 128 << 10

// entry is the function that runs f's program, on whichever back end.
func entry(f *schedule.Function) string { return "nn" + f.Name }

// routineOf is what the back ends print for f.
func (p *printer) routineOf(f *schedule.Function) routine.Routine {
	r := routine.Routine{Name: entry(f), Params: []routine.Param{{Name: "w", Type: string(schedule.Weights)}}, Program: f.Program}
	for _, param := range f.Params {
		r.Params = append(r.Params, routine.Param{
			Name: param.Name, Type: typeOf(param), Slice: param.Slice,
			Nested: !param.Slice && (param.Rows != "" || param.Type == schedule.Jacobian),
		})
	}
	if f.ReturnsLoss {
		r.Params = append(r.Params, routine.Param{Name: schedule.LossArray, Type: p.arrayType(1)})
	}
	if r.Pooled = f.Program.Scratch*p.desc.Precision.Bytes() > maxStackBytes; r.Pooled {
		r.Name += "With"
		r.Params = append(r.Params, routine.Param{Name: routine.Scratch, Type: p.arrayType(f.Program.Scratch)})
	}
	return r
}

// typeOf is the type that a parameter points to, or is a slice of.
func typeOf(param schedule.Param) string {
	if param.Rows != "" && !param.Slice {
		return fmt.Sprintf("[%s]%s", param.Rows, param.Type)
	}
	return string(param.Type)
}

func (p *printer) arrayType(n int) string { return fmt.Sprintf("[%d]%s", n, p.desc.Precision) }

// publicMethod checks the arguments and calls the routine.
func (p *printer) publicMethod(f *schedule.Function) {
	var params, body []jen.Code
	args := []jen.Code{jen.Id("w")}
	for _, param := range f.Params {
		if args = append(args, jen.Id(param.Name)); param.Slice {
			params = append(params, jen.Id(param.Name).Index().Id(typeOf(param)))
		} else {
			params = append(params, pointer(param.Name, typeOf(param)))
		}
	}
	checks := p.argumentChecks(f.Name, append([]schedule.Param{{Name: "w", Type: schedule.Weights}}, f.Params...), f.Program)
	declaration := method(f.Name).Params(params...)
	if body = clearSums(f); f.Sums() {
		divert, declareParts := p.inParts(f, params, args)
		body = append(body, divert)
		defer declareParts()
	}
	switch {
	case f.Run > 0 && f.ReturnsLoss:
		declaration.Params(jen.Id("loss").Add(p.float()))
		body = append(body, p.summedParts(f, entry(f), f.OneRow, jen.For(jen.Id("i := range xs")), "&%s[i]")...)
	case f.Run > 0:
		body = inRuns(f, args)
	case f.ReturnsLoss:
		declaration.Params(jen.Id("loss").Add(p.float()))
		body = append(body, jen.Var().Id("sum").Id(p.arrayType(1)),
			jen.Id(entry(f)).Call(append(args, jen.Op("&").Id("sum"))...), jen.Return(jen.Id("sum[0]")))
	default:
		body = append(body, jen.Id(entry(f)).Call(args...))
	}
	declare(p.api, f.Name+" "+f.Doc+"\n\n"+p.workings(f), declaration.Block(append(checks, body...)...))
}

// inRuns is the body of a method that leaves some rows to its form for one.
func inRuns(f *schedule.Function, args []jen.Code) (code []jen.Code) {
	row := []jen.Code{jen.Id("w")}
	for _, param := range f.Params {
		if row = append(row, jen.Id(param.Name)); param.Slice {
			row[len(row)-1] = jen.Id("&" + param.Name + "[i]")
		}
	}
	rest := []jen.Code{jen.Id("i := range xs")}
	switch call := jen.Id(entry(f)).Call(args...); {
	case f.Program == nil:
	case f.Program.IsBatch():
		code, rest = append(code, call), []jen.Code{jen.Id("i := len(xs) - len(xs) %").Lit(f.Run), jen.Id("i < len(xs)"), jen.Id("i++")}
	default:
		code = append(code, jen.For(jen.Empty(), jen.Id("len(xs) >=").Lit(f.Run), jen.Id(fmt.Sprintf("ys, xs = ys[%d:], xs[%[1]d:]", f.Run))).Block(call))
	}
	return append(code, jen.For(rest...).Block(jen.Id("nn"+f.OneRow).Call(row...)))
}

// pooled prints the entry of a routine whose scratch comes from a pool.
func (p *printer) pooled(file *jen.File, f *schedule.Function) {
	r, pool := p.routineOf(f), entry(f)+"Scratch"
	scratch := r.Param(routine.Scratch)
	p.declarePool(file, pool, scratch.Type)
	outer := r
	outer.Params = r.Params[:len(r.Params)-1]
	file.Add(routineHeader(entry(f), outer)).Block(
		jen.Id(scratch.Name).Op(":=").Id(pool).Dot("get").Call(),
		jen.Id(r.Name).Call(arguments(r)...),
		jen.Id(pool).Dot("put").Call(jen.Id(scratch.Name)),
	).Line()
}

func (p *printer) declarePool(file *jen.File, name, of string) {
	file.Var().Id(name).Id("nnPool").Types(jen.Id(of)).Line()
	p.need(verbatim.Pool)
}

func arguments(r routine.Routine) (args []jen.Code) {
	for _, param := range r.Params {
		args = append(args, jen.Id(param.Name))
	}
	return args
}

// workings says how f goes about its work, and what that takes.
func (p *printer) workings(f *schedule.Function) (text string) {
	if f.Program == nil {
		return fmt.Sprintf("This network would gain little from taking several rows at once, so it calls [Weights.%s] for each.", f.OneRow)
	}
	if f.Mode != "" {
		text = fmt.Sprintf("It differentiates in %s mode", f.Mode)
		if f.Choice.Mode != "" && p.desc.Mode == f.Mode {
			text += ", as asked"
		}
		if f.Choice.Mode != "" {
			text += fmt.Sprintf("; the predicted cost is %v operations forward and %v in reverse", f.Choice.Forward, f.Choice.Reverse)
		}
		text += ". "
	}
	text += fmt.Sprintf("It does about %d operations", f.Program.Operations())
	switch {
	case f.Program.IsBatch():
		text += " a row"
	case f.Run > 0:
		text += fmt.Sprintf(" for each %d rows, which it takes together where they need no state", f.Run)
	}
	where := "on the stack"
	if p.routineOf(f).Pooled {
		where = "from a pool"
	}
	return text + fmt.Sprintf(", with %d bytes of scratch %s.", f.Program.Scratch*p.desc.Precision.Bytes(), where)
}
