package desc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Threshold makes a classifier answer Label exactly where that label's output is above a value.
type Threshold struct {
	Label string
	Above float64
}

// SetThreshold checks and sets the threshold, which is given as a value by label.
func (d *Description) SetThreshold(byLabel map[string]float64) error {
	if len(byLabel) != 1 {
		return fmt.Errorf("threshold names %d labels; give one, as in { fraud = 0.2 }", len(byLabel))
	}
	for label, above := range byLabel {
		switch {
		case len(d.Labels) == 0:
			return errors.New("a threshold needs labels; list them at the top of the description")
		case !slices.Contains(d.Labels, label):
			return fmt.Errorf("threshold: there is no label %s; %s", diag.Quote(label), diag.Suggest(label, d.Labels))
		case !(above > 0 && above < 1):
			return fmt.Errorf("the threshold of %s is %v; it must be above 0 and below 1", diag.Quote(label), above)
		}
		d.Threshold = &Threshold{label, above}
	}
	return nil
}

func (r *reader) readThreshold(top *table) {
	faults := r.faults.Len()
	if _, ok := get[map[string]any](top, "threshold", "a label with its probability, such as { fraud = 0.2 }"); !ok {
		return
	}
	if byLabel := top.table("threshold", "threshold").numbers(); r.faults.Len() == faults {
		if err := r.SetThreshold(byLabel); err != nil {
			top.faultf("threshold", "%v", err)
		}
	}
}

func (w *writer) threshold(t *Threshold) {
	if t != nil {
		w.numbers("threshold", map[string]float64{t.Label: t.Above})
	}
}

// Cut is a threshold in terms of the outputs: Label is the answer where Output is above Bound, or else Below it.
type Cut struct {
	Label, Output int
	Bound         float64 // rounded to the description's precision
	Below         bool
}

// Cut gives d's threshold, or nil. A lone output is that of the second label, and 1 minus that of the first.
func (d *Description) Cut() *Cut {
	if d.Threshold == nil {
		return nil
	}
	label := slices.Index(d.Labels, d.Threshold.Label)
	cut := &Cut{Label: label, Output: label, Bound: d.Threshold.Above}
	if d.NumOutputs() == 1 {
		cut.Output, cut.Below = 0, label == 0
		if cut.Below {
			cut.Bound = 1 - cut.Bound
		}
	}
	if d.Precision == Float32 {
		cut.Bound = float64(float32(cut.Bound))
	}
	return cut
}
