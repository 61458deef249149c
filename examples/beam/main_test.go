package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/ptest"
)

func TestMain(m *testing.M) { ptest.Main(m) }

// riders is the law from which rentals.csv was made, without its noise of deviation 5.
func riders(at time.Time, temperature float64, weather string) float64 {
	peak := func(hour, width float64) float64 { return math.Exp(-math.Pow((float64(at.Hour())-hour)/width, 2)) }
	n := 50 + 300*peak(8, 1.5) + 400*peak(17.5, 2)
	if at.Weekday() == time.Saturday || at.Weekday() == time.Sunday {
		n = 50 + 250*peak(14, 4)
	}
	if weather == "rain" {
		n /= 2
	}
	return n + 2*temperature
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestPipeline(t *testing.T) {
	const files, rows = 12, 2*batchRows + 7
	in, out := t.TempDir(), t.TempDir()
	var want [files][rows]float64
	for f := range files {
		var text strings.Builder
		text.WriteString("id,weather,time,temperature\n")
		for i := range rows {
			at, temperature, weather := time.Date(2024, 4, 29, i%168, 0, 0, 0, time.UTC), float64(5+(f+i)%20), []string{"dry", "rain"}[(f+i/5)%2]
			fmt.Fprintf(&text, "%05d,%s,%s,%v\n", i, weather, at.Format("2006-01-02 15:04"), temperature)
			want[f][i] = riders(at, temperature, weather)
		}
		save(t, filepath.Join(in, fmt.Sprint(f, ".csv")), text.String())
	}
	if err := run(t.Context(), filepath.Join(in, "*.csv"), out); err != nil {
		t.Fatal(err)
	}
	for f := range files {
		text, _ := os.ReadFile(filepath.Join(out, fmt.Sprint(f, ".predicted")))
		got, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil || len(got) != 1+rows {
			t.Fatalf("file %d has %d lines, %v", f, len(got), err)
		}
		squares := 0.0
		for i, record := range got[1:] {
			y, err := strconv.ParseFloat(record[4], 64)
			if err != nil || record[0] != fmt.Sprintf("%05d", i) {
				t.Fatalf("file %d, row %d is %q", f, i, record)
			}
			squares += (y - want[f][i]) * (y - want[f][i])
		}
		if rmse := math.Sqrt(squares / rows); !(rmse < 15) { // the riders' own deviation is about 100
			t.Errorf("file %d has the RMSE %v", f, rmse)
		}
	}
}

func TestABadRowFailsThePipeline(t *testing.T) {
	in, out := t.TempDir(), t.TempDir()
	save(t, filepath.Join(in, "a.csv"), "time,temperature,weather\n2024-04-29 08:00,,dry\n2024-04-29 09:00,3,snow\n")
	err := run(t.Context(), filepath.Join(in, "*.csv"), out)
	if left, _ := os.ReadDir(out); !strings.Contains(fmt.Sprint(err), "a.csv: line 3") || len(left) > 0 {
		t.Errorf("got the error %v, and the files %v", err, left)
	}
}
