package table

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxCategories = 1000
	maxCodes      = 12 // the most values in a column of codes, such as 2, 3, 4, "5more"
	maxStrays     = 3  // those reported for one column
	fewRows       = 10 // too few to tell an ID from a measurement
)

var (
	idName = regexp.MustCompile(`(?i:^(id|index|idx|row|key|no\.?|nr\.?|#|unnamed: 0)$|[ _.-]id$|^id[ _.-])|[a-z]I[dD]$`)
	// measure matches what starts like a number: "12 kg", "$5", "2024-01-31".
	measure = regexp.MustCompile(`^[\p{Sc}(+-]?\pZ?\d`)
)

// tally sums up one column in bounded memory.
type tally struct {
	index    int
	asked    bool // the user wants categories
	idByName bool

	numbers, words, measures int
	counts                   map[string]*int // by spelling
	numberRoom, wordRoom     int             // how many more spellings counts may take
	overflowed               bool            // counts lacks some spellings
	strays                   []stray         // the first words
	garbled                  stray           // the first word that is not UTF-8

	last            float64
	fractions, ones int // how many numbers are not whole; how many are one more than the last
}

type stray struct {
	line int
	cell string
	err  error
}

func newTally(index int, name string, asked bool) *tally {
	t := &tally{index: index, asked: asked, idByName: idName.MatchString(name), counts: map[string]*int{}, numberRoom: 4 * maxCodes, wordRoom: maxCategories}
	if asked || t.idByName {
		t.numberRoom = maxCategories
	}
	return t
}

func (t *tally) add(r *Reader) {
	cell := r.cells[t.index]
	if isMissing(cell) {
		return
	}
	v, err := r.number(cell)
	if err != nil {
		t.addWord(stray{r.line, cell, err})
		return
	}
	if v != math.Trunc(v) {
		t.fractions++
	}
	if t.numbers > 0 && v == t.last+1 {
		t.ones++
	}
	t.numbers, t.last = t.numbers+1, v
	if !t.overflowed {
		t.count(cell, &t.numberRoom)
	}
}

func (t *tally) addWord(word stray) {
	if errors.Is(word.err, errNotNumber) || t.asked {
		t.words++
	} else {
		t.numbers++ // ill-written, but no reason to take the column for text
	}
	if measure.MatchString(word.cell) {
		t.measures++
	}
	if len(t.strays) < maxStrays {
		t.strays = append(t.strays, word)
	}
	if t.garbled.line == 0 && !utf8.ValidString(word.cell) {
		t.garbled = word
	}
	t.count(word.cell, &t.wordRoom)
}

func (t *tally) count(cell string, room *int) {
	if n, ok := t.counts[cell]; ok {
		*n++
	} else if *room > 0 {
		*room--
		t.counts[strings.Clone(cell)] = new(1) // the cell would keep its whole row alive
	} else {
		t.overflowed = true
	}
}

// isCoded reports whether the column has a few values of which some are words too common to be slips.
func (t *tally) isCoded() bool {
	if t.asked && len(t.strays) == 0 {
		return true
	}
	const often, oneIn = 5, 20
	return t.words >= often && oneIn*t.words >= t.numbers && !t.overflowed && (t.asked || len(t.counts) <= maxCodes)
}

func (t *tally) mostlyDistinct(distinct int) bool {
	values := t.numbers + t.words
	return values >= fewRows && 2*distinct > values
}

func (t *tally) isSerialNumber() bool {
	return t.idByName && t.fractions == 0 && (t.overflowed || t.mostlyDistinct(len(t.counts)))
}

func (t *tally) countsRows() bool { return t.numbers >= fewRows && 10*t.ones >= 7*t.numbers }

// loners lists the names that only one row has.
func (t *tally) loners(names []string) []string {
	rows := map[string]int{}
	for spelling, n := range t.counts {
		rows[categoryKey(spelling)] += *n
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return rows[categoryKey(name)] > 1 })
}

// categories lists the values, each in its commonest spelling: numbers by size, then words.
// merged is one spelling that was dropped, and the one that stands for it.
func (t *tally) categories() (names []string, merged [2]string) {
	spellings := slices.SortedFunc(maps.Keys(t.counts), func(a, b string) int {
		return cmp.Or(*t.counts[b]-*t.counts[a], len(a)-len(b), strings.Compare(a, b))
	})
	byKey := map[string]string{}
	for _, spelling := range spellings {
		if kept, ok := byKey[categoryKey(spelling)]; ok {
			merged = [2]string{spelling, kept}
		} else {
			byKey[categoryKey(spelling)] = spelling
		}
	}
	size := func(key string) float64 {
		if v, err := point.parse(key); err == nil {
			return v
		}
		return math.Inf(1)
	}
	for _, key := range slices.SortedFunc(maps.Keys(byKey), func(a, b string) int {
		return cmp.Or(cmp.Compare(size(a), size(b)), strings.Compare(a, b))
	}) {
		names = append(names, byKey[key])
	}
	return names, merged
}
