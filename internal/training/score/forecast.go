package score

import (
	"fmt"
	"io"
	"math"

	"github.com/nngen-go/nngen/internal/training/scaling"
)

// Ahead is what a Row has besides, if it is one value of a forecast.
type Ahead struct {
	Step           int     // from 0
	Spread, Margin float64 // of the past, and half the width of the band
	Last, Season   float64 // the answers of repeating the last value, and the last season
}

// forecasts sums up those values.
type forecasts struct {
	last, season scaling.Squares
	inside       int
	errors       []scaling.Squares // by step
	counts       []int
}

// ForForecast returns the empty score of a forecast of so many steps.
func ForForecast(name string, steps int) *Score {
	s := ForNumbers([]string{name})
	s.ahead = &forecasts{errors: make([]scaling.Squares, steps), counts: make([]int, steps)}
	return s
}

func (f *forecasts) add(r Row) {
	a, actual := r.Ahead, r.Targets[0]
	f.last.Add(a.Last - actual)
	f.season.Add(a.Season - actual)
	f.errors[a.Step].Add(r.Outputs[0] - actual)
	f.counts[a.Step]++
	if math.Abs(r.Outputs[0]-actual) <= a.Margin {
		f.inside++
	}
}

// naive is the RMSE of the better way to repeat the past, and what that repeats.
func (s *Score) naive() (rmse float64, repeated string) {
	last, season := s.ahead.last.RootMean(s.Rows), s.ahead.season.RootMean(s.Rows)
	if season < last {
		return season, "season"
	}
	return last, "value"
}

// Coverage is the share of a forecast's values that lie within its band.
func (s *Score) Coverage() float64 { return float64(s.ahead.inside) / float64(s.Rows) }

func (f *forecasts) byStep() (rmses []Figure) {
	for step, count := range f.counts {
		rmses = append(rmses, Figure(f.errors[step].RootOver(float64(count))))
	}
	return rmses
}

func (s *Score) writeForecast(w io.Writer) {
	baseline, repeated := s.naive()
	steps := s.ahead.byStep()
	fmt.Fprintf(w, "RMSE of %s\t%.5g\t%.5g, repeating the last %s\n", Printable(s.Targets[0].Name), s.RMSE(), baseline, repeated)
	if len(steps) > 1 {
		fmt.Fprintf(w, "at step 1\t%.5g\t\nat step %d\t%.5g\t\n", float64(steps[0]), len(steps), float64(steps[len(steps)-1]))
	}
	fmt.Fprintf(w, "within the band\t%s\t\n", percent(s.Coverage()))
}
