package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// maxScratchBytes leaves room within what a 32-bit program can address.
const maxScratchBytes = 15 << 27

// stepsOf estimates how many kernels a prediction calls. One that must be printed anew counts as several.
func stepsOf(m *ir.Model) int {
	const perCostly, perNewKernel, valuesPerKernel = 2, 3, 32
	order, seen := graph.Order(m.Prediction()...), map[[2]int]bool{}
	steps := len(order) / valuesPerKernel
	for _, v := range order {
		switch {
		case v.Op.Class() == graph.Reduction:
			steps, seen[[2]int{v.Shape.Len(), v.Over.Len()}] = steps+1, true
		case v.Op == graph.Place:
			steps += len(v.Args)
		case kernel.IsCostly(v.Op):
			steps += perCostly
		}
	}
	return steps + perNewKernel*len(seen)
}

// checkSteps refuses a package that would take too long to generate and build, and names the functions that fit.
func (p *Plan) checkSteps() error {
	var steps float64
	kept := slices.Clone(p.Description.Generate)
	for _, f := range p.Functions {
		if steps += f.passes * float64(p.steps); steps > kernel.MaxSteps {
			kept = slices.DeleteFunc(kept, func(key desc.Product) bool { return key == f.key })
		}
	}
	if steps <= kernel.MaxSteps {
		return nil
	}
	mend := "put values that are treated alike into one vector, in place of a node or a term for each"
	if p.steps <= kernel.MaxSteps {
		mend += ", or ask for fewer functions with this line before the first table: " + generateLine(kept)
	}
	return fmt.Errorf("%s: its functions would have about %s steps, and the limit is %s; %s",
		p.Description.Path, humanize.Comma(int64(steps)), humanize.Comma(kernel.MaxSteps), mend)
}

// checkResults refuses the functions whose result is one array that is too large for every machine to have such a type.
func (p *Plan) checkResults() error {
	inputs, outputs := float64(p.Description.NumInputs()), float64(p.Description.NumOutputs())
	sizes := map[desc.Product]float64{desc.GenJacobianX: outputs * inputs, desc.GenJacobianXBatch: outputs * inputs, desc.GenHessianX: inputs * inputs}
	states := float64(p.Description.StateSize())
	sizes[desc.GenJacobianStep] = (outputs + states) * (inputs + states)
	return p.refuse("its result", desc.MaxResultBytes, func(f *Function) float64 { return sizes[f.key] })
}

// fitJacobian gives JacobianX the other pure mode, if only that one fits in scratch. The count leaves out the zeros that a mode stores.
func (p *Plan) fitJacobian(f *Function) {
	fits := func(program *kernel.Program) bool {
		return program.Scratch <= maxScratchBytes/p.Description.Precision.Bytes()
	}
	if p.Description.Mode != desc.Auto || f.Program == nil || fits(f.Program) {
		return
	}
	other := *f
	other.Mode = desc.Reverse
	if f.Mode == desc.Reverse {
		other.Mode = desc.Forward
	}
	other.Choice.Compiled = other.Mode
	if program, err := p.program(&other, rowsOf(1)); err == nil && fits(program) {
		other.Program = program
		*f, p.Costs.JacobianX = other, other.Choice
	}
}

func (p *Plan) checkScratch() error {
	return p.refuse("scratch", maxScratchBytes, func(f *Function) float64 {
		if f.Program == nil {
			return 0
		}
		return float64(f.Program.Scratch)
	})
}

// refuse names each function that needs too many elements for something, and the line that leaves them out.
func (p *Plan) refuse(what string, limit float64, elements func(*Function) float64) error {
	d := p.Description
	var faults []string
	kept := slices.Clone(d.Generate)
	for _, f := range p.Functions {
		if bytes := elements(f) * float64(d.Precision.Bytes()); bytes > limit {
			faults = append(faults, fmt.Sprintf("%s would need %.1f GiB for %s", f.Name, bytes/(1<<30), what))
			kept = slices.DeleteFunc(kept, func(key desc.Product) bool { return key == f.key })
		}
	}
	if faults == nil {
		return nil
	}
	if len(kept) == 0 {
		kept = []desc.Product{desc.GenForward} // the list may not be empty
	}
	return fmt.Errorf("%s: %s, and the limit is %.1f GiB; make the network smaller, or leave that out with this line before the first table: %s",
		d.Path, strings.Join(faults, ", "), limit/(1<<30), generateLine(kept))
}

func generateLine(products []desc.Product) string {
	keys := make([]string, len(products))
	for i, key := range products {
		keys[i] = strconv.Quote(string(key))
	}
	return "generate = [" + strings.Join(keys, ", ") + "]"
}
