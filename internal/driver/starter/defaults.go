package starter

import (
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

// activation is what did best on public tables. Under the penalty, silu underfits precise measurements.
func activation(survey *table.Survey) desc.Activation {
	if survey.Classifies() {
		return "silu"
	}
	return "relu"
}

// hiddenSizes grows with the rows. It errs on the large side, as the penalty takes up the slack.
func hiddenSizes(survey *table.Survey) []int {
	switch classify := survey.Classifies(); {
	case survey.Rows < 300:
		return []int{16}
	case survey.Rows < 3000 && classify:
		return []int{64}
	case survey.Rows < 3000:
		return []int{32, 16}
	}
	return []int{128, 64}
}

// settings completes t for a network with so many hidden layers.
func settings(t desc.Train, survey *table.Survey, hiddenLayers int) desc.Train {
	t.Optimizer, t.Validation, t.Epochs, t.Seed = "adam", new(session.DefaultValidation), new(500), new(uint64(session.DefaultSeed))
	if survey.Rows < 50 { // a handful of rows cannot tell when to stop
		t.Validation = new(0.0)
	}
	if hiddenLayers == 0 {
		return t
	}
	// The error is a sum over rows, so a fixed penalty fades as a table grows, as it should.
	// The smallest tables get less, or it would outweigh them.
	thousandths := min(survey.Rows, 200)
	// Among a few dozen held rows, one odd label decides when to stop. All rows and more penalty do better.
	if survey.Classifies() && survey.Rows < 500 && survey.Group == "" {
		t.Validation, thousandths = new(0.0), 2*thousandths
	}
	t.Lambda = new(float64(1000-thousandths) / 1000)
	return t
}
