package session

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/table"
)

// idReaders gives, by place in the input, the embedding with the fewest rows that reads that value as it stands.
type idReaders map[int]*desc.Node

func idReadersOf(d *desc.Description) idReaders {
	starts, readers := inputStarts(d), idReaders{}
	for _, n := range d.Nodes {
		for _, from := range n.From {
			if n.Kind != desc.Embedding || !from.IsRaw() {
				continue
			}
			for i := starts[from.Node] + from.Start; i < starts[from.Node]+from.End; i++ {
				if other := readers[i]; other == nil || n.Count < other.Count {
					readers[i] = n
				}
			}
		}
	}
	return readers
}

// check refuses a row with an id that is a fraction, out of range or missing: no mean can stand in for one.
func (readers idReaders) check(rows *table.Rows) error {
	if len(readers) == 0 || rows.Void {
		return nil
	}
	at := 0
	for _, c := range rows.Schema().Columns {
		switch n, id := readers[at], rows.X[at]; {
		case n == nil:
		case math.IsNaN(id):
			return diag.Errorf(rows.Path(), rows.Line(), "the id in %s is missing; set one id of the embedding %s aside for that, and write it", diag.Quote(c.Name), n.Name)
		case id != math.Round(id):
			return diag.Errorf(rows.Path(), rows.Line(), "the id in %s is %v, but the embedding %s needs a whole number; correct it", diag.Quote(c.Name), id, n.Name)
		case id < 0 || id >= float64(n.Count):
			return diag.Errorf(rows.Path(), rows.Line(), "the id in %s is %v, but the embedding %s has the ids 0 to %d; correct it, or raise count",
				diag.Quote(c.Name), id, n.Name, n.Count-1)
		}
		at += c.Width()
	}
	return nil
}

// free lists the weights that learn. The rows of a large table that no row of data uses are not among them,
// so that an epoch's bookkeeping does not grow with the table either.
func (s *Session) free() (free []int) {
	for _, t := range s.Engine.Tensors() {
		uses := s.uses[t.Name]
		if uses == nil || t.Frozen {
			free = append(free, fit.Free([]fit.Tensor{t}, s.Weights)...)
			continue
		}
		for id, count := range uses {
			for unit := 0; count > 0 && unit < t.Shape[1]; unit++ {
				free = append(free, t.Offset+id*t.Strides[0]+unit*t.Strides[1])
			}
		}
	}
	slices.Sort(free)
	return free
}

// inputStarts gives where each input begins in the Input array.
func inputStarts(d *desc.Description) map[*desc.Node]int {
	starts, at := map[*desc.Node]int{}, 0
	for _, n := range d.Inputs {
		starts[n], at = at, at+n.Size
	}
	return starts
}
