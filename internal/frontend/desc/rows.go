package desc

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// RowSettings are the keys of [train] that say how the table's rows are read, held out and weighed.
type RowSettings struct {
	Decimal     string   // the decimal mark of a table whose own numbers leave it open
	Placeholder *float64 // a number that stands for a missing target
	Split       string
	Time        string // the column that orders the rows under SplitByTime
	Group       string // the column that tells which rows belong together
	RowWeights  string // the column that tells how much each row counts

	Balanced     bool               // each label weighs the same in all
	ClassWeights map[string]float64 // by label; the others weigh 1
}

// SplitByTime holds out the latest rows.
const SplitByTime = "time"

// Balanced is the value of class_weights that sets RowSettings.Balanced.
const Balanced = "balanced"

// The choices of RowSettings.
var (
	Decimals = []string{".", ","}
	Splits   = []string{"random", SplitByTime}
)

func (t *table) rowSettings() (s RowSettings) {
	s.Decimal, _ = t.text("decimal")
	if v, ok := t.number("target_placeholder"); ok {
		s.Placeholder = &v
	}
	s.Split, _ = t.text("split")
	s.Time, _ = t.text("time")
	s.Group, _ = t.text("group")
	s.RowWeights, _ = t.text("row_weights")
	const key = "class_weights"
	switch value, written := get[any](t, key, ""); value.(type) {
	case map[string]any:
		s.ClassWeights = t.table(key, t.title).numbers()
	default:
		s.Balanced = value == Balanced
		if written && !s.Balanced {
			t.wrongType(key, `"balanced", or a weight by label such as { fraud = 10 }`)
		}
	}
	return s
}

// numbers reads a table whose keys are the user's.
func (t *table) numbers() map[string]float64 {
	numbers := map[string]float64{}
	for _, key := range t.keys() {
		if v, ok := t.number(key); ok {
			numbers[key] = v
		}
	}
	return numbers
}

func (s RowSettings) check(faultf func(key, format string, args ...any)) {
	if s.Decimal != "" && !slices.Contains(Decimals, s.Decimal) {
		faultf("decimal", "unknown decimal mark %s; use %s", diag.Quote(s.Decimal), diag.Join(Decimals, "or"))
	}
	if s.Split != "" && !slices.Contains(Splits, s.Split) {
		faultf("split", "unknown split %s; %s", diag.Quote(s.Split), diag.Suggest(s.Split, Splits))
	} else if s.Time != "" && s.Split != "" && s.Split != SplitByTime {
		faultf("time", "time orders the rows for a split by time, but split is %q; remove one of the two", s.Split)
	}
	for _, label := range slices.Sorted(maps.Keys(s.ClassWeights)) {
		if weight := s.ClassWeights[label]; !(weight > 0) || math.IsInf(weight, 0) {
			faultf("class_weights", "the weight of %s is %v; it must be above 0", diag.Quote(label), weight)
		}
	}
}

// ByTime reports whether the latest rows are the ones to hold out.
func (s RowSettings) ByTime() bool { return s.Split == SplitByTime || s.Time != "" }

// Weighs reports whether some labels are to count for more than others.
func (s RowSettings) Weighs() bool { return s.Balanced || len(s.ClassWeights) > 0 }

func (w *writer) rowSettings(s RowSettings) {
	w.text("decimal", s.Decimal)
	writeOptional(w, "target_placeholder", s.Placeholder, formatNumber)
	w.text("split", s.Split)
	w.text("time", s.Time)
	w.text("group", s.Group)
	w.text("row_weights", s.RowWeights)
	if s.Balanced {
		w.text("class_weights", Balanced)
	}
	w.numbers("class_weights", s.ClassWeights)
}

func (w *writer) numbers(key string, numbers map[string]float64) {
	pairs := spell(slices.Sorted(maps.Keys(numbers)), func(name string) string { return bareKey(name) + " = " + formatNumber(numbers[name]) })
	if len(pairs) > 0 {
		w.key(key, "{ "+strings.Join(pairs, ", ")+" }")
	}
}
