package session

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/sequence"
	"github.com/nngen-go/nngen/internal/training/table"
)

// chooseClock has rows that are no steps split by their dates, unless the description says otherwise.
// Rows that are held out at random have neighbours in time among the others, and would flatter a forecast.
func (data *Data) chooseClock(d *desc.Description, clues []*table.Clue) {
	clock := sequence.Dates(clues)
	data.byTime = d.Train.ByTime() || d.Train.Split == "" && clock != nil && sequence.Spreads(clock)
	if clock != nil {
		data.contents.Clock, data.contents.Times = clock.Name, clock.Values
	}
	if d.Train.Group != "" {
		data.byTime = d.Train.ByTime() && data.contents.AlignTimes()
	}
}

// split divides some of the rows, which ascend, into Train and Held.
func (data *Data) split(d *desc.Description, rows []int) {
	contents, seen, share := data.contents.Pick(rows), holdout.Pick(data.seen, rows), validationShare(d.Train)
	var s holdout.Split
	var record holdout.Record
	switch {
	case data.byTime && d.HasState() && d.Loss.Kind == desc.FormulaLoss && !followsWholeRuns(d): // which cannot pad a window
		s, record = contents.ByTime(share, worker.Window(d), seen)
	case data.byTime:
		s, record = contents.ByTime(share, 0, seen)
	default:
		s, record = contents.ByContent(share, or(d.Train.Seed, DefaultSeed), seen)
	}
	parts := data.apart(holdout.Split{Train: holdout.Pick(rows, s.Train), Held: holdout.Pick(rows, s.Held)})
	data.Train, data.Held, data.pool = parts.Train, parts.Held, rows
	data.among = data.chooseAmong(d, share/2)
	if slices.ContainsFunc(s.Train, func(row int) bool { return !seen[row] }) {
		data.history = append(slices.Clip(data.history), record)
	}
}

// chooseAmong picks some training rows to stop by, if the held ones all come later.
func (data *Data) chooseAmong(d *desc.Description, share float64) []int {
	const tooFew = 3
	if !data.byTime || len(data.Held) == 0 || d.HasState() || d.Forecast != nil || fit.Optimizer(d.Train.Optimizer) == fit.LM {
		return nil
	}
	s, _ := data.contents.Pick(data.Train).ByContent(share, or(d.Train.Seed, DefaultSeed), holdout.Pick(data.seen, data.Train))
	if len(s.Held) <= tooFew {
		return nil
	}
	return holdout.Pick(data.Train, s.Held)
}

// learning lists the training rows that steps are taken on.
func (data *Data) learning() []int {
	return slices.DeleteFunc(slices.Clone(data.Train), func(row int) bool {
		_, found := slices.BinarySearch(data.among, row)
		return found
	})
}

// checkGroups refuses groups of which none can be held out, where some are to be.
func (data *Data) checkGroups(d *desc.Description) error {
	if d.Train.Group == "" || d.Forecast != nil || len(data.Held) > 0 || validationShare(d.Train) == 0 || slices.Contains(data.seen, true) {
		return nil
	}
	why := "each has over half the rows, or the last rows of a label"
	if data.contents.Groups() == 1 {
		why = "there is only one"
	} else if data.byTime {
		why = "too few rows are in the latest ones"
	}
	return diag.Errorf(d.Path, d.Line("train", "group"), "no group of %s can be held out to validate on, as %s; name a column with more groups, or set validation = 0",
		diag.Quote(data.Schema.Group), why)
}

// splitNotes tells what the description does not show of the held rows.
func (data *Data) splitNotes(d *desc.Description) (notes []string) {
	if len(data.Held) > 0 && data.byTime && !d.Train.ByTime() && !d.HasState() && d.Forecast == nil {
		notes = append(notes, fmt.Sprintf(`%s: the latest rows by %s are the ones held out; split = "random" is for dates that do not order the rows`,
			data.Path, diag.Quote(data.contents.Clock)))
	}
	wanted := math.Round(validationShare(d.Train) * float64(data.Rows))
	if data.contents.Unscored == nil && (d.Train.Group == "" || len(data.Held) == 0) && float64(len(data.Held)) < 0.75*wanted && slices.Contains(data.seen, true) {
		notes = append(notes, fmt.Sprintf("%s: %d rows are held out, not %.0f, since %s may have learnt from the others; for more, add new rows or train afresh",
			data.Path, len(data.Held), wanted, data.origin.path))
	}
	return notes
}
