package starter

import (
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

func TestSettingsFollowTheTable(t *testing.T) {
	labels := []string{"no", "yes"}
	for name, c := range map[string]struct {
		survey             table.Survey
		validation, lambda float64
	}{
		"a handful of numbers": {table.Survey{Rows: 20}, 0, 0.98},
		"a small regression":   {table.Survey{Rows: 300}, 0.1, 0.8},
		"a small classifier":   {table.Survey{Rows: 300, Labels: labels}, 0, 0.6},
		"a large classifier":   {table.Survey{Rows: 3000, Labels: labels}, 0.1, 0.8},
	} {
		if got := settings(desc.Train{}, &c.survey, 1); *got.Validation != c.validation || *got.Lambda != c.lambda {
			t.Errorf("%s: validation %v and lambda %v, want %v and %v", name, *got.Validation, *got.Lambda, c.validation, c.lambda)
		}
	}
	if got := settings(desc.Train{}, &table.Survey{Rows: 300, Labels: labels}, 0); got.Lambda != nil || *got.Validation == 0 {
		t.Errorf("a linear classifier must stop by validation, without a penalty: %+v", got)
	}
}
