package schedule

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

// Type is a type of the generated package.
type Type string

// The types of parameters.
const (
	Input    Type = "Input"
	Output   Type = "Output"
	Weights  Type = "Weights"
	State    Type = "State"
	Jacobian Type = "[NumOutputs]Input"
	number   Type = "T" // a Function has the description's precision in its place

	StateValues Type = "StateValues"
	StepRow     Type = "StepRow"
)

// IsNumber reports whether t is a float, and no array of them.
func (t Type) IsNumber() bool { return slices.Contains(desc.Precisions, desc.Precision(t)) }

// Param is a parameter of a generated method: a pointer to one array, or some rows of them.
type Param struct {
	Name string
	Type Type
	// Rows is their number, as the generated package spells it. It is empty for a pointer to one.
	Rows string
	// Slice is set if the method takes a slice, and not a pointer to an array of rows.
	Slice bool
	// Destination is set if the method overwrites it.
	Destination bool
	// Summed is set if the program adds to it, so that it must be cleared first.
	Summed bool
}

// Samples is the parameter whose length is the size of a batch.
const Samples = "xs"

// LossArray is where a program leaves the loss that its method returns.
const LossArray = "loss"

// Signature is the public face of a generated method.
type Signature struct {
	Name        string
	Doc         string // what follows the name
	Params      []Param
	ReturnsLoss bool
	// OneRow names a method that does the same for one row, and is always generated with this one.
	OneRow string
}

// Sums reports whether the method adds up a result over its rows.
func (s Signature) Sums() bool {
	return slices.ContainsFunc(s.Params, func(p Param) bool { return p.Summed })
}

// product is all that nngen knows of a generated method.
type product struct {
	Signature
	key      desc.Product // what asks for it in a description
	stateful bool         // it is for descriptions with state, and the others for those without
	drops    bool         // it is only for descriptions with dropout
	rows     rowKind
	mode     func(cost.Costs) cost.Choice // nil if it has no choice
	fixed    desc.Mode                    // the mode that it always has
	build    func(*builder)
	passes   float64 // how long its code is in a large network, beside that of Forward
}

// Product is what asks for the method in a description.
func (p product) Product() desc.Product { return p.key }

// in is p with the numbers of a precision.
func (p product) in(precision desc.Precision) product {
	p.Params = slices.Clone(p.Params)
	for i := range p.Params {
		if p.Params[i].Type == number {
			p.Params[i].Type = Type(precision)
		}
	}
	return p
}

// rowKind is what a method's inputs come in.
type rowKind int8

const (
	oneRow rowKind = iota
	batch
	stream // the caller cuts it into runs of steps
	window
)

func one(name string, of Type) Param { return Param{Name: name, Type: of} }

func each(name string, of Type) Param {
	return Param{Name: name, Type: of, Rows: "len(xs)", Slice: true}
}

func array(name, rows string, of Type) Param { return Param{Name: name, Type: of, Rows: rows} }

func out(p Param) Param {
	p.Destination = true
	return p
}

func summed(name string) Param {
	return Param{Name: name, Type: Weights, Destination: true, Summed: true}
}

var (
	x, y, target, state = one("x", Input), out(one("y", Output)), one("target", Output), one("s", State)
	xs, ys              = each(Samples, Input), out(each("ys", Output))
)

// BatchParams are those of a prediction for many rows.
var BatchParams = []Param{ys, xs}

func gradientMode(c cost.Costs) cost.Choice  { return c.Gradient }
func jacobianXMode(c cost.Costs) cost.Choice { return c.JacobianX }
func jacobianWMode(c cost.Costs) cost.Choice { return c.JacobianW }

// products lists every method that computes, in the order of the generated package.
var products = append([]product{
	{key: desc.GenForward, build: (*builder).forward, passes: 1, Signature: Signature{
		Name: "Forward", Params: []Param{y, x},
		Doc: "sets y to the network's output for x.",
	}},
	{key: desc.GenForward, rows: batch, build: (*builder).forward, Signature: Signature{
		Name: "ForwardBatch", OneRow: "Forward", Params: BatchParams,
		Doc: "sets each of ys to the output for the same row of xs. It panics if their lengths differ.",
	}},
	{key: desc.GenGradient, build: (*builder).loss, passes: 1, Signature: Signature{
		Name: "Loss", Params: []Param{x, target}, ReturnsLoss: true,
		Doc: "returns the loss of the output for x against target.",
	}},
	{key: desc.GenGradient, mode: gradientMode, build: (*builder).gradient, passes: 2.5, Signature: Signature{
		Name: "Gradient", Params: []Param{out(one("g", Weights)), x, target}, ReturnsLoss: true,
		Doc: "sets g to the gradient of the loss with respect to the weights, and returns the loss.",
	}},
	{key: desc.GenGradient, rows: batch, mode: gradientMode, build: (*builder).gradient, Signature: Signature{
		Name: "GradientBatch", OneRow: "Gradient", Params: []Param{summed("g"), xs, each("targets", Output)}, ReturnsLoss: true,
		Doc: "is [Weights.Gradient] summed over the rows of xs and targets. It panics if their lengths differ.",
	}},
	{key: desc.GenJacobianX, mode: jacobianXMode, build: (*builder).jacobianX, passes: 2.5, Signature: Signature{
		Name: "JacobianX", Params: []Param{out(one("j", Jacobian)), y, x},
		Doc: "sets y to the output for x, and j[o][i] to the derivative of y[o] with respect to x[i].",
	}},
	{key: desc.GenJacobianXBatch, rows: batch, mode: jacobianXMode, build: (*builder).jacobianX, passes: 2.5, Signature: Signature{
		Name: "JacobianXBatch", Params: []Param{out(each("js", Jacobian)), ys, xs},
		Doc: "sets each of ys to the output for the same row of xs, and each of js to the Jacobian there: " +
			"js[n][o][i] is the derivative of ys[n][o] with respect to xs[n][i]. It panics if their lengths differ.",
	}},
	{key: desc.GenJacobianXSparse, build: (*builder).jacobianXSparse, passes: 2.5, Signature: Signature{
		Name: "JacobianXSparse", Params: []Param{out(array("values", "JacobianXNonzeros", number)), y, x},
		Doc: "sets y to the output for x, and values to the derivatives of y with respect to x, at the places that [JacobianXPattern] lists.",
	}},
	{key: desc.GenJacobianW, mode: jacobianWMode, build: (*builder).jacobianW, passes: 2.5, Signature: Signature{
		Name: "JacobianW", Params: []Param{{Name: "j", Type: Weights, Destination: true, Rows: "NumOutputs", Slice: true}, y, x},
		Doc: "sets y to the output for x, and j[o] to the derivative of y[o] with respect to the weights. It panics unless j has NumOutputs rows.",
	}},
	{key: desc.GenJVP, fixed: desc.Forward, build: (*builder).jvp, passes: 2, Signature: Signature{
		Name: "JVP", Params: []Param{out(one("dy", Output)), y, x, one("dx", Input)},
		Doc: "sets y to the output for x, and dy to the input Jacobian times dx: the change of y as x moves along dx.",
	}},
	{key: desc.GenVJP, fixed: desc.Reverse, build: (*builder).vjp, passes: 2.5, Signature: Signature{
		Name: "VJP", Params: []Param{out(one("gx", Input)), out(one("gw", Weights)), x, one("gy", Output)},
		Doc: "takes gy, the gradient of some function with respect to the output for x, and sets gx and gw to its gradients with respect to x and the weights.",
	}},
	{key: desc.GenVJPBatch, rows: batch, fixed: desc.Reverse, build: (*builder).vjp, passes: 2.5, Signature: Signature{
		Name: "VJPBatch", Params: []Param{out(each("gxs", Input)), summed("gw"), xs, each("gys", Output)},
		Doc: "takes gys, the gradient of some function with respect to the output for each row of xs, and sets gxs to its gradient " +
			"with respect to each row, and gw to that with respect to the weights. It panics if the slices' lengths differ.",
	}},
	{key: desc.GenHessianX, build: (*builder).hessianX, passes: 6, Signature: Signature{
		Name: "HessianX", Params: []Param{out(array("h", "NumInputs", Input)), x, one("gy", Output)},
		Doc: "sets h[i][k] to the second derivative, with respect to x[i] and x[k], of the sum of the outputs times gy.",
	}},
	{key: desc.GenHessianXSparse, build: (*builder).hessianXSparse, passes: 6, Signature: Signature{
		Name: "HessianXSparse", Params: []Param{out(array("values", "HessianXNonzeros", number)), x, one("gy", Output)},
		Doc: "sets values to the second derivatives, with respect to x, of the sum of the outputs times gy, " +
			"at the places of the lower triangle that [HessianXPattern] lists.",
	}},
	{key: desc.GenHVP, build: (*builder).hvp, passes: 6, Signature: Signature{
		Name: "HVP", Params: []Param{out(one("hv", Weights)), one("v", Weights), x, target},
		Doc: "sets hv to the Hessian of the loss with respect to the weights, times v. The frozen part of v is ignored.",
	}},
	adamProduct,
	{key: desc.GenForward, stateful: true, build: (*builder).step, passes: 1, Signature: Signature{
		Name: "Step", Params: []Param{y, state, x},
		Doc: "sets y to the network's output for x, and advances s.",
	}},
	{key: desc.GenForward, stateful: true, rows: stream, build: (*builder).step, passes: 1, Signature: Signature{
		Name: "Process", OneRow: "Step", Params: []Param{ys, state, xs},
		Doc: "is [Weights.Step] on each row of xs in turn. It panics if ys has another length.",
	}},
	{key: desc.GenGradient, stateful: true, rows: window, mode: gradientMode, build: (*builder).gradientWindow, passes: 2.5, Signature: Signature{
		Name: "GradientWindow", ReturnsLoss: true,
		Params: []Param{out(one("g", Weights)), state, array(Samples, "Window", Input), array("targets", "Window", Output)},
		Doc: "runs the network on xs from s, which it advances. It returns the sum of the steps' losses, and sets g to " +
			"the gradient of that with respect to the weights. What s held at the start counts as a constant.",
	}},
}, dropoutProducts...)
