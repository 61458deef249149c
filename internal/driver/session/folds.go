package session

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// CrossValidation is how a description does on rows that its training has not seen.
type CrossValidation struct {
	Folds  []*score.Score
	Pooled *score.Score // of the rows of all folds
}

// fold is the ascending numbers of the rows to learn from, and of those to score.
type fold struct{ learn, test []int }

// CrossValidate trains d afresh for each of n folds of data, and scores it on that fold. It calls begin before each.
func CrossValidate(ctx context.Context, d *desc.Description, data *Data, n int, begin func(fold int)) (*CrossValidation, error) {
	if d.Train.Start != "" {
		return nil, diag.Errorf(d.Path, d.Line("train", "start"), `the start weights may have seen the rows of every fold; remove start, or pass --start ""`)
	}
	folds := data.randomFolds(n, or(d.Train.Seed, DefaultSeed))
	if d.Train.ByTime() || d.HasState() {
		folds = data.foldsInTime(n)
	}
	if slices.ContainsFunc(folds, func(f fold) bool { return len(f.learn) == 0 || len(f.test) == 0 }) {
		return nil, fmt.Errorf("%s: its %s are too few, or of too few times, for %d folds; lower --folds", data.Path, table.Count(data.Rows, "row"), n)
	}
	result := &CrossValidation{Pooled: newScore(d, data.Schema)}
	for i, f := range folds {
		begin(i)
		own := newScore(d, data.Schema)
		err := data.tryFold(ctx, d, f, func(outputs, targets []float64) {
			own.Add(outputs, targets)
			result.Pooled.Add(outputs, targets)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: fold %d: %w", d.Path, i+1, err)
		}
		result.Folds = append(result.Folds, own)
	}
	return result, nil
}

// randomFolds deals the rows out, those of each label alike.
func (data *Data) randomFolds(n int, seed uint64) []fold {
	order := rand.New(rand.NewPCG(seed, 4)).Perm(data.Rows)
	if data.classes != nil {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(data.classes[a], data.classes[b]) })
	}
	dealtTo := make([]int, data.Rows)
	for i, row := range order {
		dealtTo[row] = i % n
	}
	folds := make([]fold, n)
	for k := range folds {
		for row, to := range dealtTo {
			if to == k {
				folds[k].test = append(folds[k].test, row)
			} else {
				folds[k].learn = append(folds[k].learn, row)
			}
		}
	}
	return folds
}

// foldsInTime cuts the rows into n + 1 periods. Each but the first is a fold, which learns from those before it.
func (data *Data) foldsInTime(n int) []fold {
	order, folds := data.inTimeOrder(data.allRows()), make([]fold, n)
	end := data.Rows
	for k := n - 1; k >= 0; k-- {
		start := min(end, data.newMoment(order, data.Rows-(n-k)*(data.Rows/(n+1))))
		folds[k] = fold{slices.Sorted(slices.Values(order[:start])), slices.Sorted(slices.Values(order[start:end]))}
		end = start
	}
	return folds
}

// tryFold visits the rows of a fold after a training in which they had no part: not in the scaling, nor in stopping early.
func (data *Data) tryFold(ctx context.Context, d *desc.Description, f fold, visit func(outputs, targets []float64)) error {
	part := &Data{Path: data.Path, Schema: data.Schema}
	if err := part.read(ctx, d, f.learn); err != nil {
		return err
	}
	part.split(d, f.learn)
	s, err := Start(ctx, d, part, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := s.Fit(ctx, Options(d.Train)); err != nil || ctx.Err() != nil {
		return cmp.Or(err, context.Cause(ctx))
	}
	return s.Each(f.test, visit)
}
