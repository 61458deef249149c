package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func examine(t *testing.T, text string, roles Roles) *Survey {
	t.Helper()
	survey, err := Examine(t.Context(), save(t, text), roles)
	if err != nil {
		t.Fatalf("%.200q: %v", text, err)
	}
	return survey
}

func schemaFor(survey *Survey) Schema {
	s := Schema{
		NumOutputs: max(len(survey.Targets), len(survey.Labels)), Columns: survey.Inputs,
		Targets: survey.Targets, Ignore: survey.Ignore, Labels: survey.Labels, Decimal: survey.Decimal, Placeholder: survey.Placeholder,
	}
	for _, c := range s.Columns {
		s.NumInputs += c.Width()
	}
	return s
}

func target(name string) Roles { return Roles{Targets: []string{name}} }

func TestTablesAsProgramsSaveThem(t *testing.T) {
	for name, c := range map[string]struct{ text, target, note string }{
		"pandas' index":        {",a,b,y\n7,1.5,2,3\n4,4,5,6\n", "y", "index"},
		"that index, read in":  {"Unnamed: 0,a,b,y\n0,1.5,2,3\n0,4,5,6\n", "y", "index"},
		"numbered columns":     {",0,1,2\n0,1.5,2,3\n1,4,5,6\n", "4", "index"},
		"those by name":        {",0,1,2\n0,1.5,2,3\n1,4,5,6\n", "2", "--target column2"},
		"R's write.csv":        {`"","a","b","y"` + "\n\"Fiat\",1.5,2,3\n\"Saab\",4,5,6\n", "y", "row names"},
		"R's write.table":      {`"a" "b" "y"` + "\n\"1\" 1.5 2 3\n\"2\" 4 5 6\n", "y", "row names"},
		"that with tabs":       {"\"a\"\t\"b\"\t\"y\"\n\"1\"\t1.5\t2\t3\n\"2\"\t4\t5\t6\n", "4", "row names"},
		"years, by name":       {"2018,2020,2021\n1.5,2,3\n4,5,6\n", "2021", ""},
		"years, by number":     {"2018,2019,2020\n1.5,2,3\n4,5,6\n", "3", ""},
		"wavelengths, by name": {"400,410,435\n1.5,2,3\n4,5,6\n", "435", ""},
	} {
		t.Run(name, func(t *testing.T) {
			survey := examine(t, c.text, target(c.target))
			wantText(t, survey.Notes, c.note)
			wantRows(t, schemaFor(survey).Examples, c.text, [][]float64{{1.5, 2, 3}, {4, 5, 6}})
		})
	}
	wantText(t, examine(t, "400,410,420\n1.5,2,3\n4,5,7\n", target("3")).Notes, "t.csv:1:", "if it is a header")
	_, err := Examine(t.Context(), save(t, "a\ty\nFiat\t1\t2\nSaab\t3\t4\n"), target("y"))
	wantText(t, err, "t.csv:2:", "row names")
}

func TestStrayQuotes(t *testing.T) {
	_, err := Examine(t.Context(), save(t, "x,y,remark\n1,2,\"\n3,4,paid\n5,6,\"\n7,8,paid\n"), target("y"))
	wantText(t, err, "t.csv:2:", "closes on line 4")
	roles := Roles{Targets: []string{"y"}, Ignore: []string{"remark"}}
	if survey := examine(t, "x,y,remark\n1,2,\"paid,\nin part\"\n3,4,paid\n", roles); survey.Rows != 2 || len(survey.Notes) > 0 {
		t.Errorf("a remark of two lines gives %+v", survey)
	}
}

func TestATableHasOneDecimalMark(t *testing.T) {
	const training = "metres;litres\n1.234;2,468\n640;1,280\n"
	survey := examine(t, training, target("litres"))
	wantText(t, survey.Notes, `"1.234" is read as 1234`, "--decimal .")
	s := schemaFor(survey)
	wantRows(t, s.Examples, training, [][]float64{{1234, 2.468}, {640, 1.28}})
	wantRows(t, s.Inputs, "version;metres\n1.1;1.234\n", [][]float64{{1234}})
	wantRows(t, s.Inputs, "version,metres\n1,1.234\n1,0.5\n", [][]float64{{1.234}, {0.5}})

	_, _, err := readAll(s.Inputs, save(t, "a;metres\n"+strings.Repeat("1;1.234\n", sampleRows)+"1;0.5\n"))
	wantText(t, err, `"0.5" has another decimal mark`)

	const tabs = "x\ty\n1.234\t2,468\n"
	_, err = Examine(t.Context(), save(t, tabs), target("y"))
	wantText(t, err, "t.csv:2:", "--decimal")
	wantRows(t, schemaFor(examine(t, tabs, Roles{Targets: []string{"y"}, Decimal: "."})).Examples, tabs, [][]float64{{1.234, 2468}})
}

func TestLabelsAreText(t *testing.T) {
	const countries = "\"x\",\"y\"\n1,\"NA\"\n2,\"KE\"\n3,NA\n\"NA\",\"KE\"\n"
	survey := examine(t, countries, target("y"))
	if want := []string{"KE", "NA"}; !slices.Equal(survey.Labels, want) {
		t.Errorf("got %q, want %q", survey.Labels, want)
	}
	wantText(t, survey.Notes, `skipped 1 row without a target, such as "NA" in column 2 ("y") on line 4`)
	wantRows(t, schemaFor(survey).Examples, countries, [][]float64{{1, 0, 1}, {2, 1, 0}, {nan, 1, 0}})
	wantRows(t, schemaFor(survey).Examples, "x,y\n1,NA\n2,KE\n", [][]float64{{1, 0, 1}, {2, 1, 0}})
	wantText(t, examine(t, "x,y\nNA,0\nKE,1\nGH,0\n", target("y")).Notes, "put it in quotes", `1 missing input, in "x"`, "pass --classify")

	codes := Schema{NumInputs: 2, Columns: []desc.Column{{Name: "code", Categories: []string{"1", "1.1"}}}}
	wantRows(t, codes.Inputs, "n;code\n0;1.10\n0;01\n0;1.0\n0;1,1\n", [][]float64{{0, 0}, {0, 0}, {1, 0}, {0, 1}})
}

func TestInputsHaveARowForEachRow(t *testing.T) {
	s := Schema{NumInputs: 1, Columns: []desc.Column{{Name: "x"}}, Keep: []string{"x"}}
	for _, text := range []string{"x,z\n,\n01,2\n\n,\n3,4\n,\n", "x\n\n01\n\"\"\n3\n \n\n"} {
		rows, err := s.Inputs(save(t, text))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for rows.Next() {
			got = append(got, fmt.Sprint(rows.Void, rows.Kept))
		}
		rows.Close()
		if want := []string{"true []", "false [01]", "true []", "false [3]", "true []"}; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPortsReadTheColumnsOfTheirNames(t *testing.T) {
	for header, want := range map[string][]float64{
		"a,b,c,d,y":                      {1, 2, 3, 4, 5},
		"Parts,p_1,p_2,hours,y":          {4, 2, 3, 1, 5},
		"parts,a,b,c,y":                  {2, 3, 4, 1, 5},
		"p1,p2,parts,hours,y":            {4, 1, 2, 3, 5},
		"note,y,parts,hours,p[0],p[1],z": {4, 5, 6, 3, 2},
		",a,b,c,d,y":                     {2, 3, 4, 5, 6},
	} {
		s := Schema{NumInputs: 4, NumOutputs: 1, Targets: []string{"y"}, Ports: []Port{{"hours", 1}, {"p", 2}, {"parts", 1}}}
		wantRows(t, s.Examples, header+"\n"+"1,2,3,4,5,6,7"[:2*strings.Count(header, ",")+1]+"\n", [][]float64{want})
	}
}

func TestACurveTakesWholeRowsAndErrorBars(t *testing.T) {
	s := Schema{NumInputs: 1, NumOutputs: 1, Targets: []string{"y"}, Sigma: []string{"error"}, WholeRows: true}
	got, notes, err := readAll(s.Examples, save(t, "error,x,y\n0.1,1,2\n0.1,,3\n"))
	if err != nil || !cmp.Equal(got, [][]float64{{1, 2}}) {
		t.Errorf("got %v, %v", got, err)
	}
	wantText(t, notes, "skipped 1 row whose input is missing, such as line 3")
	_, _, err = readAll(s.Examples, save(t, "error,x,y\n0,1,2\n,2,3\n"))
	wantText(t, err, `t.csv:2: column 1 ("error"): the error bar "0" is not a positive number`, "t.csv:3:")
}

// days spells a date on every third day from the first of January 2024.
func days(layout string) func(int) string {
	return func(i int) string { return time.Date(2024, 1, 1+3*i, 0, 0, 0, 0, time.UTC).Format(layout) }
}

func TestDatesAreNeverCategories(t *testing.T) {
	for layout, order := range map[string]cells.Order{time.DateOnly: "", "Jan 2 2006": "", "02.01.2006": "dmy", "1/2/2006": "mdy"} {
		survey := examine(t, rows("day", days(layout)), target("y"))
		want := &calendar.Encoding{Features: []calendar.Feature{calendar.Trend, calendar.Weekday}, Origin: "2024-01-01", Order: order, Horizon: 176} // 1.5 times 117 days
		if diff := cmp.Diff(want, survey.Inputs[0].Date); diff != "" {
			t.Errorf("%s (-want +got):\n%s", layout, diff)
		}
		// The 2nd of February is a Friday, 32 days on.
		wantRows(t, schemaFor(survey).Inputs, "day,n\n2024-02-02,1\nNA,1\n", [][]float64{{32, 0, 0, 0, 0, 1, 0, 0}, slices.Repeat([]float64{nan}, 8)})
		_, _, err := readAll(schemaFor(survey).Inputs, save(t, "day,n\n2024-02-02,1\n2024-02-30,1\n"))
		wantText(t, err, `t.csv:3: column 1 ("day"): "2024-02-30" is not a date`)
	}
	iso := schemaFor(examine(t, rows("day", days(time.DateOnly)), target("y")))
	wantRows(t, iso.Inputs, "day\n02/01/2024\n13/01/2024\n", [][]float64{{1, 0, 1, 0, 0, 0, 0, 0}, {12, 0, 0, 0, 0, 0, 1, 0}})
	_, _, err := readAll(iso.Inputs, save(t, "day\n02/01/2024\n"))
	wantText(t, err, "t.csv:2:", "its day or its month first")
	wantText(t, examine(t, rows("sold_on", func(i int) string { return fmt.Sprint(45292 + 3*i) }), target("y")).Notes, "if they stand for dates")

	ambiguous := rows("day", func(i int) string { return fmt.Sprintf("01/%02d/2024", 1+i%12) })
	for text, want := range map[string][]string{
		ambiguous: {`t.csv:3: column 1 ("day"): "01/02/2024"`, "--date-order dmy or mdy"},
		strings.Replace(rows("day", days(time.DateOnly)), "2024-01-07", "soon", 1): {`t.csv:4: column 1 ("day"): "soon" is not a date`},
		rows("week", func(i int) string { return fmt.Sprint("2024-W", i%4) }):      {`"week"`, "dates", "--categorical week"},
	} {
		_, err := Examine(t.Context(), save(t, text), target("y"))
		wantText(t, err, want...)
	}
	if got := examine(t, ambiguous, Roles{Targets: []string{"y"}, DateOrder: "dmy"}).Inputs[0].Date; !got.Has(calendar.Year) {
		t.Errorf("the first days of twelve months give %+v", got)
	}
}

func TestWarningsOfOutliersAndLeaks(t *testing.T) {
	text := "age,fee,refund,plan,constant,price,churned\n"
	for i := range 300 {
		age, price, refund := 20+i*7%50, 100+i*37%211, "" // sorted by the label, as many tables are
		if i == 40 {
			age = -800
		}
		if i >= 200 {
			refund = fmt.Sprint(i % 9)
		}
		text += fmt.Sprintf("%d,%v,%s,%c,1,%d,%v\n", age, 1.2*float64(price), refund, 'a'+i%5, price, i >= 200)
	}
	for name, want := range map[string][]string{"price": {"age", "fee"}, "churned": {"age", "refund"}} {
		var warned []string
		notes := examine(t, text, target(name)).Notes
		for _, note := range notes {
			if strings.Contains(note, "outlier -800 on line 42") || strings.Contains(note, "gives the target") {
				warned = append(warned, strings.Split(note, `"`)[1])
			}
		}
		if !slices.Equal(warned, want) {
			t.Errorf("for %s, got the notes %q; want warnings of %q", name, notes, want)
		}
	}
}

func TestRefusalsNameTheirLimit(t *testing.T) {
	text := "x,y\n"
	for i := range 3 * maxCategories {
		text += fmt.Sprintf("%d,c%c%c\n", i%7, 'a'+i%26, '一'+i/26%41)
	}
	_, err := Examine(t.Context(), save(t, text), target("y"))
	wantText(t, err, "limit of 1000 labels")
}
