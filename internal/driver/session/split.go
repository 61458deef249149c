package session

import (
	"cmp"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// timeColumn names the column that orders d's rows, if they are split by time and not simply in the file's order.
func timeColumn(d *desc.Description) string {
	at := slices.IndexFunc(d.Columns, func(c desc.Column) bool { return c.Date != nil })
	if d.Train.Time == "" && d.Train.ByTime() && at >= 0 {
		return d.Columns[at].Name
	}
	return d.Train.Time
}

// split divides some of the rows, which ascend, into Train and Held.
func (data *Data) split(d *desc.Description, rows []int) {
	share := validationShare(d.Train)
	if d.HasState() {
		data.splitStream(rows, share, worker.Window(d))
		return
	}
	if d.Train.ByTime() {
		rows = data.inTimeOrder(rows)
		at := data.newMoment(rows, max(1, len(rows)-int(math.Round(share*float64(len(rows))))))
		data.Train, data.Held = slices.Sorted(slices.Values(rows[:at])), slices.Sorted(slices.Values(rows[at:]))
		return
	}
	var classes []int
	if data.classes != nil {
		classes = pick(data.classes, rows)
	}
	train, held := fit.Split(len(rows), share, or(d.Train.Seed, DefaultSeed), classes)
	data.Train, data.Held = pick(rows, train), pick(rows, held)
}

func pick(values, indices []int) (picked []int) {
	for _, i := range indices {
		picked = append(picked, values[i])
	}
	return picked
}

func (data *Data) allRows() []int {
	rows := make([]int, data.Rows)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func (data *Data) inTimeOrder(rows []int) []int {
	if data.times == nil {
		return rows
	}
	return slices.SortedStableFunc(slices.Values(rows), func(a, b int) int { return cmp.Compare(data.times[a], data.times[b]) })
}

// newMoment moves a place in rows, which are in time order, so that it does not part rows of one time:
// back if that leaves any before it, and else on.
func (data *Data) newMoment(rows []int, at int) int {
	if data.times == nil || at == len(rows) {
		return at
	}
	now := data.times[rows[at]]
	if first := slices.IndexFunc(rows, func(row int) bool { return data.times[row] == now }); first > 0 {
		return first
	}
	for at < len(rows) && data.times[rows[at]] == now {
		at++
	}
	return at
}
