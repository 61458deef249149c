package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// stateValues prints what lets a program read and write a State, whose own layout is private.
func (p *printer) stateValues() {
	const values = string(schedule.StateValues)
	isTaken := func(name string) bool { return slices.Contains(p.taken, name) }
	isAsked := slices.ContainsFunc(desc.StepProducts, p.desc.Generates)
	if !p.desc.HasState() || !isAsked && slices.ContainsFunc([]string{"NumStates", values, "State.Get", "State.Set"}, isTaken) {
		return
	}
	var rows []string
	var get, set []jen.Code
	start := 0
	for _, s := range p.plan.Layout.States() {
		inState, inValues, size := fmt.Sprint(s.Offset), fmt.Sprint(start), 1
		for axis, length := range slices.Backward(s.Shape) {
			inState, inValues, size = inState+term(axis, s.Strides[axis]), inValues+term(axis, size), size*length
		}
		inState, inValues = "s["+strings.TrimPrefix(inState, "0+")+"]", "v["+strings.TrimPrefix(inValues, "0+")+"]"
		get, set = append(get, loopsOver(s.Shape, jen.Id(inValues+" = "+inState))), append(set, loopsOver(s.Shape, jen.Id(inState+" = "+inValues)))
		rows, start = append(rows, fmt.Sprintf("[%d:%d]\t%s", start, start+size, s.Name)), start+size
	}
	declare(p.api, "NumStates is the number of values that a [State] holds.", jen.Const().Id("NumStates").Op("=").Lit(start))
	declare(p.api, values+" is those values, with each state in row-major order:\n\n"+table(rows, func(row string) string { return row }),
		jen.Type().Id(values).Op("=").Index(jen.Id("NumStates")).Add(p.float()))
	declare(p.api, "Get copies the values of s to v.", jen.Func().Params(pointer("s", "State")).Id("Get").Params(pointer("v", values)).Block(get...))
	declare(p.api, "Set gives s the values of v.", jen.Func().Params(pointer("s", "State")).Id("Set").Params(pointer("v", values)).Block(set...))
	if p.desc.Generates(desc.GenJacobianStep) {
		declare(p.api, "StepRow is a row of a step's Jacobian: the derivatives with respect to the inputs, and then to the states.",
			jen.Type().Id(string(schedule.StepRow)).Op("=").Index(jen.Id("NumInputs + NumStates")).Add(p.float()))
	}
}

// term is the part of an index that is due to the counter of an axis.
func term(axis, stride int) string {
	if stride == 1 {
		return fmt.Sprintf("+i%d", axis)
	}
	return fmt.Sprintf("+%d*i%d", stride, axis)
}

// loopsOver repeats a statement for each element of a shape.
func loopsOver(shape []int, statement jen.Code) jen.Code {
	for axis, length := range slices.Backward(shape) {
		statement = jen.For(jen.Id(fmt.Sprintf("i%d := range %d", axis, length))).Block(statement)
	}
	return statement
}
