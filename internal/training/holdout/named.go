package holdout

import (
	"cmp"
	"hash/fnv"
	"slices"
)

// Name puts each row in the group of one of the names. No split or fold parts a group, but for one by time
// of rows whose Times differ within it; see AlignTimes.
func (t *Table) Name(names []string, ofRow []float64) {
	hashes := make([]uint64, len(names))
	for i, name := range names {
		h := fnv.New64a()
		h.Write([]byte(name))
		hashes[i] = h.Sum64()
	}
	for _, number := range ofRow {
		t.names = append(t.names, hashes[int(number)])
	}
}

// Groups is the number of named groups.
func (t *Table) Groups() int { return len(slices.Compact(slices.Sorted(slices.Values(t.names)))) }

// AlignTimes gives each row the time at which its group begins, so that the latest rows are whole groups.
// It reports whether some groups begin later than others.
func (t *Table) AlignTimes() bool {
	times := make([]float64, t.Len())
	for _, g := range t.groups(sameName) {
		begin := float64(g.rows[0])
		if t.Times != nil {
			begin = slices.MinFunc(Pick(t.Times, g.rows), cmp.Compare)
		}
		for _, row := range g.rows {
			times[row] = begin
		}
	}
	t.Times, t.Clock = times, "the start of the group, by "+t.Clock
	return slices.ContainsFunc(times, func(time float64) bool { return cmp.Compare(time, times[0]) != 0 })
}

// stratum is the class of a group's rows. Named groups with several classes are a stratum of their own, before those.
func (t *Table) stratum(grain Grain, rows []int) int {
	class := t.class(rows[0])
	switch {
	case grain != sameName:
		return class
	case slices.ContainsFunc(rows, func(row int) bool { return t.class(row) != class }):
		return 0
	}
	return class + 1
}

// byName is ByContent for named groups. It holds out at least one if it can, but none with over half the rows.
func (t *Table) byName(share float64, seed uint64, seen []bool) (Split, Record) {
	groups, left := t.shuffled(sameName, seed), t.classSizes()
	draw := &Draw{Seed: seed, Grain: sameName, Largest: min(t.largestGroup(share, len(groups)), t.Len()/2), Below: make([]uint64, len(left)+1)}
	wanted, held, some := make([]float64, len(draw.Below)), make([]bool, t.Len()), false
	for _, g := range groups {
		wanted[g.stratum] += share * float64(len(g.rows))
	}
	closed := make([]bool, len(wanted))
	for _, g := range groups {
		// Each stratum gives its first groups, for as long as they bring it nearer to its share.
		size := float64(len(g.rows))
		if len(g.rows) > draw.Largest || slices.Contains(Pick(seen, g.rows), true) {
			continue
		}
		closed[g.stratum] = closed[g.stratum] || some && wanted[g.stratum] < size/2
		if closed[g.stratum] {
			continue
		}
		if !t.take(left, g.rows) {
			draw.Spared = append(draw.Spared, g.key(seed))
			continue
		}
		for _, row := range g.rows {
			held[row] = true
		}
		wanted[g.stratum] -= size
		draw.Below[g.stratum], some = g.key(seed)+1, true
	}
	record := t.record()
	record.Draw = draw
	return splitBy(held), record
}

// take counts rows off those that are left of each class, unless they are the last of one.
func (t *Table) take(left, rows []int) bool {
	taken := map[int]int{}
	for _, row := range rows {
		taken[t.class(row)]++
	}
	for class, count := range taken {
		if count == left[class] {
			return false
		}
	}
	for class, count := range taken {
		left[class] -= count
	}
	return true
}

// learntByName marks the rows that a draw of byName did not hold out. Without their names, those may be any.
func (t *Table) learntByName(draw *Draw) []bool {
	learnt := slices.Repeat([]bool{true}, t.Len())
	if t.names == nil {
		return learnt
	}
	for _, g := range t.groups(sameName) {
		key := g.key(draw.Seed)
		held := len(g.rows) <= draw.Largest && g.stratum < len(draw.Below) && key < draw.Below[g.stratum] && !slices.Contains(draw.Spared, key)
		for _, row := range g.rows {
			learnt[row] = !held
		}
	}
	return learnt
}

func (t *Table) spreadOverGroups(marks []bool) {
	marked := map[uint64]bool{}
	for row, name := range t.names {
		marked[name] = marked[name] || marks[row]
	}
	for row, name := range t.names {
		marks[row] = marked[name]
	}
}
