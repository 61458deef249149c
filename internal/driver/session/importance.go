package session

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

const (
	shuffles        = 5
	mostSampledRows = 10_000
	sampledValues   = 1 << 20 // a wide table gets fewer rows, as each of its columns costs a pass over all
)

// Importance is how much worse each headline of the score gets, on average, when a column is shuffled.
type Importance struct {
	Column string
	Losses []score.Headline
}

// sample is a fair sample of a table's rows or, if they are the steps of a sequence, its start.
type sample struct {
	d           *desc.Description
	xs, targets [][]float64
	seen, room  int
	random      *rand.Rand
}

func newSample(d *desc.Description) *sample {
	room := min(mostSampledRows, max(sampledValues/d.NumInputs(), 100))
	return &sample{d: d, room: room, random: rand.New(rand.NewPCG(or(d.Train.Seed, DefaultSeed), 3))}
}

func (s *sample) add(r result) {
	if s.seen++; len(s.xs) < s.room {
		s.xs, s.targets = append(s.xs, slices.Clone(r.inputs)), append(s.targets, slices.Clone(r.targets))
	} else if at := s.random.IntN(s.seen); at < s.room && !s.d.HasState() {
		copy(s.xs[at], r.inputs)
		copy(s.targets[at], r.targets)
	}
}

// importances shuffles all values of a column together, so that a category or a date stays one.
func (s *sample) importances(ctx context.Context, net *worker.Worker, schema table.Schema) (all []Importance, err error) {
	whole, err := s.headlines(net, schema, 0, 0)
	start := 0
	for _, c := range schema.Columns {
		losses := slices.Clone(whole)
		for i := range losses {
			losses[i].Value = 0
		}
		for range shuffles {
			if err = cmp.Or(err, context.Cause(ctx)); err != nil {
				return nil, err
			}
			var shuffled []score.Headline
			shuffled, err = s.headlines(net, schema, start, start+c.Width())
			for i, h := range shuffled[:min(len(shuffled), len(whole))] {
				loss := whole[i].Value - h.Value
				if h.IsError {
					loss = -loss
				}
				losses[i].Value += loss / shuffles
			}
		}
		all, start = append(all, Importance{c.Name, losses}), start+c.Width()
	}
	slices.SortStableFunc(all, func(a, b Importance) int { return cmp.Compare(b.Losses[0].Value, a.Losses[0].Value) })
	return all, err
}

// headlines scores the sample with the input values from start to end taken from other rows.
func (s *sample) headlines(net *worker.Worker, schema table.Schema, start, end int) ([]score.Headline, error) {
	var xs []float64
	for i, other := range s.random.Perm(len(s.xs)) {
		xs = append(append(append(xs, s.xs[i][:start]...), s.xs[other][start:end]...), s.xs[i][end:]...)
	}
	if err := net.Rewind(); err != nil {
		return nil, err
	}
	outputs, err := net.Forward(xs)
	if err != nil {
		return nil, err
	}
	result := newScore(s.d, schema)
	for i, target := range s.targets {
		if !floats.HasNaN(target) {
			result.Add(outputs[i*len(target):][:len(target)], target)
		}
	}
	return result.Headlines(), nil
}
