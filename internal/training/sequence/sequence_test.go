package sequence

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

// find orders a table whose first columns are the input u and the target y, which the lines leave out.
func find(t *testing.T, header string, lines []string, inputs ...string) (*Order, error) {
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte("u,y,"+header+"\n1,2,"+strings.Join(lines, "\n1,2,")), 0o600); err != nil {
		t.Fatal(err)
	}
	s := table.Schema{NumOutputs: 1, Targets: []string{"y"}, Steps: true}
	for _, name := range append(inputs, "u") {
		s.Columns, s.NumInputs = append(s.Columns, desc.Column{Name: name}), s.NumInputs+1
	}
	rows, err := s.Examples(path)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	clues, err := rows.Clues()
	for rows.Next() {
		rows.Gather(clues)
	}
	if err != nil || rows.Err() != nil {
		t.Fatal(err, rows.Err())
	}
	return Find(clues, len(lines))
}

func day(n int) string { return time.Date(2024, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

func TestRunsAndTheirOrderAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	arrangements := map[string]func(rows [][2]int){
		"in order":          func([][2]int) {},
		"newest first":      slices.Reverse[[][2]int],
		"taking turns":      func(rows [][2]int) { slices.SortStableFunc(rows, func(a, b [2]int) int { return a[1] - b[1] }) },
		"shuffled":          func(rows [][2]int) { random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] }) },
		"second half first": func(rows [][2]int) { copy(rows, slices.Concat(rows[len(rows)/2:], rows[:len(rows)/2])) },
	}
	const blocks, turns, anyhow = "in order,newest first", "in order,newest first,taking turns", "in order,newest first,shuffled,second half first"
	for _, c := range []struct {
		header       string
		runs         int
		arrangements string
		line         func(run, step int) string
	}{
		{"day", 1, anyhow, func(_, step int) string { return day(step) }},
		{"Time (s)", 1, anyhow, func(_, step int) string { return fmt.Sprint(float64(step) / 10) }},
		{"date,hour", 1, anyhow, func(_, step int) string { return fmt.Sprint(day(step/24), ",", step%24) }},
		{"date,time", 1, anyhow, func(_, step int) string { return fmt.Sprintf("%s,%02d:30", day(step/24), step%24) }},
		{"date,time", 1, blocks, func(_, step int) string { return fmt.Sprint(day(step/24), ",", step%24) }},
		{"year,month", 1, blocks, func(_, step int) string { return fmt.Sprint(2000+step/12, ",", 1+step%12) }},
		{"hour", 1, "in order", func(_, step int) string { return fmt.Sprint(step % 24) }},
		{"lap time,mode", 1, "in order", func(int, int) string { return fmt.Sprint(random.Float64(), ",m", random.IntN(3)) }},
		{"time", 1, "in order", func(_, step int) string { return fmt.Sprintf("%02d:30", step%24) }},
		{"time", 5, blocks, func(_, step int) string { return fmt.Sprintf("00:00:%02d", step) }},
		{"day", 5, blocks, func(_, step int) string { return fmt.Sprint(step) }},
		{"subject", 5, "in order", func(run, _ int) string { return fmt.Sprint(7 - run) }},
		{"phase", 1, "in order", func(_, step int) string { return fmt.Sprint("part ", step/20) }},
		{"sample,time", 5, blocks, func(run, step int) string { return fmt.Sprint(100*run+step, ",", step) }},
		{"day,time", 1, blocks, func(_, step int) string { return fmt.Sprint(step/8, ",", 9+step%8) }},
		{"time", 5, "in order", func(run, step int) string { return fmt.Sprint([]int{200, 0, 30, 60, 10}[run] + step) }},
		{"t", 5, blocks, func(_, step int) string { return fmt.Sprint(step) }},
		{"time", 5, blocks, func(_, step int) string { return fmt.Sprint(float64(step) + random.Float64()/5) }},
		{"day", 5, blocks, func(_, step int) string { return day(step) }},
		{"on,step", 5, blocks, func(run, step int) string { return fmt.Sprint(day(run/2), ",", step) }},
		{"trial", 5, "in order,taking turns", func(run, _ int) string { return fmt.Sprint("T", run) }},
		{"run_id,time", 5, turns + ",shuffled", func(run, step int) string { return fmt.Sprint(run, ",", step) }},
		{"run,at", 5, blocks, func(run, step int) string { return fmt.Sprint(run%2, ",", day(100*run+step)) }},
		{"town,day", 5, turns + ",shuffled", func(run, step int) string { return fmt.Sprint("town ", run, ",", day(20*run*run%70+step)) }},
		{"store,item_id,day", 4, turns, func(run, step int) string { return fmt.Sprint(run/2, ",", run%2, ",", day(step)) }},
	} {
		for name := range strings.SplitSeq(c.arrangements, ",") {
			var rows [][2]int
			for run := range c.runs {
				for step := range 60 - 9*run {
					rows = append(rows, [2]int{run, step})
				}
			}
			arrangements[name](rows)
			var lines []string
			for _, r := range rows {
				lines = append(lines, c.line(r[0], r[1]))
			}
			o, err := find(t, c.header, lines)
			if err != nil || len(o.Runs) != c.runs {
				t.Errorf("%s, %s: got %v, %v", c.header, name, o, err)
				continue
			}
			for _, run := range o.Runs {
				for step, row := range run {
					if rows[row] != [2]int{rows[run[0]][0], step} {
						t.Errorf("%s, %s: a run is %v", c.header, name, run)
						break
					}
				}
			}
			if (o.Note() == "") != (name == "in order" && c.runs == 1) {
				t.Errorf("%s, %s: the note is %q", c.header, name, o.Note())
			}
		}
	}
}

func TestTheFilesOrderStandsWhereNothingSpeaksAgainstIt(t *testing.T) {
	var autumn, gaps, cooling, ends []string
	for minute := range 300 {
		shown := minute - 60*min(minute/120, 1)
		autumn = append(autumn, fmt.Sprintf("2024-11-03 %02d:%02d", shown/60, shown%60))
		gaps = append(gaps, map[bool]string{true: day(minute)}[minute%7 > 0])
		ends = append(ends, map[bool]string{true: day(minute * 37 % 700), false: "9999-12-31"}[minute%60 > 0])
		cooling = append(cooling, fmt.Sprint(20+6000/float64(minute+100)))
	}
	for name, c := range map[string]struct{ lines, inputs []string }{
		"clock": {autumn, nil}, "day": {gaps, nil}, "until": {ends, nil}, "t": {cooling, []string{"t"}},
	} {
		if o, err := find(t, name, c.lines, c.inputs...); err != nil || o.Note() != "" {
			t.Errorf("%s: got %v, %v", name, o, err)
		}
	}
}

func TestTimesThatFitNoOrderAreRefused(t *testing.T) {
	random, lines := rand.New(rand.NewPCG(2, 2)), []string{}
	for range 100 {
		lines = append(lines, day(random.IntN(30)))
	}
	if _, err := find(t, "day", lines); !strings.Contains(fmt.Sprint(err), `"day" goes back and forth`) {
		t.Error(err)
	}
}
