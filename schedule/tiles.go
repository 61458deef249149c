package schedule

import (
	"slices"

	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

const (
	// A tile of rows is a multiple of this, which the usual register tiles divide.
	rowQuantum = 24
	// Few rows keep a small network's values in the first-level cache. More make up for fetching weights
	// that are not there, or for adding to a gradient; and many for weights beyond kernel.FarBytes, which come from further off.
	fewRows, moreRows, manyRows = 2 * rowQuantum, 3 * rowQuantum, 8 * rowQuantum
	// tileBytes is what the values of a tile may take, if the weights are small.
	tileBytes = kernel.FarBytes / 2
	// laneRows is the tile of a batch whose samples lie along the lanes.
	laneRows = 32
	// runRows is the most steps that Process takes at once. A shorter call gains nothing over Step.
	runRows = 16
)

// fitting is how many rows, up to some most, can go together, given the program for one.
func (p *Plan) fitting(single *kernel.Program, most int) int {
	room := max(tileBytes/p.Description.Precision.Bytes(), 4*p.Layout.Length)
	rows := max(1, min(most, room/max(1, single.Scratch+p.Layout.StateLength)))
	if rows > rowQuantum {
		rows -= rows % rowQuantum
	}
	return rows
}

// batchProgram takes any number of samples with each one's values along the lanes. If that wastes
// many lanes, it first takes whole tiles with the samples along them.
func (p *Plan) batchProgram(f *Function) (*kernel.Program, error) {
	const narrow, fewSteps = 256, 200
	worthwhile := 0.8
	leavesRest := f.OneRow != "" && !f.Sums()
	if !leavesRest { // the rest of the samples would need a second program, and so twice the source
		worthwhile = 0.6
	}
	m := machine(p.Description)
	if p.steps > kernel.ManySteps && f.OneRow != "" {
		f.Run = 1
		return nil, nil
	}
	single, err := p.program(f, rowsOf(1))
	if err != nil || p.steps > kernel.ManySteps {
		return single, err
	}
	if f.stateful {
		if inPlace, err := p.stepsInPlace(single); inPlace || err != nil {
			f.Run = 1
			return nil, err
		}
	}
	most := fewRows
	switch weights := p.Layout.Length * m.Bytes; {
	case weights > kernel.FarBytes:
		most = manyRows
	case weights > kernel.CachedBytes || f.Sums():
		most = moreRows
	}
	rows := p.fitting(single, most)
	if rows == 1 && leavesRest {
		f.Run = 1
		return nil, nil
	}
	if rows == 1 {
		return single, nil
	}
	rest, err := p.program(f, kernel.Loop{End: kernel.Samples.Extent(), Step: rows, Tile: kernel.NewTile(rows)})
	if err != nil {
		return nil, err
	}
	isWide := single.Scratch > narrow
	if isWide && leavesRest && !gainsByRows(m, single, rest, rows) {
		f.Run = 1
		return nil, nil
	}
	if isWide || rows < laneRows || len(slices.Collect(kernel.All(rest.Steps))) > fewSteps {
		return rest, nil
	}
	whole, err := p.program(f, rowsOf(laneRows))
	if err != nil || m.Cost(whole.Steps)/laneRows > worthwhile*m.Cost(rest.Steps)/float64(rows) {
		return rest, err
	}
	if leavesRest {
		f.Run = laneRows
		return whole, nil
	}
	rest.Steps[len(rest.Steps)-1].Loop.Start = rowsOf(laneRows).End
	return &kernel.Program{Steps: slices.Concat(whole.Steps, rest.Steps), Scratch: max(whole.Scratch, rest.Scratch)}, nil
}

// gainsByRows reports whether a tile of so many shares a large matrix, or is less work than its rows one by one.
// A forest of trees is neither, and its tile would only crowd the cache.
func gainsByRows(m fuse.Machine, single, tile *kernel.Program, rows int) bool {
	const worthwhile = 0.95
	for step := range kernel.Kernels(tile.Steps) {
		if step.Kernel.ByPanels && slices.ContainsFunc(step.Refs, func(r kernel.Ref) bool { return r.Array.Name == "w" }) {
			return true
		}
	}
	return m.Cost(tile.Steps)/float64(rows) < worthwhile*m.Cost(single.Steps)
}

// streamProgram takes a run of steps at once, so that what needs no state is one product for all of them.
// It has none where that would gain little.
func (p *Plan) streamProgram(f *Function) (run int, program *kernel.Program, err error) {
	const worthwhile = 0.9
	m := machine(p.Description)
	single, err := p.program(f, rowsOf(1))
	if err != nil {
		return 1, nil, err
	}
	if run = p.fitting(single, runRows); run == 1 {
		return 1, nil, nil
	}
	program, err = p.program(f, rowsOf(run))
	if err != nil || m.Cost(program.Steps)/float64(run) > worthwhile*m.Cost(single.Steps) {
		return 1, nil, err
	}
	return run, program, nil
}
