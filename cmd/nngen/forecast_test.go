package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

var newYear = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

func dailyLoad(site, hour int) float64 {
	return 100 + 20*float64(site) + 10*math.Sin(float64(hour)*math.Pi/12+float64(site))
}

// loads has two sites' hours, with white noise of deviation 1.
func loads(hours int) string {
	text, random := []byte("when,site,load\n"), rand.New(rand.NewPCG(1, 1))
	for hour := range hours {
		for site, name := range []string{"north", "south"} {
			when := newYear.Add(time.Duration(hour) * time.Hour).Format(time.DateTime)
			text = fmt.Appendf(text, "%s,%s,%.3f\n", when, name, dailyLoad(site, hour)+random.NormFloat64())
		}
	}
	return string(text)
}

const forecastProgram = `package main

import (
	"fmt"
	"math"
	"time"

	"user/t"
)

func main() {
	var o t.Outlook
	past, next := []float64{%s}, time.Date(2024, 1, 13, 12, 0, 0, 0, time.UTC)
	fmt.Println(t.Forecast(&o, past, next), o.Value[5], o.Low[5], o.High[5])
	fmt.Println(t.Forecast(&o, past[:t.Past-1], next))
}
`

// No forecast can beat the noise, which lies within ±1.645 nine times in ten. Repeating a day has it twice.
func TestAForecastFindsTheCycleAndTheNoise(t *testing.T) {
	const hours = 300
	d := newDesk(t)
	d.write("t.csv", loads(hours))
	d.holds(d.notes("init t.csv --target load --forecast 6 --group site --hidden 4"), `1 hour apart by "when"`)
	d.holds(d.read("t.toml"), `every = "1 hour"`, "season = 24")
	d.run("train t.toml --epochs 20 --report t.html")
	d.holds(d.read("t.html"), "repeating the past")

	d.write("later.csv", loads(4*hours))
	var got struct{ RMSE, Baseline, Coverage json.Number }
	if err := json.Unmarshal([]byte(d.run("eval t.toml later.csv --json")), &got); err != nil {
		t.Fatal(err)
	}
	d.near("the RMSE", got.RMSE.String(), 1.07, 0.1)
	d.near("the baseline", got.Baseline.String(), math.Sqrt2, 0.06)
	d.near("the coverage", got.Coverage.String(), 0.9, 0.05)
	d.near("the RMSE of the folds", fmt.Sprint(d.figures("crossval t.toml --folds 2 --epochs 5").RMSE), 1.2, 0.25)

	lines := strings.Split(strings.TrimSpace(loads(hours)), "\n")
	var north []string
	for i := 1; i < len(lines); i += 2 {
		north = append(north, lines[i][strings.LastIndex(lines[i], ",")+1:])
	}
	north[hours-3] = "math.NaN()"
	d.edit("t.csv", lines[2*hours-5]+"\n", "")
	d.holds(d.notes("predict t.toml t.csv"), "1 step without a value", fmt.Sprint("line ", 2*hours-3))
	rows := d.predict("t.toml t.csv")
	d.same("the header", strings.Join(rows[0], ","), "load,load_low,load_high,site,when")
	d.same("the last row", strings.Join(rows[12][3:], ","), "south,2024-01-13T17:00:00")
	d.near("its value", rows[12][0], dailyLoad(1, hours+5), 1)
	d.near("its upper end", rows[12][2], dailyLoad(1, hours+5)+1.645, 1.2)

	d.run("gen t.toml")
	d.write("go.mod", "module user\n\ngo 1.22\n")
	d.write("main.go", fmt.Sprintf(forecastProgram, strings.Join(north, ", ")))
	text := d.goTool("run .")
	for i, value := range strings.Fields(text)[1:4] {
		var want float64
		if _, err := fmt.Sscan(rows[6][i], &want); err != nil {
			t.Fatal(err)
		}
		d.near("the package's "+rows[0][i], value, want, 1e-3)
	}
	d.holds(text, "a forecast needs")

	d.write("short.csv", loads(10))
	d.refuses("predict t.toml short.csv", "short.csv:20", "after 10 steps", "add earlier rows")
	d.edit("t.toml", `every = "1 hour"`, `every = "2 hours"`)
	d.refuses("predict t.toml t.csv", "restore [forecast]")
}

func TestAFaultOfASeriesIsNamed(t *testing.T) {
	d := newDesk(t)
	const line = "init t.csv --target load --forecast 6 --group site"
	d.write("t.csv", loads(20))
	d.refuses(line, "t.csv:40", "after 20 steps", "lower --forecast")
	d.write("t.csv", loads(100))
	d.refuses("init t.csv --target load --forecast 6", "t.csv:7", "same as on line 6", "--group")
	d.refuses("init t.csv --target site --forecast 6", "a forecast is of numbers")
	d.refuses("init t.csv --target load --forecast 0", "from 1")
	d.edit("t.csv", "05:00:00,north", "05:30:00,north")
	d.refuses(line, "t.csv:12", "1.5 steps of 1 hour", "resample")
	d.edit("t.csv", "2024-01-01 05:30:00", "")
	d.refuses(line, "t.csv:12", "has no time")
}
