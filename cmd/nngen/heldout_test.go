package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// smallNet is shared among tests, so that it is compiled once.
const smallNet = `weights = "net.safetensors"
input = [{ name = "x", size = 2, standardize = true }]
node.body = { from = "x", units = 6, activation = "tanh" }
node.y = { from = "body", units = 1 }
train = { data = "t.csv", target = "y" }
`

func saddle(u, v float64) string { return fmt.Sprint(u, ",", v, ",", u*v) }

// split gives the lines of the table that a training would learn from, and those that it would hold out.
func (d desk) split(change func(*desc.Train)) (train, held map[string]bool) {
	d.Helper()
	description, err := desc.Load("net.toml")
	if err != nil {
		d.Fatal(err)
	}
	change(&description.Train)
	data, err := session.Load(d.Context(), description)
	if err != nil {
		d.Fatal(err)
	}
	lines := strings.Split(d.read("t.csv"), "\n")[1:]
	pick := func(rows []int) map[string]bool {
		picked := map[string]bool{}
		for _, row := range rows {
			picked[lines[row]] = true
		}
		return picked
	}
	return pick(data.Train), pick(data.Held)
}

func afresh(*desc.Train)    {}
func goingOn(t *desc.Train) { t.Start = "net.safetensors" }

func (d desk) holdsOut(want int, learnt map[string]bool, change func(*desc.Train)) {
	d.Helper()
	_, held := d.split(change)
	for line := range held {
		if learnt[line] {
			d.Errorf("%s was learnt, and is held out", line)
		}
	}
	if len(held) != want {
		d.Errorf("%d rows are held out, want %d", len(held), want)
	}
}

func TestRowsThatWereLearntAreNeverHeldOut(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", smallNet)
	d.write("t.csv", madeTable("a,b,y", 200, saddle))
	learnt, _ := d.split(afresh)
	d.run("train net.toml --epochs 5")
	d.holds(d.notes("prune net.toml -o small.toml --validation 0.5 --seed 7 --sparsity 0.3"), "20 rows are held out, not 100")
	d.holds(d.run("crossval net.toml --start net.safetensors --folds 2 --epochs 1"), "20 rows")

	d.write("t.csv", madeTable("a,b,y", 300, saddle))
	d.holdsOut(30, learnt, goingOn)
	d.holdsOut(120, learnt, func(t *desc.Train) { t.Start, t.Validation, t.Seed = "net.safetensors", new(0.9), new(uint64(2)) })

	d.run("train net.toml --epochs 5 --validation 0")
	d.holds(d.notes("train net.toml --epochs 5 --start net.safetensors"), "0 rows are held out, not 30")
	d.refuses("crossval net.toml --start net.safetensors", "may have learnt from all", `--start ""`)
}

func TestWeightsWithoutAHistory(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", smallNet)
	d.write("t.csv", madeTable("a,b,y", 40, saddle))
	d.run("train net.toml --epochs 1")
	description, _ := desc.Load("net.toml")
	if err := weightfile.Write("net.safetensors", description, d.weights("net.toml", "net.safetensors")); err != nil {
		t.Fatal(err)
	}
	learnt := map[string]bool{}
	for i, line := range strings.Split(d.read("t.csv"), "\n")[1:] {
		learnt[line] = !slices.Contains([]int{1, 4, 31, 36}, i) // the rows that such weights were judged by
	}
	d.holdsOut(4, learnt, goingOn)
	d.write("t.csv", madeTable("a,b,y", 100, saddle))
	d.holdsOut(10, learnt, goingOn)
	d.edit("t.csv", "y\n0.", "y\n1.")
	d.holdsOut(0, learnt, goingOn)
}

func TestATableWithDatesIsSplitInTime(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", strings.Replace(smallNet, `"y" }`, `"y", ignore = ["born", "on"] }`, 1))
	days := func(count int) (text string, early map[string]bool) {
		text, early = "born,on,a,b,y\n", map[string]bool{}
		for _, day := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
			on := time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC)
			line := fmt.Sprintf("%s,%s,%d,%d,1", on.AddDate(-20-day%9, 0, 0).Format(time.DateOnly), on.Format(time.DateOnly), day, day%7)
			if day == 3 {
				line = ",,3,3,1"
			}
			text, early[line] = text+line+"\n", day < 90
		}
		return text, early
	}
	text, early := days(100)
	d.write("t.csv", text)
	d.holdsOut(10, early, afresh)
	d.holds(d.notes("train net.toml --epochs 1"), `the latest rows by "on"`)

	text, early = days(120)
	d.write("t.csv", text)
	d.holdsOut(30, early, func(t *desc.Train) { t.Start, t.Validation = "net.safetensors", new(0.5) })
	if _, held := d.split(func(t *desc.Train) { t.Split = "random" }); !strings.Contains(fmt.Sprint(held), ",2024-01-") {
		t.Errorf("a random split holds out %v", held)
	}
}

func TestALuckyForecastDoesNotStopTraining(t *testing.T) {
	d, text := newDesk(t), "day,y\n"
	for day := range 1000 {
		if text += fmt.Sprintln(time.Date(2022, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), ",", float64(day)/10); day == 880 {
			d.write("early.csv", text)
		}
	}
	d.write("t.csv", text)
	d.run("init t.csv --target y")
	for seed := 1; seed <= 4; seed++ {
		d.run(fmt.Sprint("train t.toml --seed ", seed))
		if score := d.eval("t.toml early.csv"); score.RMSE > 0.5 {
			t.Errorf("seed %d gives %+v", seed, score)
		}
	}
}
