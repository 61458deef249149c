package calendar

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

const offsetLayout = "Z07:00"

var summerRule = func() *regexp.Regexp {
	const name, offset = `([A-Z]{3,5}|<[+-]\d+>)`, `[+-]?(1?\d|2[0-3])(:[0-5]\d)?`
	const change = `,M([1-9]|1[0-2])\.[1-5]\.[0-6](/-?\d\d?(:[0-5]\d)?)?`
	return regexp.MustCompile(`^` + name + offset + name + `(` + offset + `)?` + change + change + `$`)
}()

// IsZone reports whether text is "Z", an offset such as "+02:00", or a rule of POSIX for summer time.
func IsZone(text string) bool {
	_, fixed := fixedOffset(text)
	return fixed || summerRule.MatchString(text)
}

func fixedOffset(zone string) (int, bool) {
	t, err := time.Parse(offsetLayout, zone)
	return offsetAt(t), err == nil
}

func offsetAt(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

func spellOffset(offset int) string {
	return time.Time{}.In(time.FixedZone("", offset)).Format(offsetLayout)
}

// Rule is the zone as [cells.NewZone] takes it, or empty if there is none.
func (e *Encoding) Rule() string {
	offset, fixed := fixedOffset(e.Zone)
	if !fixed {
		return e.Zone
	}
	return fmt.Sprintf("<%s>%s", e.Zone, time.Time{}.In(time.FixedZone("", -offset)).Format("-07:00")) // POSIX counts westwards
}

// Eras reads the earlier offsets, as far as they are sound.
func (e *Encoding) Eras() (eras []cells.Era) {
	const mostKinds = 100 // a byte must number them
	var kinds []int
	for i, text := range e.EarlierOffsets {
		t, err := time.Parse(time.RFC3339, text)
		if !slices.Contains(kinds, offsetAt(t)) {
			kinds = append(kinds, offsetAt(t))
		}
		if err != nil || i > 0 && t.Unix() <= eras[i-1].End || len(kinds) > mostKinds {
			break
		}
		eras = append(eras, cells.Era{End: t.Unix(), Offset: offsetAt(t)})
	}
	return eras
}

func (e *Encoding) location() *time.Location {
	if e.Zone == "" {
		return nil
	}
	return cells.NewZone(e.Rule(), e.Eras()...)
}
