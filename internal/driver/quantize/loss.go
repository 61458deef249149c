package quantize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/score"
)

// Loss is how the outputs in 8 bits differ from those in floats.
type Loss struct {
	Rows int

	// Error is the root mean square of the difference, over the standard deviation of the outputs from row to row.
	// It is that of the worst output node, or of the worst output if those have units of their own.
	Error float64

	Cosines          []float64    // of each embedding with the one in floats
	Answers, Changed int          // the labels or tags that are given, and those that are others
	Before, After    *score.Score // nil if the rows have no targets
}

// defaultMaxError allows more in an embedding, whose errors mostly cancel in a dot product.
func defaultMaxError(d *desc.Description) float64 {
	if d.Text != nil && d.Text.Task == desc.Embed {
		return 0.1 // a cosine of about 0.995
	}
	return 0.02
}

// compare takes the outputs for the first rows of s.
func (s *sample) compare(before, after [][]float64) *Loss {
	d, l := s.network, &Loss{Rows: len(before)}
	if s.newScore != nil {
		l.Before, l.After = s.score(before), s.score(after)
	}
	if d.Text != nil && d.Text.Task == desc.Tag {
		before, after = regroup(before, len(d.Text.Tags)), regroup(after, len(d.Text.Tags))
	}
	rule := score.Rule{Cut: d.Cut()}
	for i, a := range before {
		switch b := after[i]; {
		case d.Text != nil && d.Text.Task == desc.Embed:
			l.Cosines = append(l.Cosines, cosine(a, b))
		case d.Text != nil && d.Text.Task == desc.Tag, len(d.Labels) > 0 && !d.IsMultilabel():
			l.Answers++
			if rule.Class(a) != rule.Class(b) {
				l.Changed++
			}
		}
	}
	start := 0
	for _, n := range d.Outputs {
		width := min(n.Size, len(before[0])) // of a token, if it tags
		together := width
		if n.Standardize {
			together = 1
		}
		for end := start + width; start < end; start += together {
			l.Error = max(l.Error, relativeError(before, after, start, start+together))
		}
	}
	return l
}

func regroup(rows [][]float64, width int) [][]float64 {
	return slices.Collect(slices.Chunk(slices.Concat(rows...), width))
}

func cosine(a, b []float64) float64 {
	if slices.Equal(a, b) {
		return 1
	}
	return floats.Dot(a, b) / floats.Norm(a, 2) / floats.Norm(b, 2)
}

// relativeError is [Loss.Error] for some outputs. Where those never vary, it goes by their size. It is never NaN.
func relativeError(before, after [][]float64, start, end int) float64 {
	var lost, spread, size float64
	for j := start; j < end; j++ {
		var count, mean float64
		for i, y := range before {
			if y[j] != after[i][j] {
				lost += (y[j] - after[i][j]) * (y[j] - after[i][j])
			}
			if !math.IsInf(y[j], 0) {
				count++
				deviation := y[j] - mean
				mean += deviation / count
				spread, size = spread+deviation*(y[j]-mean), size+y[j]*y[j]
			}
		}
	}
	switch {
	case lost == 0:
		return 0
	case math.IsNaN(lost):
		return math.Inf(1)
	case spread == 0:
		return math.Sqrt(lost / size)
	}
	return math.Sqrt(lost / spread)
}

func (s *sample) score(outputs [][]float64) *score.Score {
	result := s.newScore()
	for i, y := range outputs {
		if judged := s.rows[i].Row; !floats.HasNaN(judged.Targets) {
			judged.Outputs = y
			result.Add(judged)
		}
	}
	return result
}
