package diag_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

func TestListSortsByLine(t *testing.T) {
	var l diag.List
	if err := l.Err(); err != nil {
		t.Fatalf("an empty list gives %v", err)
	}
	l.Addf("a.toml", 10, "late")
	l.Addf("a.toml", 9, "%s", "early")
	l.Addf("a.toml", 0, "whole")
	if got, want := l.Err().Error(), "a.toml: whole\na.toml:9: early\na.toml:10: late"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, ok := errors.AsType[*diag.Error](l.Err()); !ok {
		t.Error("the faults cannot be unwrapped")
	}
}

func TestListCountsWhatItLeavesOut(t *testing.T) {
	var l diag.List
	for line := range 130 {
		l.Addf("a.toml", line+1, "wrong")
	}
	if got := l.Err().Error(); !strings.HasSuffix(got, "a.toml:100: wrong\na.toml: and 30 more") {
		t.Errorf("got %s", got)
	}
}

func TestSuggest(t *testing.T) {
	choices := []string{"relu", "tanh", "x"}
	for word, want := range map[string]string{
		"tahn":    `did you mean "tanh"?`,
		"RELU":    `did you mean "relu"?`,
		"X":       `did you mean "x"?`,
		"y":       `use "relu", "tanh" or "x"`,
		"sigmoid": `use "relu", "tanh" or "x"`,
		"":        `use "relu", "tanh" or "x"`,
		"高さと幅":    `use "relu", "tanh" or "x"`,
	} {
		if got := diag.Suggest(word, choices); got != want {
			t.Errorf("%q: got %s, want %s", word, got, want)
		}
	}
}

func TestQuoteIsShortAndPrintable(t *testing.T) {
	if got, want := diag.Quote("\x1b"+strings.Repeat("é", 999)), `"\x1b`+strings.Repeat("é", 59)+`…"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
