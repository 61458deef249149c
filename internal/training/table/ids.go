package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// things are what tables number.
const things = "account|agent|branch|brand|campaign|category|city|client|company|country|county|customer|department|dept|device|district|" +
	"doctor|driver|employee|hospital|item|location|machine|merchant|patient|player|product|region|route|school|seller|shop|" +
	"site|station|store|subject|supplier|team|user|vendor|warehouse"

var (
	idName = regexp.MustCompile(`(?i:^id$|[ _.-]id$|^id[ _.-]|^(` + things + `)id$)|[a-z]I[dD]$`)
	// serialName matches other names of a column that numbers the rows.
	serialName = regexp.MustCompile(`(?i)^(index|idx|row|key|no\.?|nr\.?|#|unnamed: 0)$`)
	// codeName matches those under which whole numbers mostly tell things apart.
	codeName = regexp.MustCompile(`(?i:^(` + things + `)\PL*(no|nr|nbr|num|number)?\PL*$|(^|\PL)(code|key|zip|zipcode|postcode|plz|sku|fips)$)|[a-z](Code|Key)$`)
	// orderedName matches those whose numbers have an order, even as ids.
	orderedName  = word("of|per|time|date|period|(second|minute|hour|day|week|month|year)s?")
	quantityName = regexp.MustCompile(`(?i)^num|\(.+\)|` + word("n|count|total|sum|mean|qty|quantity|amount|size|age|price|cost|score|rank|rating|level|"+
		"area|length|width|height|weight|distance|duration|speed|temp|temperature|dose").String())
)

func (t *tally) isNamedAsID() bool {
	return idName.MatchString(t.name) || serialName.MatchString(t.name) || codeName.MatchString(t.name)
}

// isSerialNumber reports whether the column is named as an ID, and has too many values to learn of each.
func (t *tally) isSerialNumber() bool {
	return (idName.MatchString(t.name) || serialName.MatchString(t.name)) && t.fractions == 0 && (t.overflowed || t.mostlyDistinct(len(t.counts)))
}

// isRepeatedID reports whether a column's numbers name things rather than measure them: by its name, or by the target.
func (e *examination) isRepeatedID(t *tally) bool {
	const leastValues, leastRepeats = 8, 4
	values := len(t.counts)
	if t.fractions > 0 || t.overflowed || values < 3 || t.numbers < fewRows || t.mostlyDistinct(values) || orderedName.MatchString(t.name) {
		return false
	}
	hasPattern := func(shows func(contrast) bool) bool {
		groups := groupsOf(e.sampled(t, desc.Column{}))
		return len(groups) >= leastValues && slices.ContainsFunc(e.ranks, func(target []float64) bool { return shows(e.contrastOf(groups, target)) })
	}
	switch {
	case idName.MatchString(t.name):
		return true
	case codeName.MatchString(t.name):
		return !hasPattern(contrast.glides)
	case quantityName.MatchString(t.name) || t.values.Least < -1 || t.numbers < leastRepeats*values:
		return false
	}
	if values > maxCategories { // so many people or things have small effects, and properties of their own
		return hasPattern(func(c contrast) bool { return c.jumps(0.02) }) &&
			!slices.ContainsFunc(e.inputs, func(other *tally) bool { return other != t && e.settles(other, t) })
	}
	return hasPattern(func(c contrast) bool { return c.jumps(0.1) }) && !e.describesOthers(t)
}

// describesOthers reports whether a column may be a property of things that another column tells apart, or one of several
// measurements of the same few things. The target jumps along those as it does along an id.
func (e *examination) describesOthers(t *tally) bool {
	isNumbering := 10*float64(len(t.counts)) >= 9*(t.values.Most-t.values.Least+1)
	return slices.ContainsFunc(e.inputs, func(other *tally) bool {
		if e.settles(t, other) {
			return other != t && other.numbers > other.words && !isNumbering
		}
		return e.settles(other, t)
	})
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

// contrast is how much the target differs between rows that have the same value in a column, the next one, or a far one.
type contrast struct {
	same, next, far float64
	chance          float64 // the deviation of a difference between those, if the column means nothing
}

// jumps reports whether the target has a level at each value, which settles some share of it, and that at the next is hardly nearer than any other.
func (c contrast) jumps(share float64) bool {
	return c.next-c.same > max(share*c.far, 0.6*(c.far-c.same), 6*c.chance)
}

// glides reports whether the target changes by degrees, as it does along a count or a measurement.
func (c contrast) glides() bool { return c.far-c.next > max(0.9*(c.far-c.same), 6*c.chance) }

func (e *examination) contrastOf(groups [][]int, target []float64) contrast {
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
	n, rows, same := len(groups), len(slices.Concat(groups...)), apart(0)
	return contrast{same, apart(1), apart(n/4, n/3, n/2), same * math.Sqrt(2*float64(n)) / float64(rows)}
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
