package sparse

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// forms are linear combinations of columns, each kept once.
type forms struct {
	*budget
	all   [][]Link // by ref, in the order of their sources
	known map[string]ref
}

func newForms(b *budget) *forms {
	return &forms{budget: b, all: make([][]Link, firstRef), known: map[string]ref{}}
}

func (f *forms) unit(column int32) ref { return f.intern([]Link{{column, 1}}) }

func (f *forms) combine(terms []scaled) ref {
	if len(terms) == 1 && terms[0].by == 1 {
		return terms[0].ref
	}
	var links []Link
	for _, t := range terms {
		if !f.spend(len(f.all[t.ref])) {
			return constant
		}
		for _, l := range f.all[t.ref] {
			links = append(links, Link{l.Source, t.by * l.Weight})
		}
	}
	if links = collected(links); len(links) == 0 {
		return constant
	}
	return f.intern(links)
}

// collected adds up the weights of each source, in place, and drops those that cancel.
func collected(links []Link) []Link {
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.Source, b.Source) })
	sums := links[:0]
	for _, l := range links {
		if last := len(sums) - 1; last >= 0 && sums[last].Source == l.Source {
			sums[last].Weight += l.Weight
		} else {
			sums = append(sums, l)
		}
	}
	return slices.DeleteFunc(sums, func(l Link) bool { return l.Weight == 0 })
}

func (f *forms) intern(links []Link) ref {
	key := make([]byte, 0, 64)
	for _, l := range links {
		key = binary.LittleEndian.AppendUint64(binary.AppendUvarint(key, uint64(l.Source)), math.Float64bits(l.Weight))
	}
	found, ok := f.known[string(key)]
	if !ok {
		found = ref(len(f.all))
		f.all, f.known[string(key)] = append(f.all, links), found
	}
	return found
}

// rows spells out some forms.
func (f *forms) rows(refs []ref) [][]Link {
	rows := make([][]Link, len(refs))
	for i, r := range refs {
		rows[i] = f.all[r]
	}
	return rows
}
