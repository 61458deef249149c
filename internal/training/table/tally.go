package table

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/training/scaling"
)

const (
	maxCategories = 1000 // labels, or those that each fill an input value
	maxCodes      = 12   // the most values in a column of codes, such as 2, 3, 4, "5more"
	maxStrays     = 3    // those reported for one column
	narrowTable   = 200  // columns; in a wider one, only a name can show that many numbers are ids
	fewRows       = 10   // too few to tell an ID from a measurement
)

var (
	letterCode = regexp.MustCompile(`^[A-Z]{2}$`)
	// measure matches what starts like a number: "12 kg", "$5", "2024-01-31".
	measure = regexp.MustCompile(`^[\p{Sc}(+-]?\pZ?\d`)
)

// tally sums up one column in bounded memory.
type tally struct {
	index       int
	name        string
	asked       bool // the user wants categories
	keptNumeric bool // or plain numbers

	numbers, words, measures int
	counts                   map[string]*int // by spelling
	numberRoom, wordRoom     int             // how many more spellings counts may take
	limit                    int             // the most categories that there was room for
	overflowed               bool            // counts lacks some spellings
	strays                   []stray         // the first words
	garbled                  stray           // the first word that is not UTF-8
	quotedGaps               map[string]int  // spellings such as "NA", which are text only in a column of text
	bareNA                   bool

	dates   dateTally
	counted countTally
	years   int // how many words hold a year

	values          scaling.Summary // of the numbers
	all, ordinary   extremes        // the second leaves out the nines
	nines           map[float64]int // the rows of each number that may be a placeholder
	last            float64
	fractions, ones int    // how many numbers are not whole; how many are one more than the last
	padded          string // the first number with a zero in front
}

type stray struct {
	line int
	cell string
	err  error
}

func newTally(index int, name string, asked bool, order cells.Order) *tally {
	t := &tally{
		index: index, name: name, asked: asked, dates: newDateTally(order), nines: map[float64]int{},
		counts: map[string]*int{}, quotedGaps: map[string]int{}, numberRoom: 4 * maxCodes, wordRoom: maxCategories, limit: maxCategories,
	}
	if asked || t.isNamedAsID() {
		t.numberRoom = maxCategories
	}
	return t
}

func (t *tally) add(r *Reader) {
	cell := r.cells[t.index]
	if cells.IsMissing(cell) {
		if !r.lacksText(t.index) {
			t.quotedGaps[strings.Clone(cell)]++
		} else if cell == "NA" {
			t.bareNA = true
		}
		return
	}
	if t.asked && cells.IsNumber(cell) { // a code, which has no say in the decimal mark
		t.numbers++
		t.count(cell, &t.numberRoom)
		return
	}
	v, err := r.number(cell)
	if err != nil {
		t.addWord(stray{r.line, cell, err})
		return
	}
	t.dates.addNumber(r.line, cell)
	t.counted.add(t.name, cell, v)
	t.values.Add(v)
	if t.all.add(v, r.line); isNines(cell, v) {
		t.nines[v]++
	} else {
		t.ordinary.add(v, r.line)
	}
	if t.padded == "" && len(cell) > 1 && cell[0] == '0' && '0' <= cell[1] && cell[1] <= '9' {
		t.padded = cell
	}
	if v != math.Trunc(v) {
		t.fractions, t.numberRoom = t.fractions+1, min(t.numberRoom, 4*maxCodes) // it is no column of ids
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
	if errors.Is(word.err, cells.ErrNotNumber) || t.asked {
		t.words++
	} else {
		t.numbers++ // ill-written, but no reason to take the column for text
	}
	if measure.MatchString(word.cell) {
		t.measures++
	}
	if holdsYear.MatchString(word.cell) {
		t.years++
	}
	if t.words < sampleRows || t.dates.count() > 0 { // parsing is slow, and a column of other text soon shows
		t.dates.add(word.line, word.cell)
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

// admitQuotedGaps makes categories of the spellings such as "NA" that stood in quotes.
func (t *tally) admitQuotedGaps() {
	for cell, n := range t.quotedGaps {
		t.counts[cell], t.words = &n, t.words+n
	}
}

func (t *tally) holdsDates() bool {
	return !t.asked && !t.keptNumeric && 2*t.dates.count() > t.numbers+t.words
}

// countsDates reports whether the column has only numbers that stand for dates.
func (t *tally) countsDates() bool {
	span := &t.counted.span
	return !t.keptNumeric && span.Count == t.numbers+t.words && span.Count-span.Missing >= max(fewRows, span.Missing)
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
	if distinct > maxCategories { // among so many there is a long tail, and what counts is the rows that are alone
		distinct = 0
		for _, n := range t.counts {
			if *n == 1 {
				distinct++
			}
		}
	}
	return values >= fewRows && 2*distinct > values
}

func (t *tally) countsRows() bool { return t.numbers >= fewRows && 10*t.ones >= 7*t.numbers }

// rowsByKey counts the rows of each category, in all its spellings.
func (t *tally) rowsByKey() map[string]int {
	rows := map[string]int{}
	for spelling, n := range t.counts {
		rows[categoryKey(spelling)] += *n
	}
	return rows
}

// loners lists the names that only one row has.
func (t *tally) loners(names []string) []string {
	rows := t.rowsByKey()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return rows[categoryKey(name)] > 1 })
}

// categories lists the values, each in its commonest spelling: numbers by size, then words.
// merged is one spelling that was dropped, and the one that stands for it.
func (t *tally) categories() (names []string, merged [2]string) {
	byKey := map[string]string{}
	for _, spelling := range sortedBy(t.counts, func(spelling string) float64 { return -float64(*t.counts[spelling]) }, shorterFirst) {
		key := categoryKey(spelling)
		if kept, ok := byKey[key]; ok {
			merged = [2]string{spelling, kept}
		} else {
			byKey[key] = spelling
		}
	}
	for _, key := range sortedBy(byKey, sizeOf, strings.Compare) {
		names = append(names, byKey[key])
	}
	return names, merged
}

// sortedBy lists a map's keys by their ranks, each of which it finds once.
func sortedBy[V any](m map[string]V, rank func(string) float64, tie func(a, b string) int) []string {
	type ranked struct {
		rank float64
		key  string
	}
	all := make([]ranked, 0, len(m))
	for key := range m {
		all = append(all, ranked{rank(key), key})
	}
	slices.SortFunc(all, func(a, b ranked) int {
		if a.rank == b.rank {
			return tie(a.key, b.key)
		}
		return cmp.Compare(a.rank, b.rank)
	})
	keys := make([]string, len(all))
	for i, r := range all {
		keys[i] = r.key
	}
	return keys
}

func shorterFirst(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// sizeOf is the value of a code that is a number, and else infinite.
func sizeOf(code string) float64 {
	if v, ok := valueOf(code); ok {
		return v
	}
	return math.Inf(1)
}

// ids lists the values of a column of whole numbers by size. Of 5 and 5.0 it keeps the first.
func (t *tally) ids() (ids []string) {
	for _, spelling := range sortedBy(t.counts, sizeOf, shorterFirst) {
		if len(ids) == 0 || sizeOf(spelling) != sizeOf(ids[len(ids)-1]) || indexCategories(ids[len(ids)-1:]).Index(spelling) < 0 {
			ids = append(ids, spelling)
		}
	}
	return ids
}
