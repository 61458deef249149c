package session

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
	"github.com/nngen-go/nngen/ir/cost"
)

// Each column costs passes over a sample of the rows, so a wide table or a large network gets fewer of both.
const (
	mostShuffles                       = 5
	fewestSampledRows, mostSampledRows = 100, 10_000
	sampledValues                      = 1 << 22
	// In operations. A core does the usual work in a few seconds.
	usualWork, mostWork = 2e11, 1e12
)

// Importance is how much worse each headline of the score gets, on average, when a column is shuffled.
type Importance struct {
	Column string
	Losses []score.Headline
}

// sample is a fair sample of a table's rows or, if they are the steps of a sequence, its start.
type sample struct {
	d           *desc.Description
	schema      table.Schema
	xs, targets [][]float64
	weights     []float64
	restarts    []int // the first row of each run but the first
	seen, room  int
	budget      int // the rows that may be run for each column
	random      *rand.Rand
}

func newSample(d *desc.Description, schema table.Schema) (*sample, error) {
	const toRead, toScore = 20, 5000 // about the operations that an input and an output are worth
	work := float64(toRead*d.NumInputs() + toScore*d.NumOutputs())
	for _, operations := range cost.Work(d) {
		work += float64(operations)
	}
	if work *= float64(len(schema.Columns)); work*fewestSampledRows > mostWork {
		return nil, fmt.Errorf("%s: --importance runs the network on %d rows for each of %d columns, which is %.2g operations, and the limit is %g; "+
			"leave the flag out, or use a smaller network", d.Path, fewestSampledRows, len(schema.Columns), work*fewestSampledRows, mostWork)
	}
	s := &sample{d: d, schema: schema, budget: int(usualWork / work), random: rand.New(rand.NewPCG(or(d.Train.Seed, DefaultSeed), 3))}
	s.room = max(fewestSampledRows, min(mostSampledRows, sampledValues/d.NumInputs(), s.budget))
	return s, nil
}

func (s *sample) add(r result) {
	s.seen++
	if len(s.xs) < s.room {
		if r.restart && len(s.xs) > 0 {
			s.restarts = append(s.restarts, len(s.xs))
		}
		s.xs, s.targets = append(s.xs, slices.Clone(r.inputs)), append(s.targets, slices.Clone(r.targets))
		s.weights = append(s.weights, r.weight)
	} else if at := s.random.IntN(s.seen); at < s.room && !s.d.HasState() {
		copy(s.xs[at], r.inputs)
		copy(s.targets[at], r.targets)
		s.weights[at] = r.weight
	}
}

// importances shuffles all values of a column together, so that a category or a date stays one.
func (s *sample) importances(ctx context.Context, net *worker.Worker) (all []Importance, err error) {
	if err := net.AddRows(slices.Concat(s.xs...), slices.Concat(s.targets...)); err != nil {
		return nil, err
	}
	whole, err := s.headlines(net, 0, 0)
	start, shuffles := 0, max(1, min(mostShuffles, s.budget/len(s.xs)))
	for _, c := range s.schema.Columns {
		losses := slices.Clone(whole)
		for i := range losses {
			losses[i].Value = 0
		}
		for range shuffles {
			if err = cmp.Or(err, context.Cause(ctx)); err != nil {
				return nil, err
			}
			var shuffled []score.Headline
			shuffled, err = s.headlines(net, start, start+c.Width())
			for i, h := range shuffled[:min(len(shuffled), len(whole))] {
				loss := whole[i].Value - h.Value
				if h.IsError {
					loss = -loss
				}
				losses[i].Value += loss / float64(shuffles)
			}
		}
		all, start = append(all, Importance{c.Name, losses}), start+c.Width()
	}
	slices.SortStableFunc(all, func(a, b Importance) int { return cmp.Compare(b.Losses[0].Value, a.Losses[0].Value) })
	return all, err
}

// headlines scores the sample, which net holds, with the input values from start to end taken from other rows.
func (s *sample) headlines(net *worker.Worker, start, end int) ([]score.Headline, error) {
	outputs, err := net.Shuffled(engine.Shuffle{Start: start, End: end, Donors: s.random.Perm(len(s.xs)), Restarts: s.restarts})
	if err != nil {
		return nil, err
	}
	result := newScore(s.d, s.schema)
	for i, target := range s.targets {
		if !floats.HasNaN(target) {
			result.Add(score.Row{Outputs: outputs[i*len(target):][:len(target)], Targets: target, Weight: s.weights[i]})
		}
	}
	return result.Headlines(), nil
}

// notes says so if the figures rest on only a few of the rows.
func (s *sample) notes() []string {
	if len(s.xs) == min(s.seen, mostSampledRows) {
		return nil
	}
	return []string{fmt.Sprintf("with so many columns, the importances are measured on %d of the %d rows", len(s.xs), s.seen)}
}
