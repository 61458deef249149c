package session

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// lacksHistory reports whether the weights were trained on a table, and do not tell on which rows.
func (o origin) lacksHistory() bool { return o.trained.ByCommand() && o.trained.Provenance == nil }

// recall finds the rows that the origin may have learnt from. Without a history those are all, unless its means show
// that it had the table's first rows. They were then split by their places, as the description says.
func (data *Data) recall(d *desc.Description) {
	if !data.origin.lacksHistory() {
		data.history, data.seen = data.origin.History, data.contents.Seen(data.origin.History)
		return
	}
	data.history, data.seen = data.contents.Whole(), slices.Repeat([]bool{true}, data.Rows)
	if data.rowsOfMeans == 0 || data.order != nil {
		return
	}
	first, share := data.contents.Pick(data.contents.All()[:data.rowsOfMeans]), validationShare(d.Train)
	split := first.ByPlace(share, or(d.Train.Seed, DefaultSeed))
	if d.HasState() {
		first.Times = nil
	}
	if d.Train.ByTime() || d.HasState() {
		split, _ = first.ByTime(share, 0, make([]bool, first.Len()))
	}
	data.history = first.Whole()
	clear(data.seen[first.Len():])
	for _, row := range split.Held {
		data.seen[row] = false
	}
	if len(split.Held) > 0 {
		data.Notes = append(data.Notes, fmt.Sprintf("%s: these weights do not tell which rows they learnt from; "+
			"it is taken that seed, validation and the order of the first %d rows are as they were", data.origin.path, first.Len()))
	}
}

// meansWithoutHistory gives the means of the inputs, with NaN where there is none, if the origin lacks a history.
func (o origin) meansWithoutHistory(d *desc.Description) []float64 {
	if !o.lacksHistory() || o.trained.Targets == nil { // a program in Go names no targets, and splits otherwise
		return nil
	}
	// Without the weights nothing is known of the rows, and whoever needs them tells what is wrong.
	weights, _ := weightfile.ReadFitting(o.path, d, func(t desc.Tensor) bool { return t.Frozen && t.Param == "mean" })
	return standIns(d, weights)
}

// hasMeans reports whether some means are known, and are those of the rows so far.
func (data *Data) hasMeans(means []float64) (known bool) {
	for i, mean := range means {
		own := data.inputs[i].Mean
		if data.Schema.Precision == desc.Float32 {
			own = float64(float32(own))
		}
		if own != mean && !math.IsNaN(mean) {
			return false
		}
		known = known || own == mean
	}
	return known
}
