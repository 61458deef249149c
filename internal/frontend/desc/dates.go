package desc

import (
	"math"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// date reads the keys of a date column. It gives nil for another column.
func (t *table) date() *calendar.Encoding {
	e := &calendar.Encoding{}
	features, _ := t.distinct("date")
	for _, f := range calendar.Features {
		if slices.Contains(features, string(f)) {
			e.Features = append(e.Features, f)
		}
	}
	for _, name := range features {
		if !e.Has(calendar.Feature(name)) {
			t.faultf("date", "a date gives no %s; %s", diag.Quote(name), diag.Suggest(name, calendar.Features))
		}
	}
	var written bool
	if e.Origin, written = t.text("origin"); written {
		if _, err := calendar.Parse(e.Origin, "", nil); err != nil {
			t.faultf("origin", `origin %s %v; write it as "2024-01-31" or "2024-01-31 18:30:00"`, diag.Quote(e.Origin), err)
		}
	}
	if days, ok := t.integer("horizon", 1, math.MaxInt32); ok {
		e.Horizon = int(days)
	}
	if e.Zone, written = t.text("zone"); written && e.Location() == nil {
		t.faultf("zone", `%s is no zone; write "Z" for UTC, or an offset such as "+02:00"`, diag.Quote(e.Zone))
	}
	if order, _ := choice(t, "order", calendar.Orders); t.has("order") {
		e.Order = order
	}
	if !t.has("date") {
		for _, key := range []string{"origin", "horizon", "zone", "order"} {
			if t.has(key) {
				t.faultf(key, `%s belongs to a date column; remove it, or add date = ["trend"]`, key)
			}
		}
		return nil
	}
	if t.has("categories") {
		t.faultf("date", "a column holds dates or categories; remove one of the two keys")
	}
	return e
}

func (w *writer) date(e *calendar.Encoding) {
	if e == nil {
		return
	}
	w.list("date", spell(e.Features, func(f calendar.Feature) string { return string(f) }))
	w.text("origin", e.Origin)
	if e.Horizon > 0 {
		w.key("horizon", strconv.Itoa(e.Horizon))
	}
	w.text("zone", e.Zone)
	w.text("order", string(e.Order))
}
