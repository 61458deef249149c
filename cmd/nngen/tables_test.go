package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// desk is an empty current folder in which commands run.
type desk struct{ *testing.T }

func newDesk(t *testing.T) desk {
	t.Chdir(t.TempDir())
	return desk{t}
}

func (d desk) write(name, text string) {
	d.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		d.Fatal(err)
	}
}

func (d desk) read(name string) string {
	d.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		d.Fatal(err)
	}
	return string(data)
}

func (d desk) try(ctx context.Context, line string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	root := newRootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&out)
	root.SetErr(&notes)
	err = root.ExecuteContext(ctx)
	return out.String(), notes.String(), err
}

func (d desk) run(line string) string {
	d.Helper()
	stdout, _, err := d.try(d.Context(), line)
	if err != nil {
		d.Fatalf("nngen %s: %v", line, err)
	}
	return stdout
}

func (d desk) refuses(line string, parts ...string) {
	d.Helper()
	_, _, err := d.try(d.Context(), line)
	d.holds(fmt.Sprint(err), parts...)
}

func (d desk) holds(text string, parts ...string) {
	d.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.Errorf("got %.2000s\nwant it to hold %s", text, part)
		}
	}
}

func (d desk) predict(args string) [][]string {
	d.Helper()
	rows, err := csv.NewReader(strings.NewReader(d.run("predict " + args))).ReadAll()
	if err != nil {
		d.Fatal(err)
	}
	return rows
}

func (d desk) eval(args string) (score struct {
	Rows               int
	Accuracy, RMSE, R2 float64
},
) {
	d.Helper()
	if err := json.Unmarshal([]byte(d.run("eval --json "+args)), &score); err != nil {
		d.Fatal(err)
	}
	return score
}

func (d desk) weights(path, file string) map[string][]float64 {
	d.Helper()
	description, err := desc.Load(path)
	if err != nil {
		d.Fatal(err)
	}
	weights, err := weightfile.Read(file, description)
	if err != nil {
		d.Fatal(err)
	}
	return weights
}

func (d desk) near(what, got string, want, within float64) {
	d.Helper()
	if v, err := strconv.ParseFloat(got, 64); err != nil || math.Abs(v-want) > within {
		d.Errorf("%s is %s, want %v ± %v", what, got, want, within)
	}
}

func madeTable(header string, rows int, row func(u, v float64) string) string {
	random := rand.New(rand.NewPCG(1, 1))
	text := header + "\n"
	for range rows {
		text += row(random.Float64(), random.Float64()) + "\n"
	}
	return text
}

func TestAClassifierFromATable(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("size,side,kind", 200, func(u, v float64) string {
		switch size := 1000 + 100*u; {
		case v < 0.3:
			return fmt.Sprint(size, ",left,=A1")
		case u < 0.5:
			return fmt.Sprint(size, `,right,"<script>, ""small"""`)
		default:
			return fmt.Sprint(size, ",right,-1")
		}
	}))
	d.holds(d.run("init t.csv --target KIND --hidden 8"), "wrote t.toml", "3-8-3")
	d.refuses("predict t.toml t.csv", "t.safetensors does not exist", "nngen train")
	d.holds(d.run("train t.toml --report t.html"), "accuracy", "wrote t.safetensors")
	if score := d.eval("t.toml t.csv"); score.Rows != 200 || score.Accuracy < 0.95 {
		t.Errorf("got %+v", score)
	}
	if page := d.read("t.html"); strings.Contains(page, "<script") || strings.Contains(page, "ZgotmplZ") {
		t.Error("a label became markup, or the template refused a value")
	}
	d.holds(d.read("t.html"), "&lt;script&gt;", "data:image/svg")

	d.write("new.csv", "Side;Size\r\nright;1010,5\r\nRIGHT;1090\r\nleft;\r\n")
	var labels []string
	for _, row := range d.predict("t.toml new.csv") {
		labels = append(labels, row[0])
	}
	if want := []string{"kind", `<script>, "small"`, "-1", "'=A1"}; !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}

	first := d.read("t.safetensors")
	if d.run("train t.toml"); d.read("t.safetensors") != first {
		t.Error("the same seed gave other weights")
	}
	if d.run("train t.toml --seed 2"); d.read("t.safetensors") == first {
		t.Error("another seed gave the same weights")
	}
}

func plane(u, v float64) string { return fmt.Sprint(500+10*u, ",", v, ",7,", 3000+100*u-50*v) }

func TestARegressionKeepsItsScalingAndItsOldFile(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("a,b,constant,y", 200, plane))
	d.run("init t.csv --target y --hidden 0")
	d.holds(d.run("train t.toml --report t.html"), "RMSE")
	d.holds(d.read("t.html"), "Predicted against actual")
	before := d.weights("t.toml", "t.safetensors")
	if scale := before["x.scale"]; math.Abs(scale[0]-2.9) > 0.3 || scale[2] != 1 {
		t.Errorf("got the scales %v", scale)
	}
	d.write("new.csv", fmt.Sprint("a,b,constant\n505,0.5,7\nNA,0.5,7\n", before["x.mean"][0], ",0.5,7\n"))
	rows := d.predict("t.toml new.csv")
	d.near("the prediction", rows[1][0], 3025, 1)
	if rows[2][0] != rows[3][0] {
		t.Errorf("a missing input gives %s, and its mean %s", rows[2][0], rows[3][0])
	}

	old := d.read("t.safetensors")
	d.refuses("train t.toml --optimizer sgd --learning_rate 1e6", "diverged", "learning rate")
	d.refuses("train t.toml --validation 1", "below 1")
	d.refuses("train t.toml --report t.csv", "t.csv would be overwritten")
	if d.read("t.safetensors") != old {
		t.Error("a failed run changed the weights")
	}

	d.write("more.csv", madeTable("a,b,constant,y", 50, func(u, v float64) string { return plane(u+2, v) }))
	d.run("train t.toml --start t.safetensors --data more.csv --optimizer lbfgs")
	if after := d.weights("t.toml", "t.safetensors"); !slices.Equal(after["x.mean"], before["x.mean"]) || !slices.Equal(after["y.scale"], before["y.scale"]) {
		t.Error("start did not keep the scaling")
	}
}

// lateContext is cancelled after a number of looks at it, and so at the same step on any machine.
type lateContext struct {
	context.Context
	looks *int
}

func (c lateContext) Err() error {
	*c.looks--
	if *c.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptSavesTheBestWeights(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("a,b,constant,y", 50, plane))
	d.run("init t.csv --target y --hidden 0")
	stdout, _, err := d.try(lateContext{t.Context(), new(400)}, "train t.toml --optimizer sgd --epochs 1000000000 --validation 0")
	if err != nil {
		t.Fatal(err)
	}
	d.holds(stdout, "cancelled")
	if score := d.eval("t.toml t.csv"); score.R2 < 0.99 {
		t.Errorf("got %+v", score)
	}
}

func TestAFormulaGetsStandardErrors(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", "1,1\n2,3\n3,2\n4,5\n")
	d.write("line.toml", `precision = "float64"
[[input]]
name = "x"
size = 1
[node.y]
kind = "formula"
value = "a + b*x"
params = { a = 1, b = 0 }
`)
	d.refuses("train line.toml", "--data", "--target")
	stdout := d.run("train line.toml --data t.csv --target 2 --optimizer lm --validation 0")
	_, slope, _ := strings.Cut(stdout, "y.b")
	d.near("the slope", strings.Fields(slope)[0], 1.1, 1e-9)
	d.near("its standard error", strings.Fields(slope)[1], math.Sqrt(2.7/2/5), 1e-7)
	d.write("new.csv", "10\n")
	d.near("the prediction", d.predict("line.toml new.csv")[1][0], 11, 1e-8)
}

func TestTheWeightsRememberWhatTheDescriptionDoesNotPin(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("id,winner,u,v", 100, func(u, v float64) string {
		return fmt.Sprint("x,", map[bool]string{true: "first", false: "second"}[u > v], ",", u, ",", v)
	}))
	d.write("t.toml", `weights = "w.safetensors"
[[input]]
name = "x"
size = 2
[node.y]
from = "x"
units = 2
activation = "softmax"
[loss]
kind = "cross_entropy"
[train]
data = "t.csv"
target = "winner"
ignore = ["id"]
`)
	d.run("train t.toml")
	if err := os.Remove("t.csv"); err != nil {
		t.Fatal(err)
	}
	d.write("new.csv", "v,u\n0,1\n1,0\n")
	if rows := d.predict("t.toml new.csv"); rows[1][0] != "first" || rows[2][0] != "second" {
		t.Errorf("got %q", rows)
	}
	d.write("gap.csv", "v,u\n0,?\n")
	d.refuses("predict t.toml gap.csv", "gap.csv:2:", "standardize")
}

func TestInitKeepsEdits(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("a,b,constant,y", 20, plane))
	d.run("init t.csv --target y")
	d.run("init t.csv --target y --ignore constant")
	d.write("t.toml", d.read("t.toml")+"# mine\n")
	d.refuses("init t.csv --target y", "--force")
	d.refuses("init t.csv --target y --force -o t.csv", "t.csv would be overwritten")
	d.refuses("init t.csv --target y --hidden 4,0", "--hidden")
	d.holds(d.read("t.toml"), "# mine", `ignore = ["constant"]`)
	d.run("init t.csv --target y --force -o sub/n.toml")
	d.holds(d.read("sub/n.toml"), `data = "../t.csv"`, `weights = "n.safetensors"`)
}
