package desc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

func TestFormatWritesEveryKeyAsItWasRead(t *testing.T) {
	for _, d := range []*desc.Description{everything(t), layers(t)} {
		if diff := cmp.Diff(string(d.Source), string(desc.Format(d, nil))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

// requireRoundTrip fails unless d means the same once it is written and read again.
func requireRoundTrip(t *testing.T, d *desc.Description) {
	t.Helper()
	again := parse(t, string(desc.Format(d, nil)))
	diff := cmp.Diff(d, again,
		cmpopts.EquateComparable(shapes.Extent{}),
		cmpopts.IgnoreFields(desc.Description{}, "Path", "Source"),
		cmpopts.IgnoreUnexported(desc.Description{}),
		cmpopts.EquateEmpty(),
		cmpopts.EquateNaNs(),
		cmpopts.IgnoreUnexported(formula.Expr{}),
		cmp.Comparer(func(a, b desc.Slice) bool { return a.Node == b.Node || a.String() == b.String() }),
	)
	if diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}

func TestFormatKeepsAwkwardTextAndLongTensors(t *testing.T) {
	d := everything(t)
	d.Labels = []string{"", "*/ ` \\ \x00\x7f\u0085\r\n\t", `""" 日本 😀`}
	d.Threshold.Label = d.Labels[1]
	d.Train.Data = `C:\new\table.csv`
	matrix := &d.Node("action").Tensors[2]
	matrix.Start = desc.Start{}
	for i := range matrix.Len() {
		matrix.Start.Values = append(matrix.Start.Values, math.Pow(-math.Pi, float64(90*i-600)))
	}
	requireRoundTrip(t, d)
	if got := parse(t, string(desc.Format(d, nil))).Node("action").Tensors[2]; !slices.Equal(got.Start.Values, matrix.Start.Values) {
		t.Errorf("got %v", got)
	}
}

func TestFormatWithComments(t *testing.T) {
	x := &desc.Node{Name: "x", Size: 1}
	d := &desc.Description{
		Inputs:  []*desc.Node{x},
		Nodes:   []*desc.Node{{Name: "y", Kind: desc.Dense, Size: 2, From: []desc.Slice{x.Whole()}, Bias: true}},
		Columns: []desc.Column{{Name: "age"}},
	}
	got := desc.Format(d, desc.Comments{
		"":             "A model.\n\nOf two\rlines.",
		"node.y":       "The output.",
		"node.y.units": "one for\neach class",
		"column":       "The table.",
		"train":        "Left out with its table.",
	})
	want := `# A model.
#
# Of two lines.

version = 1

[[input]]
name = "x"
size = 1

# The output.
[node.y]
from = "x"
units = 2                # one for each class

# The table.
[[column]]
name = "age"
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
