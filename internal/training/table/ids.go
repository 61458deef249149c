package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const things = "account|agent|branch|brand|campaign|category|city|client|company|country|county|customer|department|dept|device|district|" +
	"doctor|driver|employee|hospital|item|location|machine|merchant|patient|player|product|region|route|school|seller|sensor|shop|" +
	"site|station|store|subject|supplier|team|user|vendor|warehouse"

var (
	idName = regexp.MustCompile(`(?i:^(id|index|idx|row|key|no\.?|nr\.?|#|unnamed: 0)$|[ _.-]id$|^id[ _.-]|^(` + things + `)id$)|[a-z]I[dD]$`)
	// codeName matches other names under which whole numbers tell things apart.
	codeName = regexp.MustCompile(`(?i:^(` + things + `)\PL*(no|nr|nbr|number)?\PL*$|(^|\PL)(code|key|zip|zipcode|postcode|plz|sku|fips)$)|[a-z](Code|Key)$`)
	// quantityName matches those under which they have an order, whatever else the name or the rows suggest.
	quantityName = regexp.MustCompile(`(?i)(^|\PL)(n|num|of|per|count|total|sum|mean|qty|quantity|amount|size|age|price|cost|score|rank|rating|level|` +
		`area|length|width|height|weight|distance|duration|speed|temp|temperature|dose|time|date|period|(second|minute|hour|day|week|month|year)s?)(\PL|$)|\(.+\)`)
)

// isSerialNumber reports whether the column is named as an ID, and has too many values to learn of each.
func (t *tally) isSerialNumber() bool {
	return idName.MatchString(t.name) && t.fractions == 0 && (t.overflowed || t.mostlyDistinct(len(t.counts)))
}

// mayNameThings reports whether the column holds whole numbers that come again and again.
func (t *tally) mayNameThings() bool {
	return !t.keptNumeric && t.fractions == 0 && t.values.Least >= -1 && !t.overflowed && len(t.counts) > 2 &&
		t.numbers >= fewRows && !t.mostlyDistinct(len(t.counts)) && !quantityName.MatchString(t.name)
}

// isRepeatedID reports whether a column's numbers name things rather than measure them. Its name may say so. Or else the
// target does, unless the column goes with another, as two measurements of the same few things would.
func (e *examination) isRepeatedID(t *tally) bool {
	const leastValues, leastRepeats = 8, 4
	if !t.mayNameThings() {
		return false
	} else if idName.MatchString(t.name) || codeName.MatchString(t.name) {
		return true
	} else if len(t.counts) < leastValues || t.numbers < leastRepeats*len(t.counts) {
		return false
	}
	groups := groupsOf(e.sampled(t, desc.Column{}))
	return slices.ContainsFunc(e.ranks, func(target []float64) bool { return e.jumps(groups, target) }) &&
		!slices.ContainsFunc(e.inputs, func(other *tally) bool { return other != t && (e.settles(t, other) || e.settles(other, t)) })
}

// groupsOf lists some rows that have each value, from the least.
func groupsOf(values []float64) (groups [][]int) {
	const enough = 16
	order := orderOf(values)
	for k, row := range order {
		switch {
		case math.IsNaN(values[row]):
		case k == 0 || values[row] != values[order[k-1]]:
			groups = append(groups, []int{row})
		case len(groups[len(groups)-1]) < enough:
			groups[len(groups)-1] = append(groups[len(groups)-1], row)
		}
	}
	return groups
}

// orderOf lists the indices of values from the least, with equal ones as they come.
func orderOf(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// jumps reports whether the target has a level in each group, and that of the next group is no nearer than any other's.
// Along a count or a measurement it changes by degrees.
func (e *examination) jumps(groups [][]int, target []float64) bool {
	// apart is the mean difference of two rows whose groups lie so many apart.
	apart := func(distances ...int) float64 {
		sum, pairs := 0.0, 0.0
		for _, distance := range distances {
			for g := distance; g < len(groups); g++ {
				for _, a := range groups[g-distance] {
					for _, b := range groups[g] {
						if a != b {
							sum, pairs = sum+e.difference(target[a], target[b]), pairs+1
						}
					}
				}
			}
		}
		return sum / pairs
	}
	n, rows := len(groups), len(slices.Concat(groups...))
	same, next, far := apart(0), apart(1), apart(n/4, n/3, n/2)
	chance := same * math.Sqrt(2*float64(n)) / float64(rows) // the deviation of next − same, if the groups mean nothing
	return next-same > max(0.1*far, 0.6*(far-same), 6*chance)
}

// settles reports whether sampled rows that agree in one column mostly do so in another, where others mostly do not.
func (e *examination) settles(t, other *tally) bool {
	var pairs, agree, anyAgree int
	latest := map[string][]string{}
	for i, row := range e.sample.rows {
		if before, ok := latest[row[t.index]]; ok {
			if pairs++; before[other.index] == row[other.index] {
				agree++
			}
			if e.sample.rows[i-1][other.index] == row[other.index] { // the sample is in random order
				anyAgree++
			}
		}
		latest[row[t.index]] = row
	}
	return pairs >= leastJudged && 2*(agree-anyAgree) > pairs-anyAgree
}
