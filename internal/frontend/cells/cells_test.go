package cells

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestNumerals(t *testing.T) {
	for _, c := range []struct {
		usual Mark
		cells string
		want  string
	}{
		{"", "1.234|1,234.5|1,234|−1'000|.5|5.|1e3|1 234", "1.234|1234.5|1234|-1000|0.5|5|1000|1234"},
		{Comma, "1.234|1,234|1.234,5|+,5", "1234|1.234|1234.5|0.5"},
		{Point, "1,5|1.234|1.5", "1.5|1234|" + ErrOtherMark.Error()},
		{Point, "1.234|1,5", "1.234|" + ErrOtherMark.Error()},
		{"", "1,234|1e999", ErrOpenMark.Error() + "|" + ErrTooLarge.Error()},
		{"", "inf|0x1p2|1_0|e5|-|1,|1e|12 34|0 123", strings.Repeat("|"+ErrNotNumber.Error(), 9)[1:]},
	} {
		var got []string
		n := Numerals{Usual: c.usual}
		for cell := range strings.SplitSeq(c.cells, "|") {
			v, err := n.Read(cell)
			if got = append(got, fmt.Sprint(v)); err != nil {
				got[len(got)-1] = err.Error()
			}
		}
		if got := strings.Join(got, "|"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.cells, got, c.want)
		}
	}
}

// FuzzNumber holds the parser to strconv, on the numbers that both take.
func FuzzNumber(f *testing.F) {
	for _, cell := range []string{"-1.5e-3", "1,234.5", "1.234,5", "−.5"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		got, err := Point.Parse(cell)
		if want, refused := strconv.ParseFloat(cell, 64); refused == nil && strings.Trim(cell, "0123456789.+-eE") == "" && (err != nil || got != want) {
			t.Errorf("%q gives %v, %v; want %v", cell, got, err, want)
		} else if math.IsNaN(got) || math.IsInf(got, 0) {
			t.Errorf("%q gives %v", cell, got)
		}
	})
}

var names = []string{"5", "1.5", "007", "100000", "A", "a", "New York", "Straße", "Việt", "Москва", "서울", "ガス", "m²", "NA"}

func TestLooseSpellings(t *testing.T) {
	c := NewCategories(names, FoldingOf(FoldingFor(names)))
	for text, want := range map[string]string{
		"5.0": "5", "5,00": "5", "５": "5", "1,5": "1.5", "7": "007", "1e+05": "100000", " a": "a", "a.": "a", "A": "A",
		"new\u00a0 york.\u200b": "New York", "STRASSE": "Straße", "viê\u0323t": "Việt", "МОСКВА": "Москва",
		norm.NFD.String("서울"): "서울", "ｶﾞｽ": "ガス", "M2": "m²", "NA": "NA",
		"5.000": "", "1.50": "", "05": "", "Viet": "", "N/A": "", "": "", strings.Repeat("long ", 500): "",
	} {
		var i int
		allocations := testing.AllocsPerRun(1, func() { i = c.Index(text) })
		if got := append([]string{""}, names...)[i+1]; got != want || allocations > 0 {
			t.Errorf("%.50q finds %q in %v allocations, want %q in none", text, got, allocations, want)
		}
	}
}

// A generated package has only a part of Unicode's tables, and must find what the whole finds.
func TestAPartOfTheFoldingWillDo(t *testing.T) {
	random, others := rand.New(rand.NewPCG(1, 1)), allFoldings()
	whole, part := NewCategories(names, FoldAny), NewCategories(names, FoldingOf(FoldingFor(names)))
	found := 0
	for range 3000 {
		var text []rune
		for _, c := range norm.Form(random.IntN(4)).String(names[random.IntN(len(names))] + []string{"", ".", ".0", " "}[random.IntN(4)]) {
			choices := append([]rune(others[FoldAny(c)]), c)
			text = append(text, choices[random.IntN(len(choices))])
		}
		want := whole.Index(string(text))
		if got := part.Index(string(text)); got != want {
			t.Errorf("%q finds %d, want %d", string(text), got, want)
		} else if got >= 0 {
			found++
		}
	}
	if found < 2000 {
		t.Errorf("only %d spellings were found", found)
	}
}
