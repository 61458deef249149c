package table

import (
	"os"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// overflowing lists the inputs that may have more categories than a first reading has room for.
// Most tables have none, and so are read once, in little memory.
func (e *examination) overflowing() (columns []int) {
	if info, err := os.Stat(e.r.Path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	for _, t := range e.inputs {
		if t.overflowed && len(t.counts) >= maxCategories && e.mayNameThings(t) {
			columns = append(columns, t.index)
		}
	}
	return columns
}

func (e *examination) mayNameThings(t *tally) bool {
	switch {
	case t.asked:
		return true
	case t.keptNumeric || t.holdsDates() || t.countsDates():
		return false
	case t.words > t.numbers:
		return true
	case t.fractions > 0 || t.countsRows():
		return false
	case t.isNamedAsID():
		return true
	case orderedName.MatchString(t.name) || quantityName.MatchString(t.name) || t.values.Least < -1:
		return false
	}
	sampled := e.sampled(t, desc.Column{})
	return t.values.Most-t.values.Least < float64(t.numbers) || len(sampled)-len(groupsOf(sampled)) >= leastJudged
}

// makeRoom has a second reading count all values of some columns, and keep a sample in which they repeat.
func (e *examination) makeRoom(columns []int) {
	const sampledCells = 2 << 20
	for _, t := range e.inputs {
		if slices.Contains(columns, t.index) {
			t.numberRoom, t.wordRoom, t.limit = desc.MaxVocabulary, desc.MaxVocabulary, desc.MaxVocabulary
			e.sample.room = max(reservoirRows, sampledCells/max(len(e.r.Names), 10))
		}
	}
}

// judgeMany gives a column of many categories a vocabulary.
func (e *examination) judgeMany(t *tally, c desc.Column) desc.Column {
	switch {
	case len(c.Categories) <= maxCategories:
		return c
	case len(c.Categories) > desc.MaxVocabulary && !t.overflowed: // of numbers and words together
		e.faultf(t, "has more than the limit of %d categories; leave it out with --ignore %s", desc.MaxVocabulary, e.r.flagValue(t.index))
	}
	e.notef(t, "gets an embedding for its %d categories", len(c.Categories))
	return c.WithVocabulary()
}
