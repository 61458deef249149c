package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"
	"github.com/dustin/go-humanize/english"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// maxStackBytes is the most scratch that lies on the stack. Go would move a larger variable to the heap.
const maxStackBytes = 128 << 10

// entry is the function that runs f's program, on whichever back end.
func entry(f *schedule.Function) string { return "nn" + f.Name }

// routineOf is what the back ends print for f.
func (p *printer) routineOf(f *schedule.Function) routine.Routine {
	r := routine.Routine{Name: entry(f), Params: []routine.Param{{Name: "w", Type: string(schedule.Weights)}}, Program: f.Program}
	for _, param := range f.Params {
		if p.desc.TakesSlices() && isStruct(param) {
			for _, a := range p.plan.Staging.Arguments(f, param) {
				r.Params = append(r.Params, routine.Param{Name: a.Array, Type: string(p.desc.Precision), Slice: true})
			}
			continue
		}
		r.Params = append(r.Params, routine.Param{
			Name: param.Name, Type: typeOf(param), Slice: param.Slice,
			Nested: !param.Slice && !param.Type.IsNumber() && (param.Rows != "" || param.Type == schedule.Jacobian),
		})
	}
	if f.ReturnsLoss {
		r.Params = append(r.Params, routine.Param{Name: schedule.LossArray, Type: p.arrayType(1)})
	}
	if p.isPrediction(f) {
		for _, array := range p.plan.Prediction.Arrays {
			r.Params = append(r.Params, routine.Param{Name: array.Name, Type: p.foldedType(array)})
		}
	}
	for _, t := range p.tablesOf(f) {
		r.Params = append(r.Params, routine.Param{Name: t.param, Type: t.arrayType()})
	}
	r.Extents = kernel.Extents(f.Program.Steps)
	r.Pooled = f.Program.Scratch*p.desc.Precision.Bytes() > maxStackBytes || f.Program.HasTasks()
	if r.Pooled {
		r.Name += "With"
		r.Params = append(r.Params, routine.Param{Name: routine.Scratch, Type: p.arrayType(f.Program.Scratch)})
	}
	if f.Program.HasTasks() {
		r.Params = append(r.Params, routine.Param{Name: kernel.Own, Type: "nnOwn"}, routine.Param{Name: routine.Round, Type: "[2]int"})
	}
	return r
}

func (p *printer) isPrediction(f *schedule.Function) bool {
	return p.plan.Prediction != nil && p.plan.Prediction.Function == f
}

// typeOf is the type that a parameter points to, or is a slice of.
func typeOf(param schedule.Param) string {
	if param.Rows != "" && !param.Slice {
		return fmt.Sprintf("[%s]%s", param.Rows, param.Type)
	}
	return string(param.Type)
}

func (p *printer) arrayType(n int) string { return fmt.Sprintf("[%d]%s", n, p.desc.Precision) }

// parameters are those of a public function.
func parameters(params []schedule.Param) (list []jen.Code) {
	for _, param := range params {
		if param.Slice {
			list = append(list, jen.Id(param.Name).Index().Id(typeOf(param)))
		} else {
			list = append(list, pointer(param.Name, typeOf(param)))
		}
	}
	return list
}

func withWeights(params []schedule.Param) []schedule.Param {
	return append([]schedule.Param{{Name: "w", Type: schedule.Weights}}, params...)
}

// callEntry calls f's program.
func (p *printer) callEntry(f *schedule.Function, args []jen.Code) *jen.Statement {
	if f.Program.HasTasks() {
		return jen.Id("nnRunAlone").Call(p.newCall(args))
	}
	call, args := jen.Null(), p.withFolded(f, args)
	for _, t := range p.tablesOf(f) {
		if p.desc.TakesSlices() {
			call.Id(t.param + " := " + t.function(f) + "(sizes)").Line()
			args = append(args, jen.Id("&"+t.param))
		} else {
			args = append(args, jen.Op("&").Add(p.tableLiteral(t, nil)))
		}
	}
	return call.Id(entry(f)).Call(args...)
}

// withFolded adds to some arguments the folded weights that f's program reads.
func (p *printer) withFolded(f *schedule.Function, args []jen.Code) []jen.Code {
	args = slices.Clip(args)
	if p.isPrediction(f) {
		for _, array := range p.plan.Prediction.Arrays {
			args = append(args, jen.Id("&"+foldedArrays[array.Name]))
		}
	}
	return args
}

// list is the body of a composite literal, on one line if it has few items.
func list(items []jen.Code) jen.Code {
	if len(items) > 3 {
		return rows(items)
	}
	return jen.Values(items...)
}

// publicMethod checks the arguments and calls the routine.
func (p *printer) publicMethod(f *schedule.Function) {
	var args, body []jen.Code
	for _, param := range withWeights(f.Params) {
		args = append(args, jen.Id(param.Name))
	}
	params, checks := parameters(f.Params), p.argumentChecks(f.Name, withWeights(f.Params), f.Program)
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
		body = p.inRuns(f, args)
	case f.ReturnsLoss:
		declaration.Params(jen.Id("loss").Add(p.float()))
		body = append(body, jen.Var().Id("sum").Id(p.arrayType(1)),
			p.callEntry(f, append(args, jen.Op("&").Id("sum"))), jen.Return(jen.Id("sum[0]")))
	default:
		body = append(body, p.callEntry(f, args))
	}
	declare(p.api, f.Name+" "+f.Doc+"\n\n"+p.workings(f), declaration.Block(append(checks, body...)...))
}

// rowArguments are those of f's form for one row, in a loop over i.
func rowArguments(f *schedule.Function) (args []jen.Code) {
	for _, param := range f.Params {
		if param.Slice {
			args = append(args, jen.Id("&"+param.Name+"[i]"))
		} else {
			args = append(args, jen.Id(param.Name))
		}
	}
	return args
}

// inRuns is the body of a method that leaves some rows to its form for one.
func (p *printer) inRuns(f *schedule.Function, args []jen.Code) (code []jen.Code) {
	rest := []jen.Code{jen.Id("i := range xs")}
	switch {
	case f.Program == nil:
	case f.Program.IsBatch():
		code, rest = append(code, p.callEntry(f, args)), []jen.Code{jen.Id("i := len(xs) - len(xs) %").Lit(f.Run), jen.Id("i < len(xs)"), jen.Id("i++")}
	default:
		code = append(code, jen.For(jen.Empty(), jen.Id("len(xs) >=").Lit(f.Run), jen.Id(fmt.Sprintf("ys, xs = ys[%d:], xs[%[1]d:]", f.Run))).Block(p.callEntry(f, args)))
	}
	return append(code, jen.For(rest...).Block(jen.Id("nn"+f.OneRow).Call(jen.Id("w"), jen.List(rowArguments(f)...))))
}

// pooled prints the entry of a routine whose scratch comes from a pool.
func (p *printer) pooled(file *jen.File, f *schedule.Function) {
	r, pool := p.routineOf(f), entry(f)+"Scratch"
	scratch := r.Param(routine.Scratch)
	p.declarePool(file, pool, jen.Id(scratch.Type))
	outer := r
	outer.Params = r.Params[:len(r.Params)-1]
	file.Add(routineHeader(entry(f), outer)).Block(
		jen.Id(scratch.Name).Op(":=").Id(pool).Dot("get").Call(),
		jen.Id(r.Name).Call(arguments(r)...),
		jen.Id(pool).Dot("put").Call(jen.Id(scratch.Name)),
	).Line()
}

func (p *printer) declarePool(file *jen.File, name string, of jen.Code) {
	file.Var().Id(name).Id("nnPool").Types(of).Line()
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
	if f.Sweeps != nil {
		way := f.Sweeps.Ways[0]
		text = fmt.Sprintf("It differentiates in %s mode, and carries %s. ", way.Mode, english.Plural(way.Colours.Forward+way.Colours.Reverse, "direction", ""))
	} else if f.Mode != "" {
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
	case len(p.desc.Sizes) > 0:
		text += " at the greatest sizes"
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
