package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

const (
	// A tile of rows is a multiple of this, which the usual register tiles divide.
	rowQuantum = 24
	// Few rows keep a small network's values in the first-level cache. Many make up for fetching
	// weights that are not there, and for adding to a gradient.
	fewRows, manyRows = 2 * rowQuantum, 8 * rowQuantum
	// maxTileBytes bounds the values of all the rows of a tile, and so the stack.
	maxTileBytes = 4 << 20
	// laneRows is the tile of a batch whose samples lie along the lanes.
	laneRows = 32
)

// tile is the part of a section that one pass over its steps computes.
type tile struct {
	rows    int            // 0 outside loops, where each value has all its rows
	counter kernel.Counter // of the loop over rows
	first   int            // the tile's first row, if it comes after that loop
	dynamic bool           // there may be fewer rows at run time
}

// tileRows is how many rows of a section are computed together.
func (s *scheduler) tileRows(section Section) int {
	var roots []*graph.Value
	accumulates := false
	for _, r := range section.Results {
		roots, accumulates = append(roots, r.Value), accumulates || r.SumRows
	}
	widest, total, weights := 1, 1, 0
	for _, v := range graph.Order(roots...) {
		switch {
		case v.Op == graph.Read && v.Shape.IsMatrix():
			weights += v.Shape.Len()
		case isKept(v) && v.Shape[graph.Row] > 1:
			widest, total = max(widest, v.Shape[graph.Unit]), total+v.Shape[graph.Unit]
		}
	}
	rows := fewRows
	if s.Lanes > 1 && (accumulates || !section.Batch || weights*s.Bytes > kernel.CachedBytes) {
		rows = manyRows
	}
	rows = max(1, min(rows, s.MaxBuffer/s.Stride(widest, crowdedScratch), maxTileBytes/s.Bytes/total))
	if rows > rowQuantum {
		rows -= rows % rowQuantum
	}
	return rows
}

// loops schedules a section that is cut into tiles.
func (s *scheduler) loops(section Section) []kernel.Step {
	rows := s.tileRows(section)
	if section.Batch {
		return s.batchLoops(section, rows)
	}
	var steps []kernel.Step
	whole := (section.Rows - 1) / rows * rows // the last tile is apart, as it alone is padded
	if whole > 0 {
		body := s.pass(section, tile{rows: rows, counter: kernel.Direction})
		steps = looped(kernel.Loop{Counter: kernel.Direction, End: whole, Step: rows, Body: body})
	}
	return append(steps, s.pass(section, tile{rows: section.Rows - whole, counter: noCounter, first: whole})...)
}

const noCounter kernel.Counter = -1

func (s *scheduler) pass(section Section, t tile) []kernel.Step {
	b := s.lowerTile(section, t)
	s.top.steps = append(s.top.steps, b.hoisted...)
	if section.Outer == 1 {
		return b.steps
	}
	return looped(kernel.Loop{Counter: kernel.Outer, End: section.Outer, Step: 1, Body: b.steps})
}

// batchLoops takes any number of samples with each one's values along the lanes. If that wastes
// many lanes, it first takes whole tiles with the samples along them.
func (s *scheduler) batchLoops(section Section, rows int) []kernel.Step {
	const worthwhile, maxSteps = 0.8, 500
	rest := s.lowerTile(section, tile{rows: rows, counter: kernel.Sample, dynamic: true})
	steps := slices.Concat(rest.hoisted,
		looped(kernel.Loop{Counter: kernel.Sample, Step: rows, Partial: true, Body: rest.steps}))
	if s.Lanes == 1 || rows < laneRows || len(rest.steps) > maxSteps {
		return steps
	}
	whole := s.lowerTile(section, tile{rows: laneRows, counter: kernel.Sample})
	if float64(whole.cost)/laneRows > worthwhile*float64(rest.cost)/float64(rows) {
		return steps
	}
	return slices.Concat(whole.hoisted,
		looped(kernel.Loop{Counter: kernel.Sample, Step: laneRows, Body: whole.steps}), steps)
}

func (s *scheduler) lowerTile(section Section, t tile) *block {
	b := s.newBlock(t)
	tasks, _ := plan(section.Results, nil, varies)
	b.lowerAll(tasks, nil)
	return b
}

func looped(loop kernel.Loop) []kernel.Step { return []kernel.Step{{Loop: &loop}} }
