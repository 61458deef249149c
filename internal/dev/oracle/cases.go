package oracle

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/schedule"
)

// Case is a call to a generated function, and what must come of it.
type Case struct {
	Function string
	Args     []Arg // as the function takes them: the weights first, and a loss that it returns last
	Samples  int   // the rows of a batch, a stream or a window
}

// Arg is an array before a call and after it. Its name is the one that a plan uses.
type Arg struct {
	Name          string
	Before, After []float64 // After is NaN where anything will do, which is only in padding
}

// Check compares what a call left in its arguments, to a tolerance for the largest value of each.
func (c Case) Check(arrays [][]float64, tolerance float64) error {
	for a, arg := range c.Args[1:] {
		scale := 0.01
		for _, v := range arg.After {
			if math.Abs(v) > scale {
				scale = math.Abs(v)
			}
		}
		for i, want := range arg.After {
			if got := arrays[1+a][i]; !(math.Abs(got-want) <= tolerance*scale) && !math.IsNaN(want) {
				return fmt.Errorf("value %d of %s is %g, want %g", i, arg.Name, got, want)
			}
		}
	}
	return nil
}

// Cases calls every function of a plan once on random data, and those that take slices of rows at the given sizes.
func Cases(plan *schedule.Plan, weights Arrays, seed uint64, batches ...int) (cases []Case) {
	t := newTrial(plan, weights, seed)
	for _, f := range plan.Functions {
		sizes := []int{1}
		if i := slices.IndexFunc(f.Params, func(p schedule.Param) bool { return p.Name == schedule.Samples }); i >= 0 {
			if sizes = batches; !f.Params[i].Slice {
				sizes = []int{plan.Description.Window}
			}
		}
		for _, rows := range sizes {
			cases = append(cases, t.call(f.Signature, rows))
		}
		if f.Name == "Forward" && plan.Trained != nil {
			predict := t.call(f.Signature, 1)
			predict.Function = "Predict"
			cases = append(cases, predict)
		}
	}
	return cases
}

// expectation gives the arguments of a function for one sample, in their order, and then any loss.
type expectation func(t *trial, s *sample) []Arg

// stateless holds the functions that treat each row apart.
var stateless = map[string]expectation{
	"Forward": (*trial).forward, "ForwardBatch": (*trial).forward,
	"Loss":     (*trial).loss,
	"Gradient": (*trial).gradient, "GradientBatch": (*trial).gradient,
	"JacobianX": (*trial).jacobianX, "JacobianXBatch": (*trial).jacobianX,
	"JacobianW": (*trial).jacobianW,
	"JVP":       (*trial).jvp,
	"VJP":       (*trial).vjp, "VJPBatch": (*trial).vjp,
	"HessianX":        (*trial).hessianX,
	"JacobianXSparse": (*trial).jacobianXSparse, "HessianXSparse": (*trial).hessianXSparse,
	"HVP": (*trial).hvp,

	"StepBatch": (*trial).step, "StepGradient": (*trial).stepGradient,
	"StepJacobian": (*trial).stepJacobian, "StepJacobianW": (*trial).stepJacobianW,
}

// stateful holds those that take all their rows as one sample.
var stateful = map[string]expectation{
	"Step": (*trial).step, "Process": (*trial).step,
	"GradientWindow": (*trial).gradientWindow,
}

func (t *trial) call(f schedule.Signature, rows int) Case {
	params := f.Params
	if f.ReturnsLoss {
		params = append(slices.Clip(params), schedule.Param{Name: schedule.LossArray, Summed: true})
	}
	var args []Arg
	if expect, ok := stateful[f.Name]; ok {
		args = expect(t, t.draw(rows))
	} else {
		args = t.batch(stateless[f.Name], params, rows)
	}
	for i, p := range params {
		args[i].Name = p.Name
	}
	return Case{f.Name, append([]Arg{t.w}, args...), rows}
}

// batch joins or sums what some samples give. It repeats them; no tile's size is a multiple of their number.
func (t *trial) batch(expect expectation, params []schedule.Param, rows int) []Arg {
	const samples = 5
	var each [][]Arg
	for i := range min(max(rows, 1), samples) {
		each = append(each, expect(t, t.sample(i)))
	}
	args := make([]Arg, len(params))
	for a, p := range params {
		if p.Summed {
			args[a] = result(make([]float64, len(each[0][a].After)))
		}
		for i := range rows {
			row := each[i%samples][a]
			if p.Summed {
				floats.Add(args[a].After, row.After)
			} else {
				args[a].Before, args[a].After = append(args[a].Before, row.Before...), append(args[a].After, row.After...)
			}
		}
	}
	return args
}

func source(values []float64) Arg { return Arg{Before: values, After: values} }

func result(values []float64) Arg {
	if floats.HasNaN(values) {
		panic("oracle: the network gives NaN, which would pass every check")
	}
	return Arg{Before: unset(len(values)), After: values}
}

func unset(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
