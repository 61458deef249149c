package quantize

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// The limits of a sample, which is run once for each trial.
const (
	mostRows, mostValues = 4096, 1 << 24
	mostTexts            = 256
	leastRows            = 16 // fewer tell little
)

// sample is some rows or texts of a file, in random order. With state, it is the first steps.
type sample struct {
	path     string
	network  *desc.Description // as it runs on them
	rows     []row
	seen     int                 // the rows of the whole file
	newScore func() *score.Score // nil if the rows have no targets
	notes    []string

	random *rand.Rand
}

type row struct {
	session.Example
	ids [2][]int32 // of a text, and its type ids
}

// readSample reads all of a file, so that none of it can be wrong unnoticed.
func readSample(ctx context.Context, d *desc.Description, path string) (*sample, error) {
	d, err := reread(d)
	if err != nil {
		return nil, err
	}
	s, read, noun := &sample{path: path, network: d, random: rand.New(rand.NewPCG(1, 1))}, (*sample).readTable, "row"
	if d.Text != nil {
		read, noun = (*sample).readTexts, "text"
	}
	switch err := read(s, ctx); {
	case err != nil:
		return nil, err
	case len(s.rows) == 0:
		return nil, fmt.Errorf("%s: there is no %s in it to measure on", path, noun)
	case s.seen < leastRows:
		s.notes = append(s.notes, fmt.Sprintf("%s: it has only %s, which tells little of what is lost", path, table.Count(s.seen, noun)))
	}
	return s, nil
}

// add keeps each row with the same chance, and at most so many.
func (s *sample) add(r row, most int) {
	s.seen++
	place := s.seen - 1
	if !s.network.HasState() {
		place = s.random.IntN(s.seen)
	}
	if len(s.rows) < most {
		s.rows = append(s.rows, r)
		s.rows[len(s.rows)-1] = s.rows[place]
	}
	if place < most {
		s.rows[place] = r
	}
}

// few is the number of rows that are enough to rank the matrices.
func (s *sample) few() int { return min(len(s.rows), max(len(s.rows)/8, leastRows)) }

func (s *sample) readTable(ctx context.Context) error {
	d := s.network
	for _, size := range d.Sizes {
		if size.Min < size.Max {
			return diag.Errorf(d.Path, d.Line("sizes", size.Name), "the rows of a table have one length, and %s may have several; "+
				"leave %s out, or measure a copy in which min is max, and name the nodes that it spares with --floats", size.Name, s.path)
		}
	}
	fixed, err := d.At(nil)
	if err != nil {
		return err
	}
	model, err := session.LoadModel(fixed)
	if err != nil {
		return err
	}
	s.network = fixed.Squashed()
	most := max(leastRows, min(mostRows, mostValues/(d.NumInputs()+d.NumOutputs())))
	s.newScore, s.notes, err = model.Examples(ctx, s.path, func(e session.Example) { s.add(row{Example: e}, most) })
	return err
}

func (s *sample) readTexts(context.Context) error {
	d := s.network
	t, err := tokenizer.Read(d.Resolve(d.Text.Tokenizer))
	if err != nil {
		return err
	}
	var scratch tokens.Scratch
	for text, err := range (table.TextFile{Path: s.path, Pairs: d.Text.Task == desc.Score}).Rows() {
		if err != nil {
			return err
		}
		var ids, types []int32
		if d.Text.Task == desc.Score {
			ids, types, _ = t.EncodePair(&scratch, text.Texts[0], text.Texts[1], d.MaxTokens())
		} else {
			ids, types, _ = t.Encode(&scratch, d.Text.Prompt+text.Texts[0], d.MaxTokens())
		}
		if text.Texts != [2]string{} && len(ids) > 0 {
			s.add(row{session.Example{Line: text.Line}, [2][]int32{slices.Clone(ids), slices.Clone(types)}}, mostTexts)
		}
	}
	return nil
}
