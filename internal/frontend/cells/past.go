package cells

import "math"

// Lags are ranges of steps into the past, each from its first to its last. They ascend, and the latest value is at 1.
type Lags [][2]int

// Reach is the length of the past that the lags need.
func (l Lags) Reach() int { return l[len(l)-1][1] }

// Count is the number of lags.
func (l Lags) Count() (count int) {
	for _, span := range l {
		count += span[1] - span[0] + 1
	}
	return count
}

// Window sums up the values that a forecast was made from.
type Window struct {
	Unit   float64 // what they were divided by
	Spread float64 // the mean change from one to the next, by which a band widens
	Usable bool    // the past is long enough, and at least half of the values are known
}

// ReadPast puts the values at the lags in x, if relative then divided by their mean size.
// A NaN is a gap: it is bridged by a straight line, or at an end of the lags' reach by the nearest value.
func ReadPast[T float32 | float64](x []T, past []float64, lags Lags, relative bool) Window {
	if len(past) < lags.Reach() {
		return Window{}
	}
	past = past[len(past)-lags.Reach():]
	var size, change float64
	count, known, before, after := 0, 0, len(past), len(past)
	for _, span := range lags {
		var later float64
		for lag := span[0]; lag <= span[1]; lag++ {
			at := len(past) - lag
			v := past[at]
			if math.IsNaN(v) {
				if at < before {
					before, after = gapAround(past, at)
				}
				v = bridge(past, before, at, after)
			} else {
				known++
			}
			if lag > span[0] {
				change += math.Abs(v - later)
			}
			x[count], size, later = T(v), size+math.Abs(v), v
			count++
		}
	}
	w := Window{Unit: 1, Spread: change / float64(max(1, count-len(lags))), Usable: 2*known >= count}
	if relative && size > 0 {
		w.Unit = size / float64(count)
		for i := range x[:count] {
			x[i] /= T(w.Unit)
		}
	}
	return w
}

// Bridged is the value at a place or, in a gap, what ReadPast would put there.
func Bridged(values []float64, at int) float64 {
	if !math.IsNaN(values[at]) {
		return values[at]
	}
	before, after := gapAround(values, at)
	return bridge(values, before, at, after)
}

// gapAround gives the places of the known values on both sides of a gap. Either may be just outside.
func gapAround(values []float64, at int) (before, after int) {
	before, after = at, at
	for before >= 0 && math.IsNaN(values[before]) {
		before--
	}
	for after < len(values) && math.IsNaN(values[after]) {
		after++
	}
	return before, after
}

func bridge(values []float64, before, at, after int) float64 {
	switch {
	case before < 0 && after == len(values):
		return math.NaN()
	case before < 0:
		return values[after]
	case after == len(values):
		return values[before]
	}
	return values[before] + (values[after]-values[before])*float64(at-before)/float64(after-before)
}
