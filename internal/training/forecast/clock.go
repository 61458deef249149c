package forecast

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

const (
	minute = 60.0 // seconds
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	year   = 365.25 * day
)

// seconds is the mean length of each unit.
var seconds = map[desc.TimeUnit]float64{
	desc.Second: 1, desc.Minute: minute, desc.Hour: hour, desc.Day: day, desc.Weekday: week / 5, desc.Month: year / 12,
}

// instant orders the points.
func instant(p table.Point) float64 {
	if p.Time.IsZero() {
		return p.Number
	}
	return float64(p.Time.Unix()) + float64(p.Time.Nanosecond())/1e9
}

// position is the time of a point in a unit. Days and months are those of its own clock.
func position(p table.Point, unit desc.TimeUnit) float64 {
	_, offset := p.Time.Zone()
	days := (instant(p) + float64(offset)) / day
	switch unit {
	case "":
		return p.Number
	case desc.Day:
		return days
	case desc.Weekday:
		const thursday = 3 // when 1970 began
		weeks := math.Floor((days + thursday) / 7)
		return 5*weeks + min(math.Floor(days+thursday-7*weeks), 4.5) // a weekend lies between two steps
	case desc.Month:
		return float64(12*p.Time.Year() + int(p.Time.Month()))
	}
	return instant(p) / seconds[unit]
}

// after gives the time so many steps after a point. Months end on their last day if monthEnds is set.
func after(p table.Point, every desc.Spacing, steps int, monthEnds bool) table.Point {
	t, count := p.Time, every.Count*float64(steps)
	switch every.Unit {
	case "":
		return table.Point{Number: p.Number + count}
	case desc.Day:
		t = t.AddDate(0, 0, int(count))
	case desc.Weekday:
		weekends := (int(t.Weekday()-time.Monday) + int(count)) / 5
		t = t.AddDate(0, 0, int(count)+2*weekends)
	case desc.Month:
		t = t.AddDate(0, int(count)+1, -t.Day()) // the last day of the month
		if !monthEnds {
			t = t.AddDate(0, 0, min(0, p.Time.Day()-t.Day()))
		}
	default:
		t = t.Add(time.Duration(math.Round(count * seconds[every.Unit] * 1e9)))
	}
	return table.Point{Time: t}
}

// spell gives a time in ISO 8601, or the number that stands for it.
func spell(p table.Point, unit desc.TimeUnit, zoned bool) string {
	hours, minutes, secs := p.Time.Clock()
	switch {
	case unit == "":
		return strconv.FormatFloat(significant(p.Number, 13), 'f', -1, 64)
	case seconds[unit] >= day && hours+minutes+secs == 0:
		return p.Time.Format(time.DateOnly)
	case zoned || p.Time.Location() != time.UTC:
		return p.Time.Format(time.RFC3339Nano)
	}
	return p.Time.Format("2006-01-02T15:04:05.999999999")
}

// Spacing finds the usual time between the points of a track. It is zero if no two differ in time.
func Spacing(tracks *table.Tracks) desc.Spacing {
	var gaps []float64
	dated, weekends := false, false
	for _, track := range tracks.Tracks {
		var instants []float64
		for _, p := range track.Points {
			instants, dated = append(instants, instant(p)), !p.Time.IsZero()
			weekends = weekends || p.Time.Weekday() == time.Saturday || p.Time.Weekday() == time.Sunday
		}
		slices.Sort(instants)
		instants = slices.Compact(instants)
		for i := 1; i < len(instants); i++ {
			gaps = append(gaps, instants[i]-instants[i-1])
		}
	}
	if gaps == nil {
		return desc.Spacing{}
	}
	usual, exact := usualOf(gaps)
	if !dated {
		return desc.Spacing{Count: significant(usual, 12)}
	}
	for _, unit := range []desc.TimeUnit{desc.Month, desc.Day, desc.Hour, desc.Minute, desc.Second} {
		count := math.Round(usual / seconds[unit])
		switch {
		case count == 0 || math.Abs(usual/seconds[unit]-count) > 0.04:
		case unit == desc.Month && exact && math.Mod(usual, week) == 0:
		case unit == desc.Day && count == 1 && !weekends:
			return desc.Spacing{Count: 1, Unit: desc.Weekday}
		default:
			return desc.Spacing{Count: count, Unit: unit}
		}
	}
	return desc.Spacing{Count: significant(usual, 3), Unit: desc.Second}
}

// usualOf is the mean of the gaps near the lower third, and tells whether those are all equal.
func usualOf(gaps []float64) (usual float64, exact bool) {
	slices.Sort(gaps)
	third := gaps[len(gaps)/3]
	near := slices.DeleteFunc(gaps, func(gap float64) bool { return gap < third/1.4 || gap > third*1.4 })
	for _, gap := range near {
		usual += gap
	}
	return usual / float64(len(near)), near[0] == near[len(near)-1]
}

func significant(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return rounded
}
