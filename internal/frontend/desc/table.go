package desc

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

const maxInteger = math.MaxInt32

// table reads the values of one TOML table. Each getter reports a value of the wrong type itself,
// and returns false for it as for a missing one. A key that no getter has asked for is unknown.
type table struct {
	r      *reader
	key    []string
	title  string // for messages; empty at the top level
	values map[string]any
	asked  []string
}

func (t *table) keyOf(name string) []string { return append(slices.Clip(t.key), name) }

func (t *table) line(key string) int { return t.r.places.line(t.keyOf(key)) }

// faultf reports a fault at key, or at the table's head if key is not written.
func (t *table) faultf(key, format string, args ...any) { t.faultAt(t.line(key), format, args...) }

func (t *table) faultAt(line int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if t.title != "" {
		message = t.title + ": " + message
	}
	t.r.faults.Addf(t.r.Path, line, "%s", message)
}

func (t *table) has(key string) bool {
	_, ok := t.values[key]
	return ok
}

// keys lists the keys in the file's order.
func (t *table) keys() []string {
	order := make(map[string]int, len(t.values))
	for key := range t.values {
		order[key] = t.r.places[joinKey(t.keyOf(key))].order
	}
	return slices.SortedFunc(maps.Keys(order), func(a, b string) int {
		return cmp.Or(cmp.Compare(order[a], order[b]), cmp.Compare(a, b))
	})
}

// lacks reports whether key is missing, and not misspelled either, which refuseUnknownKeys reports.
func (t *table) lacks(key string) bool {
	for written := range t.values {
		if _, ok := likelyKey(written, []string{key}); ok {
			return false
		}
	}
	return true
}

func (t *table) require(key, example string) {
	if t.lacks(key) {
		t.faultf(key, "%s is missing; add a line such as %s = %s", key, key, example)
	}
}

func (t *table) requireTable(key, mend string) {
	if inner, ok := t.values[key].(map[string]any); ok && len(inner) == 0 || t.lacks(key) {
		t.faultf(key, "there is no %s; %s", key, mend)
	}
}

func get[T any](t *table, key, wanted string) (T, bool) {
	t.asked = append(t.asked, key)
	v, ok := t.values[key].(T)
	if !ok && t.has(key) {
		t.wrongType(key, wanted)
	}
	return v, ok
}

func (t *table) wrongType(key, wanted string) {
	t.faultf(key, "%s is %s; it must be %s", key, describe(t.values[key]), wanted)
}

func describe(value any) string {
	switch v := value.(type) {
	case string:
		return "the text " + diag.Quote(v)
	case int64, bool:
		return fmt.Sprint(v)
	case float64:
		return fmt.Sprintf("the decimal %v", v)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	case []map[string]any:
		return "a list of tables"
	}
	return "a date or time"
}

func (t *table) text(key string) (string, bool) {
	s, ok := get[string](t, key, "text in quotes")
	if ok && s == "" {
		t.faultf(key, "%s is empty; fill it in", key)
	}
	return s, s != ""
}

func (t *table) flag(key string, otherwise bool) bool {
	if v, ok := get[bool](t, key, "true or false"); ok {
		return v
	}
	return otherwise
}

func (t *table) integer(key string, least, most int64) (int64, bool) {
	v, ok := get[int64](t, key, "a whole number")
	switch {
	case !ok:
	case v < least:
		t.faultf(key, "%s is %d; it must be at least %d", key, v, least)
	case v > most:
		t.faultf(key, "%s is %d, over the limit of %d; use a smaller number", key, v, most)
	default:
		return v, true
	}
	return 0, false
}

func (t *table) number(key string) (float64, bool) {
	v, ok := get[any](t, key, "")
	x, finite := asNumber(v)
	if ok && !finite {
		t.wrongType(key, "a finite number")
	}
	return x, finite
}

func asNumber(value any) (x float64, finite bool) {
	switch v := value.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, !math.IsNaN(v) && !math.IsInf(v, 0)
	}
	return 0, false
}

// list reads a list of texts, or a lone one. A whole number stands for its digits.
func (t *table) list(key string) ([]string, bool) {
	value, ok := get[any](t, key, "")
	if !ok {
		return nil, false
	}
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		switch v := item.(type) {
		case string:
			texts[i] = v
		case int64:
			texts[i] = strconv.FormatInt(v, 10)
		default:
			t.faultf(key, "%s holds %s; it must be a list of texts in quotes", key, describe(item))
			return nil, false
		}
	}
	return texts, true
}

// distinct reads a list that holds something, and nothing twice.
func (t *table) distinct(key string) ([]string, bool) {
	texts, ok := t.list(key)
	if ok && len(texts) == 0 {
		t.faultf(key, "%s is empty; fill it in or leave it out", key)
		return nil, false
	}
	seen := map[string]bool{}
	for _, s := range texts {
		if seen[s] {
			t.faultf(key, "%s holds %s twice; list it once", key, diag.Quote(s))
			return nil, false
		}
		seen[s] = true
	}
	return texts, ok
}

// choice reads one of choices. It gives the first if there is none, and false if there is a fault.
func choice[S ~string](t *table, key string, choices []S) (S, bool) {
	s, ok := t.text(key)
	if slices.Contains(choices, S(s)) {
		return S(s), true
	}
	if ok {
		t.faultf(key, "unknown %s %s; %s", key, diag.Quote(s), suggestChoice(s, choices))
	}
	return choices[0], !t.has(key)
}

// table returns a table within t, which is empty if it is not written.
func (t *table) table(key, title string) *table {
	inner := &table{r: t.r, key: t.keyOf(key), title: title}
	inner.values, _ = get[map[string]any](t, key, "a table")
	return inner
}

// tables returns the [[key]] tables.
func (t *table) tables(key string) (tables []*table) {
	value, ok := get[any](t, key, "")
	all, _ := value.([]map[string]any)
	inline, _ := value.([]any)
	for _, item := range inline {
		if values, ok := item.(map[string]any); ok {
			all = append(all, values)
		}
	}
	if ok && (len(all) == 0 || len(all) < len(inline)) {
		t.wrongType(key, "one or more tables, each written under [["+key+"]] with two brackets")
		return nil
	}
	for i, values := range all {
		title := fmt.Sprintf("%s %d", key, i+1)
		tables = append(tables, &table{r: t.r, key: []string{key, strconv.Itoa(i)}, title: title, values: values})
	}
	return tables
}
