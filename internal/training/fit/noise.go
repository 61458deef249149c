package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// eachWhitened visits the blocks of J, each with its product JW, whose columns are orthonormal.
// Row i of a block is one of the target i modulo their number.
func (l *levenbergMarquardt) eachWhitened(ctx context.Context, a *analysis, visit func(block, whitened *mat.Dense)) error {
	var block, whitened mat.Dense
	return l.jacobian.each(ctx, func(raw blas64.General, _ int) {
		block.SetRawMatrix(raw)
		whitened.Reset()
		whitened.Mul(&block, a.inverse)
		visit(&block, &whitened)
	})
}

// shareFreedom charges each target for the parameters by its rows' leverage: fully for its own, and in part for shared ones.
func (l *levenbergMarquardt) shareFreedom(ctx context.Context, a *analysis) error {
	params, targets := len(l.params), len(a.targets)
	if targets == 1 {
		a.targets[0].DegreesOfFreedom = float64(l.DegreesOfFreedom(1))
		return nil
	}
	a.effects = mat.NewDense(targets, params, nil)
	leverages := slices.Repeat([]float64{0x1p-52}, targets) // so that targets without any share alike
	err := l.eachWhitened(ctx, a, func(block, whitened *mat.Dense) {
		for i := range block.RawMatrix().Rows {
			leverages[i%targets] += floats.Dot(whitened.RawRowView(i), whitened.RawRowView(i))
			effects := a.effects.RawRowView(i % targets)
			for k, slope := range block.RawRowView(i) {
				effects[k] += slope * slope
			}
		}
	})
	if err != nil {
		return err
	}
	for k, leverage := range leverages {
		const steps = 1e4 // coarse enough that rounding leaves a whole number whole
		a.targets[k].DegreesOfFreedom = float64(l.Observations(k)) - math.Round(steps*float64(params)*leverage/floats.Sum(leverages))/steps
	}
	return nil
}

// variance is that of a weighted residual of a target.
func (a *analysis) variance(target int) float64 {
	if a.oneNoise {
		var all Residuals
		for _, t := range a.targets {
			all.SumOfSquares, all.DegreesOfFreedom = all.SumOfSquares+t.SumOfSquares, all.DegreesOfFreedom+t.DegreesOfFreedom
		}
		return all.Variance()
	}
	return a.targets[target].Variance() * a.weights[target] * a.weights[target]
}

// varianceAround is the mean variance of the residuals on which a parameter acts.
func (a *analysis) varianceAround(param int) float64 {
	if a.effects == nil {
		return a.variance(0)
	}
	sum, total := 0.0, 0.0
	for k := range a.targets {
		if effect := a.effects.At(k, param); effect > 0 {
			sum, total = sum+effect*a.variance(k), total+effect
		}
	}
	return sum * reciprocal(total)
}

// spread gives a factor of the covariance (JᵀJ)⁻¹ JᵀVJ (JᵀJ)⁻¹, where V has the variance of each residual.
// That holds whatever weights the targets had. A term of the penalty is as noisy as its parameter's targets.
func (l *levenbergMarquardt) spread(ctx context.Context, a *analysis) (*mat.Dense, error) {
	deviation := func(variance float64) float64 {
		if math.IsNaN(variance) { // the parameters that it would reach get no error
			return 0
		}
		return math.Sqrt(variance)
	}
	factor := new(mat.Dense)
	if len(a.targets) == 1 {
		factor.Scale(deviation(a.variance(0)), a.inverse)
		return factor, nil
	}
	l.system.reset(0)
	err := l.eachWhitened(ctx, a, func(_, whitened *mat.Dense) {
		for i := range whitened.RawMatrix().Rows {
			floats.Scale(deviation(a.variance(i%len(a.targets))), whitened.RawRowView(i))
		}
		l.system.add(whitened.RawMatrix())
	})
	if err != nil {
		return nil, err
	}
	return factor, await(ctx, func() {
		if l.ridge > 0 {
			terms := mat.DenseCopyOf(a.inverse)
			for k := range l.params {
				floats.Scale(l.ridge*deviation(a.varianceAround(k)), terms.RawRowView(k))
			}
			l.system.add(terms.RawMatrix())
		}
		lengths := l.system.normalize()
		l.system.factor(0)
		root := mat.DenseCopyOf(l.system.upper())
		for k := range lengths {
			floats.Mul(root.RawRowView(k), lengths)
		}
		factor.Mul(a.inverse, root.T())
	})
}

// weighs reports whether targets may get weights. A penalty and held rows go with the loss as it is stated.
func (l *levenbergMarquardt) weighs() bool {
	return len(l.weights) > 1 && len(l.params) <= MostParameters && l.ridge == 0 && len(l.Held) == 0 && l.WeightInputs <= 1
}

// reweigh makes each target count inversely to its variance, as the residuals at a standstill show it.
// Else the noisiest would decide the parameters that they share, and hide the others' last digits.
// It returns stop if the weights stay, and else no reason.
func (l *levenbergMarquardt) reweigh(ctx context.Context, stop Stop) (Stop, error) {
	const mostRounds, tolerance = 20, 1e-3
	if !l.weighs() || l.weighed == mostRounds {
		return stop, nil
	}
	a, err := l.analyze(ctx)
	if err != nil {
		return "", err
	}
	variances := make([]float64, len(a.targets))
	for k, t := range a.targets {
		// An exact target must not weigh so much that its rounding hides the others.
		size := 0.0
		for i, effect := range a.effects.RawRowView(k) {
			size = math.Hypot(size, math.Sqrt(effect)*l.params[i]/l.weights[k])
		}
		t.SumOfSquares = max(t.SumOfSquares, math.Pow(l.epsilon(), 1.5)*size*size)
		variances[k] = t.Variance()
		if t.DegreesOfFreedom < 1 || !finite(1/variances[k]) {
			return stop, nil
		}
	}
	if l.weighed == 0 && !unequal(variances, a.targets) {
		return stop, nil
	}
	weights, most := make([]float64, len(variances)), slices.Max(variances)
	for k, variance := range variances {
		weights[k] = math.Sqrt(most / variance)
	}
	if floats.EqualApprox(weights, l.weights, tolerance) {
		return stop, nil
	}
	copy(l.weights, weights)
	l.weighed++
	return "", nil
}

// unequal is Bartlett's test of whether variances differ by more than chance. Weights from a few rows
// are themselves noisy, and would make a fit of targets that are alike worse.
func unequal(variances []float64, targets []Residuals) bool {
	const chance = 0.01
	var freedom, squares, logs, reciprocals float64
	for k, t := range targets {
		freedom += t.DegreesOfFreedom
		squares += t.DegreesOfFreedom * variances[k]
		logs += t.DegreesOfFreedom * math.Log(variances[k])
		reciprocals += 1 / t.DegreesOfFreedom
	}
	others := float64(len(targets) - 1)
	statistic := (freedom*math.Log(squares/freedom) - logs) / (1 + (reciprocals-1/freedom)/(3*others))
	return distuv.ChiSquared{K: others}.Survival(statistic) < chance
}

// sumsOfSquares gives that of each of so many targets, whose residuals take turns.
func sumsOfSquares(residuals []float64, targets int) []float64 {
	sums := make([]float64, targets)
	for i, r := range residuals {
		sums[i%targets] += r * r
	}
	return sums
}

// leastShare is the least of the targets' sums of squares, over their mean. A target that is met exactly has nothing to gain.
func leastShare(residuals []float64, targets int) float64 {
	sums, least := sumsOfSquares(residuals, targets), 1.0
	for _, sum := range sums {
		if sum > 0 {
			least = min(least, sum*float64(targets)/floats.Sum(sums))
		}
	}
	return least
}
