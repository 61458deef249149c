package fit

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// blockEntries bounds the part of a Jacobian that is in memory, to 4 MB.
const blockEntries = 1 << 19

// jacobian is the derivatives of the residuals at some parameters. Unless it fits in one block it is
// computed again for each use, which costs little beside the product JᵀJ.
type jacobian struct {
	engine        engine.Engine
	box           box
	rows, outputs int
	weights       []float64 // of each target; after a change of them, moveTo must be called
	at            []float64
	steep         []bool // a parameter lies on a bound, where slopes that are not finite have been cleared
	block         blas64.General
	whole         bool // block holds all of it
}

func newJacobian(r *run, weights []float64) *jacobian {
	rows, params, outputs := len(r.Train), len(r.params), len(weights)
	residuals := outputs * min(rows, max(1, cmp.Or(r.blockEntries, blockEntries)/params/outputs))
	return &jacobian{
		engine: r.engine, box: r.box, rows: rows, outputs: outputs, weights: weights,
		at: make([]float64, params), steep: make([]bool, params),
		block: blas64.General{Rows: residuals, Cols: params, Stride: params, Data: make([]float64, residuals*params)},
	}
}

func (j *jacobian) moveTo(params []float64) {
	copy(j.at, params)
	clear(j.steep)
	j.whole = false
}

// each visits the blocks in order, each with the position of its first residual. It may move the engine.
func (j *jacobian) each(ctx context.Context, visit func(block blas64.General, first int)) error {
	if j.whole {
		visit(j.block, 0)
		return nil
	}
	if err := j.engine.SetParams(j.at); err != nil {
		return err
	}
	for first := 0; first < j.rows*j.outputs; first += j.block.Rows {
		block := j.block
		block.Rows = min(block.Rows, j.rows*j.outputs-first)
		block.Data = block.Data[:block.Rows*block.Stride]
		if err := j.engine.Jacobian(block.Data, first/j.outputs); err != nil {
			return err
		}
		j.prepare(block)
		if err := await(ctx, func() { visit(block, first) }); err != nil {
			return err
		}
	}
	j.whole = j.block.Rows == j.rows*j.outputs
	return nil
}

// prepare weighs a block from the engine, and clears the slopes on bounds that are not finite.
func (j *jacobian) prepare(block blas64.General) {
	touched := j.box.touched(j.at)
	for i := range block.Rows {
		row := block.Data[i*block.Stride:][:block.Cols]
		floats.Scale(j.weights[i%j.outputs], row)
		for _, k := range touched {
			if !finite(row[k]) {
				row[k], j.steep[k] = 0, true
			}
		}
	}
}

// await runs algebra that cannot be interrupted, and may take many seconds. If ctx ends first, the
// work is left to finish alone, and what it writes must not be touched again.
func await(ctx context.Context, work func()) error {
	done := make(chan struct{})
	go func() {
		work()
		close(done)
	}()
	select {
	case <-done:
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
