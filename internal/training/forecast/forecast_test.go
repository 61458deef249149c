package forecast

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

func TestTheCalendarGoesOn(t *testing.T) {
	for _, c := range []struct{ dates, every, next string }{
		{"2023-10-31 2023-11-30 2023-12-31", "1 month", "2024-01-31 2024-02-29"},
		{"2023-01-01 2023-04-01 2023-07-01", "3 months", "2023-10-01 2024-01-01"},
		{"2021-01-01 2022-01-01 2023-01-01", "12 months", "2024-01-01 2025-01-01"},
		{"2024-01-01 2024-01-29 2024-02-26", "28 days", "2024-03-25 2024-04-22"},
		{"2024-01-05 2024-01-08 2024-01-09 2024-01-10 2024-01-11", "1 weekday", "2024-01-12 2024-01-15"},
		{"2024-02-28 2024-02-24 2024-02-25 2024-02-26", "1 day", "2024-02-29 2024-03-01"},
	} {
		var track table.Track
		for date := range strings.FieldsSeq(c.dates) {
			at, _ := time.Parse(time.DateOnly, date)
			track.Points = append(track.Points, table.Point{Time: at})
		}
		tracks := &table.Tracks{Tracks: []table.Track{track}}
		every := Spacing(tracks)
		all, _, err := Arrange(tracks, "date", every)
		if err != nil {
			t.Fatal(err)
		}
		frame, end := Frame{Forecast: &desc.Forecast{Every: every}}, Origin{all[0], len(all[0].Values)}
		if next := frame.Time(end, 0) + " " + frame.Time(end, 1); every.String() != c.every || next != c.next {
			t.Errorf("%s: every %v, then %s; want %s, then %s", c.dates, every, next, c.every, c.next)
		}
	}
}

func TestASeasonIsFoundWithoutAClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, period := range []int{0, 5, 17, 60} {
		s := &Series{}
		for i := range 900 {
			s.Values = append(s.Values, 0.01*float64(i)+random.NormFloat64())
			if period > 0 {
				s.Values[i] += 5 * math.Sin(2*math.Pi*float64(i)/float64(period))
			}
		}
		if f, _ := Propose([]*Series{s}, desc.Spacing{}, 3); f.Season != period || f.Lags.Reach() < 2*period {
			t.Errorf("a period of %d gave %+v", period, f)
		}
	}
}

// The values are those of scikit-learn's Ridge(alpha=2), with sample_weight.
func TestRidge(t *testing.T) {
	m := NewMoments(2, 1)
	for _, row := range [][]float64{{1, 0, 2, 1}, {2, 1, 3, 2}, {3, 5, 1, 1}, {4, 2, 7, 0.5}, {0, 1, -1, 1}} {
		m.Add(row[:2], row[2:3], row[3])
	}
	got := Sum(m).Solve([]float64{2, 2}).RawMatrix().Data
	if want := []float64{0.497465605, 1.484431571, -0.675597393}; !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGapIsBridgedFromThePastAlone(t *testing.T) {
	nan := math.NaN()
	frame := Frame{Forecast: &desc.Forecast{Lags: [][2]int{{1, 3}, {5, 6}}}}
	x := make([]float64, 5)
	frame.Inputs(x, Origin{&Series{Values: []float64{1, 2, nan, nan, 8, nan, 100}}, 6})
	if got := fmt.Sprint(x); got != "[8 8 6 2 1]" {
		t.Errorf("got %s", got)
	}
}
