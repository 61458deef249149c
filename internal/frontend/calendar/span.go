package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

const day = 24 * time.Hour

// Span sums up the times of a column, by the first and the last of each day. Its zero value has none.
type Span struct {
	Count, Missing int                              // the second counts dates such as 0000-00-00, which the first includes
	days           map[cells.Stamp][2]time.Duration // by the stamp of their midnight
}

// Add takes in a time.
func (s *Span) Add(stamp cells.Stamp) {
	s.Count++
	if stamp.Day.IsZero() {
		s.Missing++
		return
	}
	if s.days == nil {
		s.days = map[cells.Stamp][2]time.Duration{}
	}
	clock := stamp.Clock
	stamp.Clock = 0
	if seen, ok := s.days[stamp]; ok {
		s.days[stamp] = [2]time.Duration{min(seen[0], clock), max(seen[1], clock)}
	} else {
		s.days[stamp] = [2]time.Duration{clock, clock}
	}
}

// stamps lists what s has kept, in the order of the clock.
func (s *Span) stamps(century int) (stamps []cells.Stamp) {
	for stamp, clocks := range s.days {
		for _, stamp.Clock = range clocks {
			stamps = append(stamps, stamp.InCentury(century))
		}
	}
	slices.SortFunc(stamps, func(a, b cells.Stamp) int {
		return cmp.Or(a.Day.Compare(b.Day), cmp.Compare(a.Clock, b.Clock), a.Offset-b.Offset, strings.Compare(a.ZoneName, b.ZoneName))
	})
	return stamps
}

func daysOf(stamps []cells.Stamp) (days []time.Time) {
	for _, s := range stamps {
		days = append(days, s.Day)
	}
	return slices.CompactFunc(days, time.Time.Equal)
}

// Likelier reports whether s is plainly a better reading of some cells than other, which takes their days for years:
// other then has great holes, or as many years as a month has days.
func (s *Span) Likelier(other *Span) bool {
	widestHole := func(stamps []cells.Stamp) (widest int64) {
		for i := 1; i < len(stamps); i++ {
			widest = max(widest, stamps[i].Day.Unix()-stamps[i-1].Day.Unix())
		}
		return widest
	}
	const enough = 10 // days, to show a pattern
	own, others := s.stamps(cells.UsualCentury), other.stamps(cells.UsualCentury)
	return len(daysOf(own)) >= enough && !mayBeDays(own, false) && (mayBeDays(others, false) || 4*widestHole(own) <= widestHole(others))
}

// Hints are what a user knows of a column beyond its cells.
type Hints struct {
	Name    string
	Century int
	Zone    string // as IsZone or LoadPlace takes it, or OwnClock
}

// proposal is an encoding in the making.
type proposal struct {
	Encoding
	notes []string
}

func (p *proposal) notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// Propose gives the trend, and each cycle that the times go round. It gives no features if all times are equal.
// The notes and the error go on a sentence that begins with the column.
func (s *Span) Propose(h Hints) (_ *Encoding, notes []string, err error) {
	p := &proposal{}
	stamps := s.stamps(cells.UsualCentury)
	if len(stamps) == 0 {
		return &p.Encoding, nil, nil
	}
	if stamps[0].Day.Year() == 0 && stamps[len(stamps)-1].Day.Year() != 0 {
		return nil, nil, errors.New("has both dates, and times of day without one; write a date in each cell")
	}
	first, short := h.Century, slices.ContainsFunc(stamps, func(s cells.Stamp) bool { return s.ShortYear })
	hasLoneMonths := slices.ContainsFunc(stamps, func(s cells.Stamp) bool { return s.LoneMonth })
	if short && first == 0 {
		if hasLoneMonths && mayBeDays(stamps, true) {
			return nil, nil, errors.New("seems to hold dates without a year; add their years, or pass --century 2000 if the numbers beside the months are years")
		}
		if first, err = placeShortYears(stamps, h.Name); err != nil {
			return nil, nil, err
		}
	}
	all := s.stamps(cmp.Or(first, cells.UsualCentury))
	stamps = p.setPlaceholdersAside(all)
	p.Century = h.Century
	if h.Century == 0 && stamps[0].Day.Year() > 0 {
		p.chooseCentury(all, stamps, h.Name)
	}
	if err := p.chooseZone(stamps, zoneNamesIn(all), h.Zone); err != nil {
		return nil, nil, err
	}
	if p.chooseFeatures(stamps); hasLoneMonths && (p.Has(Hour) || p.Has(Weekday)) {
		return nil, nil, errors.New("has both full dates, and ones such as Jan-18 that lack a day or a year; write those in full")
	}
	return &p.Encoding, p.notes, nil
}

// chooseCentury pins what two digits stand for, also if only new rows will have them.
func (p *proposal) chooseCentury(all, dated []cells.Stamp, name string) {
	first, last := dated[0].Day.Year(), dated[len(dated)-1].Day.Year()
	p.Century = centuryAround(first, last, name)
	short := slices.DeleteFunc(slices.Clone(all), func(s cells.Stamp) bool { return !s.ShortYear })
	if len(short) == 0 {
		return
	}
	first, last = short[0].Day.Year(), short[len(short)-1].Day.Year()
	if from := cmp.Or(p.Century, cells.UsualCentury); first < from || last >= from+100 {
		p.Century = centuryAround(first, last, name)
	}
	p.notef("has two-digit years, which are read as %d to %d; if that is wrong, pass --century with the first year that they may stand for", first, last)
}

// setPlaceholdersAside gives the stamps that are meant as dates.
func (p *proposal) setPlaceholdersAside(stamps []cells.Stamp) []cells.Stamp {
	const room = 50 // years, for the dates of new rows; beyond that they may spell "no end" in any way
	days := daysOf(stamps)
	from, to := findPlaceholders(days)
	first, last := days[from], days[to-1]
	if from > 0 { // a day's slack allows for any zone
		p.NoStart = max(days[from-1].Add(2*day).Year(), first.Year()-room, 1)
		p.notef("has %s, which is taken to mean \"no start\", and gets an input of its own", days[from-1].Format(time.DateOnly))
	}
	if to < len(days) {
		p.NoEnd = min(days[to].Add(-day).Year(), last.Year()+room)
		p.notef("has %s, which is taken to mean \"no end\", and gets an input of its own", days[to].Format(time.DateOnly))
	}
	return slices.DeleteFunc(slices.Clone(stamps), func(s cells.Stamp) bool { return s.Day.Before(first) || s.Day.After(last) })
}

func (p *proposal) chooseFeatures(stamps []cells.Stamp) {
	c := p.Calendar()
	var clocks []time.Time // in UTC
	for _, s := range stamps {
		t, _ := c.Time(s)
		t = t.In(cmp.Or(c.Zone, t.Location()))
		clocks = append(clocks, t.UTC().Add(time.Duration(offsetAt(t))*time.Second))
	}
	slices.SortFunc(clocks, time.Time.Compare)
	clocks = slices.CompactFunc(clocks, time.Time.Equal)
	first, last := clocks[0], clocks[len(clocks)-1]
	varies := func(layout string) bool {
		return slices.ContainsFunc(clocks, func(t time.Time) bool { return t.Format(layout) != first.Format(layout) })
	}
	const timeOfDay = "15:04:05.999999999"
	if stamps[0].Day.Year() == 0 { // times of day, without a date
		if varies(timeOfDay) {
			p.Features = []Feature{Hour}
		}
		return
	}
	days := float64(last.Unix()-first.Unix()) / day.Seconds() // a Duration ends at 292 years
	// A week's last row is 6 days after its first.
	covers := func(cycle float64) bool { return days >= cycle*5/6 }
	// Rows a month or more apart fall on weekdays by chance, and so do the first days of months.
	frequent := days/float64(len(clocks)) < 25 && slices.ContainsFunc(clocks, func(t time.Time) bool { return t.Day() != 1 })
	wanted := map[Feature]bool{
		Trend:   last.After(first),
		Hour:    varies(timeOfDay) && covers(1),
		Weekday: varies("Mon") && covers(7) && frequent,
		Year:    varies("01-02") && covers(365),
	}
	p.Features = slices.DeleteFunc(slices.Clone(Features), func(f Feature) bool { return !wanted[f] })
	p.Origin = strings.TrimSuffix(first.Format(time.DateTime), " 00:00:00")
	p.Horizon = max(1, int(math.Ceil(1.5*days)))
}
