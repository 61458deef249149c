package table

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const clean = `kind,body_mass,coast,length
gull,1250.5,north,3
tern,-0.25,south,4
gull,NA,north,5
tern,7,,6
?,1,south,7
`

var (
	nan         = math.NaN()
	cleanSurvey = &Survey{
		Rows: 4, Targets: []string{"kind"}, Labels: []string{"gull", "tern"},
		Inputs: []desc.Column{{Name: "body_mass"}, {Name: "coast", Categories: []string{"north", "south"}}, {Name: "length"}},
	}
	cleanSchema = Schema{NumInputs: 4, NumOutputs: 2, Columns: cleanSurvey.Inputs, Targets: cleanSurvey.Targets, Labels: cleanSurvey.Labels}
	cleanRows   = [][]float64{{1250.5, 1, 0, 3, 1, 0}, {-0.25, 0, 1, 4, 0, 1}, {nan, 1, 0, 5, 1, 0}, {7, 0, 0, 6, 0, 1}}
)

func save(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// readAll gives each row's inputs followed by its targets.
func readAll(open func(string) (*Rows, error), path string) (all [][]float64, notes []string, err error) {
	rows, err := open(path)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	for rows.Next() {
		all = append(all, append(append([]float64{}, rows.X...), rows.Target...))
	}
	return all, rows.Notes(), rows.Err()
}

func wantRows(t *testing.T, open func(string) (*Rows, error), text string, want [][]float64) {
	t.Helper()
	got, _, err := readAll(open, save(t, text))
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); err != nil || diff != "" {
		t.Errorf("%q: error %v, rows (-want +got):\n%s", text, err, diff)
	}
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("got %v\nwant it to hold %s", got, part)
		}
	}
}

func respell(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func publishedForms(t testing.TB) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(respell(",", "\t", "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"clean":                 clean,
		"semicolons":            respell(",", ";"),
		"tabs":                  respell(",", "\t"),
		"decimal commas":        respell(",", ";", ".", ","),
		"quoted decimal commas": respell("1250.5", `"1250,5"`, "-0.25", `"-0,25"`),
		"thousands":             respell("1250.5", `"1,250.5"`),
		"German thousands":      respell(",", ";", "1250.5", "1.250,5", ".", ","),
		"minus sign":            respell("-", "−"),
		"byte-order mark":       "\ufeff" + clean,
		"UTF-16":                utf16,
		"CRLF":                  respell("\n", "\r\n"),
		"CR":                    respell("\n", "\r"),
		"spaces":                respell(",", " , ", "\n", " \n"),
		"blank lines":           "\n" + respell("\n", "\n\n  \n") + ",,,\n",
		"trailing separators":   respell("\n", ",\n"),
		"title":                 "Birds, \"as counted\" in May\n\n" + clean,
		"padded title":          "Birds,,,\nYear,2024,,\n,,,\n" + clean,
		"quoted throughout":     respell("NA", `"NA"`, "gull", `"gull"`, "north", `"north"`, "1250.5", `"1250.5"`),
		"sep line":              "sep=;\n" + respell(",", ";"),
		"spellings":             respell("gull,NA,north", "gull.,NA,north."),
	}
}

func TestPublishedFormsReadAsTheCleanOne(t *testing.T) {
	for name, text := range publishedForms(t) {
		t.Run(name, func(t *testing.T) {
			wantRows(t, cleanSchema.Examples, text, cleanRows)
			got, err := Examine(t.Context(), save(t, text), Roles{Targets: []string{"1"}})
			if diff := cmp.Diff(cleanSurvey, got, cmpopts.IgnoreFields(Survey{}, "Notes", "Decimal")); err != nil || diff != "" {
				t.Errorf("error %v, survey (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestGapsAreCountedAloud(t *testing.T) {
	_, notes, _ := readAll(cleanSchema.Examples, save(t, "Birds\n"+clean+",,,\ngull,1,east,1\n"))
	wantText(t, notes, "1 line above", "1 empty row", "1 row without a target", "2 missing inputs", `"east" in column 3 ("coast") on line 9`)
}

func TestSuspectRowsAndColumnsGetANote(t *testing.T) {
	survey, err := Examine(t.Context(), save(t, rows("x", func(i int) string { return []string{"a", "b"}[i%2] })+"c,1\nTotal,80\n,\n"), Roles{Targets: []string{"x"}})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, survey.Notes, `only one row each of "c";`, "t.csv:43: skipped the last row")
	if survey, err = Examine(t.Context(), save(t, rows("", strconv.Itoa)), Roles{Targets: []string{"y"}}); err != nil {
		t.Fatal(err)
	}
	wantText(t, survey.Notes, "column 1 counts the rows", "--ignore 1")
}

func TestColumnsAreMatchedByName(t *testing.T) {
	want := [][]float64{{2, 0, 1, 9}}
	for _, text := range []string{
		"length,note,coast,body_mass\n9,x,south,2\n",
		"LENGTH,Coast,Body Mass,kind\n9,south,2,\n",
		"2,south,9\n",
	} {
		wantRows(t, cleanSchema.Inputs, text, want)
	}
	alike := Schema{NumInputs: 2, Columns: []desc.Column{{Name: "a b"}, {Name: "a_b"}}}
	wantRows(t, alike.Inputs, "a_b,a b\n1,2\n", [][]float64{{2, 1}})
	_, err := alike.Inputs(save(t, "a_b,c\n1,2\n"))
	wantText(t, err, "a column for each")

	numbered := Schema{NumInputs: 2, Columns: []desc.Column{{Name: "400"}, {Name: "410"}}, Targets: []string{"y"}}
	wantRows(t, numbered.Inputs, "410,400\n1,2\n", [][]float64{{2, 1}})
	lone := Schema{NumInputs: 1, Columns: []desc.Column{{Name: "x"}}, Targets: []string{"y"}}
	wantRows(t, lone.Inputs, "x\n1,5\n2,25\n", [][]float64{{1.5}, {2.25}})
}

func TestTablesWithoutAHeader(t *testing.T) {
	survey, err := Examine(t.Context(), save(t, "7,a,1,2\n8,b,3,4\n9,a,5,6\n"), Roles{Targets: []string{"2"}, Ignore: []string{"1"}})
	if err != nil || survey.Rows != 3 {
		t.Fatal(survey, err)
	}
	s := Schema{NumInputs: 2, NumOutputs: 2, Columns: survey.Inputs, Targets: survey.Targets, Ignore: survey.Ignore, Labels: survey.Labels}
	for _, text := range []string{"7,a,1,2\n", "7,1,2\n", "1,2\n", "id,kind,p,q\n7,a,1,2\n"} {
		wantRows(t, s.Inputs, text, [][]float64{{1, 2}})
	}
	wantRows(t, s.Examples, "8,b,3,4\n", [][]float64{{3, 4, 0, 1}})

	for text, rows := range map[string]int{"p,x\ne,x\np,y\ne,y\n": 4, "class,cap\ne,x\np,y\ne,y\n": 3} {
		if survey, err := Examine(t.Context(), save(t, text), Roles{Targets: []string{"1"}}); err != nil || survey.Rows != rows {
			t.Errorf("%q: got %+v, %v; want %d rows", text, survey, err, rows)
		}
	}
}

func TestUnpinnedColumnsFollowTheTrainingTable(t *testing.T) {
	s := Schema{NumInputs: 2, NumOutputs: 1, Targets: []string{"2"}, Ignore: []string{"id"}}
	const training = "id,y,a,b\n1,2,3,4\n"
	wantRows(t, s.Examples, training, [][]float64{{3, 4, 2}})
	wantRows(t, s.Inputs, "a,b\n3,4\n", [][]float64{{3, 4}})
	s, err := s.WithHeaderOf(save(t, training))
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, s.Examples, "b,a,y\n4,3,2\n", [][]float64{{3, 4, 2}})
	_, err = Schema{NumInputs: 3, NumOutputs: 1, Targets: []string{"y"}}.WithHeaderOf(save(t, "y,a\n1,2\n"))
	wantText(t, err, "3 inputs", "1 column")
}

// rows makes a table of 40 rows with a number column y, and a column x from cell.
func rows(name string, cell func(i int) string) string {
	text := name + ",y\n"
	for i := range 40 {
		text += fmt.Sprintf("%s,%d\n", cell(i), i*i%7)
	}
	return text
}

func numbersBut(at int, odd string) func(int) string {
	return func(i int) string {
		if i == at {
			return odd
		}
		return fmt.Sprint(float64(i%4) + 0.5)
	}
}

func TestFaultsNameThePlaceAndTheMend(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"stray word":     {rows("x", numbersBut(5, "oops")), []string{`t.csv:7: column 1 ("x"): "oops" is not a number`}},
		"infinity":       {rows("x", numbersBut(5, "inf")), []string{`t.csv:7:`, "not a number"}},
		"overflow":       {rows("x", numbersBut(5, "1e999")), []string{`t.csv:7:`, "too large"}},
		"other mark":     {rows("x", numbersBut(5, `"1,5"`)), []string{`t.csv:7:`, "decimal mark"}},
		"ambiguous":      {rows("x", func(i int) string { return fmt.Sprintf(`"1,%03d"`, i) }), []string{"t.csv:2:", "thousands"}},
		"text ID":        {rows("name", func(i int) string { return fmt.Sprint("p", i) }), []string{`"name"`, "ID", "--ignore name"}},
		"number ID":      {rows("user id", func(i int) string { return fmt.Sprint(7 * i) }), []string{"ID", "--ignore 1"}},
		"units":          {rows("x", func(i int) string { return fmt.Sprint(i, " kg") }), []string{"units", `"0 kg"`}},
		"long row":       {rows("x", numbersBut(5, "1,5")), []string{"t.csv:7: the row has 3 cells"}},
		"open quote":     {rows("x", numbersBut(5, `"1`)), []string{"t.csv:7:", "quote"}},
		"Latin-1":        {"x,y\ncaf\xe9,1\ntea,2\n", []string{"t.csv:2:", "UTF-8"}},
		"workbook":       {"PK\x03\x04\x14\x00", []string{"not a text file"}},
		"empty":          {"\n", []string{"empty"}},
		"header only":    {"x,y\n", []string{"no rows"}},
		"no target":      {"x,z\n1,2\n", []string{`no column "y"`, `"z"`}},
		"twice":          {"x,x,y\n1,2,3\n", []string{"columns 1 and 2"}},
		"spaces between": {"x y\n1 2\n", []string{"only one column"}},
		"one label":      {"x,y\n1,a\n2,a\n", []string{"two or more"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Examine(t.Context(), save(t, c.text), Roles{Targets: []string{"y"}})
			wantText(t, err, c.want...)
		})
	}
}

func TestRowsReportEveryFault(t *testing.T) {
	s := cleanSchema
	s.Precision = desc.Float32
	got, _, err := readAll(s.Examples, save(t, respell("-0.25", "x", "gull,NA", "owl,NA", ",7,", ",1e39,")))
	wantText(t, err, `t.csv:3: column 2 ("body_mass"): "x"`, `t.csv:4: column 1 ("kind"): "owl"`, "t.csv:5:", "float64")
	if len(got) != 1 {
		t.Errorf("got %d rows, want only the one before the first fault", len(got))
	}
}

func TestCategories(t *testing.T) {
	cycle := func(cells ...string) string { return rows("x", func(i int) string { return cells[i%len(cells)] }) }
	for _, c := range []struct {
		text  string
		asked []string
		want  []string
	}{
		{cycle("2", "3", "4", "5more"), nil, []string{"2", "3", "4", "5more"}},
		{cycle("10", "9", "9", "9.0"), []string{"x"}, []string{"9", "9.0", "10"}},
		{cycle("1.1", "1.10", "01", "1"), []string{"x"}, []string{"01", "1", "1.1", "1.10"}},
		{cycle("a", "A", "b"), nil, []string{"A", "a", "b"}},
		{cycle("Male", "Male", "male", "e\u0301t\u00e9", "\u00e9t\u00e9", "\u00e9t\u00e9"), nil, []string{"Male", "été"}},
		{cycle("<=50K", ">50K", "C+", "C-"), nil, []string{"<=50K", ">50K", "C+", "C-"}},
		{cycle("1", "2", "3"), nil, nil},
	} {
		survey, err := Examine(t.Context(), save(t, c.text), Roles{Targets: []string{"y"}, Categorical: c.asked})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, survey.Inputs[0].Categories); diff != "" {
			t.Errorf("categories (-want +got):\n%s", diff)
		}
	}
}

func TestTheMarkMayShowAfterTheSample(t *testing.T) {
	s := Schema{NumInputs: 1, NumOutputs: 1, Targets: []string{"y"}}
	got, _, err := readAll(s.Examples, save(t, "x;y\n"+strings.Repeat("1;2\n", sampleBytes/4)+"1,5;2\n"))
	if err != nil || len(got) != sampleBytes/4+1 || got[len(got)-1][0] != 1.5 {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

// FuzzExamine holds the two readers to each other: a table that Examine accepts encodes without a fault.
func FuzzExamine(f *testing.F) {
	for _, text := range publishedForms(f) {
		f.Add(text, "kind", false)
	}
	f.Add("0,1,2,3\n1,2,3,4\n4,3,2,1\n", "3", true)
	path := save(f, "")
	f.Fuzz(func(t *testing.T, text, target string, classify bool) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		survey, err := Examine(t.Context(), path, Roles{Targets: []string{target}, Classify: classify})
		if err != nil {
			return
		}
		s := Schema{NumOutputs: max(1, len(survey.Labels)), Columns: survey.Inputs, Targets: survey.Targets, Ignore: survey.Ignore, Labels: survey.Labels}
		for _, c := range s.Columns {
			s.NumInputs += c.Width()
		}
		if s, err = s.WithHeaderOf(path); err != nil {
			t.Fatal(err)
		}
		if got, _, err := readAll(s.Examples, path); err != nil || len(got) != survey.Rows {
			t.Fatalf("%+v: got %d rows, %v", survey, len(got), err)
		}
	})
}

func BenchmarkRows(b *testing.B) {
	const width, height = 100, 2000
	text := strings.Repeat(strings.Repeat("17,0.25,", width/2)+"1\n", height)
	path := save(b, text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		rows, err := Schema{NumInputs: width + 1}.Inputs(path)
		if err != nil {
			b.Fatal(err)
		}
		for rows.Next() {
			continue
		}
		rows.Close()
	}
}
