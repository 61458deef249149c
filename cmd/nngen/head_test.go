package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// wideNet has a body that is large enough to be run apart from its head.
const wideNet = `weights = "net.safetensors"
input = [{ name = "x", size = 2 }]
node.wide = { from = "x", units = 700, activation = "tanh" }
node.body = { kind = "formula", value = "wide[:3]" }
node.old = { from = "body", units = 5 }
node.chances = { kind = "formula", value = "softmax(old)" }
`

func TestANewHeadLearnsFromTheTrunkAndGoesBackToONNX(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", wideNet)
	imported := d.importInto("net.safetensors")
	original := d.read("net.safetensors")
	feature := func(unit int, u, v float64) float64 {
		return math.Tanh(imported["wide.weight"][2*unit]*u + imported["wide.weight"][2*unit+1]*v + imported["wide.bias"][unit])
	}
	d.write("t.csv", madeTable("a,b,y", 300, func(u, v float64) string {
		return fmt.Sprint(u, ",", v, ",", 40+3*feature(0, u, v)-2*feature(2, u, v))
	}))
	d.holds(d.notes("head net.toml t.csv --target y"), `starting "head" afresh`, `leaving out "old"`)
	d.run("train t.toml --optimizer lbfgs --validation 0")
	w := d.weights("t.toml", "t.safetensors")
	for unit, want := range []float64{3, 0, -2} {
		d.near("a weight of the head", fmt.Sprint(w["head.weight"][unit]*w["head.scale"][0]), want, 0.02)
	}
	if fmt.Sprint(w["wide.weight"]) != fmt.Sprint(imported["wide.weight"]) || d.read("net.safetensors") != original {
		t.Error("the trunk has changed")
	}

	d.holds(d.run("export t.toml"), "wrote t.onnx", "x: float32 [batch, 2]", "head: float32 [batch, 1]")
	if model, err := onnxfile.Read("t.onnx"); err != nil || model.Metadata["nngen.targets"] != `["y"]` {
		t.Errorf("the model is %v, %v", model, err)
	}
	d.run("export t.toml")
	d.refuses("export t.toml -o t.csv", "--force")
	d.refuses("export t.toml -o t.safetensors --force", "would be overwritten")
}

func TestAHeadThatDoesNotFitIsNamed(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", wideNet)
	d.importInto("net.safetensors")
	d.write("t.csv", madeTable("a,b,y", 20, saddle))
	d.refuses("head net.toml t.csv --target y --from bod", `did you mean "body"`)
	d.refuses("head net.toml t.csv --target y -o net.toml --force", "would be overwritten")
	for _, c := range []struct{ from, to, place, mend string }{
		{"units = 5", "units = 1", "new.toml:5: old.weight has the shape [1, 3], and does not fit the one of [5, 3]", "rename old"},
		{"units = 5", "units = 5, bias = false", "new.toml:5:", "has the tensor old.bias"},
		{"wide[:3]\" }", "other\" }\nnode.other = { from = 'wide', units = 3, frozen = true }", "new.toml:5: other is frozen", "let it learn"},
	} {
		d.write("new.toml", strings.NewReplacer(c.from, c.to, "net.safetensors", "new.safetensors").Replace(wideNet))
		d.refuses("train new.toml --data t.csv --target y --start net.safetensors", c.place, c.mend)
	}
}

func TestLabelsGoThroughONNX(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", "labels = ['a', 'b', 'c', 'd', 'é \"']\n"+wideNet)
	d.importInto("net.safetensors")
	d.run("export net.toml")
	d.run("import net.onnx -o again.toml")
	d.holds(d.read("again.toml"), `labels = ["a", "b", "c", "d", "é \""]`)
}
