package main

import (
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

func TestTheNetworksPredictBothModesClearly(t *testing.T) {
	count, clearCases := 0, map[desc.Mode]int{}
	for _, f := range families {
		networks, err := f.networks()
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range networks {
			count++
			if r := (result{choice: cost.Of(d).JacobianX}); r.clear() {
				clearCases[r.choice.Mode]++
			}
		}
	}
	if count < 40 || clearCases[desc.Forward] < 10 || clearCases[desc.Reverse] < 10 {
		t.Errorf("%d networks, with the clear predictions %v", count, clearCases)
	}
}

func TestSummaryAndPlot(t *testing.T) {
	made := func(name string, forwardCost int64, forwardTime float64) result {
		c := cost.Choice{Forward: big.NewInt(forwardCost), Reverse: big.NewInt(100)}
		c.Mode = c.Cheaper()
		return result{name, desc.GenJacobianX, c, measure.Time{Forward: forwardTime, Reverse: 100}}
	}
	results := []result{made("hit", 200, 150), made("close", 199, 80), made("miss", 50, 300)}
	var text strings.Builder
	if !summarize(&text, results[:2], "go") || summarize(&text, results, "go") {
		t.Error("only a clear prediction that misses should fail the sweep")
	}
	for _, want := range []string{"1 of 2 cases (50.0%)", "3.00 times as long", "| miss | jacobian_x | 0.50 | 3.00 | 300 | 100 |"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in:\n%s", want, &text)
		}
	}
	path := filepath.Join(t.TempDir(), "modes.svg")
	if err := draw(results, path); err != nil {
		t.Fatal(err)
	}
	if svg, _ := os.ReadFile(path); !strings.Contains(string(svg), "JacobianX") {
		t.Error("the plot has no legend")
	}
}
