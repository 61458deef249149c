// Package train fits the weights of any package that nngen has generated.
//
//	w := model.New(1)
//	result, err := train.Fit(ctx, w, model.Tensors, xs, targets, train.Options{Validation: 0.1})
//
// The same weights, rows and options give the same result to the bit, on any number of cores.
package train

import (
	"context"
	"fmt"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// Model is satisfied by *Weights of a package generated with "gradient".
// X and Y are its Input and Output, and T is its precision.
type Model[W, X, Y any, T float32 | float64] interface {
	*W
	Trainable() []T
	Loss(x *X, target *Y) T
	GradientBatch(g *W, xs []X, targets []Y) T
}

// Tensor is satisfied by the Tensor type of a generated package.
type Tensor interface {
	~struct {
		Name           string
		Shape, Strides []int
		Offset         int
		Frozen, Sparse bool
	}
}

// ErrDiverged is wrapped by the error that Fit returns when the learning rate proves too high:
// the loss grows without bound, or never falls and ends clearly higher.
var ErrDiverged = fit.ErrDiverged

// Fit trains w, from its present values, so that the outputs for xs come near targets.
// tensors is the package's Tensors. Frozen weights stay as they are, and so do the zeros of a sparse node;
// a bounded parameter stays within its bounds.
// The rows are neither copied nor changed. Nothing else may use w until Fit returns.
//
// Fit leaves in w the best weights that it saw: those with the least validation loss or, without
// a validation share, the least objective. That holds also when ctx ends, which is reported as
// the Stop [Cancelled] and not as an error, and when the error is [ErrDiverged].
func Fit[M Model[W, X, Y, T], N Tensor, W, X, Y any, T float32 | float64](
	ctx context.Context, w M, tensors []N, xs []X, targets []Y, options Options,
) (Result, error) {
	if len(xs) != len(targets) {
		return Result{}, fmt.Errorf("there are %d inputs but %d targets", len(xs), len(targets))
	}
	if !(options.Validation >= 0 && options.Validation < 1) {
		return Result{}, fmt.Errorf("the validation share is %v; it must be at least 0 and below 1", options.Validation)
	}
	var p fit.Problem
	for _, v := range engine.Values[T]((*W)(w)) {
		p.Weights = append(p.Weights, float64(v))
	}
	layout := make([]fit.Tensor, len(tensors))
	for i, t := range tensors {
		layout[i] = fit.Tensor(t)
	}
	p.Free = fit.Free(layout, p.Weights)
	p.Train, p.Held = fit.Split(len(xs), options.Validation, options.Seed, nil)

	p.Bounds = boundsOf(w, layout)
	var err error
	if p.RowWeights, err = errorBarWeights(options.Sigma, len(xs)); err != nil {
		return Result{}, err
	}
	if options.Optimizer == LM && len(xs) > 0 {
		if p.Scales, err = lossScales[M, W, X, Y, T](w, xs); err != nil {
			return Result{}, err
		}
	}

	e := engine.Bind[M, W, X, Y, T](w)
	defer e.Close()
	e.UseRows(xs, targets)
	outcome, err := fit.Run(ctx, e, p, options.internal())
	if err != nil {
		return Result{}, err
	}
	return newResult(outcome, layout, p), nil
}
