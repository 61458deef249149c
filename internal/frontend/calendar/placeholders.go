package calendar

import (
	"slices"
	"strings"
	"time"
)

// placeholders are what databases, spreadsheets and their users write for "since ever" and "no end".
var placeholders = strings.Fields(`1000-01-01 1601-01-01 1753-01-01 1800-01-01 1899-12-30 1899-12-31 1900-01-01 1901-01-01 1904-01-01
	1969-12-31 1970-01-01 1999-12-31 2038-01-19 2049-12-31 2050-01-01 2050-12-31 2079-06-06 2262-04-11`)

// Never is a year from which on no table means a date as one.
const Never = 2900

func isPlaceholder(day time.Time) bool {
	endsFarYear := day.Year() >= 2060 && (day.YearDay() == 1 || day.YearDay() >= 365)
	return day.Year() >= Never || endsFarYear || slices.Contains(placeholders, day.Format(time.DateOnly))
}

// findPlaceholders gives the range of days, which ascend, that are meant as dates. The others are a few
// that lie far outside it, or are known placeholders and stand apart.
func findPlaceholders(days []time.Time) (from, to int) {
	const year, few = 365 * 24 * 60 * 60, 10
	n := len(days)
	if n < 2 {
		return 0, n
	}
	gaps := make([]int64, n-1)
	for i := range gaps {
		gaps[i] = days[i+1].Unix() - days[i].Unix()
	}
	usualGap, middleHalf := slices.Sorted(slices.Values(gaps))[(n-2)/2], days[n-1-n/4].Unix()-days[n/4].Unix()
	standsApart := func(day time.Time, gap int64, beyond int) bool {
		return beyond <= few && (isPlaceholder(day) && gap > max(year+year/100, 10*usualGap) || gap > max(20*year, 4*middleHalf))
	}
	for to = (n + 1) / 2; to < n; to++ {
		if standsApart(days[to], gaps[to-1], n-to) {
			break
		}
	}
	for to > 1 && days[to-1].Year() >= Never && days[0].Year() < 2500 {
		to--
	}
	for from = (to - 1) / 2; from > 0; from-- {
		if standsApart(days[from-1], gaps[from-1], from) {
			break
		}
	}
	return from, to
}
