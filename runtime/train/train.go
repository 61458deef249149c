// Package train fits the weights of any package that nngen has generated.
//
//	w := model.New(1)
//	result, err := train.Fit(ctx, w, model.Tensors, xs, targets, train.Options{Validation: 0.1})
//
// The same weights, rows and options give the same result to the bit, on any number of cores.
package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/holdout"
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
// the objective grows without bound, or never falls and ends nearer to that of untrained weights.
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
	p := fit.Problem{Weights: appendValues[T](nil, (*W)(w))}
	layout := layoutOf(tensors)
	p.Free = fit.Free(layout, p.Weights)
	p.Train, p.Held = split[T](xs, targets, options)

	p.Bounds = boundsOf(w, layout)
	var err error
	p.RowWeights, err = errorBarWeights(options.Sigma, len(xs))
	if err != nil {
		return Result{}, err
	}
	switch model, ok := any(w).(forwarder[X, Y]); {
	case ok && len(xs) > 0 && (options.Optimizer == LM || len(p.Free) <= fit.MostParameters):
		p.Scales = lossScales[M, W, X, Y, T](w, model, xs)
	case !ok && options.Optimizer == LM:
		return Result{}, errors.New(`the package was generated without "forward": add it to the description's generate list`)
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

func layoutOf[N Tensor](tensors []N) []fit.Tensor {
	layout := make([]fit.Tensor, len(tensors))
	for i, t := range tensors {
		layout[i] = fit.Tensor(t)
	}
	return layout
}

// split holds out the validation share.
func split[T engine.Float, X, Y any](xs []X, targets []Y, options Options) (train, held []int) {
	if options.Validation == 0 {
		for row := range xs {
			train = append(train, row)
		}
		return train, nil
	}
	rows := holdout.NewTable(slices.Repeat([]int{1}, len(engine.Values[T](new(X)))))
	var x, target []float64
	for i := range xs {
		x, target = appendValues[T](x[:0], &xs[i]), appendValues[T](target[:0], &targets[i])
		rows.Add(x, target)
	}
	parts := rows.Steady(options.Validation, options.Seed)
	return parts.Train, parts.Held
}

func appendValues[T engine.Float, A any](values []float64, array *A) []float64 {
	for _, v := range engine.Values[T](array) {
		values = append(values, float64(v))
	}
	return values
}
