package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/schedule"
)

// positionPlan multiplies codes of positions by a matrix, in the node p. The codes may read the parameters scale and table.
func positionPlan(t *testing.T, most int, codes string) *schedule.Plan {
	t.Helper()
	var params []string
	for _, p := range [][2]string{{"scale", "[40]"}, {"table", fmt.Sprintf("[%d, 40]", 3*most)}} {
		if strings.Contains(codes, p[0]) {
			params = append(params, fmt.Sprintf("%s = { shape = %s }", p[0], p[1]))
		}
	}
	return planWithoutTeam(t, fmt.Sprintf(`sizes = { n = { max = %d }, m = { max = 3 } }
		input = [{ name = "x", shape = ["n"] }, { name = "u", shape = ["m"] }]
		node.codes = { kind = "formula", value = %q, params = { %s } }
		node.p = { from = "codes", units = 20, rowwise = true, activation = "relu" }
		node.y = { kind = "formula", value = "p * (mean(x) + mean(u))" }`, most, codes, strings.Join(params, ", ")))
}

func multipliesPositions(plan *schedule.Plan) bool {
	return plan.Prediction == nil || strings.Contains(plan.Prediction.Program.String(), "p: matmul")
}

func TestProductsOfPositionsAreFolded(t *testing.T) {
	for _, c := range []struct {
		most   int
		codes  string
		folded bool
	}{
		{20, "table[20 - n:19 + n]", true},
		{20, "table[:n][::-1] * scale", true},
		{20, "concat(sin((n - arange(2*n))[:, None] * scale), cos((n - arange(2*n))[:, None] * scale), axis=1)", true},
		{140, "concat(sin((arange(2*n) * -1 + n)[:, None] * scale), cos((arange(2*n) * -1 + n)[:, None] * scale), axis=1)", true}, // by two digits
		{20, "abs(arange(n)[:, None] - arange(m))[:, :, None] * scale", true},
		{20, "(arange(n) / n)[:, None] * scale", false}, // a row depends on the call
		{20, "table[:n] + table[n:2*n]", false},
		{20, "table[:n] - mean(table[:n], axis=0)", false},
		{20, "exp(table[:n])", false}, // machines differ in its last bit
		{200, "table[:n]", true},      // far more than the matrix, but small
		{3400, "table[:n]", false},
	} {
		plan := positionPlan(t, c.most, c.codes)
		if multipliesPositions(plan) == c.folded {
			t.Errorf("%s: folded is %t", c.codes, !c.folded)
		}
		for seed := uint64(0); seed < 4 && plan.Prediction != nil; seed++ {
			checkRounds(t, plan, seed)
		}
	}
}

// Else a call would store a row for each pair of positions.
func TestLookupsByDistanceAreFolded(t *testing.T) {
	plan := planWithoutTeam(t, `sizes.n = { max = 300 }
		input = [{ name = "x", shape = ["n", 8] }]
		node.ids = { kind = "formula", value = "floor(3 * log(1 + abs(arange(n)[:, None] - arange(n) + 2)))" }
		node.codes = { kind = "embedding", from = "ids", count = 25, units = 8 }
		node.y = { kind = "formula", value = "einsum('id,ijd->ij', x, codes)" }`)
	if p := plan.Prediction; p == nil || strings.Contains(p.Program.String(), "codes:") || strings.Contains(p.Program.String(), "ids:") {
		t.Fatalf("a call works out the codes in\n%v", p)
	}
	for seed := range uint64(3) {
		checkRounds(t, plan, seed)
	}
}

func TestRandomCodesOfPositionsGiveWhatForwardDoes(t *testing.T) {
	folded := 0
	for i := range *numSeeds {
		r := rand.New(rand.NewPCG(*firstSeed+i, 1))
		pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
		code := func() string {
			places := pick("arange(n)", "arange(n)[::-1]", "arange(2*n)[n:]", "arange(2*n)[::2]", "arange(n + m)[m:]")
			for range r.IntN(3) {
				places = fmt.Sprintf(pick("(-%s)", "(%s + n)", "(m - %s)", "(%s * 2)", "(%s - 3)", "(%s / 4)", "abs(%s)"), places)
			}
			return pick("sin("+places+"[:, None] * scale)", "clip(1 / "+places+", -2, 2)[:, None] * scale",
				"table[:n]", "table[n:2*n]", "table[m:][::-1][:n]", "table[:2*n:2, ::-1]")
		}
		codes := code()
		for range r.IntN(3) {
			codes = fmt.Sprintf(pick("(%[1]s)[::-1]", "(%[1]s) * (%[1]s)", "(%[1]s) + %[2]s", "(%[1]s) - mean(%[1]s, axis=1, keepdims=true)",
				"concat((%[1]s)[:, 9:], (%[1]s)[:, :9], axis=1)", "concat((%[1]s)[:, 20:], (%[2]s)[:, :20], axis=1)"), codes, code())
		}
		if plan := positionPlan(t, 12, codes); plan.Prediction != nil {
			if checkRounds(t, plan, i); !multipliesPositions(plan) {
				folded++
			}
		}
	}
	if 4*folded < int(*numSeeds) {
		t.Errorf("only %d of %d products were folded", folded, *numSeeds)
	}
}
