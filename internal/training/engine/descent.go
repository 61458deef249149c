package engine

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	adamMeanDecay   = 0.9
	adamSquareDecay = 0.999
	adamEpsilon     = 1e-8
	// Where a gradient stays zero, as behind a dead relu, running means and penalised weights decay
	// into the denormal numbers, on which arithmetic is many times slower. Values below negligible are
	// cleared so often that a decay of a half in each step cannot get there, nor can their squares
	// at Adam's rate.
	negligible = 1e-15
	flushEvery = 32
)

// span is a run of consecutive numbers.
type span struct{ start, end int }

// spansOf also starts a new span wherever the scale of the rate changes.
func spansOf(numbers []int, rateScales map[int]float64) (spans []span) {
	for _, i := range numbers {
		if last := len(spans) - 1; last >= 0 && spans[last].end == i && rateScales[i] == rateScales[i-1] {
			spans[last].end++
		} else {
			spans = append(spans, span{i, i + 1})
		}
	}
	return spans
}

// descent is the state of a first-order rule: its place in the epoch, and its running means.
type descent[T Float] struct {
	Setup
	random       *rand.Rand
	spans        []span // Free, in runs
	order        []int  // of the examples
	size         int    // the most examples in a step
	place, steps int
	loss         float64 // of the epoch so far
	mean, square []T     // of the gradient, indexed as the weights are

	reach   []Bound   // Bounds, as they hold for the next step
	steep   []int     // the indices of the weights that have a bound without a finite slope
	steepAt map[int]T // and that bound
}

func newDescent[T Float](setup Setup, examples []int, batch int) *descent[T] {
	if setup.Rule == NoRule {
		return nil
	}
	size := 0
	if len(setup.Free) > 0 {
		size = slices.Max(setup.Free) + 1
	}
	return &descent[T]{
		Setup:   setup,
		random:  rand.New(rand.NewPCG(setup.Seed, 1)),
		spans:   spansOf(setup.Free, setup.RateScales),
		order:   slices.Clone(examples),
		size:    batch,
		mean:    make([]T, size),
		square:  make([]T, size),
		reach:   slices.Clone(setup.Bounds),
		steepAt: map[int]T{},
	}
}

// nextBatch returns the examples of the next step. The batches of an epoch differ in size by at most one,
// since a small last batch would end each epoch on its noisiest step.
func (d *descent[T]) nextBatch() (batch []int, epochEnd bool) {
	if d.place == 0 {
		d.loss = 0
		d.random.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
	}
	left := len(d.order) - d.place
	batches := (left + d.size - 1) / d.size
	batch = d.order[d.place:][:left/batches]
	d.place = (d.place + len(batch)) % len(d.order)
	return batch, d.place == 0
}

// step updates w from g, the summed gradient of some rows.
func (d *descent[T]) step(w, g []T, rows int, rate float64) {
	d.steps++
	d.tether(w, g)
	objective := slope[T]{
		ofGradient: T(d.ErrorShare / float64(rows)),
		ofWeight:   T(2 * d.Penalty / float64(len(d.Train))),
	}
	if d.Rule == Adam {
		// The correction for starting the means at zero is folded into the rate and epsilon.
		t := float64(d.steps)
		correction := math.Sqrt(1 - math.Pow(adamSquareDecay, t))
		rate, epsilon := T(rate*correction/(1-math.Pow(adamMeanDecay, t))), T(adamEpsilon*correction)
		for _, s := range d.spans {
			adam(w[s.start:s.end], g[s.start:], d.mean[s.start:], d.square[s.start:], objective, rate*d.rateScale(s), epsilon)
		}
	} else {
		for _, s := range d.spans {
			deltaRule(w[s.start:s.end], g[s.start:], d.mean[s.start:], objective, T(rate)*d.rateScale(s), T(d.Momentum))
		}
	}
	if d.steps%flushEvery == 0 {
		flush(d.mean, negligible)
		flush(d.square, negligible*negligible)
		if d.Penalty > 0 {
			for _, s := range d.spans {
				flush(w[s.start:s.end], negligible)
			}
		}
	}
	for _, b := range d.reach {
		w[b.Index] = min(max(w[b.Index], T(b.Min)), T(b.Max))
	}
}

// findSteep tries the few bounds of a formula before the first step, which could circle near one without ever meeting it.
func (d *descent[T]) findSteep(w []T, gradient func() []T) {
	const most = 64
	if len(d.Bounds) > most {
		return
	}
	for _, b := range d.Bounds {
		start := w[b.Index]
		for _, end := range []float64{b.Min, b.Max} {
			if !math.IsInf(end, 0) {
				w[b.Index] = T(end)
				d.noteSteep(b, w, gradient())
			}
		}
		w[b.Index] = start
	}
}

// noteSteep reports, and remembers, that a weight lies on a bound where its slope is not finite, as that of a root is at zero.
func (d *descent[T]) noteSteep(b Bound, w, g []T) bool {
	i := b.Index
	if w[i] != T(b.Min) && w[i] != T(b.Max) || math.Abs(float64(g[i])) <= math.MaxFloat64 {
		return false
	}
	if _, known := d.steepAt[i]; !known {
		d.steep = append(d.steep, i)
	}
	d.steepAt[i] = w[i]
	return true
}

// tether lets a step at most double a weight's distance from a steep bound, whose slope would fling it far off.
func (d *descent[T]) tether(w, g []T) {
	for k, b := range d.Bounds {
		i := b.Index
		if d.noteSteep(b, w, g) {
			g[i], d.mean[i] = 0, 0
		}
		if end, steep := d.steepAt[i]; steep {
			distance := 2 * math.Abs(float64(w[i]-end))
			d.reach[k].Min, d.reach[k].Max = max(b.Min, float64(end)-distance), min(b.Max, float64(end)+distance)
		}
	}
}

func (d *descent[T]) rateScale(s span) T { return T(cmp.Or(d.RateScales[s.start], 1)) }

// slope makes the objective's derivative from a weight and its summed gradient.
type slope[T Float] struct{ ofGradient, ofWeight T }

func deltaRule[T Float](w, g, velocity []T, by slope[T], rate, momentum T) {
	g, velocity = g[:len(w)], velocity[:len(w)]
	for i := range w {
		v := momentum*velocity[i] + by.ofGradient*g[i] + by.ofWeight*w[i]
		velocity[i] = v
		w[i] -= rate * v
	}
}

func adam[T Float](w, g, mean, square []T, by slope[T], rate, epsilon T) {
	g, mean, square = g[:len(w)], mean[:len(w)], square[:len(w)]
	for i := range w {
		d := by.ofGradient*g[i] + by.ofWeight*w[i]
		m := adamMeanDecay*mean[i] + (1-adamMeanDecay)*d
		s := adamSquareDecay*square[i] + (1-adamSquareDecay)*d*d
		mean[i], square[i] = m, s
		w[i] -= rate * m / (T(math.Sqrt(float64(s))) + epsilon)
	}
}

func flush[T Float](values []T, below T) {
	for i, v := range values {
		if math.Abs(float64(v)) < float64(below) {
			values[i] = 0
		}
	}
}
