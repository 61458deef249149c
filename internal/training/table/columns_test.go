package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
)

// lines makes a table with a header.
func lines(header string, count int, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range count {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func TestGapsAreInputs(t *testing.T) {
	text := lines("income,depth,seen,town,once,y", 60, func(i int) string {
		switch {
		case i == 0:
			return ",-999.0,0000-00-00,,,1"
		case i%10 == 0:
			return "NA,-999,,?,1,2"
		case i%10 == 1:
			return "1,2,9999-12-31,a,1,-9999"
		}
		return fmt.Sprintf("%d,%d,2024-01-%02d,%c,%d,%d", i%7, 100*(i%9), 1+i%3, 'a'+i%2, i%2, i%5)
	})
	s := schemaFor(examine(t, text, target("y")))
	wantRows(t, s.Inputs, "income,depth,seen,town,once\n,-999,,,\n3,4,2999-01-01,c,5\n3,4,2024-01-02,b,5\n", [][]float64{
		{nan, 1, nan, 1, nan, 0, 1, 0, 0, 1, nan},
		{3, 0, 4, 0, nan, 1, 0, 0, 0, 0, 5},
		{3, 0, 4, 0, 1, 0, 0, 0, 1, 0, 5},
	})
	if got, _, err := readAll(s.Examples, save(t, text)); err != nil || len(got) != 54 {
		t.Errorf("got %d rows with a target, %v", len(got), err)
	}
	prices := rows("price", func(i int) string { return fmt.Sprint([]int{99, 250, 499, 999, 30}[i%5]) })
	if c := examine(t, prices, target("y")).Inputs[0]; c.Placeholder != nil {
		t.Errorf("the price %v is taken as missing", *c.Placeholder)
	}
}

func TestRepeatedIDsAreCategories(t *testing.T) {
	const things = 40
	random := rand.New(rand.NewPCG(1, 1))
	levels, ids, areas := make([]float64, things), random.Perm(900), random.Perm(900)
	for i := range levels {
		levels[i] = 10 * random.NormFloat64()
	}
	level := func(k int) float64 { return levels[k] }
	slope := func(k int) float64 { return float64(ids[k]) / 30 }
	wave := func(k int) float64 { return 10 * math.Sin(float64(ids[k])/60) }
	flat := func(int) float64 { return 0 }
	for _, c := range []struct {
		header string
		effect func(thing int) float64
		want   bool
	}{
		{"store_id,z", level, true}, {"StoreID,z", slope, true}, {"area_code,z", flat, true}, {"shop,sqm", level, true}, {"x,z", level, true},
		{"x,z", slope, false}, {"x,z", wave, false}, {"x,z", flat, false}, {"x,sqm", level, false}, {"NO,z", flat, false},
		{"product,z", slope, false}, {"visit_count,z", level, false}, {"week_id,z", level, false},
	} {
		text := lines(c.header+",y", 800, func(i int) string {
			k, other := random.IntN(things), random.IntN(50)
			if strings.HasSuffix(c.header, "sqm") {
				other = areas[k]
			}
			return fmt.Sprint(ids[k], []string{"", ".0"}[i%2], ",", other, ",", c.effect(k)+3*random.NormFloat64())
		})
		survey := examine(t, text, target("y"))
		if got := survey.Inputs[0].Categories; (len(got) == things) != c.want || got != nil && !c.want || !survey.Inputs[1].HoldsNumbers() {
			t.Errorf("%s: got %+v", c.header, survey.Inputs)
		}
		if _, notes, err := readAll(schemaFor(survey).Examples, save(t, text)); err != nil || notes != nil {
			t.Errorf("%s: got %q, %v", c.header, notes, err)
		}
		if c := examine(t, text, Roles{Targets: []string{"y"}, Numeric: []string{"1"}}).Inputs[0]; !c.HoldsNumbers() {
			t.Errorf("a numeric column gives %+v", c)
		}
	}
}

func TestSpellingsOfOneColumnGiveTheSameInputs(t *testing.T) {
	day := func(i int) time.Time { return time.Date(2023, 1, 1+i, 0, 0, 0, 0, time.UTC) }
	inputs := func(spell func(time.Time) string) [][]float64 {
		text := lines("date,y", 400, func(i int) string { return fmt.Sprint(spell(day(i)), ",", i%9) })
		got, _, err := readAll(schemaFor(examine(t, text, target("y"))).Inputs, save(t, text))
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	layout := func(layout string) func(time.Time) string {
		return func(t time.Time) string { return t.Format(layout) }
	}
	want := inputs(layout(time.DateOnly))
	for _, spell := range []func(time.Time) string{
		layout("02/01/06"), layout("1/2/06"), layout("06-01-02"), layout("02-Jan-06"), layout("20060102"), layout(time.UnixDate),
		func(t time.Time) string { return t.AddDate(0, 0, -1).Format(time.DateOnly) + " 24:00" },
		func(t time.Time) string { return fmt.Sprint(t.Unix()) },
		func(t time.Time) string { return fmt.Sprint(t.UnixMilli()) },
		func(t time.Time) string { return fmt.Sprint(t.Unix()/86400 + 25569) },
	} {
		if got := inputs(spell); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s gives %v, want %v", spell(day(40)), got[40], want[40])
		}
	}
	for name, want := range map[string]cells.Count{"created_at": cells.Unix, "cpu_time_ns": "", "sales_to_date": ""} {
		c := examine(t, rows(name, func(i int) string { return fmt.Sprint(day(i).Unix()) }), target("y")).Inputs[0]
		if c.HoldsNumbers() != (want == "") || want != "" && c.Date.Numbers != want {
			t.Errorf("got %+v", c)
		}
	}
}

func TestOnlyALastRowHoldsTotals(t *testing.T) {
	s := Schema{NumInputs: 1, NumOutputs: 1, Targets: []string{"y"}, Ignore: []string{"of"}}
	const start = "of,x,y\na,1,2\nb,3,4\nTotal,4,6\n"
	wantRows(t, s.Examples, start+",,\n", [][]float64{{1, 2}, {3, 4}})
	wantRows(t, s.Inputs, start, [][]float64{{1}, {3}, {4}})
	wantRows(t, s.Examples, start+"\nc,5,6\nTotal,7,8\n", [][]float64{{1, 2}, {3, 4}, {4, 6}, {5, 6}, {7, 8}})
	_, _, err := readAll(s.Examples, save(t, start+"c,\"5\"x,6\n"))
	wantText(t, err, "t.csv:5:", "quote")
}

// Whatever a column of dates mixes, it is refused or else read to the end.
func TestRandomDatesAreReadOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	layouts := []string{time.DateOnly, time.RFC3339, time.RFC1123, "02-Jan-06", "2/1/06 15:04", "Jan-06", "20060102", "15:04", "15:04-07", "2006-01-02 15:04 XT"}
	odd := []string{"", "9999-12-31", "1900-01-01", "0000-00-00", "31/12/99", "infinity", "2024-02-29 24:00", "0"}
	read := 0
	for range 300 {
		layout, other := layouts[random.IntN(len(layouts))], layouts[random.IntN(len(layouts))]
		start, step, mixed := random.Int64N(8e9)-4e9, int64(1)<<random.IntN(28), random.IntN(4)
		text := lines("d,y", 1+random.IntN(30), func(i int) string {
			at := time.Unix(start+int64(i)*step, 0).In(time.FixedZone("", 3600*random.IntN(1+mixed)))
			cell := at.Format(layout)
			if random.IntN(20) < mixed {
				cell = []string{at.Format(other), odd[random.IntN(len(odd))]}[random.IntN(2)]
			}
			return fmt.Sprintf("%q,%d", cell, i)
		})
		roles := Roles{Targets: []string{"y"}, Zone: []string{"", "", "own", "Europe/London"}[random.IntN(4)]}
		survey, err := Examine(t.Context(), save(t, text), roles)
		if err != nil {
			continue
		}
		read++
		if got, _, err := readAll(schemaFor(survey).Examples, save(t, text)); err != nil || len(got) != survey.Rows {
			t.Errorf("%+v by %+v: %v\n%s", roles, survey.Inputs[0].Date, err, text)
		} else if e := survey.Inputs[0].Date; e != nil && (len(e.Eras()) < len(e.EarlierOffsets) || e.Zone != "" && !calendar.IsZone(e.Zone)) {
			t.Errorf("no description may have the zone of %+v", e)
		}
	}
	if read < 100 {
		t.Errorf("only %d tables were read", read)
	}
}
