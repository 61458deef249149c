package starter

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/forecast"
	"github.com/nngen-go/nngen/internal/training/table"
)

// DescribeForecast is Describe for a network that forecasts so many steps of a survey's series. It adds to the survey's notes.
func DescribeForecast(ctx context.Context, path, dataPath string, survey *table.Survey, hidden []int, steps int) (*desc.Description, error) {
	d, err := withTable(path, dataPath, survey)
	if err != nil {
		return nil, err
	}
	d.Train.Time, d.Train.Optimizer, d.Train.Validation, d.Train.Seed = survey.Time, "adam", new(0.2), new(uint64(session.DefaultSeed))
	series, every, err := readSeries(ctx, d, dataPath, survey)
	if err != nil {
		return nil, err
	}
	longest := slices.MaxFunc(series, func(a, b *forecast.Series) int { return len(a.Values) - len(b.Values) })
	if needed := forecast.Needed(steps); len(longest.Values) < needed {
		return nil, diag.Errorf(dataPath, longest.Line(), "the longest series ends here after %s, and learning to forecast %d takes %d; add rows, or lower --forecast",
			table.Count(len(longest.Values), "step"), steps, needed)
	}
	f, features := forecast.Propose(series, every, steps)
	d.Forecast, d.Inputs = f, []*desc.Node{{Name: "past", Kind: desc.Input, Size: f.Lags.Count(), Standardize: true}}
	if every.Unit != "" {
		date := d.Columns[0].Date
		date.Features, date.Origin, date.Horizon, date.NoStart, date.NoEnd = features, "", 0, 0, 0
		d.Inputs = append(d.Inputs, &desc.Node{Name: "calendar", Kind: desc.Input, Size: date.Width(), Standardize: true})
	}
	// A hidden layer pays only where there are many forecasts that do not overlap.
	if hidden == nil && survey.Rows >= max(1000, 50*steps) {
		hidden = []int{64}
	}
	d.Nodes = layers(d.Inputs, hidden, survey)
	y := d.Nodes[len(d.Nodes)-1]
	y.Size = steps
	if len(hidden) > 0 {
		y.From = append(wholes(d.Inputs), y.From...)
	}
	return finish(path, d, forecastComments(d))
}

func readSeries(ctx context.Context, d *desc.Description, dataPath string, survey *table.Survey) ([]*forecast.Series, desc.Spacing, error) {
	tracks, err := session.SeriesSchema(d).Tracks(ctx, dataPath)
	if err != nil {
		return nil, desc.Spacing{}, err
	}
	every := forecast.Spacing(tracks)
	if survey.Time != "" && every.Count == 0 {
		return nil, every, fmt.Errorf("%s: no series has two times in %s; name another column by --time, or another --group", dataPath, diag.Quote(survey.Time))
	}
	series, notes, err := forecast.Arrange(tracks, survey.Time, every)
	order := "there is no column of times, so each row is a step, from the oldest; --time names one"
	if survey.Time != "" {
		order = fmt.Sprintf("the steps are %v apart by %s", every, diag.Quote(survey.Time))
	}
	survey.Notes = append(slices.Concat(survey.Notes, notes), fmt.Sprintf("%s: %s; %s is forecast from its own past", dataPath, order, diag.Quote(survey.Targets[0])))
	return series, every, err
}

func forecastComments(d *desc.Description) desc.Comments {
	c := comments(d)
	maps.Copy(c, desc.Comments{
		"input.past":         "The values at the lags, from the latest.",
		"input.calendar":     "Where the first step to come lies in the calendar.",
		"node.y":             "The next values. Its links from the inputs start as their ridge regression.",
		"node.y.units":       "the steps that it forecasts",
		"node.y.standardize": "the package takes and gives the table's own units",
		"forecast.lags":      "how many steps back each value of past lies",
		"forecast.season":    "the baseline repeats so many steps",
		"forecast.relative":  "past and future are divided by the past's mean size",
		"train":              `Each key is also a flag of "nngen train".`,
		"train.group":        "each is a series of its own",
		"train.validation":   "the latest rows, which calibrate the band before they are learnt too",
		"column":             "The column that fills the calendar.",
	})
	return c
}
