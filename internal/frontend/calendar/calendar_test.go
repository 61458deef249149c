package calendar

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

func date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// series spells some times at equal steps.
func series(first time.Time, step time.Duration, count int, layout string) (texts []string) {
	for range count {
		texts, first = append(texts, first.Format(layout)), first.Add(step)
	}
	return texts
}

func propose(t *testing.T, h Hints, texts ...[]string) (*Encoding, error) {
	t.Helper()
	var s Span
	for _, text := range slices.Concat(texts...) {
		stamp, err := cells.Scan(text, "")
		if err != nil {
			t.Fatal(text, err)
		}
		s.Add(stamp)
	}
	e, _, err := s.Propose(h)
	return e, err
}

func TestFeaturesFollowTheSpan(t *testing.T) {
	for _, c := range []struct {
		step   time.Duration
		count  int
		layout string
		want   string
	}{
		{time.Minute, 100, time.DateTime, "[trend] 2023-01-02 "},
		{time.Hour, 48, time.RFC3339, "[trend hour] 2023-01-02 Z"},
		{day, 7, time.DateOnly, "[trend weekday] 2023-01-02 "},
		{7 * day, 60, time.DateOnly, "[trend year] 2023-01-02 "},
		{day, 700, "Jan-06", "[trend year] 2023-01-01 "},
		{5 * time.Hour, 2000, time.DateTime, "[trend hour weekday year] 2023-01-02 "},
		{time.Hour, 5, "15:04", "[hour]  "},
		{0, 5, time.DateOnly, "[] 2023-01-02 "},
	} {
		e, err := propose(t, Hints{}, series(date(2023, 1, 2), c.step, c.count, c.layout))
		if err != nil || fmt.Sprintf("%v %s %s", e.Features, e.Origin, e.Zone) != c.want {
			t.Errorf("%d steps of %v: got %+v, %v; want %s", c.count, c.step, e, err, c.want)
		}
	}
}

func TestTwoDigitYearsFindTheirCentury(t *testing.T) {
	const short = "02-Jan-06"
	for _, c := range []struct {
		name        string
		first, last int
		layout      string
	}{
		{"d", 1945, 1999, short}, {"d", 1931, 2008, short}, {"d", 1950, 1965, short}, {"d", 1925, 1995, short}, {"d", 1985, 2024, short},
		{"d", 2018, 2018, short}, {"d", 2024, 2055, short}, {"born", 1922, 1960, short}, {"born", 2001, 2020, short},
		{"d", 1955, 1985, "Jan-06"}, {"d", 2001, 2024, "Jan-06"}, {"d", 1905, 1925, time.DateOnly},
	} {
		e, err := propose(t, Hints{Name: c.name}, series(date(c.first, 1, 1), 30*day, 12*(c.last-c.first)+6, c.layout))
		if err != nil {
			t.Errorf("%+v: %v", c, err)
			continue
		}
		for _, year := range []int{c.first - 3, c.first, c.last, c.last + 3} {
			if got, err := e.Calendar().Parse(date(year, 7, 2).Format(short)); err != nil || got.Year() != year {
				t.Errorf("%+v: %d is read as %v, %v", c, year, got, err)
			}
		}
	}
	century := series(date(1921, 1, 1), 100*day, 368, short)
	if e, err := propose(t, Hints{Century: 1921}, century); err != nil || e.Origin != "1921-01-01" {
		t.Errorf("got %+v, %v", e, err)
	}
	if e, _ := propose(t, Hints{}, series(date(1880, 1, 1), 100*day, 500, time.DateOnly)); e.Century != cells.NoCentury {
		t.Errorf("137 years give the century %d", e.Century)
	}
}

func TestPlaceholdersAreSetAside(t *testing.T) {
	recent, births := series(date(2022, 1, 1), 3*day, 240, time.DateOnly), series(date(1905, 1, 1), 90*day, 400, time.DateOnly)
	for _, c := range []struct {
		dates        []string
		others, want string
	}{
		{recent, "9999-12-31", "0 2073"},
		{recent, "2999-01-01,9999-12-31T23:59:59Z,1900-01-01", "1972 2073"},
		{recent, "2038-01-19,1970-01-01", "1972 2038"},
		{recent, "2202-03-05", "0 2073"},
		{recent, "0000-00-00,0001-01-01", "0 0"},
		{births, "1900-01-01,1970-01-01,2099-12-31", "1900 2053"},
		{births, "2079-12-31", "0 2053"},
		{[]string{"2024-03-01"}, "9999-12-31", "0 2074"},
		{[]string{"1900-01-01", "1910-01-01", "1920-01-01"}, "1900-01-01", "0 0"},
	} {
		without, _ := propose(t, Hints{}, c.dates)
		e, err := propose(t, Hints{}, c.dates, strings.Split(c.others, ","))
		if err != nil || fmt.Sprint(e.NoStart, e.NoEnd) != c.want || e.Origin != without.Origin || e.Horizon != without.Horizon || !slices.Equal(e.Features, without.Features) {
			t.Errorf("%s: got %+v, %v; want %+v with %s", c.others, e, err, without, c.want)
		}
	}
}

// The zone that is found shows the place's own clock at any instant of the table and, under today's rules, long after.
func TestZonesFollowThePlace(t *testing.T) {
	for _, c := range []struct {
		place, layout, hint string
		year, days, sure    int
	}{
		{"America/New_York", time.RFC3339, "", 2024, 100, 4000},
		{"America/New_York", time.RFC3339, "", 2004, 2000, 8000},
		{"America/Los_Angeles", time.DateTime + " MST", "", 2024, 20, 4000},
		{"Europe/London", time.RFC3339, "", 2023, 400, 4000},
		{"Europe/Berlin", time.DateTime + " Europe/Berlin", "", 2024, 20, 4000},
		{"Australia/Sydney", time.RFC1123, "", 2023, 400, 4000},
		{"America/Sao_Paulo", time.RFC3339, "", 2016, 2000, 4000},
		{"Asia/Tehran", time.RFC3339, "", 2019, 700, 700},
		{"Asia/Shanghai", time.DateTime + " MST", "Asia/Shanghai", 2024, 20, 4000},
		{"Europe/Helsinki", time.DateTime, "Europe/Helsinki", 1985, 9000, 15000},
	} {
		place, _ := LoadPlace(c.place)
		first := time.Date(c.year, 1, 1, 0, 0, 0, 0, place)
		e, err := propose(t, Hints{Zone: c.hint}, series(first, 5*time.Hour, c.days*24/5, c.layout))
		if err != nil || !IsZone(e.Zone) || len(e.Eras()) != len(e.EarlierOffsets) {
			t.Fatalf("%+v: got %+v, %v", c, e, err)
		}
		calendar := e.Calendar()
		for d := range c.sure {
			noon := time.Date(c.year, 1, 1+d, 12, 0, 0, 0, place)
			if got, err := calendar.Parse(noon.Format(c.layout)); err != nil || !got.Equal(noon) || got.In(calendar.Zone).Hour() != 12 {
				t.Errorf("%+v: by %+v, %v is %v, %v", c, e, noon, got.In(calendar.Zone), err)
				break
			}
		}
	}
	local := series(date(2024, 1, 1), time.Hour, 100, "2006-01-02 15:04+09")
	if e, err := propose(t, Hints{}, local, series(date(2024, 1, 1), time.Hour, 100, time.RFC3339)); err != nil || e.Zone != "+09:00" {
		t.Errorf("local times beside UTC give %+v, %v", e, err)
	}
	const named = time.DateTime + " Eastern Standard Time"
	e, _ := propose(t, Hints{}, series(date(2024, 1, 1), time.Hour, 100, named))
	if got, err := e.Calendar().Parse(date(2024, 7, 1).Format(named)); err != nil || !got.Equal(date(2024, 7, 1)) {
		t.Errorf("a name that all rows have gives %v, %v", got, err)
	}
}

func TestWhatIsOpenIsRefused(t *testing.T) {
	hourly := func(layout string) []string { return series(date(2024, 1, 1), time.Hour, 100, time.DateTime+layout) }
	for want, texts := range map[string][]string{
		"--century with":        series(date(1921, 1, 1), 100*day, 368, "02-Jan-06"),
		"dates without a year":  series(date(2024, 1, 1), day, 365, "Jan-02"),
		"several zones":         slices.Concat(hourly("+09"), hourly("+08")),
		`zones "XDT" and "XST"`: slices.Concat(hourly(" XST"), hourly(" XDT")),
		"stands for several":    slices.Concat(hourly(" GMT"), hourly(" IST")),
		"times of day":          {"2024-01-01", "18:30"},
	} {
		if _, err := propose(t, Hints{}, texts); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
