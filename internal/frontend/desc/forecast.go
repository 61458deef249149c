package desc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Forecast is the [forecast] table. The first input is then a series' values at the lags, and the output its next ones.
// Its JSON holds all that weights depend on.
type Forecast struct {
	Lags     cells.Lags `json:"lags"`
	Every    Spacing    `json:"every,omitzero"`     // zero if each row is a step
	Relative bool       `json:"relative,omitempty"` // past and future are divided by the past's mean size
	Season   int        `json:"-"`                  // the steps after which the baseline repeats; 0 for none
}

// Spacing is the time from one step of a series to the next.
type Spacing struct {
	Count float64  `json:"count"`
	Unit  TimeUnit `json:"unit,omitempty"` // empty if times are plain numbers
}

// TimeUnit is a unit of the calendar.
type TimeUnit string

// The units.
const (
	Second  TimeUnit = "second"
	Minute  TimeUnit = "minute"
	Hour    TimeUnit = "hour"
	Day     TimeUnit = "day"
	Weekday TimeUnit = "weekday" // Monday to Friday
	Month   TimeUnit = "month"
)

var timeUnits = []TimeUnit{Second, Minute, Hour, Day, Weekday, Month}

// String spells a spacing as a description does: "30 minutes".
func (s Spacing) String() string {
	text := strconv.FormatFloat(s.Count, 'f', -1, 64) + " " + string(s.Unit)
	if s.Count != 1 && s.Unit != "" {
		text += "s"
	}
	return strings.TrimSpace(text)
}

// The frozen tensors that a forecast's output gets. Half the width of its band at a step is
// BandParam's value for that step, times the spread of the past or LeastSpreadParam, whichever is more.
const (
	BandParam        = "band"
	LeastSpreadParam = "least_spread"
)

// ColumnInputs lists the inputs that the columns fill.
func (d *Description) ColumnInputs() []*Node {
	if d.Forecast != nil && len(d.Inputs) > 0 {
		return d.Inputs[1:]
	}
	return d.Inputs
}

func (r *reader) readForecast(top *table) {
	t := top.table("forecast", "[forecast]")
	if t.values == nil {
		return
	}
	f := &Forecast{Lags: t.lags(), Every: t.spacing(), Relative: t.flag("relative", false)}
	if season, ok := t.integer("season", 2, MaxCount); ok {
		f.Season = int(season)
	}
	t.refuseUnknownKeys()
	r.Forecast = f
}

func (t *table) lags() (lags cells.Lags) {
	t.require("lags", `"1..48"`)
	texts, _ := t.distinct("lags")
	reach := 0
	for _, text := range texts {
		from, to, isRange := strings.Cut(text, "..")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || first <= reach || last < first || last > MaxCount {
			t.faultf("lags", `lags holds %s; list steps from 1 and ranges of them in rising order, as in ["1..24", 168]`, diag.Quote(text))
			return nil
		}
		lags, reach = append(lags, [2]int{first, last}), last
	}
	return lags
}

func (t *table) spacing() (s Spacing) {
	value, written := get[any](t, "every", "")
	s.Count, _ = asNumber(value)
	text, isText := value.(string)
	if isText {
		count, unit, _ := strings.Cut(text, " ")
		s.Count, _ = strconv.ParseFloat(count, 64)
		s.Unit = TimeUnit(strings.TrimSuffix(unit, "s"))
	}
	whole := s.Unit == Second || s.Count == float64(int32(s.Count))
	sound := s.Count > 0 && s.Count < 1e15 && (!isText || whole && slices.Contains(timeUnits, s.Unit))
	if written && !sound {
		t.wrongType("every", `a number above 0, or a time such as "15 minutes" in the unit `+diag.Join(timeUnits, "or"))
	}
	return s
}

// checkForecast comes last, and gives the output its band.
func (r *reader) checkForecast(top *table) {
	f := r.Forecast
	if f == nil || r.faults.Len() > 0 {
		return
	}
	t, dated := top.table("forecast", "[forecast]"), f.Every.Unit != ""
	switch {
	case r.HasState() || r.TakesSlices() || len(r.Outputs) > 1 || len(r.Labels) > 0:
		t.faultf("", "a forecast has one output of numbers, and neither state, sizes nor labels; remove those")
	case r.Inputs[0].Size != f.Lags.Count():
		t.faultf("lags", "there are %d lags, and the first input has size %d; give it a value for each", f.Lags.Count(), r.Inputs[0].Size)
	case f.Season > f.Lags.Reach():
		t.faultf("season", "season is %d, and the lags reach back %d steps; lower it, or add lags", f.Season, f.Lags.Reach())
	case dated != (len(r.Columns) > 0) || dated != (len(r.Inputs) > 1) || dated && (len(r.Columns) > 1 || r.Columns[0].Date == nil || r.Columns[0].MissingFlag):
		t.faultf("every", "a forecast by the calendar has a unit in every, and one date column that fills its other inputs; any other has neither")
	}
	output := r.byName[r.Outputs[0].Name]
	for _, tensor := range []Tensor{{Param: BandParam, Shape: []int{output.Size}}, {Param: LeastSpreadParam, Shape: []int{1}}} {
		if _, taken := output.params[tensor.Param]; taken {
			output.faultf("params", "a forecast adds the tensor %s.%s; rename the parameter %[2]s", output.Name, tensor.Param)
		}
		tensor.Node, tensor.Frozen = output.Name, true
		output.Tensors = append(output.Tensors, tensor)
	}
	output.Forecasts = true
}

func (w *writer) forecast(f *Forecast) {
	if f == nil {
		return
	}
	w.table("[forecast]", "forecast")
	w.textOrList("lags", spell(f.Lags, func(span [2]int) string { return fmt.Sprint(span[0], "..", span[1]) }))
	if f.Every.Unit != "" {
		w.text("every", f.Every.String())
	} else if f.Every.Count > 0 {
		w.key("every", formatNumber(f.Every.Count))
	}
	if f.Season > 0 {
		w.key("season", strconv.Itoa(f.Season))
	}
	w.flag("relative", f.Relative)
}
