package measure

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule"
)

// Timings are the times of a description's derivatives.
type Timings struct {
	Backend string `json:"backend"`
	// Times has an entry for each derivative that the description generates and that can be timed.
	Times map[desc.Product]Time `json:"nanoseconds"`
}

// Time is the nanoseconds that one call takes in each mode. It is 0 for a mode too costly to try,
// and for mixed mode where there is no cut.
type Time struct {
	Forward float64 `json:"forward,omitzero"`
	Reverse float64 `json:"reverse,omitzero"`
	Mixed   float64 `json:"mixed,omitzero"`
}

// Faster is the pure mode of the lower time. It is empty unless both were timed.
func (t Time) Faster() desc.Mode {
	switch {
	case t.Forward == 0 || t.Reverse == 0:
		return ""
	case t.Forward < t.Reverse:
		return desc.Forward
	}
	return desc.Reverse
}

// Beyond these, one call would take seconds, or its result much of the machine's memory.
const (
	maxCost        = 5e9
	maxResultBytes = 256 << 20
)

// Modes builds d in each mode, and times each derivative in each.
func Modes(ctx context.Context, d *desc.Description) (*Timings, error) {
	t, timed := newTimer(d), affordable(d)
	if len(timed) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to time; generate must list a gradient or a Jacobian of under 256 MiB", d.Path)
	}
	type variant struct {
		desc.Product
		desc.Mode
	}
	subjects := map[variant]*subject{}
	for _, mode := range slices.Sorted(maps.Keys(timed)) {
		plan, err := schedule.Build(bare(d, mode, timed[mode]), nil)
		if err != nil {
			return nil, err
		}
		plan.Functions = slices.DeleteFunc(plan.Functions, func(f *schedule.Function) bool { return f.Mode == "" || isBatch(f) })
		if err := t.addPackage(plan, emit.Options{Package: string(mode)}); err != nil {
			return nil, err
		}
		for _, f := range plan.Functions {
			subjects[variant{f.Product(), mode}] = t.addCall(string(mode), string(mode)+".New(1)", f.Signature, 1)
		}
	}
	backend, err := t.run(ctx, 0)
	if err != nil {
		return nil, err
	}
	timings := &Timings{backend, map[desc.Product]Time{}}
	for v := range subjects {
		in := func(mode desc.Mode) float64 {
			if s := subjects[variant{v.Product, mode}]; s != nil {
				return s.Nanoseconds
			}
			return 0
		}
		timings.Times[v.Product] = Time{in(desc.Forward), in(desc.Reverse), in(desc.Mixed)}
	}
	return timings, nil
}

// bare is d with only some products, and nothing that reads tables.
func bare(d *desc.Description, mode desc.Mode, products []desc.Product) *desc.Description {
	variant := *d
	variant.Mode, variant.Generate = mode, products
	variant.Weights, variant.Labels, variant.Columns, variant.Threshold = "", nil, nil, nil
	return &variant
}

func isBatch(f *schedule.Function) bool {
	return slices.ContainsFunc(f.Params, func(p schedule.Param) bool { return p.Name == schedule.Samples && p.Slice })
}

// resultBytes is the size of a Jacobian or Hessian for one row, and 0 for the other products.
func resultBytes(d *desc.Description, p desc.Product) int64 {
	inputs, outputs := int64(d.NumInputs()), int64(d.NumOutputs())
	states := int64(d.StateSize())
	return int64(d.Precision.Bytes()) * map[desc.Product]int64{
		desc.GenStepBatch: states, desc.GenJacobianStep: (outputs + states) * (inputs + states),
		desc.GenJacobianStepW: (outputs + states) * (int64(d.NumWeights()) + states),
		desc.GenJacobianX:     outputs * inputs, desc.GenJacobianXBatch: outputs * inputs,
		desc.GenJacobianW: outputs * int64(d.NumWeights()), desc.GenHessianX: inputs * inputs,
	}[p]
}

// affordable lists the derivatives to time in each mode.
func affordable(d *desc.Description) map[desc.Mode][]desc.Product {
	timed := map[desc.Mode][]desc.Product{}
	for product, choice := range cost.Of(d).All() {
		if !d.Generates(product) || resultBytes(d, product) > maxResultBytes {
			continue
		}
		for mode, work := range map[desc.Mode]*big.Int{desc.Forward: choice.Forward, desc.Reverse: choice.Reverse, desc.Mixed: choice.Mixed} {
			if work != nil && work.Cmp(big.NewInt(maxCost)) <= 0 {
				timed[mode] = append(timed[mode], product)
			}
		}
	}
	return timed
}
