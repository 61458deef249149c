package engine

import "math"

// findSteep tries the few bounds of a formula before the first step, which could circle near one without ever meeting it.
func (o *Optimizer[T]) findSteep(w []T, gradient func() []T) {
	const most = 64
	if len(o.bounds) > most {
		return
	}
	for _, b := range o.bounds {
		start := w[b.Index]
		for _, end := range []float64{b.Min, b.Max} {
			if !math.IsInf(end, 0) {
				w[b.Index] = T(end)
				o.noteSteep(b, w, gradient())
			}
		}
		w[b.Index] = start
	}
}

// noteSteep reports, and remembers, that a weight lies on a bound where its slope is not finite, as that of a root is at zero.
func (o *Optimizer[T]) noteSteep(b Bound, w, g []T) bool {
	i := b.Index
	if w[i] != T(b.Min) && w[i] != T(b.Max) || math.Abs(float64(g[i])) <= math.MaxFloat64 {
		return false
	}
	if _, known := o.steepAt[i]; !known {
		o.steep = append(o.steep, i)
	}
	o.steepAt[i] = w[i]
	return true
}

// tether lets a step at most double a weight's distance from a steep bound, whose slope would fling it far off.
func (o *Optimizer[T]) tether(w, g []T) {
	for k, b := range o.bounds {
		i := b.Index
		if o.noteSteep(b, w, g) {
			g[i], o.mean[i] = 0, 0
		}
		if end, steep := o.steepAt[i]; steep {
			distance := 2 * math.Abs(float64(w[i]-end))
			o.reach[k].Min, o.reach[k].Max = max(b.Min, float64(end)-distance), min(b.Max, float64(end)+distance)
		}
	}
}
