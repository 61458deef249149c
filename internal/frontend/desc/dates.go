package desc

import (
	"math"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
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
	e.Origin, written = t.text("origin")
	if written {
		if _, err := cells.Scan(e.Origin, ""); err != nil {
			t.faultf("origin", `origin %s %v; write it as "2024-01-31" or "2024-01-31 18:30:00"`, diag.Quote(e.Origin), err)
		}
	}
	if days, ok := t.integer("horizon", 1, math.MaxInt32); ok {
		e.Horizon = int(days)
	}
	e.NoStart, e.NoEnd = t.year("no_start"), t.year("no_end")
	if e.NoEnd != 0 && e.NoEnd <= e.NoStart+1 {
		t.faultf("no_end", "no year lies between no_start, %d, and no_end, %d; move them apart", e.NoStart, e.NoEnd)
	}
	t.zone(e)
	t.dateSpelling(e)
	if !t.has("date") {
		for _, key := range []string{"origin", "horizon", "no_start", "no_end", "zone", "earlier_offsets", "zone_name", "order", "century", "numbers"} {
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

func (t *table) year(key string) int {
	year, _ := t.integer(key, 1, 9999)
	return int(year)
}

func (t *table) zone(e *calendar.Encoding) {
	var written bool
	e.Zone, written = t.text("zone")
	if written && !calendar.IsZone(e.Zone) {
		t.faultf("zone", `%s is no zone; write "Z" for UTC, an offset such as "+02:00", or a rule such as "CET-1CEST,M3.5.0,M10.5.0/3", `+
			"which nngen init --zone finds for a place", diag.Quote(e.Zone))
	}
	const key = "earlier_offsets"
	e.EarlierOffsets, _ = t.distinct(key)
	if sound := len(e.Eras()); sound < len(e.EarlierOffsets) {
		t.faultf(key, `%s holds %s; list times such as "2006-04-02T02:00:00-05:00", from the earliest`, key, diag.Quote(e.EarlierOffsets[sound]))
	} else if sound > 0 && !written {
		t.faultf(key, "%s needs the zone that follows them; add one, or remove the key", key)
	}
	e.ZoneName, _ = t.text("zone_name")
}

func (t *table) dateSpelling(e *calendar.Encoding) {
	if order, _ := choice(t, "order", cells.Orders); t.has("order") {
		e.Order = order
	}
	if count, _ := choice(t, "numbers", calendar.Counts); t.has("numbers") {
		e.Numbers = count
	}
	if value, _ := get[any](t, "century", ""); value == false {
		e.Century = cells.NoCentury
	} else {
		e.Century = t.year("century")
	}
}

func (w *writer) date(e *calendar.Encoding) {
	if e == nil {
		return
	}
	positive := func(key string, n int) {
		if n > 0 {
			w.key(key, strconv.Itoa(n))
		}
	}
	w.list("date", spell(e.Features, func(f calendar.Feature) string { return string(f) }))
	w.text("origin", e.Origin)
	positive("horizon", e.Horizon)
	positive("no_start", e.NoStart)
	positive("no_end", e.NoEnd)
	w.text("zone", e.Zone)
	w.list("earlier_offsets", e.EarlierOffsets)
	w.text("zone_name", e.ZoneName)
	w.text("order", string(e.Order))
	if positive("century", e.Century); e.Century == cells.NoCentury {
		w.key("century", "false")
	}
	w.text("numbers", string(e.Numbers))
}
