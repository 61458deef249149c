package forecast

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const (
	fewestLags = 24
	denseLags  = 400 // beyond these, only the lags around the seasons are taken
)

// Needed is the fewest values of a series that lags can be proposed for: a few lags, and two forecasts' rows that do not overlap.
func Needed(steps int) int { return 3*steps + 12 }

// Propose chooses how to forecast so many steps, and the features of the calendar if the series have dates.
// The longest series must have what is Needed.
func Propose(all []*Series, every desc.Spacing, steps int) (*desc.Forecast, []calendar.Feature) {
	all = slices.DeleteFunc(slices.Clone(all), func(s *Series) bool { return len(s.Values) < Needed(steps) })
	slices.SortStableFunc(all, func(a, b *Series) int { return len(b.Values) - len(a.Values) })
	length := len(all[len(all)/2].Values)
	room := (length - 2*steps) / 3 // the longest lag that leaves enough to learn from
	seasons := slices.DeleteFunc(seasonsOf(all[0], every), func(season int) bool { return season > room })
	f := &desc.Forecast{Every: every, Lags: lagsFor(seasons, steps, room), Relative: differInScale(all)}
	if seasons != nil {
		f.Season = bestToRepeat(all[0], seasons)
	}
	return f, featuresFor(every, length)
}

// seasonsOf lists the cycles of the calendar that lags can span, and any that the values show where a step is a week or more.
// The calendar's features stand for a year of shorter steps.
func seasonsOf(s *Series, every desc.Spacing) (seasons []int) {
	const longest = 2100 // steps; a week by five minutes
	step, cycles := every.Count*seconds[every.Unit], []float64{day, week}
	if step >= week {
		cycles = []float64{year}
	}
	for _, cycle := range cycles {
		if steps := math.Round(cycle / step); steps >= 2 && steps <= longest {
			seasons = append(seasons, int(steps))
		}
	}
	if seasons != nil && step < week {
		return seasons
	}
	if period := periodOf(s.Values); period > 0 && (seasons == nil || period > 2*seasons[0]) {
		seasons = append(seasons, period)
	}
	return seasons
}

// periodOf is the lag at which the autocorrelation comes back highest after a dip, or 0. A straight trend is taken off first.
func periodOf(values []float64) (period int) {
	const looked, longest, distinct = 20_000, 1000, 0.2
	values = values[max(0, len(values)-looked):]
	values = values[slices.IndexFunc(values, func(v float64) bool { return !math.IsNaN(v) }):]
	places, rests := make([]float64, len(values)), make([]float64, len(values))
	for i, v := range values {
		places[i], rests[i] = float64(i), v
		if math.IsNaN(v) {
			rests[i] = rests[i-1]
		}
	}
	intercept, slope := stat.LinearRegression(places, rests, nil, false)
	floats.AddScaled(rests, -slope, places)
	floats.AddConst(-intercept, rests)
	variance := floats.Dot(rests, rests)
	lowest, highest := 1.0, max(distinct, 3/math.Sqrt(float64(len(values))))
	for lag := 1; lag <= min(longest, len(values)/3); lag++ {
		correlation := floats.Dot(rests[lag:], rests[:len(rests)-lag]) / variance
		lowest = min(lowest, correlation)
		if nearBest := lag < period*3/2; correlation > lowest+distinct && (correlation > highest+0.05 || correlation > highest && (nearBest || period == 0)) {
			period, highest = lag, correlation
		}
	}
	return period
}

// lagsFor reaches back two of the longest season, and twice as far as the forecast reaches ahead.
func lagsFor(seasons []int, steps, room int) cells.Lags {
	reach := max(fewestLags, 2*steps)
	for _, season := range seasons {
		reach = max(reach, 2*season, min(8*season, 2*fewestLags+season))
	}
	reach = min(reach, room)
	if reach <= denseLags {
		return cells.Lags{{1, reach}}
	}
	// A step ahead lies whole seasons after these, and so does the latest value.
	lags, before := cells.Lags{{1, denseLags / 2}}, min(steps, denseLags/4)
	var ends []int
	for _, season := range seasons {
		ends = append(ends, season, 2*season)
	}
	slices.Sort(ends)
	for _, end := range ends {
		last, span := &lags[len(lags)-1], [2]int{end - before + 1, min(end+fewestLags, room)}
		switch {
		case end > room:
		case span[0] <= last[1]+1:
			last[1] = max(last[1], span[1])
		default:
			lags = append(lags, span)
		}
	}
	return lags
}

// bestToRepeat is the season whose repeat has the least error. A longer one must be clearly better.
func bestToRepeat(s *Series, seasons []int) (best int) {
	least := math.Inf(1)
	for _, season := range seasons {
		if miss := meanChange(s.Values, season); best == 0 || miss < 0.97*least {
			best, least = season, miss
		}
	}
	return best
}

// meanChange is the mean distance between known values that are so many steps apart.
func meanChange(values []float64, steps int) float64 {
	sum, count := 0.0, 0.0
	for i := steps; i < len(values); i++ {
		if change := math.Abs(values[i] - values[i-steps]); !math.IsNaN(change) {
			sum, count = sum+change, count+1
		}
	}
	return sum / count
}

// differInScale reports whether the series, or their early and late parts, move several times as much where they are larger.
func differInScale(all []*Series) bool {
	type scale struct{ level, change float64 }
	var scales []scale
	for _, s := range all {
		for part := range slices.Chunk(s.Values, (len(s.Values)+2)/3) {
			known := slices.DeleteFunc(slices.Clone(part), math.IsNaN)
			if len(known) > 0 && slices.Min(known) < 0 {
				return false
			} else if change := meanChange(known, 1); change > 0 {
				scales = append(scales, scale{stat.Mean(known, nil), change})
			}
		}
	}
	if scales == nil {
		return false
	}
	slices.SortFunc(scales, func(a, b scale) int { return cmp.Compare(a.level, b.level) })
	small, large := scales[len(scales)/10], scales[len(scales)-1-len(scales)/10]
	return large.level > 2*small.level && large.change > 2*small.change
}

// featuresFor gives the shortest cycle of the calendar that is longer than a step, and the others that the series go round twice.
func featuresFor(every desc.Spacing, length int) (features []calendar.Feature) {
	step := every.Count * seconds[every.Unit]
	for i, cycle := range []float64{day, week, year} {
		if cycle > step && (features == nil || step*float64(length) >= 2*cycle) || cycle == year && features == nil {
			features = append(features, []calendar.Feature{calendar.Hour, calendar.Weekday, calendar.Year}[i])
		}
	}
	return features
}
