package score

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func oneHot(label, labels int) []float64 {
	target := make([]float64, labels)
	target[label] = 1
	return target
}

// The expected figures are those of scikit-learn 1.9 on the same rows, which have many ties:
// roc_auc_score with multi_class="ovr", log_loss, and precision_score and recall_score with average="macro".
func TestAgreesWithScikitLearn(t *testing.T) {
	keys := []string{"accuracy", "baseline", "auc", "log_loss", "baseline_log_loss", "precision", "recall"}
	for labels, want := range map[int][]float64{
		2: {0.805, 0.63, 0.8946803946803947, 0.5033844428783781, 0.6589556806830627, 0.7928421285540437, 0.7838910338910339},
		3: {0.675, 0.445, 0.918414951141829, 0.8163431261980805, 1.0526185736255758, 0.7703853046594982, 0.6128123817353744},
	} {
		s := ForLabels([]string{"a", "b", "c"}[:labels], Rule{})
		for i := range 200 {
			actual, outputs := (i*i+i/7)%5%labels, make([]float64, labels)
			for j := range outputs {
				outputs[j] = float64(1 + (i*(3+2*j)+j)%7)
			}
			outputs[actual] += 3
			sum := floats.Sum(outputs)
			for j := range outputs {
				outputs[j] /= sum
			}
			s.Add(Row{Outputs: outputs, Targets: oneHot(actual, labels), Weight: 1})
		}
		for i, key := range keys {
			if got := float64(s.Figures()[key].(Figure)); !(math.Abs(got-want[i]) < 1e-12) {
				t.Errorf("%d labels: %s is %v, want %v", labels, key, got, want[i])
			}
		}
	}
}

func TestRule(t *testing.T) {
	for _, c := range []struct {
		cut     *desc.Cut
		outputs []float64
		want    int
	}{
		{nil, []float64{0.2, 0.4, 0.4}, 1},
		{nil, []float64{0.5}, 0},
		{nil, []float64{0.6}, 1},
		{&desc.Cut{Label: 0, Output: 0, Bound: 0.1}, []float64{0.2, 0.4, 0.4}, 0},
		{&desc.Cut{Label: 1, Output: 1, Bound: 0.9}, []float64{0.1, 0.7, 0.2}, 2},
		{&desc.Cut{Label: 0, Bound: 0.8, Below: true}, []float64{0.7}, 0},
		{&desc.Cut{Label: 0, Bound: 0.8, Below: true}, []float64{0.9}, 1},
	} {
		if got := (Rule{c.cut}).Class(c.outputs); got != c.want {
			t.Errorf("%+v on %v: got %d, want %d", c.cut, c.outputs, got, c.want)
		}
	}
}

// Where an output is the chance of the label and is spread evenly, the area is 5/6 and the calibration a diagonal.
func TestARankingStaysSmall(t *testing.T) {
	pooled, exact, random := ranking{room: leastRoom}, ranking{room: math.MaxInt}, rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		p := random.Float64()
		positive := random.Float64() < p
		pooled.add(p, positive, 1)
		exact.add(p, positive, 1)
	}
	if len(pooled.ties) > leastRoom || math.Abs(pooled.area()-exact.area()) > 1e-3 || math.Abs(exact.area()-5.0/6) > 0.005 {
		t.Errorf("%d ties give the area %v, and all give %v", len(pooled.ties), pooled.area(), exact.area())
	}
	got := (&Score{rankings: []ranking{exact}}).Calibration(0, 2)
	if diff := cmp.Diff([]Point{{0.75, 0.75}, {0.25, 0.25}}, got, cmpopts.EquateApprox(0, 0.01)); diff != "" {
		t.Errorf("calibration (-want +got):\n%s", diff)
	}
}

func TestNumbers(t *testing.T) {
	s := ForNumbers([]string{"y", "constant"})
	s.Add(Row{Outputs: []float64{1, 6}, Targets: []float64{0, 5}, Weight: 1})
	s.Add(Row{Outputs: []float64{3, 4}, Targets: []float64{4, 5}, Weight: 1})
	const want = `{"baseline":1.4142135623730951,"r2":null,"rmse":1,"rows":2,"targets":[` +
		`{"baseline":2,"name":"y","r2":0.75,"rmse":1},{"baseline":0,"name":"constant","r2":null,"rmse":1}]}`
	if got, err := json.Marshal(s.Figures()); string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	if text := s.String(); !strings.Contains(text, "target is constant") || strings.Contains(text, "NaN") {
		t.Errorf("got %s", text)
	}
	for _, unit := range []float64{1e-200, 1e200} {
		s := ForNumbers([]string{"y"})
		s.Add(Row{Outputs: []float64{unit}, Targets: []float64{0}, Weight: 1})
		s.Add(Row{Outputs: []float64{3 * unit}, Targets: []float64{4 * unit}, Weight: 1})
		if !(math.Abs(s.R2()-0.75) < 1e-12 && math.Abs(s.RMSE()/unit-1) < 1e-12) {
			t.Errorf("in units of %v: %v", unit, s)
		}
	}
}

func TestManyLabelsFitAScreen(t *testing.T) {
	var labels []string
	for i := range 1000 {
		labels = append(labels, fmt.Sprint("class", i))
	}
	s := ForLabels(labels, Rule{})
	for i := range labels {
		s.Add(Row{Outputs: oneHot(i/2*2, len(labels)), Targets: oneHot(i, len(labels)), Weight: 1})
	}
	var text strings.Builder
	if err := s.Write(&text); err != nil || text.Len() > 4000 || !strings.Contains(text.String(), "accuracy 50.0%") {
		t.Errorf("got %d bytes, %v: %.500s", text.Len(), err, text.String())
	}
}
