package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// argument is a parameter of a method, and of the routines behind it.
type argument struct {
	routine.Param
	public string // its name in the method, if that differs
	rows   string // the number of rows that a slice must have, or that an array of rows has
	array  bool   // the method takes a pointer to an array of rows
}

func one(name, of string) argument { return argument{Param: routine.Param{Name: name, Type: of}} }

func many(name, of, rows string) argument {
	return argument{Param: routine.Param{Name: name, Type: of, Slice: true}, rows: rows}
}

var (
	argX, argY, argTarget = one("x", "Input"), one("y", "Output"), one("target", "Output")
	argXs                 = many(routine.Samples, "Input", "")
	argGradient           = argument{Param: routine.Param{Name: "grad", Type: "Weights"}, public: "g"} // g is a register in assembly
	argJacobianX          = argument{Param: many("j", "Input", "").Param, rows: "NumOutputs", array: true}
)

// signature is the public face of a function of the plan.
type signature struct {
	doc         string
	args        []argument
	returnsLoss bool
}

var signatures = map[string]signature{
	"Forward": {doc: "sets y to the network's output for x.", args: []argument{argY, argX}},
	"ForwardBatch": {
		doc:  "sets each of ys to the output for the same row of xs. It panics if their lengths differ.",
		args: []argument{many("ys", "Output", "len(xs)"), argXs},
	},
	"Loss": {doc: "returns the loss of the output for x against target.", args: []argument{argX, argTarget}, returnsLoss: true},
	"Gradient": {
		doc:  "sets g to the gradient of the loss with respect to the weights, and returns the loss.",
		args: []argument{argGradient, argX, argTarget}, returnsLoss: true,
	},
	"GradientBatch": {
		doc:  "is [Weights.Gradient] summed over the rows of xs and targets. It panics if their lengths differ.",
		args: []argument{argGradient, argXs, many("targets", "Output", "len(xs)")}, returnsLoss: true,
	},
	"JacobianX": {
		doc:  "sets y to the output for x, and j[o][i] to the derivative of y[o] with respect to x[i].",
		args: []argument{argJacobianX, argY, argX},
	},
	"JacobianW": {
		doc:  "sets y to the output for x, and j[o] to the derivative of y[o] with respect to the weights. It panics unless j has NumOutputs rows.",
		args: []argument{many("j", "Weights", "NumOutputs"), argY, argX},
	},
	"JVP": {
		doc:  "sets y to the output for x, and dy to the input Jacobian times dx: the change of y as x moves along dx.",
		args: []argument{one("dy", "Output"), argY, argX, one("dx", "Input")},
	},
	"VJP": {
		doc:  "takes gy, the gradient of some function with respect to the output for x, and sets gx and gw to its gradients with respect to x and the weights.",
		args: []argument{one("gx", "Input"), one("gw", "Weights"), argX, one("gy", "Output")},
	},
}

// routineOf is what the back ends print for f, less its program.
func (p *printer) routineOf(f *schedule.Function) routine.Routine {
	s, isMethod := signatures[f.Name]
	if !isMethod { // it is a stage of Predict
		s.args = []argument{argY, argX, one(schedule.Passed, p.passedType())}
	}
	r := routine.Routine{Name: "nn" + f.Name, Params: []routine.Param{{Name: "w", Type: "Weights"}}}
	for _, arg := range s.args {
		r.Params = append(r.Params, arg.Param)
	}
	if s.returnsLoss {
		r.Params = append(r.Params, routine.Param{Name: "loss", Type: "[1]" + string(p.desc.Precision)})
	}
	return r
}

// publicMethod checks the arguments and calls the routine.
func (p *printer) publicMethod(f *schedule.Function) {
	s := signatures[f.Name]
	var params, body []jen.Code
	args := []jen.Code{jen.Id("w")}
	for _, arg := range s.args {
		name := arg.Name
		if arg.public != "" {
			name = arg.public
		}
		switch {
		case arg.array:
			params, args = append(params, jen.Id(name).Op("*").Index(jen.Id(arg.rows)).Id(arg.Type)), append(args, jen.Id(name+"[:]"))
		case arg.Slice:
			params, args = append(params, jen.Id(name).Index().Id(arg.Type)), append(args, jen.Id(name))
		default:
			params, args = append(params, pointer(name, arg.Type)), append(args, jen.Id(name))
		}
		if arg.rows != "" && !arg.array {
			body = append(body, jen.If(jen.Len(jen.Id(name)).Op("!=").Id(arg.rows)).Block(
				jen.Panic(jen.Lit(fmt.Sprintf("%s.%s: len(%s) must equal %s", p.pkg, f.Name, name, arg.rows))),
			))
		}
	}
	if f.Name == "GradientBatch" {
		body = append(body, jen.If(jen.Len(jen.Id(routine.Samples)).Op("==").Lit(0)).Block(
			jen.Id("clear").Call(jen.Id("g[:]")), jen.Return(jen.Lit(0)),
		))
	}
	declaration, call := method(f.Name).Params(params...), jen.Id(p.routineOf(f).Name)
	if s.returnsLoss {
		declaration.Params(jen.Id("loss").Add(p.float()))
		body = append(body, jen.Var().Id("sum").Index(jen.Lit(1)).Add(p.float()),
			call.Call(append(args, jen.Op("&").Id("sum"))...), jen.Return(jen.Id("sum[0]")))
	} else {
		body = append(body, call.Call(args...))
	}
	declare(p.api, f.Name+" "+s.doc+"\n\n"+p.workings(f), declaration.Block(body...))
}

// workings says how f goes about its work, and what that takes.
func (p *printer) workings(f *schedule.Function) (text string) {
	if f.Mode != "" {
		text = fmt.Sprintf("It differentiates in %s mode", f.Mode)
		if f.Costs != nil && p.desc.Mode != desc.Auto {
			text += ", as asked"
		}
		if f.Costs != nil {
			text += fmt.Sprintf("; the predicted cost is %v operations forward and %v in reverse", f.Costs.Forward, f.Costs.Reverse)
		}
		text += ". "
	}
	if f.Vector == nil {
		text += "It has too many different steps for assembly, and is plain Go on every machine. "
	}
	scratch := 0
	for _, program := range f.Programs() {
		scratch = max(scratch, program.Scratch*p.desc.Precision.Bytes())
	}
	text += fmt.Sprintf("It does about %d operations", f.Portable.Operations())
	if f.Portable.IsBatch() {
		text += " a row"
	}
	return text + fmt.Sprintf(", with up to %d bytes of scratch on the stack.", scratch)
}
