package score

import (
	"cmp"
	"slices"
)

const (
	// rankedValues is how many outputs are kept as they are, over all labels. Beyond it, neighbours are pooled.
	rankedValues = 1 << 21
	leastRoom    = 1 << 10
)

// ranking holds one label's output for each row, and whether the row has that label.
type ranking struct {
	ties   []tie
	room   int
	sorted bool
}

// tie is the weight of the rows that have one output.
type tie struct{ output, positives, negatives float64 }

func (t tie) rows() float64 { return t.positives + t.negatives }

func (t *tie) absorb(other tie) {
	t.output += (other.output - t.output) * other.rows() / (t.rows() + other.rows())
	t.positives, t.negatives = t.positives+other.positives, t.negatives+other.negatives
}

func (r *ranking) add(output float64, positive bool, weight float64) {
	if len(r.ties) == r.room {
		r.ties = pool(r.descending(), r.room/4)
	}
	t := tie{output, 0, weight}
	if positive {
		t = tie{output, weight, 0}
	}
	r.ties, r.sorted = append(r.ties, t), false
}

// descending sorts the ties, and joins those of equal output.
func (r *ranking) descending() []tie {
	if !r.sorted {
		slices.SortFunc(r.ties, func(a, b tie) int { return cmp.Compare(b.output, a.output) })
		r.ties, r.sorted = join(r.ties, func(last, next tie) bool { return last.output == next.output }), true
	}
	return r.ties
}

// join merges neighbours, in place.
func join(ties []tie, belongs func(last, next tie) bool) []tie {
	joined := ties[:0]
	for _, t := range ties {
		if last := len(joined) - 1; last >= 0 && belongs(joined[last], t) {
			joined[last].absorb(t)
		} else {
			joined = append(joined, t)
		}
	}
	return joined
}

func total(ties []tie) (all tie) {
	for _, t := range ties {
		all.absorb(t)
	}
	return all
}

// pool joins sorted ties into about n of equal numbers of rows, and never more than twice as many.
func pool(ties []tie, n int) []tie {
	all := total(ties).rows()
	most := (all + float64(n-1)*min(1, all/float64(len(ties)))) / float64(n)
	return join(ties, func(last, next tie) bool { return last.rows()+next.rows() <= most })
}

// Point is a point of a curve.
type Point struct{ X, Y float64 }

// roc gives the shares of the negative and of the positive rows above each threshold, from the highest.
func (r *ranking) roc() []Point {
	all, curve := total(r.descending()), []Point{{}}
	var above tie
	for _, t := range r.ties {
		above.absorb(t)
		curve = append(curve, Point{above.negatives / all.negatives, above.positives / all.positives})
	}
	return curve
}

// area is NaN unless there are rows both with the label and without.
func (r *ranking) area() (area float64) {
	curve := r.roc()
	for i, p := range curve[1:] {
		area += (p.X - curve[i].X) * (p.Y + curve[i].Y) / 2
	}
	return area
}

// ROC is a label's true positive rate against its false positive rate.
func (s *Score) ROC(label int) []Point { return s.rankings[label].roc() }

// Calibration is the share of rows that have a label against their mean output for it, in about so many equal groups.
func (s *Score) Calibration(label, groups int) (curve []Point) {
	for _, t := range pool(slices.Clone(s.rankings[label].descending()), groups) {
		curve = append(curve, Point{t.output, t.positives / t.rows()})
	}
	return curve
}
