package cells

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var newYork = NewZone("EST5EDT,M3.2.0,M11.1.0")

var spellings = []struct {
	text     string
	calendar Calendar
	want     string
}{
	{"2023-11-05", Calendar{}, "2023-11-05T00:00:00Z"},
	{"2023/11/5 7:30", Calendar{DayOrder: "dmy"}, "2023-11-05T07:30:00Z"},
	{"2023-11-05T07:30:15.25+05:30", Calendar{}, "2023-11-05T07:30:15.25+05:30"},
	{"2023-11-05 07:30:15-0330", Calendar{}, "2023-11-05T07:30:15-03:30"},
	{"2023-11-05 07:30:15 +0000 UTC", Calendar{}, "2023-11-05T07:30:15Z"},
	{"2023-11-05 07:30:15 -0300 -03", Calendar{}, "2023-11-05T07:30:15-03:00"},
	{"20231105T073015Z", Calendar{}, "2023-11-05T07:30:15Z"},
	{"2023-11-05T07+01", Calendar{}, "2023-11-05T07:00:00+01:00"},
	{"Nov 5 2023", Calendar{}, "2023-11-05T00:00:00Z"},
	{"Sunday, November 5th, 2023 at 12:05\u202fAM", Calendar{}, "2023-11-05T00:05:00Z"},
	{"5 Nov 2023 6 p.m.", Calendar{}, "2023-11-05T18:00:00Z"},
	{"05-NOV-23", Calendar{}, "2023-11-05T00:00:00Z"},
	{"05NOV2023:07:30:00", Calendar{}, "2023-11-05T07:30:00Z"},
	{"05/Nov/2023:07:30:15 -0700", Calendar{}, "2023-11-05T07:30:15-07:00"},
	{"Sun, 05 Nov 2023 19:00:00 GMT", Calendar{}, "2023-11-05T19:00:00Z"},
	{"Sun Nov  5 07:30:15 EST 2023", Calendar{}, "2023-11-05T07:30:15-05:00"},
	{"Sun Nov 05 2023 07:30:15 GMT-0500 (Eastern Standard Time)", Calendar{}, "2023-11-05T07:30:15-05:00"},
	{"2023-11-05T07:30+01:00[Europe/Berlin]", Calendar{}, "2023-11-05T07:30:00+01:00"},
	{"2023-11-05 07:30 UTC+2", Calendar{}, "2023-11-05T07:30:00+02:00"},
	{"2023年11月5日", Calendar{}, "2023-11-05T00:00:00Z"},
	{"05.11.2023", Calendar{DayOrder: "dmy"}, "2023-11-05T00:00:00Z"},
	{"11/5/23 1:15 pm", Calendar{DayOrder: "mdy"}, "2023-11-05T13:15:00Z"},
	{"25/11/2023", Calendar{}, "2023-11-25T00:00:00Z"},
	{"5/5/2023", Calendar{}, "2023-05-05T00:00:00Z"},
	{"2023-11", Calendar{}, "2023-11-01T00:00:00Z"},
	{"2023-Q3", Calendar{}, "2023-07-01T00:00:00Z"},
	{"Jan-18", Calendar{}, "2018-01-01T00:00:00Z"},
	{"8:15", Calendar{}, "0000-01-01T08:15:00Z"},
	{"2023-12-31 24:00", Calendar{}, "2024-01-01T00:00:00Z"},
	{"31-Dec-68 24:00:00", Calendar{}, "2069-01-01T00:00:00Z"},
	{"02-Jul-58", Calendar{}, "2058-07-02T00:00:00Z"},
	{"02-Jul-58", Calendar{Century: 1958}, "1958-07-02T00:00:00Z"},
	{"02-Jul-57", Calendar{Century: 1958}, "2057-07-02T00:00:00Z"},
	{"2023-07-01 12:00", Calendar{Zone: newYork}, "2023-07-01T12:00:00-04:00"},
	{"2023-07-01 12:00 CST", Calendar{Zone: NewZone("<+08>-8"), ZoneName: "CST"}, "2023-07-01T12:00:00+08:00"},
	{"20231105", Calendar{Numbers: Compact}, "2023-11-05T00:00:00Z"},
	{"202311", Calendar{Numbers: Compact}, "2023-11-01T00:00:00Z"},
	{"45235,3125", Calendar{Numbers: Spreadsheet}, "2023-11-05T07:30:00Z"},
	{"1699169415", Calendar{Numbers: Unix}, "2023-11-05T07:30:15Z"},
	{"1699169415250", Calendar{Numbers: UnixMillis}, "2023-11-05T07:30:15.25Z"},
	{"infinity", Calendar{}, "9999-12-31T00:00:00Z"},
	{"0000-00-00 00:00:00", Calendar{}, "0001-01-01T00:00:00Z"},
	{"0001-01-01T00:00:00", Calendar{Zone: newYork}, "0001-01-01T00:00:00Z"},
	{"NaT", Calendar{}, "0001-01-01T00:00:00Z"},

	{"05/11/2023", Calendar{}, ErrOpenOrder.Error()},
	{"25/11/23", Calendar{}, ErrOpenOrder.Error()},
	{"02-Jul-58", Calendar{Century: NoCentury}, ErrOpenCentury.Error()},
	{"Jan-18", Calendar{Weekday: true}, ErrLoneMonth.Error()},
	{"2023-11-05 07:30 XYZ", Calendar{}, ErrZoneName.Error()},
	{"8:15", Calendar{Trend: true}, ErrOnlyClock.Error()},
	{"25/11/2023", Calendar{DayOrder: "mdy"}, ErrNotDate.Error()},
	{"2023-02-29", Calendar{}, ErrNotDate.Error()},
	{"2023-11-05 24:01", Calendar{}, ErrNotDate.Error()},
	{"2023-11-05 13:00 PM", Calendar{}, ErrNotDate.Error()},
	{"12:30 lunch", Calendar{}, ErrNotDate.Error()},
	{"20231105", Calendar{}, ErrNotDate.Error()},
	{"1699169415250", Calendar{Numbers: Unix}, ErrNotDate.Error()},
	{"1.2.3", Calendar{}, ErrNotDate.Error()},
	{"May", Calendar{}, ErrNotDate.Error()},
}

func TestParse(t *testing.T) {
	for _, c := range spellings {
		parsed, err := c.calendar.Parse(c.text)
		got := parsed.Format(time.RFC3339Nano)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q by %+v: got %s, want %s", c.text, c.calendar, got, c.want)
		}
	}
}

// FuzzScan checks that a text with one reading has it in some order, too.
func FuzzScan(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := Scan(text, "")
		if err == nil && !slices.ContainsFunc(Orders, func(order Order) bool {
			got, err := Scan(text, order)
			return err == nil && got.Day.Equal(want.Day) && got.Clock == want.Clock
		}) {
			t.Errorf("no order reads %q as %v", text, want)
		}
	})
}

func TestEncodeTime(t *testing.T) {
	c := &Calendar{
		Trend: true, Hour: true, Weekday: true, Year: true, Zone: newYork, NoStart: 1900, NoEnd: 2099,
		Origin: time.Date(2024, 3, 30, 0, 0, 0, 0, time.UTC).Unix(),
	}
	sin, cos := math.Sincos(math.Pi / 2)
	for at, want := range map[time.Time][]float64{
		// In the zone it is 12:00 on Monday 1 April, 91.5 days into a year of 366.
		time.Date(2024, 4, 1, 16, 0, 0, 0, time.UTC):  {2.5, 0, -1, 0, 1, 0, -1, 0, 1, 1, 0, 0, 0, 0, 0, 0, sin, cos, 0, -1, 0, 0},
		time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC):   {20: 1, 21: 0},
		time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC): {21: 1},
		{}: {21: 0},
	} {
		got := make([]float64, 22)
		if dated := EncodeTime(got, at, c); dated != (want[0] != 0) || !cmp.Equal(got, want, cmpopts.EquateApprox(0, 1e-15)) {
			t.Errorf("%v gives %v and %v, want %v", at, dated, got, want)
		}
	}
}

func TestAZoneGoesThroughItsEras(t *testing.T) {
	year := func(y int, m time.Month) time.Time { return time.Date(y, m, 1, 0, 0, 0, 0, time.UTC) }
	zone := NewZone("EST5EDT,M3.2.0,M11.1.0", Era{year(2000, 1).Unix(), 3600}, Era{year(2001, 1).Unix(), 7200}, Era{year(2002, 1).Unix(), 3600})
	for at, want := range map[time.Time]string{
		year(1950, 7): "+01", year(2000, 1): "+02", year(2001, 7): "+01", year(2002, 1): "-05", year(2002, 7): "-04", year(2150, 7): "-04",
	} {
		if got := at.In(zone).Format("-07"); got != want {
			t.Errorf("%v has the offset %s, want %s", at, got, want)
		}
	}
}
