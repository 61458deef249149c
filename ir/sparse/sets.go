package sparse

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// run is the columns from start up to end.
type run struct{ start, end int32 }

// sets are sets of columns, each kept once. As runs, those of a dense layer or a running sum take no room.
type sets struct {
	*budget
	all   [][]run // by ref
	known map[string]ref
	pairs map[[2]ref]ref // their unions
}

func newSets(b *budget) *sets {
	return &sets{budget: b, all: make([][]run, firstRef), known: map[string]ref{}, pairs: map[[2]ref]ref{}}
}

func (s *sets) unit(column int32) ref { return s.intern([]run{{column, column + 1}}) }

func (s *sets) combine(terms []scaled) ref {
	refs := make([]ref, 0, 8)
	for _, t := range terms {
		if t.ref >= firstRef {
			refs = append(refs, t.ref)
		}
	}
	slices.Sort(refs)
	switch refs = slices.Compact(refs); len(refs) {
	case 0:
		return constant
	case 1:
		return refs[0]
	case 2:
		pair := [2]ref(refs)
		if s.pairs[pair] == zero {
			s.pairs[pair] = s.union(refs)
		}
		return s.pairs[pair]
	default:
		return s.union(refs)
	}
}

func (s *sets) union(refs []ref) ref {
	var runs []run
	for _, r := range refs {
		if !s.spend(len(s.all[r])) {
			return constant
		}
		runs = append(runs, s.all[r]...)
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.start, b.start) })
	joined := runs[:1]
	for _, r := range runs[1:] {
		if last := &joined[len(joined)-1]; r.start <= last.end {
			last.end = max(last.end, r.end)
		} else {
			joined = append(joined, r)
		}
	}
	return s.intern(joined)
}

func (s *sets) intern(runs []run) ref {
	key := make([]byte, 0, 64)
	for _, r := range runs {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(r.start)), uint64(r.end-r.start))
	}
	found, ok := s.known[string(key)]
	if !ok {
		found = ref(len(s.all))
		s.all, s.known[string(key)] = append(s.all, slices.Clone(runs)), found
	}
	return found
}

// count is the number of columns in a set that lie before an end.
func (s *sets) count(r ref, end int32) (n int) {
	for _, run := range s.all[r] {
		n += int(max(0, min(run.end, end)-run.start))
	}
	return n
}

// pattern has a row for each set, up to where end says. It fails with a TooLarge beyond some number of places.
func (s *sets) pattern(rows []ref, width int, end func(row int) int32, limit int) (Pattern, error) {
	var places int64
	for i, r := range rows {
		if !s.spend(len(s.all[r])) {
			return Pattern{}, ErrIntricate
		}
		places += int64(s.count(r, end(i)))
	}
	if places > int64(limit) {
		return Pattern{}, TooLarge{places}
	}
	p := newPattern(width)
	for i, r := range rows {
		for _, run := range s.all[r] {
			for k := run.start; k < min(run.end, end(i)); k++ {
				p.Columns = append(p.Columns, k)
			}
		}
		p.endRow()
	}
	return p, nil
}
