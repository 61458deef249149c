package train_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nngen-go/nngen/runtime/internal/models/plane"
	"github.com/nngen-go/nngen/runtime/train"
)

// planeRows has outputs of very different sizes, far from zero.
func planeRows(rows int) ([]plane.Input, []plane.Output) {
	random := rand.New(rand.NewPCG(3, 4))
	xs, ys := make([]plane.Input, rows), make([]plane.Output, rows)
	for i := range xs {
		a, b := random.NormFloat64(), random.NormFloat64()
		xs[i] = plane.Input{100 + 10*a, a + b}
		ys[i] = plane.Output{5e6 + 1e4*(a+random.NormFloat64()), 1e-3 * (b + random.NormFloat64())}
	}
	return xs, ys
}

func fitPlane(t *testing.T, xs []plane.Input, ys []plane.Output, o train.Options) (*plane.Weights, train.Result) {
	t.Helper()
	w := plane.New(1)
	if err := errors.Join(train.Standardize(w, plane.Tensors, "x", xs, 0), train.Standardize(w, plane.Tensors, "y", ys, 0)); err != nil {
		t.Fatal(err)
	}
	result, err := train.Fit(t.Context(), w, plane.Tensors, xs, ys, o)
	if err != nil {
		t.Fatal(err)
	}
	return w, result
}

// standardized has a column of z-scores for each of the rows' own.
func standardized(rows [][2]float64) *mat.Dense {
	m, n := mat.NewDense(len(rows), 2, nil), float64(len(rows))
	for k := range 2 {
		var mean, variance float64
		for _, row := range rows {
			mean += row[k] / n
		}
		for _, row := range rows {
			variance += (row[k] - mean) * (row[k] - mean) / n
		}
		for i, row := range rows {
			m.Set(i, k, (row[k]-mean)/math.Sqrt(variance))
		}
	}
	return m
}

func TestAgreesWithRidgeRegression(t *testing.T) {
	const rows = 50
	xs, ys := planeRows(rows)
	x, y := standardized(xs), standardized(ys)
	for _, lambda := range []float64{1, 0.2} {
		// The columns are centred, so the biases are zero and stand apart from the weights.
		ridge := 2 * (1 - lambda) / lambda
		var inverse, weights, residuals mat.Dense
		inverse.Mul(x.T(), x)
		inverse.Add(&inverse, mat.NewDiagDense(2, []float64{ridge, ridge}))
		if err := inverse.Inverse(&inverse); err != nil {
			t.Fatal(err)
		}
		weights.Product(&inverse, x.T(), y)
		residuals.Mul(x, &weights)
		residuals.Sub(&residuals, y)
		sum := math.Pow(mat.Norm(&residuals, 2), 2)
		variance := func(unit int) float64 { return math.Pow(mat.Norm(residuals.ColView(unit), 2), 2) / (rows - 3) }

		near := func(what string, got, want, tolerance float64) {
			t.Helper()
			if !(math.Abs(got-want) <= tolerance) {
				t.Errorf("lambda %v: %s is %v, want %v", lambda, what, got, want)
			}
		}
		for _, o := range optimizers {
			_, result := fitPlane(t, xs, ys, train.Options{Optimizer: o, Lambda: lambda, Batch: rows, LearningRate: 0.2, Epochs: 2000})
			near(string(o)+"'s loss", result.Loss, sum/2/rows, 1e-3)
		}
		w, result := fitPlane(t, xs, ys, train.Options{Optimizer: train.LM, Lambda: lambda})
		s := result.LeastSquares
		if result.Stop != train.Converged || s.DegreesOfFreedom != 2*rows-6 || len(s.Params) != 6 {
			t.Fatalf("%+v with %+v", result, s)
		}
		near("the sum of the targets' sums", s.ResidualSum, s.Targets[0].ResidualSum+s.Targets[1].ResidualSum, 0)
		for unit, target := range s.Targets {
			own := 0.0
			for i := range xs {
				var y plane.Output
				w.Forward(&y, &xs[i])
				miss := y[unit] - ys[i][unit]
				own += miss * miss
			}
			near("a residual sum over that in the target's units", target.ResidualSum/own, 1, 1e-9)
			near("a target's degrees of freedom", target.DegreesOfFreedom, rows-3, 0)
		}
		for k, p := range s.Params[:4] {
			unit, input := k/2, k%2
			if want := fmt.Sprintf("y.weight[%d,%d]", unit, input); p.Name != want {
				t.Errorf("parameter %d is %s, want %s", k, p.Name, want)
			}
			near(p.Name, p.Value, weights.At(input, unit), 1e-9)
			near(p.Name+"'s error", p.StdErr, math.Sqrt(variance(unit)*inverse.At(input, input)), 1e-9)
			near(p.Name+"'s covariance", s.Covariance.At(k, k^1), variance(unit)*inverse.At(0, 1), 1e-9)
			near(p.Name+"'s row of the factor", mat.Norm(s.Factor.RowView(k), 2), p.StdErr, 1e-9)
		}
		near("a bias's error", s.Params[5].StdErr, math.Sqrt(variance(1)/(rows+ridge)), 1e-9)
	}
}

func TestErrorBarsAreInTheTargetsUnits(t *testing.T) {
	xs, ys := planeRows(30)
	var sigmas []float64
	for i := range xs {
		sigmas = append(sigmas, float64(1+i%3))
	}
	w, result := fitPlane(t, xs, ys, train.Options{Optimizer: train.LM, Sigma: sigmas})
	var chiSquare float64
	for i := range xs {
		var y plane.Output
		w.Forward(&y, &xs[i])
		miss := (y[1] - ys[i][1]) / sigmas[i]
		chiSquare += miss * miss
	}
	if got := result.LeastSquares.Targets[1].ResidualSum; !(math.Abs(got/chiSquare-1) < 1e-9) {
		t.Errorf("χ² is %v, want %v", got, chiSquare)
	}
}

func TestConstantColumnIsUndetermined(t *testing.T) {
	xs, ys := planeRows(30)
	for i := range xs {
		xs[i][1] = 0.1
	}
	_, result := fitPlane(t, xs, ys, train.Options{Optimizer: train.LM})
	for _, p := range result.LeastSquares.Params {
		undetermined := strings.HasSuffix(p.Name, ",1]")
		if math.IsInf(p.StdErr, 1) != undetermined || math.IsNaN(p.StdErr) {
			t.Errorf("%+v", p)
		}
	}
}

func TestFewerResidualsThanParameters(t *testing.T) {
	xs, ys := planeRows(2)
	_, result := fitPlane(t, xs, ys, train.Options{Optimizer: train.LM})
	if s := result.LeastSquares; s.ResidualSum > 1e-20 || s.DegreesOfFreedom != -2 || !math.IsNaN(s.Params[0].StdErr) {
		t.Errorf("%+v", s)
	}
}

func TestStandardizeRefuses(t *testing.T) {
	xs, _ := planeRows(5)
	w := plane.New(1)
	for want, err := range map[string]error{
		`named "z"`:       train.Standardize(w, plane.Tensors, "z", xs, 0),
		"no rows":         train.Standardize(w, plane.Tensors, "x", xs[:0], 0),
		"begin at 1":      train.Standardize(w, plane.Tensors, "x", xs, 1),
		"value 1 of some": train.Standardize(w, plane.Tensors, "x", append(xs, plane.Input{0, math.Inf(1)}), 0),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || *w != *plane.New(1) {
			t.Errorf("got the error %v, want %q and unchanged weights", err, want)
		}
	}
}
