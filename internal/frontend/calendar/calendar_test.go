package calendar

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var spellings = []struct {
	text  string
	order Order
	want  string
}{
	{"2023-11-05", "", "2023-11-05T00:00:00Z"},
	{"2023/11/5 7:30", "dmy", "2023-11-05T07:30:00Z"},
	{"2023-11-05T07:30:15.25+05:30", "", "2023-11-05T07:30:15.25+05:30"},
	{"2023-11-05 07:30:15-0330", "", "2023-11-05T07:30:15-03:30"},
	{"2023-11-05 07:30:15 +0000 UTC", "", "2023-11-05T07:30:15Z"},
	{"Nov 5 2023", "", "2023-11-05T00:00:00Z"},
	{"Sunday, November 5th, 2023 at 12:05\u202fAM", "", "2023-11-05T00:05:00Z"},
	{"05-NOV-23", "", "2023-11-05T00:00:00Z"},
	{"Sun, 05 Nov 2023 19:00:00 GMT", "", "2023-11-05T19:00:00Z"},
	{"05.11.2023", "dmy", "2023-11-05T00:00:00Z"},
	{"11/5/23 1:15 pm", "mdy", "2023-11-05T13:15:00Z"},
	{"25/11/2023", "", "2023-11-25T00:00:00Z"},
	{"5/5/2023", "", "2023-05-05T00:00:00Z"},
	{"2023-11", "", "2023-11-01T00:00:00Z"},
	{"8:15", "", "0000-01-01T08:15:00Z"},
	{"05/11/2023", "", ErrAmbiguous.Error()},
	{"25/11/23", "", ErrAmbiguous.Error()},
	{"25/11/2023", "mdy", ErrNotDate.Error()},
	{"2023-02-29", "", ErrNotDate.Error()},
	{"2023-11-05 25:00", "", ErrNotDate.Error()},
	{"1.2.3", "", ErrNotDate.Error()},
	{"May", "", ErrNotDate.Error()},
}

func TestParse(t *testing.T) {
	for _, c := range spellings {
		parsed, err := Parse(c.text, c.order, nil)
		got := parsed.Format(time.RFC3339Nano)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q in the order %q: got %s, want %s", c.text, c.order, got, c.want)
		}
	}
}

// FuzzParse checks that a text with one reading has it in some order, too.
func FuzzParse(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := Parse(text, "", nil)
		for _, order := range Orders {
			if got, _ := Parse(text, order, nil); err != nil || got.Equal(want) {
				return
			}
		}
		t.Errorf("no order reads %q as %v", text, want)
	})
}

func TestEncode(t *testing.T) {
	e := &Encoding{Features: Features, Origin: "2024-03-30", Zone: "+02:00"}
	got := make([]float64, e.Width())
	// In the zone it is 12:00 on Monday 1 April, 91.5 days into a year of 366.
	e.Encoder()(got, time.Date(2024, 4, 1, 10, 0, 0, 0, time.UTC))
	sin, cos := math.Sincos(math.Pi / 2)
	want := []float64{2.5, 0, -1, 0, 1, 0, -1, 0, 1, 1, 0, 0, 0, 0, 0, 0, sin, cos, 0, -1}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-15)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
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
		{31 * day, 24, "2006-01", "[trend year] 2023-01-01 "},
		{5 * time.Hour, 2000, time.DateTime, "[trend hour weekday year] 2023-01-02 "},
		{time.Hour, 5, "15:04", "[hour]  "},
		{0, 5, time.DateOnly, "[] 2023-01-02 "},
	} {
		var s Span
		for i := range c.count {
			parsed, err := Parse(time.Date(2023, 1, 2, 0, 0, 0, 0, time.UTC).Add(time.Duration(i)*c.step).Format(c.layout), "", nil)
			if err != nil {
				t.Fatal(err)
			}
			s.Add(parsed)
		}
		if e := s.Encoding(""); fmt.Sprintf("%v %s %s", e.Features, e.Origin, e.Zone) != c.want {
			t.Errorf("%d steps of %v: got %+v, want %s", c.count, c.step, e, c.want)
		}
	}
}
