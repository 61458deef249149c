package table

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// extremes are the least and the greatest of some numbers, with their lines.
type extremes struct {
	count               int
	least, most         float64
	leastLine, mostLine int
}

func (x *extremes) add(v float64, line int) {
	x.count++
	if x.count == 1 || v <= x.least {
		x.least, x.leastLine = v, line
	}
	if x.count == 1 || v >= x.most {
		x.most, x.mostLine = v, line
	}
}

// isNines recognises what instruments and surveys write for a missing number: -9, 99, -999.0, 9999.9.
func isNines(cell string, v float64) bool {
	if cell[0] != '9' && v >= 0 {
		return false
	}
	digits := strings.TrimRight(cell, "0")
	return (v >= 99 || v <= -9) && strings.Trim(digits, "9.,-−") == "" && math.Mod(math.Abs(math.Trunc(v)), 10) == 9
}

// placeholder is the commonest run of nines that cannot be a value like the others: it is the only
// negative one, or lies several times as far from them as they are wide.
func (t *tally) placeholder() (v float64, rows int) {
	const wild = 5
	others := t.ordinary
	for _, nines := range slices.Sorted(maps.Keys(t.nines)) {
		distance := max(others.least-nines, nines-others.most)
		isApart := nines < 0 && others.least >= 0 && nines <= -99 || distance > wild*(others.most-others.least)
		if isApart && others.count >= fewRows && others.least < others.most && t.nines[nines] > rows {
			v, rows = nines, t.nines[nines]
		}
	}
	return v, rows
}

// dropNines makes the extremes those of the other numbers.
func (t *tally) dropNines() {
	t.all, t.values.Least, t.values.Most = t.ordinary, t.ordinary.least, t.ordinary.most
}
