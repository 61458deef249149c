package main

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func (d desk) grownUnits(path string) (units int) {
	d.Helper()
	description, err := desc.Load(path)
	if err != nil {
		d.Fatal(err)
	}
	for _, n := range description.Nodes {
		if strings.HasPrefix(n.Name, "grown") {
			units += n.Size
		}
	}
	return units
}

// spirals is Lang and Witbrock's table, moved along the arms by a share of the step between two points.
func spirals(shift float64) string {
	text := "x,y,arm\n"
	for i := shift; i <= 96; i++ {
		sin, cos := math.Sincos(i * math.Pi / 16)
		radius := 6.5 * (104 - i) / 104
		text += fmt.Sprintf("%.5f,%.5f,a\n%.5f,%.5f,b\n", radius*sin, radius*cos, -radius*sin, -radius*cos)
	}
	return text
}

func TestGrowSolvesTheTwoSpirals(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", spirals(0))
	d.write("between.csv", spirals(0.5))
	d.holds(d.run("init t.csv --target arm --hidden 0"), "network 2-2")
	d.holds(d.run("grow t.toml -o big.toml --validation 0"), "the training rows are fitted")
	seen, between, units := d.eval("big.toml t.csv"), d.eval("big.toml between.csv"), d.grownUnits("big.toml")
	if seen.Rows != 194 || seen.Accuracy != 1 || between.Accuracy < 0.9 || units > 40 {
		t.Errorf("%d units give %+v, and between the points %+v", units, seen, between)
	}
}

func TestGrowStopsAtTheNoise(t *testing.T) {
	const noise = 0.1
	d, random := newDesk(t), rand.New(rand.NewPCG(1, 1))
	saddle := func(u, v float64) string {
		return fmt.Sprint(u, ",", v, ",", 10*(u-0.5)*(v-0.5)+noise*random.NormFloat64())
	}
	d.write("t.csv", madeTable("a,b,y", 600, saddle))
	d.write("new.csv", madeTable("a,b,y", 1000, saddle))
	d.run("init t.csv --target y --hidden 0")
	d.holds(d.run("grow t.toml -o big.toml --validation 0.25 --epochs 100"), "held-out loss", "6 more did not lower the loss")
	d.near("the RMSE", fmt.Sprint(d.eval("big.toml new.csv").RMSE), noise, 0.15*noise)
	if units := d.grownUnits("big.toml"); units < 2 || units > 16 {
		t.Errorf("a saddle got %d units", units)
	}
}

// No unit helps with parity until several work together.
func TestGrowFitsParity(t *testing.T) {
	d, text := newDesk(t), "a,b,c,d,e,odd\n"
	for i := range uint(32) {
		text += fmt.Sprintf("%s,%v\n", strings.Join(strings.Split(fmt.Sprintf("%05b", i), ""), ","), bits.OnesCount(i)%2 == 1)
	}
	d.write("t.csv", text)
	d.run("init t.csv --target odd --hidden 0")
	d.run("grow t.toml -o big.toml")
	if got := d.eval("big.toml t.csv"); got.Accuracy != 1 {
		t.Errorf("got %+v", got)
	}
}

const twoHeads = `[[input]]
name = "x"
size = 2
[node.grown1]
from = "x[0]"
units = 2
activation = "tanh"
frozen = true
[node.left]
from = ["grown1", "x"]
units = 1
[node.right]
from = "x"
units = 1
bias = false
[node.y]
kind = "formula"
value = "concat(left, 2*right)"
[train]
data = "t.csv"
target = ["p", "q"]
optimizer = "lm"
epochs = 50
`

func TestGrowGoesOnFromAnyNetwork(t *testing.T) {
	d := newDesk(t)
	d.write("t.toml", twoHeads)
	d.write("t.csv", madeTable("a,b,p,q", 100, func(u, v float64) string { return fmt.Sprint(u, ",", v, ",", u*v, ",", u-v*v) }))
	d.run("train t.toml")
	d.holds(d.run("grow t.toml -o one.toml --max-units 1 --activation tanh"), "added 1 unit;", "--max-units")
	d.holds(d.read("one.toml"), `from = ["grown1", "x", "grown2"]`, `from = ["x", "grown2"]`)
	if before, after := d.weights("t.toml", "t.safetensors"), d.weights("one.toml", "one.safetensors"); fmt.Sprint(before["grown1.weight"]) != fmt.Sprint(after["grown1.weight"]) {
		t.Errorf("frozen weights went from %v to %v", before, after)
	}
	d.run("grow one.toml -o big.toml --goal 1e-4 --max-units 10")
	if got := d.eval("big.toml t.csv"); got.RMSE > math.Sqrt(1e-4) { // the loss is half the squares of two misses
		t.Errorf("got %+v", got)
	}
}

const aDelay = `window = 4
[[input]]
name = "x"
size = 1
[[state]]
name = "before"
size = 1
next = "x"
[node.y]
from = ["x", "before"]
units = 1
[train]
data = "t.csv"
target = "y"
epochs = 100
`

func TestGrowAStream(t *testing.T) {
	d, before := newDesk(t), 0.0
	d.write("t.toml", aDelay)
	d.write("t.csv", madeTable("x,y", 400, func(u, _ float64) string {
		x := 4*u - 2
		defer func() { before = x }()
		return fmt.Sprint(x, ",", x*before)
	}))
	d.run("grow t.toml -o big.toml --max-units 6")
	if got := d.eval("big.toml t.csv"); got.R2 < 0.98 {
		t.Errorf("got %+v", got)
	}
}

func TestGrowRefuses(t *testing.T) {
	d := newDesk(t)
	d.write("t.toml", aConstant)
	d.write("t.csv", "x,y\n1,2\n2,3\n")
	d.refuses("grow t.toml", "-o")
	d.refuses("grow t.toml -o t.toml", "t.toml would be overwritten")
	d.refuses("grow t.toml -o big.toml --max-units 0", "from 1 to 256")
	d.refuses("grow t.toml -o big.toml --activation tan", `did you mean "tanh"`)
	d.refuses("grow t.toml -o big.toml", "nowhere to grow")
	d.run("init t.csv --target y --hidden 0 --force")
	d.refuses("grow t.toml -o big.toml --start none.safetensors", "none.safetensors")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := d.try(ctx, "grow t.toml -o big.toml"); err == nil {
		t.Error("an interrupt before any training is no error")
	}
}
