package fit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// lines is two targets, w[0] + w[1]·x and w[2] + w[1]·x, which share their slope.
type lines [3]float64

type pair = [2]float64

func (w *lines) Trainable() []float64 { return w[:] }

func (w *lines) at(x *scalar) pair { return pair{w[0] + w[1]*x[0], w[2] + w[1]*x[0]} }

func (w *lines) Loss(x *scalar, target *pair) float64 {
	y := w.at(x)
	return math.Pow(floats.Distance(y[:], target[:], 2), 2) / 2
}

func (w *lines) ForwardBatch(ys []pair, xs []scalar) {
	for i := range xs {
		ys[i] = w.at(&xs[i])
	}
}

func (w *lines) JacobianW(j []lines, y *pair, x *scalar) {
	*y, j[0], j[1] = w.at(x), lines{1, x[0], 0}, lines{0, x[0], 1}
}

func (w *lines) GradientBatch(g *lines, xs []scalar, targets []pair) (loss float64) {
	clear(g[:])
	for i := range xs {
		var j [2]lines
		var y pair
		w.JacobianW(j[:], &y, &xs[i])
		for k := range y {
			floats.AddScaled(g[:], y[k]-targets[i][k], j[k][:])
		}
		loss += w.Loss(&xs[i], &targets[i])
	}
	return loss
}

const lineRows = 21

// lineRowsOf poses rows at x from −1 to 1, whose noise grows along them if they have error bars.
func lineRowsOf(t *testing.T, random *rand.Rand, noise pair, bars bool) (engine.Engine, Problem) {
	truth, p := lines{1, 2, 3}, Problem{Weights: make([]float64, 3), Free: []int{0, 1, 2}, Scales: []float64{1, 1}}
	var xs []scalar
	var ys []pair
	for i := range lineRows {
		x, bar := scalar{float64(i)/10 - 1}, 1.0
		if bars {
			bar += float64(i)
			p.RowWeights = append(p.RowWeights, 1/(bar*bar))
		}
		y := truth.at(&x)
		for k := range y {
			y[k] += noise[k] * bar * random.NormFloat64()
		}
		xs, ys, p.Train = append(xs, x), append(ys, y), append(p.Train, i)
	}
	e := engine.Bind(new(lines))
	t.Cleanup(e.Close)
	e.UseRows(xs, ys)
	return e, p
}

func fitLines(t *testing.T, random *rand.Rand, noise pair, bars bool, o Options) ([]float64, *LeastSquares) {
	t.Helper()
	e, p := lineRowsOf(t, random, noise, bars)
	o.Optimizer = LM
	result := mustRun(t, e, p, o)
	if result.Stop != Converged {
		t.Fatalf("%+v", result)
	}
	return p.Weights, result.LeastSquares
}

// Over many experiments, each parameter scatters by its standard error, and each noise is found.
func TestTheErrorsOfTargetsThatShareAParameter(t *testing.T) {
	const experiments = 400
	for name, c := range map[string]struct {
		noise pair
		bars  bool
		Options
	}{
		"alike":          {noise: pair{1, 1}},
		"a little apart": {noise: pair{1, 1.7}},
		"far apart":      {noise: pair{1e-3, 1e3}},
		"error bars":     {noise: pair{1e-3, 1}, bars: true},
		"in blocks":      {noise: pair{1e-3, 1}, Options: Options{blockEntries: 30}},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var values [3][]float64
			var claimed [3]float64
			var noise pair
			for range experiments {
				w, s := fitLines(t, random, c.noise, c.bars, c.Options)
				for k := range w {
					values[k] = append(values[k], w[k])
					claimed[k] += s.StdErrs[k] * s.StdErrs[k] / experiments
				}
				for k, target := range s.Targets {
					noise[k] += target.Variance() / experiments
				}
			}
			for k := range values {
				if got, want := math.Sqrt(claimed[k]), stat.StdDev(values[k], nil); !(math.Abs(got/want-1) < 0.12) {
					t.Errorf("parameter %d has the error %g, but scatters by %g", k, got, want)
				}
			}
			if got := []float64{math.Sqrt(noise[0]), math.Sqrt(noise[1])}; !(digits(got, c.noise[:]) > 1.5) {
				t.Errorf("the noise is %v, want %v", got, c.noise)
			}
		})
	}
}

func TestTheQuietTargetDecidesASharedParameter(t *testing.T) {
	for _, quiet := range []float64{1e-6, 0} {
		w, s := fitLines(t, rand.New(rand.NewPCG(3, 4)), pair{quiet, 10}, false, Options{})
		if !s.Weighted || math.Abs(w[1]-2) > 1e-5 || s.Targets[0].DegreesOfFreedom != lineRows-2 || s.Targets[1].DegreesOfFreedom != lineRows-1 {
			t.Errorf("with the noise %g: %v and %+v", quiet, w, s)
		}
	}
	if _, s := fitLines(t, rand.New(rand.NewPCG(3, 4)), pair{1, 1}, false, Options{}); s.Weighted {
		t.Error("targets that are alike were weighted")
	}
}

func TestALargeTargetDoesNotVouchForASmallOne(t *testing.T) {
	for _, o := range []Options{{Optimizer: LBFGS}, {Optimizer: Adam, Patience: 3, LearningRate: 1e-14}} {
		e, p := lineRowsOf(t, rand.New(rand.NewPCG(5, 6)), pair{1e-3, 1e5}, false)
		p.Weights, p.Free = []float64{0, 2, 3}, p.Free[:1]
		if result := mustRun(t, e, p, o); result.Stop == Converged && math.Abs(p.Weights[0]-1) > 1e-3 {
			t.Errorf("%s claims to have converged at %v", o.Optimizer, p.Weights)
		}
	}
}
