package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// CrossValidation is how a description does on rows that its training has not seen.
type CrossValidation struct {
	Folds  []*score.Score
	Pooled *score.Score // of the rows of all folds
	Notes  []string
}

// CrossValidate trains d afresh for each of n folds of data, and scores it on that fold. It calls begin before each.
// Rows that the start, or a frozen node, may have learnt from are not scored.
func CrossValidate(ctx context.Context, d *desc.Description, data *Data, n int, begin func(fold int)) (*CrossValidation, error) {
	folds, tooFew := data.contents.Folds(n, or(d.Train.Seed, DefaultSeed)), "too few, or too few that differ,"
	if data.byTime {
		folds, tooFew = data.contents.FoldsInTime(n), "too few, or of too few times,"
	}
	things := table.Count(data.Rows, "row")
	if groups := data.contents.Groups(); groups > 0 {
		things = table.Count(groups, "group")
	}
	for i, f := range folds {
		f = data.apart(f)
		folds[i] = f
		if len(f.Train) == 0 || len(f.Held) == 0 {
			return nil, fmt.Errorf("%s: its %s are %s for %d folds; lower --folds", data.Path, things, tooFew, n)
		}
		folds[i].Held = slices.DeleteFunc(f.Held, func(row int) bool { return data.seen[row] })
		if len(folds[i].Held) == 0 {
			mend := "let the frozen nodes learn, or take them from weights that were trained on other rows"
			if data.origin.whole {
				mend = `pass --start "" for new weights`
			}
			return nil, diag.Errorf(d.Path, d.Line("train", "start"), "%s may have learnt from all the rows of a fold; %s", data.origin.path, mend)
		}
	}
	result := &CrossValidation{Pooled: newScore(d, data.Schema)}
	if slices.Contains(data.seen, true) {
		result.Notes = []string{fmt.Sprintf("%s: only the rows that %s has not learnt from are scored", data.Path, data.origin.path)}
	}
	for i, f := range folds {
		begin(i)
		own := newScore(d, data.Schema)
		err := data.tryFold(ctx, d, f, func(r score.Row) {
			own.Add(r)
			result.Pooled.Add(r)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: fold %d: %w", d.Path, i+1, err)
		}
		result.Folds = append(result.Folds, own)
	}
	return result, nil
}

// tryFold visits the rows of a fold after a training in which they had no part: not in the scaling, nor in stopping early.
func (data *Data) tryFold(ctx context.Context, d *desc.Description, f holdout.Split, visit func(score.Row)) error {
	part := *data
	if err := part.scaleBy(ctx, d, f.Train); err != nil {
		return err
	}
	part.split(d, f.Train)
	s, err := Start(ctx, d, &part, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := s.Fit(ctx, Options(d.Train)); err != nil || ctx.Err() != nil {
		return cmp.Or(err, context.Cause(ctx))
	}
	return s.Each(f.Held, visit)
}

// scaleBy sums the columns up again, over only some of the rows.
func (data *Data) scaleBy(ctx context.Context, d *desc.Description, chosen []int) error {
	if data.windows != nil {
		return data.scaleByWindows(ctx, d, chosen)
	}
	rows, err := data.Schema.Examples(data.Path)
	if err != nil {
		return err
	}
	defer rows.Close()
	if data.order != nil {
		chosen = slices.Sorted(slices.Values(holdout.Pick(data.order, chosen)))
	}
	data.inputs, data.targets = newSummaries(d.Inputs, d.Precision), newSummaries(d.Outputs, d.Precision)
	for row := 0; len(chosen) > 0 && ctx.Err() == nil && rows.Next(); row++ {
		if row == chosen[0] {
			data.inputs.add(rows.X)
			data.targets.add(rows.Target)
			chosen = chosen[1:]
		}
	}
	return cmp.Or(context.Cause(ctx), rows.Err())
}
