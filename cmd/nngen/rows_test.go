package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

const everyKindOfColumn = `precision = "float64"
generate = ["forward", "codec"]
backends = []
[[input]]
name = "x"
size = 47
[node.y]
kind = "formula"
value = "sum(x)"
[train]
decimal = ","
[[column]]
name = "größe"
placeholder = -999
missing_flag = true
[[column]]
name = "net weight"
[[column]]
name = "code"
categories = ["5", "007", "1.5", "Zürich", "Straße", "true", "a", "A"]
missing_flag = true
[[column]]
name = "at"
date = ["trend", "hour", "weekday", "year"]
origin = "2005-01-01"
zone = "EST5EDT,M3.2.0,M11.1.0"
earlier_offsets = ["2006-04-02T02:00:00-05:00", "2006-10-29T02:00:00-04:00"]
zone_name = "America/New_York"
order = "mdy"
century = 1940
numbers = "unix"
no_start = 1900
no_end = 2099
missing_flag = true
[[column]]
name = "month"
date = ["trend"]
horizon = 20000
[[column]]
name = "shift"
date = ["hour"]
[[column]]
name = "town"
categories = ["north", "south", "None"]
`

// encodeRows prints the input for each line of JSON, with NaN for each mean.
const encodeRows = `package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"rows/net"
	"testing"
)

func main() {
	var w net.Weights
	for i := range w {
		w[i] = math.NaN()
	}
	var row net.Row
	var x net.Input
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if json.Unmarshal(lines.Bytes(), &row) != nil {
			fmt.Println("refused")
		} else if testing.AllocsPerRun(1, func() { w.Encode(&x, &row) }) > 0 {
			fmt.Println("allocates")
		} else {
			fmt.Println(x, net.CheckRow(&row) == nil)
		}
	}
}
`

// randomCells spells a row of everyKindOfColumn, in ways of which a few are wrong.
func randomCells(random *rand.Rand) []string {
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		if random.IntN(8) == 0 {
			all = []string{"", "NA", "?", "nan", " NULL ", "<NA>", "", "oops"}
		}
		return all[random.IntN(len(all))]
	}
	at := time.Unix(random.Int64N(1e9)+1e9, 0).In(time.FixedZone("", 1800*random.IntN(20)-18000))
	const numbers = "3|-999|-999,0|1.234|1,234|1 234|2,5|2.5|1.234,5|−7|1e3| 12 "
	return []string{
		pick(numbers), pick(numbers), pick("5|5.0|5,00|7|07|1,5|1.50|zu\u0308rich|STRASSE.|TRUE|true|a|Ａ|\u200bA"),
		at.Format(pick(time.RFC3339 + "|1/2/06 3:04 PM|02-Jan-06|2006-01-02 24:00|2006-01-02 15:04-07|20060102T150405Z0700|" + time.ANSIC +
			"|2006-01-02 15:04 CEST|2006-01-02 15:04 America/New_York|9999-07-07|infinity|0000-00-00|Jan-06")),
		at.Format(pick("Jan-06|2006-01|January 2006|02.01.2006|" + time.RFC1123Z)),
		at.Format(pick("15:04|3 PM|15:04:05Z07:00|" + time.DateTime)),
		pick("north|South |None|none|east"),
	}
}

func TestARowReadsFromJSONWhatPredictReadsFromCSV(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(1, 1))
	d.write("net.toml", everyKindOfColumn)
	d.write("go.mod", "module rows\n\ngo 1.22\n")
	d.write("main.go", encodeRows)
	d.run("gen net.toml")
	description, err := desc.Load("net.toml")
	if err != nil {
		t.Fatal(err)
	}
	schema := table.Schema{NumInputs: description.NumInputs(), Columns: description.Columns, Precision: desc.Float64, Decimal: ","}
	names := table.Names(schema.Columns)

	var objects, want []string
	for range 400 {
		cells, object := randomCells(random), map[string]any{}
		if random.IntN(10) == 0 {
			cells[3] = fmt.Sprint(1e9 + random.Int64N(1e9))
		}
		for i, cell := range cells {
			object[names[i]] = cell
			if json.Valid([]byte(cell)) && (i > 1 || !strings.Contains(cell, ".")) && random.IntN(2) == 0 {
				object[names[i]] = json.RawMessage(cell)
			} else if cell == "" && random.IntN(2) == 0 {
				delete(object, names[i])
			}
		}
		line, errJSON := json.Marshal(object)
		var text strings.Builder
		errCSV := csv.NewWriter(&text).WriteAll([][]string{names, cells})
		d.write("row.csv", text.String())
		rows, err := schema.Inputs("row.csv")
		if err := cmp.Or(errJSON, errCSV, err); err != nil {
			t.Fatal(err)
		}
		result := "refused"
		if rows.Next() {
			result = fmt.Sprint(rows.X, !strings.Contains(fmt.Sprint(rows.Notes()), "no known category"))
		}
		rows.Close()
		objects, want = append(objects, string(line)), append(want, result)
	}

	program := exec.CommandContext(t.Context(), "go", "run", ".")
	program.Stdin = strings.NewReader(strings.Join(objects, "\n"))
	out, err := program.CombinedOutput()
	got := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(got) != len(want) {
		t.Fatalf("%v: %.2000s", err, out)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s\ngives %s\nwant  %s", objects[i], got[i], want[i])
		}
	}
	if refused := strings.Count(string(out), "refused"); refused == 0 || refused > len(want)/2 {
		t.Errorf("%d of %d rows are refused", refused, len(want))
	}
}
