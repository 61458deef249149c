// Package schedule turns a lowered network into a plan that a back end can print: it lays out the
// weights, builds the graph of each generated function, and has that fused into kernels.
// It is a stage of the nngen command; programs that use a network import its generated package.
package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Plan is everything that emit needs to print a package.
type Plan struct {
	Description *desc.Description
	Layout      Layout
	Staging     *Staging // nil if Input and Output are arrays
	Costs       cost.Costs
	// Trained holds the row-major weights of each tensor by name, or is nil without a weights file.
	Trained   map[string][]float64
	Functions []*Function
	// Prediction is nil if Forward or Step would be as fast with the trained weights.
	Prediction *Prediction

	steps int // about how many kernels Forward calls
}

// Function is a computing function of the generated package. Its program names its arrays
// as the function names its parameters, and the weights "w".
type Function struct {
	product
	Mode   desc.Mode   // empty if it takes no first derivative
	Choice cost.Choice // zero if there is no mode to choose
	Sweeps *Sweeps     // nil unless they were chosen apart from Choice
	// Run, unless it is 0, is how many rows the program takes at once. The rest go through OneRow, as all do if it is 1.
	Run int
	// Program is nil if Run is 1.
	Program *kernel.Program
	// Lengths are the numbers that the program reads from the parameter of that name.
	Lengths []shapes.Extent
}

// Routines lists all that a back end must print.
func (p *Plan) Routines() (routines []*Function) {
	for _, f := range p.Functions {
		if f.Program != nil {
			routines = append(routines, f)
		}
	}
	if p.Prediction != nil {
		routines = append(routines, p.Prediction.Function)
	}
	return routines
}

// Function is the one with a name, which the plan must have.
func (p *Plan) Function(name string) *Function {
	return p.Functions[slices.IndexFunc(p.Functions, func(f *Function) bool { return f.Name == name })]
}

// ProgramOf is f's own program, or else the one that it runs for each row.
func (p *Plan) ProgramOf(f *Function) *kernel.Program {
	if f.Program == nil {
		return p.Function(f.OneRow).Program
	}
	return f.Program
}

func machine(d *desc.Description) fuse.Machine { return fuse.NewMachine(d.Precision.Bytes()) }

// Build plans the functions that d asks for. trained may be nil.
func Build(d *desc.Description, trained map[string][]float64) (*Plan, error) {
	p, err := prepare(d, trained)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each holds a graph of its own
	faults := make([]error, len(p.Functions))
	for i, f := range p.Functions {
		group.Go(func() error {
			faults[i] = p.guard(f, func() error { return p.schedule(f) })
			return nil
		})
	}
	if err := cmp.Or(append(faults, group.Wait())...); err != nil {
		return nil, err
	}
	return p, p.checkScratch()
}

// prepare chooses the functions, their modes and the layout.
func prepare(d *desc.Description, trained map[string][]float64) (*Plan, error) {
	largest, err := d.At(nil)
	if err != nil {
		return nil, err
	}
	if err := ir.Check(d); err != nil {
		return nil, err
	}
	p := &Plan{Description: d, Trained: trained, Costs: cost.Of(largest)}
	predicts := len(d.Labels) > 0 || d.Weights != "" || trained != nil || d.Generates(desc.GenStepBatch)
	for _, wanted := range slices.Concat(products, stepProducts) {
		isPrediction := wanted.key == desc.GenForward && wanted.rows == oneRow
		if wanted.stateful != d.HasState() || !d.Generates(wanted.key) && (!predicts || !isPrediction) {
			continue
		}
		if wanted.drops && (!d.HasDropout() || d.TakesSlices()) {
			continue
		}
		f := &Function{product: wanted.in(d.Precision), Mode: wanted.fixed}
		if d.TakesSlices() && f.rows != oneRow && f.key != desc.GenForward {
			continue
		}
		if wanted.mode != nil {
			f.Choice = wanted.mode(p.Costs)
			f.Mode = f.Choice.Compiled
		} else if f.key == desc.GenJacobianStep {
			f.Choice = stepJacobianChoice(d)
			f.Mode = f.Choice.Compiled
		}
		p.Functions = append(p.Functions, f)
	}
	model := ir.Lower(d)
	states := model.States
	p.Layout, p.Staging, p.steps = layOut(d, states, nil), stage(d, model), stepsOf(model)
	if err := cmp.Or(p.checkSteps(), p.checkResults()); err != nil || len(p.Functions) == 0 {
		return p, err
	}
	return p, p.guard(p.Functions[0], func() error {
		b, err := p.build(p.lead(), rowsOf(1))
		if err != nil {
			return err
		}
		inner, err := machine(d).ChooseLayouts(b.Function)
		p.Layout = layOut(d, states, inner)
		return err
	})
}

// lead is the function that the layout is made to suit: prediction, or else the first derivative.
func (p *Plan) lead() *Function {
	lead := *p.Functions[0]
	if lead.key == desc.GenGradient && len(p.Functions) > 1 {
		lead = *p.Functions[1]
	}
	if lead.Choice.Compiled == desc.Forward && lead.key != desc.GenJacobianX { // its directions follow from the layout
		lead.Choice.Compiled = desc.Reverse
	}
	return &lead
}

// refusal is a function's passing of a limit.
type refusal struct{ error }

// guard reports anything else that goes wrong in planning f as the bug that it is.
func (p *Plan) guard(f *Function, plan func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v\n%s", fault, debug.Stack())
		}
		if _, isRefusal := errors.AsType[refusal](err); isRefusal {
			err = fmt.Errorf("%s: %s %w", p.Description.Path, f.Name, err)
		} else if err != nil {
			err = fmt.Errorf("%s: a bug in nngen, in planning %s: %w", p.Description.Path, f.Name, err)
		}
	}()
	return plan()
}

// rowsOf is the loop that takes so many rows at a time, for as long as there are that many.
func rowsOf(count int) kernel.Loop {
	return kernel.Loop{End: kernel.Samples.Extent().Div(count).Scaled(count), Step: count}
}

// build makes the graph of f, for one round of a loop over rows.
func (p *Plan) build(f *Function, rows kernel.Loop) (*builder, error) {
	b := p.newBuilder(f, rows)
	f.build(b)
	if b.refusal != nil {
		return nil, refusal{b.refusal}
	}
	b.simplify()
	var weights algebra.Weights
	if f.key == desc.GenForward { // a derivative must know on which side of a kink each value lies
		weights.Values = p.Trained
	}
	b.replaceRoots(algebra.Reorder(b.Graph, weights, b.roots()...))
	b.replaceRoots(algebra.Rewrite(b.Graph, weights, b.roots()...))
	return b, b.finish()
}

func (p *Plan) program(f *Function, rows kernel.Loop) (*kernel.Program, error) {
	b, err := p.build(f, rows)
	if err != nil {
		return nil, err
	}
	f.Lengths, f.Sweeps = b.lengths, b.sweeps
	if b.sweeps != nil {
		f.Mode = b.sweeps.Ways[0].Mode
	}
	return machine(p.Description).Schedule(b.Function, nil)
}

func (p *Plan) schedule(f *Function) (err error) {
	switch {
	case f.rows != oneRow && p.Staging != nil: // its rows may differ in size
		f.Run = 1
	case f.rows == batch:
		f.Program, err = p.batchProgram(f)
	case f.rows == stream:
		f.Run, f.Program, err = p.streamProgram(f)
	case f.rows == window:
		f.Program, err = p.program(f, rowsOf(p.Description.Window))
	default:
		f.Program, err = p.program(f, rowsOf(1))
	}
	if err == nil && f.key == desc.GenJacobianX {
		p.fitJacobian(f)
	}
	if f.Program != nil {
		f.Program.Flushes = p.flushes(f.Program)
	}
	if err == nil && p.Trained != nil && f.key == desc.GenForward && f.rows == oneRow {
		p.Prediction, err = p.planPrediction(f)
	}
	return err
}

// flushes picks the programs that meet denormal numbers in ordinary use: a state fades into them in
// silence, and so do the layers of a deep network. Switching takes some 30 cycles.
func (p *Plan) flushes(program *kernel.Program) bool {
	const leastCost = 4000
	d := p.Description
	return d.HasState() || machine(d).Cost(program.Steps) > leastCost
}
