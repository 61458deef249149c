package holdout

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type row struct {
	x     [3]float64
	class int
	day   float64
}

func tableOf(rows []row) *Table {
	t := NewTable([]int{1, 1, 1})
	t.Clock = "day"
	for _, r := range rows {
		t.Add(r.x[:], []float64{float64(r.class)})
		t.Classes, t.Times = append(t.Classes, r.class), append(t.Times, r.day)
	}
	return t
}

func draw(random *rand.Rand, n int, firstDay float64) (rows []row) {
	for i := range n {
		rows = append(rows, row{[3]float64{random.Float64(), random.Float64(), 1}, random.IntN(5) / 4, firstDay + float64(i/3)})
	}
	return rows
}

func byClass(t *Table, rows []int) (counts [3]int) {
	for _, row := range rows {
		counts[t.Classes[row]]++
	}
	return counts
}

func TestEachClassGivesItsShareAndKeepsARow(t *testing.T) {
	rows := draw(rand.New(rand.NewPCG(1, 1)), 121, 0)
	for i := range rows {
		rows[i].class = []int{2, 0, 0}[i%3]
	}
	rows[120].class = 1
	table := tableOf(rows)
	for seed := range uint64(20) {
		s, _ := table.ByContent(0.25, seed, table.Seen(nil))
		if got := byClass(table, s.Held); got != [3]int{20, 0, 10} || len(s.Train) != 91 {
			t.Errorf("seed %d holds out %v of each class, and trains on %d", seed, got, len(s.Train))
		}
		for _, fold := range table.Folds(4, seed) {
			if got := byClass(table, fold.Held); got[0] != 20 || got[2] != 10 {
				t.Errorf("seed %d gives a fold %v of each class", seed, got)
			}
		}
	}
	one := tableOf(rows[:1])
	if s, _ := one.ByContent(0.99, 1, one.Seen(nil)); len(s.Train) != 1 || len(one.Steady(0.99, 1).Train) != 1 {
		t.Error("the only row is held out")
	}
}

func TestNoRowThatWasLearntIsHeldOutLater(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		rows, learnt := draw(random, 200, 0), map[[3]float64]bool{}
		var history History
		for step := range 6 {
			table, share := tableOf(rows), []float64{0, 0.1, 0.1, 0.3}[random.IntN(4)]
			s, record := table.ByContent(share, random.Uint64N(2), table.Seen(history))
			if random.IntN(3) == 0 {
				s, record = table.ByTime(share, 0, table.Seen(history))
			}
			if slices.ContainsFunc(s.Held, func(i int) bool { return learnt[rows[i].x] }) {
				t.Fatalf("seed %d, step %d: a row that was learnt is held out", seed, step)
			}
			for _, i := range s.Train {
				learnt[rows[i].x] = true
			}
			text, _ := json.Marshal(append(history, record))
			if err := json.Unmarshal(text, &history); err != nil {
				t.Fatal(err)
			}
			switch more := draw(random, 40, float64(100*(step+1))); random.IntN(5) {
			case 0:
				rows = append(rows, more...)
			case 1:
				rows = append(more, rows...)
			case 2:
				rows = append(rows[20:], more...)
			case 3:
				rows = append(rows, more...)
				random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			}
		}
	}
}

func TestWhatIsLeftToHoldOut(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	old, more := draw(random, 1000, 0), draw(random, 500, 1000)
	table := tableOf(old)
	first, tenth := table.ByContent(0.1, 1, table.Seen(nil))
	if again, _ := table.ByContent(0.5, 2, table.Seen(History{tenth})); !slices.Equal(again.Held, first.Held) {
		t.Errorf("another seed and share hold out %d rows, and not the same %d", len(again.Held), len(first.Held))
	}
	for name, c := range map[string]struct {
		rows    []row
		history History
		want    int
	}{
		"the same rows":  {old, table.Whole(), 0},
		"appended rows":  {slices.Concat(old, more), table.Whole(), 300},
		"another table":  {more, table.Whole(), 100},
		"a larger share": {slices.Concat(more, old), History{tenth}, 300},
	} {
		now := tableOf(c.rows)
		if s, _ := now.ByContent(0.2, 1, now.Seen(c.history)); len(s.Held) != c.want {
			t.Errorf("%s: %d are held out, want %d", name, len(s.Held), c.want)
		}
	}
}

func TestCopiesStayTogether(t *testing.T) {
	rows := slices.Repeat(draw(rand.New(rand.NewPCG(4, 4)), 100, 0), 3)
	table := tableOf(rows)
	s, _ := table.ByContent(0.2, 1, table.Seen(nil))
	for _, s := range append(table.Folds(5, 1), s, table.Steady(0.2, 1)) {
		parted := slices.ContainsFunc(s.Held, func(i int) bool { return !slices.Contains(s.Held, (i+100)%300) })
		if parted || len(s.Held) < 30 || len(s.Held) > 90 {
			t.Errorf("held out: %v", s.Held)
		}
	}
}

func TestRowsThatRepeatByChanceAreParted(t *testing.T) {
	var rows []row
	for i := range 2000 {
		rows = append(rows, row{x: [3]float64{float64(i % 2), float64(i % 3)}, class: i % 5 / 4})
	}
	table := tableOf(rows)
	s, _ := table.ByContent(0.2, 1, table.Seen(nil))
	for _, side := range [][]int{s.Train, s.Held} {
		kinds := map[row]bool{}
		for _, i := range side {
			kinds[rows[i]] = true
		}
		if len(kinds) != 12 {
			t.Errorf("%d rows have %d of the 12 kinds", len(side), len(kinds))
		}
	}
}

func TestSteadyKeepsItsChoiceAsRowsArrive(t *testing.T) {
	rows := draw(rand.New(rand.NewPCG(5, 5)), 2000, 0)
	last := tableOf(rows).Steady(0.1, 1)
	for _, n := range []int{3, 50, 1000} {
		s := tableOf(rows[:n]).Steady(0.1, 1)
		if len(s.Held) == 0 || slices.ContainsFunc(s.Train, func(i int) bool { return slices.Contains(last.Held, i) }) {
			t.Errorf("of %d rows, %v are held out", n, s.Held)
		}
	}
	if math.Abs(float64(len(last.Held))-200) > 40 {
		t.Errorf("%d of 2000 rows are held out", len(last.Held))
	}
}

func TestTheLatestRowsAreHeldOutByWholeDays(t *testing.T) {
	rows := draw(rand.New(rand.NewPCG(6, 6)), 12, 0)
	slices.Reverse(rows)
	rows[1].day = math.NaN()
	table := tableOf(rows)
	if s, _ := table.ByTime(0.35, 0, table.Seen(nil)); !slices.Equal(s.Held, []int{0, 2, 3, 4, 5}) {
		t.Errorf("held out: %v", s.Held)
	}
	folds := table.FoldsInTime(3)
	if !slices.Equal(folds[0].Train, []int{1, 9, 10, 11}) || !slices.Equal(folds[0].Held, []int{6, 7, 8}) || !slices.Equal(folds[2].Held, []int{0, 2}) {
		t.Errorf("the folds are %v", folds)
	}
}

// Weights files hold these numbers, so they can never change.
func TestRecordsAreTheSameInEveryRelease(t *testing.T) {
	table := tableOf([]row{{x: [3]float64{0.1, -2, math.NaN()}}, {x: [3]float64{0, 1e30, 3}}})
	_, record := table.ByContent(0.5, 1, table.Seen(nil))
	const want = `{"rows":2,"sum":"10502834996325288811","witnesses":[3644479636,2303210199],"draw":{"seed":"1","grain":"values","largest":4,"below":[918128595644676]}}`
	if got, _ := json.Marshal(record); string(got) != want {
		t.Errorf("got %s", got)
	}
}
