package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
)

// score.go, name.go and their tests need no Beam, so "go test score*.go name*.go" is quick.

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

// madeTable returns a table of more than two batches, and its riders. Each variant has other weather.
func madeTable(variant int) (table string, want []float64) {
	var text strings.Builder
	text.WriteString("id,weather,time,temperature\n")
	for i := range 2*batchRows + 7 {
		at := time.Date(2024, 4, 29, i%168, 0, 0, 0, time.UTC)
		temperature, weather := float64(5+(variant+i)%20), []string{"dry", "rain"}[(variant+i/5)%2]
		fmt.Fprintf(&text, "%05d,%s,%s,%v\n", i, weather, at.Format("2006-01-02 15:04"), temperature)
		want = append(want, riders(at, temperature, weather))
	}
	return text.String(), want
}

func checkPredictions(t *testing.T, text string, want []float64) {
	t.Helper()
	got, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(got) != 1+len(want) {
		t.Fatalf("got %d lines, %v", len(got), err)
	}
	squares := 0.0
	for i, record := range got[1:] {
		y, err := strconv.ParseFloat(record[4], 64)
		if err != nil || record[0] != fmt.Sprintf("%05d", i) {
			t.Fatalf("row %d is %q", i, record)
		}
		squares += (y - want[i]) * (y - want[i])
	}
	if rmse := math.Sqrt(squares / float64(len(want))); !(rmse < 15) { // the riders' own deviation is about 100
		t.Errorf("the RMSE is %v", rmse)
	}
}

func TestScore(t *testing.T) {
	table, want := madeTable(0)
	var out strings.Builder
	if err := score(&out, strings.NewReader(table)); err != nil {
		t.Fatal(err)
	}
	checkPredictions(t, out.String(), want)
}
