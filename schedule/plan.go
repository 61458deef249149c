// Package schedule turns a lowered network into a plan that a back end can print:
// it chooses the modes, differentiates, fuses steps and assigns their storage.
// It is a stage of the nngen command; programs that use a network import its generated package.
package schedule

import (
	"fmt"
	"slices"
	"sync"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Plan is everything that emit needs to print a package.
type Plan struct {
	Description *desc.Description
	Layout      Layout
	// Trained holds the row-major weights of each tensor by name, or is nil without a weights file.
	Trained   map[string][]float64
	Functions []*Function
	// Sparse is how Predict skips absent links. It is nil if Forward would be as fast.
	Sparse *SparsePlan
}

// Function is a computing function of the generated package. Its programs name their arrays
// as the function names its parameters.
type Function struct {
	Name  string
	Mode  desc.Mode    // empty if it takes no derivative
	Costs *cost.Choice // nil if there is no mode to choose

	Portable *kernel.Program
	Vector   *kernel.Program // nil beyond maxVectorKernels
}

// maxVectorKernels is the most different kernels in a function that gets assembly. More would
// take tens of megabytes of source, and come only from thousands of small, unlike nodes.
const maxVectorKernels = 1200

// Programs lists the forms that f has.
func (f *Function) Programs() []*kernel.Program {
	if f.Vector == nil {
		return []*kernel.Program{f.Portable}
	}
	return []*kernel.Program{f.Portable, f.Vector}
}

// Routines lists all that a back end must print.
func (p *Plan) Routines() []*Function {
	if p.Sparse == nil {
		return p.Functions
	}
	return slices.Concat(p.Functions, p.Sparse.Stages)
}

// Build plans the functions that d asks for. trained may be nil.
func Build(d *desc.Description, trained map[string][]float64) (*Plan, error) {
	costs := cost.Of(d)
	plan := &Plan{Description: d, Layout: layOut(d, costs), Trained: trained}
	wanted := products(d, costs, trained != nil)
	for _, p := range wanted {
		plan.Functions = append(plan.Functions, &p.Function)
	}
	wanted = append(wanted, plan.planSparse()...)
	faults := make([]error, len(wanted))
	var wg sync.WaitGroup
	for i, p := range wanted {
		wg.Go(func() { faults[i] = p.schedule(d, &plan.Layout) })
	}
	wg.Wait()
	for i, err := range faults {
		if err != nil {
			return nil, fmt.Errorf("%s: a bug in nngen, in planning %s: %w", d.Path, wanted[i].Name, err)
		}
	}
	return plan, nil
}

func (p *product) schedule(d *desc.Description, layout *Layout) error {
	b := newBuilder(d, layout, p.Mode, p.gapped...)
	p.build(b)
	b.simplify()
	if err := graph.Verify(b.roots()...); err != nil {
		return err
	}
	if p.Portable = fuse.Schedule(b.Function, portableMachine(d)); p.Portable.NumKernels() <= maxVectorKernels {
		p.Vector = fuse.Schedule(b.Function, vectorMachine(d))
	}
	return nil
}

// vectorMachine stands for all vector back ends: its register is the widest, and one cache line.
func vectorMachine(d *desc.Description) fuse.Machine {
	const registerBytes, bufferBytes = 64, 512 << 10
	size := d.Precision.Bytes()
	return fuse.Machine{Lanes: registerBytes / size, Bytes: size, MaxBuffer: bufferBytes / size}
}

func portableMachine(d *desc.Description) fuse.Machine {
	const bufferBytes = 128 << 10 // Go moves a larger variable to the heap
	size := d.Precision.Bytes()
	return fuse.Machine{Lanes: 1, Bytes: size, MaxBuffer: bufferBytes / size}
}
