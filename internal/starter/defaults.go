package starter

import (
	"github.com/nngen-go/nngen/internal/desc"
	"github.com/nngen-go/nngen/internal/session"
	"github.com/nngen-go/nngen/internal/table"
)

// activation is what did best on public tables. Under the penalty, silu underfits precise measurements.
func activation(survey *table.Survey) desc.Activation {
	if survey.Labels != nil {
		return "silu"
	}
	return "relu"
}

// hiddenSizes grows with the rows. It errs on the large side, as the penalty takes up the slack.
func hiddenSizes(survey *table.Survey) []int {
	switch classify := survey.Labels != nil; {
	case survey.Rows < 300:
		return []int{16}
	case survey.Rows < 3000 && classify:
		return []int{64}
	case survey.Rows < 3000:
		return []int{32, 16}
	}
	return []int{128, 64}
}

func settings(rows, hiddenLayers int) desc.Train {
	t := desc.Train{Optimizer: "adam", Validation: new(session.DefaultValidation), Epochs: new(500), Seed: new(uint64(session.DefaultSeed))}
	if rows < 50 { // a handful of rows cannot tell when to stop
		t.Validation = new(0.0)
	}
	if hiddenLayers > 0 {
		// The error is a sum over rows, so a fixed penalty fades as a table grows, as it should.
		// The smallest tables get less, or it would outweigh them.
		t.Lambda = new(float64(1000-min(rows, 200)) / 1000)
	}
	return t
}
