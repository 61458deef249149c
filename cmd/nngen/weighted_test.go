package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const reactionTable = `t,left,made,left_error,made_error,count
0,10.3,-20,0.2,30,1
1,5.9,410,0.1,10,5
2,3.8,600,0.3,40,0.5
3,2.1,790,0.1,20,2
4,1.5,850,0.2,50,0
5,0.7,930,0.05,15,3
`

// The values are those of SciPy's curve_fit on both targets' points together.
func TestEachTargetHasItsErrorBars(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", reactionTable)
	d.write("net.toml", `precision = "float64"
weights = "net.safetensors"
outputs = ["left", "made"]
input = [{ name = "t", size = 1 }]
node.left = { kind = "formula", value = "a * exp(-k*t)", params = { a = 5, k = 1 } }
node.made = { kind = "formula", value = "100 * (left.a - left)" }
train = { data = "t.csv", target = ["made", "left"], sigma = ["made_error", "left_error"] }
`)
	text := d.run("train net.toml")
	d.near("a", d.after(text, "left.a")[0], 10.044235599, 1e-6)
	d.near("its error", d.after(text, "left.a")[1], 0.071998736, 1e-6)
	d.near("k", d.after(text, "left.k")[0], 0.522572611, 1e-7)
	d.near("its error", d.after(text, "left.k")[1], 0.0061761076, 1e-7)
	var got struct{ Chi2 json.Number }
	if err := json.Unmarshal([]byte(d.run("eval net.toml t.csv --json")), &got); err != nil {
		t.Fatal(err)
	}
	d.near("χ²", got.Chi2.String(), 7.47794589, 1e-6)
	d.refuses("train net.toml --sigma left_error,made_error,count", "sigma names 3 columns, and target 2")
}

// The values are those of scikit-learn's LinearRegression, root_mean_squared_error and r2_score with sample_weight.
func TestRowsCountByTheirWeights(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", reactionTable)
	d.run("init t.csv --target left --row-weights count --ignore made,left_error,made_error --hidden 0")
	d.holds(d.notes("train t.toml --optimizer lbfgs"), "skipped 1 row of weight 0, such as line 6")
	d.write("new.csv", "t\n0\n1\n")
	rows := d.predict("t.toml new.csv")
	d.near("the intercept", rows[1][0], 7.78432304, 1e-3)
	d.near("the next", rows[2][0], 7.78432304-1.53776722, 1e-3)
	got := d.figures("eval t.toml t.csv")
	d.near("the RMSE", fmt.Sprint(got.RMSE), 0.96605722, 1e-5)
	d.near("R²", fmt.Sprint(got.R2), 0.88969861, 1e-5)

	d.edit("t.csv", "40,0.5", "40,-0.5")
	for _, line := range []string{"init t.csv --target left --row-weights count", "train t.toml", "eval t.toml t.csv"} {
		d.refuses(line, "t.csv:4", "-0.5 is negative", "write 0")
	}
}

func TestGroupsAreHeldOutWhole(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", smallNet)
	d.write("t.csv", madeTable("who,a,b,y", 200, func(u, v float64) string { return fmt.Sprintf("P%.0f,%s", 20*u, saddle(u, v)) }))
	train, held := d.split(func(t *desc.Train) { t.Group = "who" })
	for line := range held {
		who, _, _ := strings.Cut(line, ",")
		for other := range train {
			if strings.HasPrefix(other, who+",") {
				t.Fatalf("%s is held out, and %s is not", line, other)
			}
		}
	}
	d.near("the rows held out", fmt.Sprint(len(held)), 20, 8)
	d.refuses("crossval net.toml --group who --folds 30", "21 groups are too few")

	d.write("t.csv", madeTable("who,a,b,y", 200, func(u, v float64) string { return "P1," + saddle(u, v) }))
	d.refuses("train net.toml --group who", `no group of "who" can be held out`, "only one", "validation = 0")
	d.edit("t.csv", "\nP1,", "\n,")
	d.refuses("train net.toml --group who", "t.csv:2", "tells the row's group")
}

func TestARowMayHaveSeveralLabels(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("a,b,wide,tall", 300, func(u, v float64) string {
		return fmt.Sprint(u, ",", v, ",", u > 0.5, ",", map[bool]string{true: "Yes", false: "no"}[v > 0.8])
	}))
	d.holds(d.run("init t.csv --target wide,tall --classify"), `classifies "wide" and "tall"`)
	d.run("train t.toml --epochs 100 --report t.html")
	d.holds(d.read("t.html"), "tall, AUC")
	if got := d.figures("eval t.toml t.csv"); !(got.AUC > 0.99 && got.Accuracy > 0.95) {
		t.Errorf("got %+v", got)
	}
	d.edit("t.csv", "Yes", "maybe")
	d.refuses("eval t.toml t.csv", `"maybe" is neither yes nor no`)
	d.refuses("init t.csv --target wide,tall --classify", `"maybe"`, "yes and no")
}
