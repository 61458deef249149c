package holdout

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// namedTable has groups of a few rows each. Every third has both classes, and the others one.
func namedTable(groups int) (t *Table, groupOf []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	var rows []row
	var names []string
	for g := range groups {
		names = append(names, fmt.Sprint("patient ", g))
		for i, r := range draw(random, 2+random.IntN(8), float64(g)) {
			r.class = []int{0, 1, i % 2}[g%3]
			rows, groupOf = append(rows, r), append(groupOf, float64(g))
		}
	}
	t = tableOf(rows)
	t.Name(names, groupOf)
	return t, groupOf
}

func TestNoSplitPartsAGroup(t *testing.T) {
	for _, groups := range []int{4, 7, 300} {
		table, groupOf := namedTable(groups)
		none := make([]bool, table.Len())
		random, _ := table.ByContent(0.1, 1, none)
		splits := append(table.Folds(3, 1), random)
		if groups == 300 {
			if counts, all := byClass(table, random.Held), byClass(table, table.All()); max(abs(10*counts[0]-all[0]), abs(10*counts[1]-all[1])) > 150 {
				t.Errorf("%v of %v are held out, want a tenth", counts, all)
			}
			table.AlignTimes()
			latest, _ := table.ByTime(0.1, 0, none)
			splits = append(append(splits, latest), table.FoldsInTime(3)...)
		}
		for i, s := range splits {
			held := Pick(groupOf, s.Held)
			if len(held) == 0 || slices.ContainsFunc(Pick(groupOf, s.Train), func(g float64) bool { return slices.Contains(held, g) }) {
				t.Errorf("split %d of %d groups holds out rows of %v", i, groups, slices.Compact(held))
			}
		}
	}
}

func abs(n int) int { return max(n, -n) }

func TestAHistoryKnowsItsGroups(t *testing.T) {
	table, _ := namedTable(100)
	s, record := table.ByContent(0.2, 5, make([]bool, table.Len()))
	text, _ := json.Marshal(History{record})
	var history History
	if err := json.Unmarshal(text, &history); err != nil {
		t.Fatal(err)
	}
	grown, _ := namedTable(150)
	if got := splitBy(grown.Seen(history)).Held; !slices.Equal(got, s.Train) {
		t.Errorf("seen are %v, want %v", got, s.Train)
	}
}
