package calendar

import (
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

var birthName = regexp.MustCompile(`(?i)birth|born|(^|[^a-z])(dob|bday)([^a-z]|$)`)

// IsOfBirths reports whether a column's name says that it holds dates of birth.
func IsOfBirths(name string) bool { return birthName.MatchString(name) }

// placeShortYears finds the first year of a column in which some have two digits. The years form a circle, which is
// cut where it is emptiest. Today's date has no say, so that a table gives the same description in any year.
func placeShortYears(stamps []cells.Stamp, name string) (first int, err error) {
	var digits, full []int
	for _, s := range stamps {
		if year := s.Day.Year(); s.ShortYear {
			digits = append(digits, year%100)
		} else if !isPlaceholder(s.Day) {
			digits, full = append(digits, year%100), append(full, year)
		}
	}
	slices.Sort(digits)
	digits = slices.Compact(digits)
	gapBefore := func(i int) int { return (digits[i]-digits[(i+len(digits)-1)%len(digits)]+99)%100 + 1 }
	const soon, latest = 30, 68 // a table that starts after 2030 or ends after 2068 is likelier one of the century before
	start, _ := slices.BinarySearch(digits, soon+10)
	if start %= len(digits); soon+10 <= digits[start] && digits[start] <= latest {
		for i := range digits {
			if gapBefore(i) > gapBefore(start) {
				start = i
			}
		}
		for i := range digits {
			if i != start && 2*gapBefore(i) > gapBefore(start) {
				return 0, errors.New("has two-digit years whose century no gap between them shows; " +
					"pass --century with the first year that they may stand for, such as 1930")
			}
		}
	}
	first = 1900 + digits[start]
	length := 100 - gapBefore(start)
	switch last := digits[start] + length; {
	case len(full) > 0:
		middle := full[len(full)/2]
		return middle - (middle%100-digits[start]+100)%100, nil
	case last <= soon, last <= latest && digits[start] <= soon && !IsOfBirths(name):
		return first + 100, nil
	}
	return first, nil
}

// centuryAround gives the hundred years that hold a column's, with room for new rows. It gives 0 if the usual ones do.
func centuryAround(first, last int, name string) int {
	free := 99 - (last - first)
	switch {
	case free < 0:
		return cells.NoCentury
	case IsOfBirths(name):
		return max(1, last+min(free/2, 20)-99)
	case first >= cells.UsualCentury+10 && last < cells.UsualCentury+80:
		return 0
	}
	return max(1, first-free/2)
}

// mayBeDays reports whether the two-digit years might rather be the days of months: none is above 31,
// and there are as many as a month has, or more than the months beside them explain.
func mayBeDays(stamps []cells.Stamp, byMonths bool) bool {
	years, months := map[int]bool{}, map[int]bool{}
	for _, s := range stamps {
		if year := s.Day.Year() % 100; !s.ShortYear {
			continue
		} else if year < 1 || year > 31 {
			return false
		}
		years[s.Day.Year()], months[12*s.Day.Year()+int(s.Day.Month())] = true, true
	}
	if len(years) < 2 {
		return false
	}
	spanned := slices.Max(slices.Collect(maps.Keys(years))) - slices.Min(slices.Collect(maps.Keys(years))) + 1
	return len(years) >= 28 || byMonths && spanned > 2 && len(months) < 3*spanned
}
