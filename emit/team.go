package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// team prints Team, which is there only if the trained weights are.
func (p *printer) team() {
	if !p.desc.Generates(desc.GenTeam) || p.plan.Trained == nil {
		return
	}
	var crew, start, stop []jen.Code
	run, doc := p.callEntry, " This network is too small to gain by that, so each call runs on its own goroutine."
	if prediction := p.plan.Prediction; prediction != nil && prediction.TeamVolume > 0 {
		p.need(verbatim.Team)
		crew, start, stop = []jen.Code{jen.Id("crew nnCrew")}, []jen.Code{jen.Id("t.crew.start(threads)")}, []jen.Code{jen.Id("t.crew.stop()")}
		run, doc = p.callCrew, " An idle team uses no processor. A call that finds it busy or closed runs on its own goroutine."
	}
	declare(p.api, "A Team runs one call on several cores."+doc, jen.Type().Id("Team").Struct(crew...))
	declare(p.api, "NewTeam returns a team of so many goroutines, the caller's among them. It has at most GOMAXPROCS, and 0 asks for that many.",
		jen.Func().Id("NewTeam").Params(jen.Id("threads").Int()).Op("*").Id("Team").Block(
			slices.Concat([]jen.Code{jen.Id("t := new(Team)")}, start, []jen.Code{jen.Return(jen.Id("t"))})...))

	const name = "Team.PredictInto"
	f, teamMethod := p.predictor("Forward"), jen.Func().Params(pointer("t", "Team"))
	predict := teamMethod.Clone().Id("PredictInto").Params(parameters(f.Params)...)
	if p.desc.TakesSlices() {
		predict.Error().Block(p.holding("1", p.stagedBody(name, "trained", f, run)...)...)
	} else {
		predict.Block(p.holding("1", append(p.argumentChecks(name, f.Params, f.Program), run(f, []jen.Code{jen.Id("trained, y, x")}))...)...)
	}
	declare(p.api, "PredictInto gives the bits that [PredictInto] does.", predict)
	declare(p.api, "Close ends the team's goroutines, once any call is done with them. It may be called again.",
		teamMethod.Clone().Id("Close").Params().Block(stop...))
}

// callCrew is callEntry for a team. It leaves out the workers if the sizes are too small.
func (p *printer) callCrew(_ *schedule.Function, args []jen.Code) *jen.Statement {
	if len(p.desc.Sizes) == 0 {
		return jen.Id("t.crew.run").Call(p.newCall(args))
	}
	return jen.Id("call :=").Add(p.newCall(args)).Line().
		If(p.volume().Op("<").Lit(p.plan.Prediction.TeamVolume)).Block(jen.Id("nnRunAlone(call)")).Else().Block(jen.Id("t.crew.run(call)"))
}

// volume is the product of the sizes.
func (p *printer) volume() *jen.Statement {
	product := jen.Null()
	for i, size := range p.sizeList() {
		if i > 0 {
			product.Op("*")
		}
		product.Int64().Call(size)
	}
	return product
}

func (p *printer) newCall(args []jen.Code) *jen.Statement {
	f := p.plan.Prediction.Function
	args = p.withFolded(f, args)
	for _, t := range p.tablesOf(f) {
		args = append(args, jen.Id(t.function(f)+"(sizes)"))
	}
	return jen.Id("nnNewCall").Call(args...)
}

// tasks prints what verbatim/tasks.go needs to run a routine a round at a time.
func (p *printer) tasks(r routine.Routine) {
	p.need(verbatim.Pool, verbatim.Tasks)
	f, program := p.goFile("nn_tasks.go", ""), r.Program
	wholeLines := func(n int) int { return n + -n&(cacheLineBytes/p.desc.Precision.Bytes()-1) }
	f.Type().Defs(jen.Id("nnScratch =").Id(r.Param(routine.Scratch).Type), jen.Id("nnOwn =").Id(p.arrayType(wholeLines(program.Own)))).Line()
	starts := []int{0}
	for i, count := range program.Stages {
		starts = append(starts, starts[i]+count)
	}
	declare(f, "nnStages lists the first task of each stage, and then the number of tasks.",
		jen.Var().Id("nnStages").Op("=").Index(jen.Op("...")).Int().Add(wrapped(literals(starts))))

	var fields, values, args, rounds []jen.Code
	for _, param := range r.Params[:slices.Index(r.Params, r.Param(routine.Scratch))] {
		field, arg := pointer(param.Name, param.Type), "c."+param.Name
		if param.Slice {
			field = jen.Id(param.Name).Index().Id(param.Type)
		}
		if param.Name == routine.Extents || param.Name == schedule.Lengths { // copied, so that they stay off the heap
			field, arg = jen.Id(param.Name).Id(param.Type), "&"+arg
		}
		fields, values, args = append(fields, field), append(values, jen.Id(param.Name+": "+param.Name)), append(args, jen.Id(arg))
	}
	for _, task := range program.Steps {
		constant, varying := task.Loop.End.Split()
		switch at := fmt.Sprintf("%s[%d]", routine.Extents, slices.Index(r.Extents, varying)); {
		case !varying.Varies():
			rounds = append(rounds, jen.Lit(constant))
		case constant == 0:
			rounds = append(rounds, jen.Id(at))
		default:
			rounds = append(rounds, jen.Id(fmt.Sprintf("%s%+d", at, constant)))
		}
	}
	roundsType := jen.Index(jen.Lit(len(rounds))).Int()
	declare(f, "nnCall is the arguments of a prediction, and how many rounds each task has.",
		jen.Type().Id("nnCall").Struct(append(slices.Clip(fields), jen.Id("rounds").Add(roundsType))...))
	f.Func().Id("nnNewCall").Params(fields...).Id("nnCall").Block(
		jen.Return(jen.Id("nnCall").Add(rows(append(values, jen.Id("rounds:").Add(roundsType, wrapped(rounds))))))).Line()
	f.Func().Params(pointer("c", "nnCall")).Id("run").Params(jen.Id("scratch *nnScratch, own *nnOwn, task, round int")).Block(
		jen.Id(r.Name).Call(append(args, jen.Id("scratch, own, &[2]int{task, round}"))...)).Line()
	if p.plan.Prediction.Group > 1 {
		p.groups(f)
	}
}

// groups prints what verbatim/groups.go needs.
func (p *printer) groups(f *jen.File) {
	p.need(verbatim.Groups)
	declare(f, "A group has at most so many rows. The products of their sizes add up to at most so much.",
		jen.Const().Id("nnGroupRows, nnGroupVolume =").List(jen.Lit(p.plan.Prediction.Group), jen.Lit(p.plan.Prediction.GroupVolume)))
	f.Func().Id("nnVolume").Params(jen.Id("sizes Sizes")).Int64().Block(jen.Return(p.volume())).Line()
	prediction := p.plan.Prediction.Function
	declare(f, "nnStageRow readies a row of a group for an input that has been checked.",
		jen.Func().Id("nnStageRow").Params(pointer("room", roomOf(prediction)), jen.Id("y *Output, x *Input, sizes Sizes")).Id("nnCall").Block(
			p.callStage(prediction), jen.Return(p.newCall(append([]jen.Code{jen.Id("trained")}, p.stagedArguments(prediction)...)))))
}

// inGroups is the body of PredictBatch where short rows go together.
func (p *printer) inGroups(name string, f *schedule.Function) []jen.Code {
	return append(p.rowChecks(name, f), jen.Id("nnRunInGroups(ys, xs)"), jen.Return(jen.Nil()))
}

// wrapped is the body of a composite literal with several items on each line.
func wrapped(items []jen.Code) jen.Code {
	const perLine = 10
	var lines []jen.Code
	for line := range slices.Chunk(items, perLine) {
		lines = append(lines, jen.List(line...))
	}
	return rows(lines)
}
