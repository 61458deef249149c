package export

import (
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// call is a checked call with its operands worked out.
type call struct {
	*formula.Settings
	args  []value
	shape shapes.Shape // of the result
}

// locals are the names that a formula has besides those of the network.
type locals map[string]value

var (
	// functions has those that take more than an operator or a spelling.
	functions map[string]func(*exporter, call) value
	// loops work out their first operand again, and so take it unevaluated.
	loops map[string]func(*exporter, *formula.Expr, locals) value
)

// The tables cannot be initial values, since their functions call formulas.
func init() {
	loops = map[string]func(*exporter, *formula.Expr, locals) value{"rk4": (*exporter).rk4, "scan": (*exporter).scanFormula}
	functions = map[string]func(*exporter, call) value{
		"where": func(e *exporter, c call) value { return e.where(c.args[0], c.args[1], c.args[2]) },
		"fmod":  func(e *exporter, c call) value { return e.broadcast(op("Mod", "fmod", 1), c.args...) },
		"!=":    func(e *exporter, c call) value { return e.broadcast(op("Not"), e.call("==", c)) },

		"sum": reduction("ReduceSum"), "mean": reduction("ReduceMean"), "prod": reduction("ReduceProd"),
		"amax": reduction("ReduceMax"), "amin": reduction("ReduceMin"), "norm": reduction("ReduceL2"), "logsumexp": reduction("ReduceLogSumExp"),
		"argmax": position("ArgMax"), "argmin": position("ArgMin"),

		"softmax":     func(e *exporter, c call) value { return e.softmax(c.args[0], c.Axis()) },
		"log_softmax": func(e *exporter, c call) value { return e.along("LogSoftmax", c.args[0], c.Axis()) },
		"cumsum": func(e *exporter, c call) value {
			return e.apply(op("CumSum"), c.shape, c.args[0], e.constant(onnxfile.Int64, nil, float64(c.args[0].axis(c.Axis()))))
		},
		"fft": fourier(0), "ifft": fourier(1),
		"dynamic_quantize": func(e *exporter, c call) value { return e.dynamicQuantize(c.args[0], c.Axes...) },

		"dot": (*exporter).product, "matvec": (*exporter).product, "matmul": (*exporter).product, "einsum": (*exporter).einsum,

		"reshape":      func(e *exporter, c call) value { return e.reshape(c.args[0], c.shape) },
		"broadcast_to": func(e *exporter, c call) value { return e.expand(c.args[0], c.shape) },
		"concat":       func(e *exporter, c call) value { return e.concat(c.Axis(), c.args...) },
		"arange":       func(e *exporter, c call) value { return e.cast(e.arange(c.shape[0]), e.float) },
		"transpose":    func(e *exporter, c call) value { return e.transpose(c.args[0], c.Axes...) },
		"tile":         func(e *exporter, c call) value { return e.tile(c.args[0], c.shape) },
		"resize":       (*exporter).resize, "pad": (*exporter).pad, "unfold": (*exporter).unfold,

		"take": (*exporter).take, "take_along_axis": (*exporter).takeAlongAxis, "scatter": (*exporter).scatter,
		"scatter_add": (*exporter).scatterAdd,
	}
}

func fourier(inverse int) func(*exporter, call) value {
	return func(e *exporter, c call) value {
		return e.apply(op("DFT", "inverse", inverse), c.shape, c.args[0], value{}, e.constant(onnxfile.Int64, nil, float64(c.args[0].axis(c.Axis()))))
	}
}

// operators gives the operator that is just an element-wise function: the importer's table the other way round,
// and those that are such with their default attributes.
var operators = func() map[string]string {
	table := map[string]string{
		"pow": "Pow", "/": "Div", "min": "Min", "max": "Max", "isnan": "IsNaN", "isinf": "IsInf",
		"leaky_relu": "LeakyRelu", "elu": "Elu", "selu": "Selu", "gelu": "Gelu",
	}
	maps.Copy(table, onnx.Counterparts())
	return table
}()

// comparisons give true or false, which is made a number only where one is needed.
var comparisons = []string{"<", "<=", ">", ">=", "==", "isnan", "isinf"}

// spellings serve where there is no operator, or none in float64. They come before a function's own definition.
// Their names stand for the operands, in the order in which they first appear.
var spellings = map[string]string{
	"clip":       "min(max(x, low), high)",
	"silu":       "x * sigmoid(x)",
	"sigmoid":    "1 / (1 + exp(-x))",
	"cos":        "1 - 2*sin(x/2)*sin(x/2)",
	"leaky_relu": "where(x > 0, x, 0.01*x)",
	"elu":        "where(x > 0, x, expm1(x))",
	"gelu":       "x * (1 + erf(x / 1.4142135623730951)) / 2",
	"softplus":   "max(x, 0) + log1p(exp(-abs(x)))",
	"quantize":   "clip(round(x / scale), low, high) * scale",
}

func canSay(function string) bool {
	return functions[function] != nil || loops[function] != nil || operators[function] != "" || spellings[function] != "" || formula.Defined(function) != nil
}

// refusals names each kind and function that ONNX cannot say.
func refusals(d *desc.Description) error {
	var faults diag.List
	for _, n := range d.Nodes {
		if kinds[n.Kind] == nil && !n.Kind.Recurrent() {
			faults.Addf(d.Path, d.Line("node", n.Name), "node %s: ONNX has nothing for the kind %s; write it as a formula", n.Name, n.Kind)
		}
		if n.Value == nil {
			continue
		}
		var lacking []string
		for part := range n.Value.All() {
			if part.Form == formula.Call && !canSay(part.Name) && !slices.Contains(lacking, part.Name) {
				lacking = append(lacking, part.Name)
			}
		}
		if lacking != nil {
			faults.Addf(d.Path, d.Line("node", n.Name, "value"), "node %s: ONNX has nothing for %s; write that out by other functions, or export a description without this node",
				n.Name, diag.Join(lacking, "and"))
		}
	}
	return faults.Err()
}

func (e *exporter) formulaNode(n *desc.Node) value {
	params := locals{}
	for _, t := range n.Tensors {
		if e.nodes[t.Param] == nil && slices.Contains(n.Value.Names(), t.Param) { // standardize adds "mean" and "scale", which may name nodes
			params[t.Param] = e.tensor(n, t.Param)
		}
	}
	return e.formula(n.Value, params)
}

func (e *exporter) formula(x *formula.Expr, local locals) value {
	switch x.Form {
	case formula.Number:
		return e.number(x.Value)
	case formula.Length:
		return e.cast(e.length(x.Extent), e.float)
	case formula.List:
		return e.constant(e.float, x.Shape.Ints(), x.Values...)
	case formula.Ref:
		if v, ok := local[x.Name]; ok {
			return v
		}
		return e.lookUp(x.Name)
	case formula.Index:
		return e.index(e.formula(x.Args[0], local), x.Ranges, x.Shape)
	}
	if loop := loops[x.Name]; loop != nil {
		return loop(e, x, local)
	}
	return e.call(x.Name, call{x.Settings, each(x.Args, func(arg *formula.Expr) value { return e.formula(arg, local) }), x.Shape})
}

// spell works out an element-wise formula. args stand for its names, in the order in which these first appear.
func (e *exporter) spell(text string, args ...value) value {
	x, fault := formula.Parse(text)
	if fault != nil {
		panic(text + ": " + fault.Message)
	}
	return e.formula(x, bind(x.Names(), args))
}

func bind(names []string, args []value) locals {
	local := locals{}
	for i, name := range names {
		local[name] = args[i]
	}
	return local
}

func (e *exporter) call(name string, c call) value {
	if name != "where" {
		c.args = each(c.args, e.numeric)
	}
	switch {
	case functions[name] != nil:
		return functions[name](e, c)
	case name == "log" && c.args[0].log != nil:
		return c.args[0].log()
	}
	y := e.elementWise(name, c.args)
	if name == "sigmoid" {
		y.log = func() value { return e.spell("-softplus(-x)", c.args[0]) }
	}
	return y
}

func (e *exporter) elementWise(name string, args []value) value {
	switch operator, definition := operators[name], formula.Defined(name); {
	case operator != "" && (!e.lacks(operator) || spellings[name] == "" && definition == nil):
		y := e.broadcast(op(operator), args...)
		if slices.Contains(comparisons, name) {
			y.dtype = onnxfile.Bool
		}
		return y
	case spellings[name] != "":
		return e.spell(spellings[name], args...)
	default:
		return e.formula(definition.Value, bind(definition.Params, args))
	}
}

// numeric has 1 and 0 for true and false.
func (g *graph) numeric(x value) value {
	if x.dtype == onnxfile.Bool {
		return g.cast(x, g.float)
	}
	return x
}

// broadcast applies an operator element by element.
func (g *graph) broadcast(o operator, args ...value) value {
	var shape shapes.Shape
	for _, x := range args {
		shape, _ = shapes.Broadcast(shape, x.shape)
	}
	return g.apply(o, shape, g.aligned(args...)...)
}

func (e *exporter) where(condition, then, otherwise value) value {
	if condition.dtype != onnxfile.Bool {
		condition, then, otherwise = e.spell("c == 0", condition), otherwise, then
	}
	y := e.broadcast(op("Where"), condition, e.numeric(then), e.numeric(otherwise))
	y.dtype = e.float
	return y
}

// activate applies a layer's activation. A softmax goes over the given axis.
func (e *exporter) activate(a desc.Activation, x value, axis int) value {
	if f := a.Formula(); f != nil {
		return e.expand(e.numeric(e.formula(f, locals{desc.ActivationArgument: x})), x.shape)
	}
	return e.call(string(a), call{Settings: &formula.Settings{Axes: []int{axis}}, args: []value{x}})
}
