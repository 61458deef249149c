package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for the machines that have no database of zones

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

// OwnClock is what a user calls no zone: each time counts as its own clock shows it.
const OwnClock = "own"

// summerRules are those in force in most places that change their clocks.
var summerRules = []string{
	"EST5EDT,M3.2.0,M11.1.0", "CST6CDT,M3.2.0,M11.1.0", "MST7MDT,M3.2.0,M11.1.0", "PST8PDT,M3.2.0,M11.1.0",
	"AKST9AKDT,M3.2.0,M11.1.0", "AST4ADT,M3.2.0,M11.1.0", "NST3:30NDT,M3.2.0,M11.1.0",
	"GMT0BST,M3.5.0/1,M10.5.0", "CET-1CEST,M3.5.0,M10.5.0/3", "EET-2EEST,M3.5.0/3,M10.5.0/4", "<-01>1<+00>,M3.5.0/0,M10.5.0/1",
	"AEST-10AEDT,M10.1.0,M4.1.0/3", "ACST-9:30ACDT,M10.1.0,M4.1.0/3", "NZST-12NZDT,M9.5.0,M4.1.0/3",
	"IST-2IDT,M3.4.4/26,M10.5.0", "<-04>4<-03>,M9.1.6/24,M4.1.6/24",
}

var (
	// halfYearNames are used for a part of the year only, so they show summer time even if the table has no change.
	halfYearNames = strings.Fields("EST EDT CDT MDT PST PDT AKST AKDT ADT NST NDT BST WET WEST CET CEST MEZ MESZ EET EEST AEDT ACDT NZST NZDT IDT")
	// sharedNames mean other offsets in other countries.
	sharedNames = strings.Fields("AST CST GST IST")
)

const zoneMend = "pass --zone with the place whose clock counts, such as Europe/Berlin, or with an offset"

func zoneNamesIn(stamps []cells.Stamp) (names []string) {
	for _, s := range stamps {
		names = append(names, s.ZoneName)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// chooseZone takes the user's zone if there is one, and else the one that the times show.
func (p *proposal) chooseZone(stamps []cells.Stamp, names []string, given string) error {
	for _, name := range names {
		if _, known := cells.OffsetOf(name); known {
			continue
		} else if p.ZoneName != "" {
			return fmt.Errorf("names the zones %q and %q, whose offsets are not known; write offsets such as +02:00 in their place", p.ZoneName, name)
		}
		p.ZoneName = name
		if given == "" && strings.Contains(name, "/") {
			given = name
		} else if given == "" {
			p.notef("names the zone %q, whose offset is not known; to predict from times of other zones too, %s", name, zoneMend)
		}
	}
	switch {
	case given == OwnClock, !slices.ContainsFunc(stamps, hasClock): // a mere date is the same in any zone
		return nil
	case IsZone(given):
		p.Zone = given
		return nil
	case given != "":
		return p.pinPlace(given, stamps, names)
	}
	among := func(list []string) int {
		return slices.IndexFunc(names, func(name string) bool { return slices.Contains(list, name) })
	}
	if shared := among(sharedNames); shared >= 0 && among(halfYearNames) < 0 {
		if slices.ContainsFunc(stamps, func(s cells.Stamp) bool { return s.HasOffset }) { // such as GMT beside Ireland's IST
			return fmt.Errorf("has offsets beside %s, which stands for several zones; %s", names[shared], zoneMend)
		}
		offset, _ := cells.OffsetOf(names[shared])
		p.notef("takes %s for the offset %s; if it is another, %s", names[shared], spellOffset(offset), zoneMend)
	}
	return p.fitZone(stamps, among(halfYearNames) >= 0)
}

func hasClock(s cells.Stamp) bool { return s.Clock != 0 || s.HasOffset || s.ZoneName != "" }

// LoadPlace finds a zone such as Europe/Berlin.
func LoadPlace(name string) (*time.Location, bool) {
	place, err := time.LoadLocation(name)
	return place, err == nil && name != "Local"
}

// pinPlace spells out what a named zone does from the first stamp on, so that no later run needs a database.
func (p *proposal) pinPlace(name string, stamps []cells.Stamp, names []string) error {
	place, ok := LoadPlace(name)
	if !ok {
		return fmt.Errorf("names the zone %q, which is not known; %s", name, zoneMend)
	}
	var times []time.Time
	start, end := stamps[0].Day.AddDate(0, 0, -1), stamps[len(stamps)-1].Day.AddDate(3, 0, 0)
	if stamps[0].Day.Year() == 0 { // times of day take the rule of a recent year
		start, end = start.AddDate(2024, 0, 0), end.AddDate(2024, 0, 0)
	}
	for t := start.In(place); t.Before(end); {
		own, offset := t.Zone()
		if usual, _ := cells.OffsetOf(own); slices.Contains(names, own) && usual != offset {
			p.ZoneName = own
		}
		times = append(times, t)
		if _, change := t.ZoneBounds(); change.After(t) && change.Before(t.Add(7*day)) {
			t = change
		} else {
			t = t.Add(7 * day)
		}
	}
	p.follow(times, false)
	return nil
}

// fitZone finds the zone that has the offsets of the stamps.
func (p *proposal) fitZone(stamps []cells.Stamp, keepsSummerTime bool) error {
	var times []time.Time
	for _, s := range stamps {
		if t, _ := new(cells.Calendar).Time(s); t.Location() != time.UTC {
			times = append(times, t)
		}
	}
	if times == nil || stamps[0].Day.Year() == 0 && changesIn(times) != nil { // such as the shifts 06:00-14:00 and 14:00-22:00
		return nil
	}
	slices.SortStableFunc(times, time.Time.Compare)
	if !isOneZone(times) { // programs that write UTC hide the local clock, but do not contradict it
		times = slices.DeleteFunc(times, func(t time.Time) bool { return offsetAt(t) == 0 })
	}
	switch {
	case isOneZone(times):
		p.follow(times, keepsSummerTime)
	case slices.ContainsFunc(stamps, func(s cells.Stamp) bool { return s.Clock != stamps[0].Clock }):
		return errors.New("has times of several zones; pass --zone " + OwnClock + " to count each by its own clock, " +
			"or --zone with the one whose clock counts, such as Z or Europe/Berlin")
	}
	return nil
}

// changesIn lists the times, which ascend, whose offset is not that of the time before.
func changesIn(times []time.Time) (changes []int) {
	for i := 1; i < len(times); i++ {
		if offsetAt(times[i]) != offsetAt(times[i-1]) {
			changes = append(changes, i)
		}
	}
	return changes
}

// isOneZone reports whether the offsets change as those of one place may: seldom, and by little.
func isOneZone(times []time.Time) bool {
	if slices.ContainsFunc(summerRules, func(rule string) bool { return followedFrom(times, rule) == 0 }) {
		return true
	}
	changes := changesIn(times)
	for k, i := range changes {
		step := offsetAt(times[i]) - offsetAt(times[i-1])
		if max(step, -step) > 3600 || k > 0 && times[i].Sub(times[changes[k-1]]) < 14*day || k >= 4 && times[i].Sub(times[changes[k-4]]) < 300*day {
			return false
		}
	}
	return true
}

// followedFrom is the index from which the times have the offsets of a rule. Tables are often an hour off at a change.
func followedFrom(times []time.Time, rule string) int {
	zone := cells.NewZone(rule)
	for i, t := range slices.Backward(times) {
		const slack = 3 * time.Hour
		if offsetAt(t) != offsetAt(t.Add(-slack).In(zone)) && offsetAt(t) != offsetAt(t.Add(slack).In(zone)) {
			return i + 1
		}
	}
	return 0
}

// follow takes the rule that fits the times for longest, or else their last offset, and lists the changes before that.
func (p *proposal) follow(times []time.Time, keepsSummerTime bool) {
	from := len(times)
	p.Zone = spellOffset(offsetAt(times[from-1]))
	for _, rule := range summerRules {
		at := followedFrom(times, rule)
		// A rule must account for a whole table's changes, or for a summer and a winter.
		if changes := len(changesIn(times[at:])); at < from && (at == 0 && (changes > 0 || keepsSummerTime) || changes >= 2) {
			p.Zone, from = rule, at
		}
	}
	ends := changesIn(times[:from])
	if 0 < from && from < len(times) {
		ends = append(ends, from)
	}
	for _, i := range ends {
		p.EarlierOffsets = append(p.EarlierOffsets, times[i].In(time.FixedZone("", offsetAt(times[i-1]))).Format(time.RFC3339))
	}
}
