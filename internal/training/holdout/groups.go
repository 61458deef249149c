package holdout

import (
	"cmp"
	"slices"
)

// Grain says which rows count as one, and so are never on both sides of a split.
type Grain string

// A repeated row is mostly a copy, which would judge a network by what it knows by heart. But where the columns have
// few values, rows repeat by chance, as new ones will. To hold out all of a kind would hide that kind from training.
const (
	sameInputs Grain = "inputs"
	sameValues Grain = "values" // of inputs and targets
	eachRow    Grain = "rows"
	sameName   Grain = "groups" // that the user has given
)

// variety counts the different values in each column, for as long as their combinations are few.
type variety struct {
	widths  []int
	columns []map[uint64]bool // nil once there are many
	targets map[uint64]bool
}

const manyCombinations = 1 << 16

func newVariety(widths []int) *variety {
	v := &variety{widths: widths, targets: map[uint64]bool{}}
	for range widths {
		v.columns = append(v.columns, map[uint64]bool{})
	}
	return v
}

func (v *variety) add(inputs []float64, targetHash uint64) {
	if v.columns == nil {
		return
	}
	for i, width := range v.widths {
		v.columns[i][hashOf(inputs[:width])], inputs = true, inputs[width:]
	}
	if len(v.targets) < manyCombinations {
		v.targets[targetHash] = true
	}
	if v.combinations() > manyCombinations {
		v.columns = nil
	}
}

// combinations is the number of inputs that the columns' values could make.
func (v *variety) combinations() float64 {
	product := 1.0
	for _, values := range v.columns {
		product *= float64(len(values))
	}
	return product
}

func (t *Table) grain() Grain {
	const fewInputs = 32 // as in an experiment with replicates, where each setting is needed
	v, rows := t.variety, float64(t.Len())
	crowded := v.columns != nil && 2*v.combinations() <= rows
	switch {
	case t.names != nil:
		return sameName
	case crowded && v.combinations()*float64(len(v.targets)) <= 2*rows:
		return eachRow
	case crowded, len(slices.Compact(slices.Sorted(slices.Values(t.inputs)))) <= fewInputs:
		return sameValues
	}
	return sameInputs
}

// group is the rows that count as one.
type group struct {
	hash    uint64
	rows    []int
	stratum int // groups are shared out in each stratum alike
}

// key is the group's place in the order of a seed.
func (g group) key(seed uint64) uint64 { return mix(mix(0, seed), mix(0, g.hash)) >> 11 } // which JSON holds exactly

func (t *Table) groups(grain Grain) (groups []group) {
	hashes := t.rows
	switch grain {
	case sameName:
		hashes = t.names
	case sameInputs:
		hashes = t.inputs
	case eachRow:
		copies := map[uint64]uint64{}
		hashes = make([]uint64, t.Len())
		for row, hash := range t.rows {
			hashes[row] = hash + copies[hash]
			copies[hash]++
		}
	}
	rows := t.All()
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(hashes[a], hashes[b]), a-b) })
	for start, end := 0, 1; start < len(rows); end++ {
		if end == len(rows) || hashes[rows[end]] != hashes[rows[start]] {
			groups, start = append(groups, group{hashes[rows[start]], rows[start:end], t.stratum(grain, rows[start:end])}), end
		}
	}
	return groups
}

// shuffled gives the groups in the order of their keys.
func (t *Table) shuffled(grain Grain, seed uint64) []group {
	groups := t.groups(grain)
	slices.SortFunc(groups, func(a, b group) int { return cmp.Compare(a.key(seed), b.key(seed)) })
	return groups
}
