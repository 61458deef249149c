package table

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

const (
	reservoirRows = 2000
	leastJudged   = 20 // rows; fewer do not show what is usual
)

// reservoir is a fair sample of the rows so far, in random order.
type reservoir struct {
	rows       [][]string
	room, seen int
	random     *rand.Rand
}

func (s *reservoir) add(row []string) {
	s.seen++
	at := s.random.IntN(s.seen)
	if len(s.rows) < s.room {
		s.rows = append(s.rows, nil)
		s.rows[len(s.rows)-1] = s.rows[at]
	}
	if at < s.room {
		s.rows[at] = slices.Clone(row)
	}
}

// sampled gives a column's value in each sampled row: a number, a time or a category's index, or NaN for none.
func (e *examination) sampled(t *tally, c desc.Column) []float64 {
	values, known := make([]float64, len(e.sample.rows)), indexCategories(c.Categories)
	var dates *cells.Calendar
	if c.Date != nil {
		dates = c.Date.Calendar()
	}
	for i, row := range e.sample.rows {
		values[i] = math.NaN()
		switch cell := row[t.index]; {
		case c.Date != nil:
			if at, err := dates.Parse(cell); err == nil && !at.IsZero() {
				values[i] = float64(at.Unix())
			}
		case len(c.Categories) > 0:
			if k := known.Index(cell); k >= 0 {
				values[i] = float64(k)
			}
		case e.YesOrNo && slices.Contains(e.targets, t):
			values[i], _ = answerOf(cell)
		default:
			if v, err := e.r.number(cell); err == nil && !c.IsPlaceholder(v) {
				values[i] = v
			}
		}
	}
	return values
}

// warnOfOutliers tells of an extreme that lies many times as far from the middle nine tenths as those are wide.
func (e *examination) warnOfOutliers(t *tally, sampled []float64, mend string) {
	const wild = 10
	values := slices.DeleteFunc(slices.Clone(sampled), math.IsNaN)
	if len(values) < leastJudged {
		return
	}
	slices.Sort(values)
	low, high := values[len(values)/20], values[len(values)-1-len(values)/20]
	if values[len(values)/4] == values[len(values)*3/4] { // where one value fills most rows, any other is far
		return
	}
	for _, extreme := range []struct {
		value float64
		line  int
	}{{t.all.least, t.all.leastLine}, {t.all.most, t.all.mostLine}} {
		if max(low-extreme.value, extreme.value-high) > wild*(high-low) {
			e.notef(t, "has the outlier %v on line %d, while most values lie between %v and %v; %s",
				strconv.FormatFloat(extreme.value, 'g', 10, 64), extreme.line, low, high, mend)
		}
	}
}

// warnOfLeak tells of a column that alone settles the target: rows that are neighbours by it nearly always agree.
func (e *examination) warnOfLeak(t *tally, c desc.Column, values []float64) {
	const tolerated = 0.01 // of the difference between any two rows
	order := orderOf(values)
	for k, target := range e.ranks {
		var near, far float64
		pairs := 0
		for i := 1; i < len(order); i++ {
			a, b := order[i-1], order[i]
			if cmp.Compare(values[a], values[b]) != 0 && (len(c.Categories) > 0 || math.IsNaN(values[a])) {
				continue
			}
			pairs++
			near += e.difference(target[a], target[b])
			far += e.difference(target[i-1], target[i]) // the sample is in random order
		}
		if e.Labels != nil && len(c.Categories) == 0 {
			near -= float64(len(e.Labels) - 1) // the borders between the labels
		}
		if pairs >= leastJudged && near < tolerated*far && (e.Labels == nil || far >= leastJudged/2+float64(len(e.Labels))) {
			e.notef(t, "alone gives the target %s away; if it is not known before the target is, leave it out with --ignore %s",
				diag.Quote(e.Targets[k]), e.r.flagValue(t.index))
		}
	}
}

// difference compares two labels, or the ranks of two numbers.
func (e *examination) difference(a, b float64) float64 {
	if e.Labels != nil && a != b {
		return 1
	}
	return (a - b) * (a - b)
}

// ranksOf replaces each value by the number of smaller ones.
func ranksOf(values []float64) []float64 {
	sorted, ranks := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, v := range values {
		rank, _ := slices.BinarySearch(sorted, v)
		ranks[i] = float64(rank)
	}
	return ranks
}

// warnOfSuspects looks for what would spoil training without failing it.
func (e *examination) warnOfSuspects() {
	for _, t := range e.targets {
		if !e.Classifies() && !e.roles.LogTarget {
			e.warnOfOutliers(t, e.sampled(t, e.targetColumn()), "correct it if it is a slip, or pass --log-target if the values span orders of magnitude")
		}
	}
	for i, c := range e.Inputs {
		t := e.inputs[i]
		values := e.sampled(t, c)
		if c.HoldsNumbers() {
			e.warnOfOutliers(t, values, "correct it if it is a slip, or empty the cell if it stands for a missing value")
		}
		if len(e.Inputs) > 1 {
			e.warnOfLeak(t, c, values)
		}
	}
}
