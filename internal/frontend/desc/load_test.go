package desc_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

var update = flag.Bool("update", false, "rewrite the expected errors")

const oneInput = "[[input]]\nname = 'x'\nsize = 3\n"

func parse(t testing.TB, src string) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(src))
	if err != nil {
		t.Fatalf("%v\nin:\n%.2000s", err, src)
	}
	return d
}

// everything has every key of the kinds that read vectors, and of training.
func everything(t testing.TB) *desc.Description { return load(t, "everything.toml") }

// layers has the other keys.
func layers(t testing.TB) *desc.Description { return load(t, "layers.toml") }

func load(t testing.TB, name string) *desc.Description {
	t.Helper()
	d, err := desc.Load(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// faultyArchives returns the archives that each hold a description and then its errors, by path.
func faultyArchives(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", "faults", "*.txtar"))
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archives[path] = archive
	}
	return archives
}

func TestFaults(t *testing.T) {
	for path, archive := range faultyArchives(t) {
		_, err := desc.Parse("net.toml", archive.Files[0].Data)
		got := fmt.Sprintln(err)
		if *update {
			archive.Files = append(archive.Files[:1], txtar.File{Name: "errors", Data: []byte(got)})
			if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(string(archive.Files[1].Data), got); diff != "" || err == nil {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

func TestTensors(t *testing.T) {
	var got []string
	for _, tensor := range everything(t).Tensors() {
		got = append(got, fmt.Sprint(tensor.Name(), tensor.Shape, tensor.Frozen))
	}
	want := []string{
		"state.mean[2] true", "state.scale[2] true",
		"type.mean[3] true", // for the missing values of the column age
		"hidden.weight[4 5] false",
		"bumps.center[3 2] true", "bumps.log_width[3] true",
		"ripples.translation[2 1] false", "ripples.log_dilation[2 1] false",
		"größe.weight[7] false", "größe.bias[7] false",
		"action.z[1] false", "action.m[2 2] false", "action.r[2 7] false", "action.k[2] false",
		"value.weight[1 2] false", "value.bias[1] false", "value.mean[1] true", "value.scale[1] true",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// The shapes are those that PyTorch gives.
func TestShapesOfLayers(t *testing.T) {
	var got []string
	for _, n := range layers(t).Nodes {
		line := fmt.Sprint(n.Name, " ", n.Shape)
		for _, tensor := range n.Tensors {
			line += fmt.Sprint(" ", tensor.Param, tensor.Shape)
		}
		got = append(got, line)
	}
	want := []string{
		"edges [6, 5, 4] weight[6 2 3 2] bias[6]",
		"again [6, 7, 5]",
		"larger [2, 16, 12] weight[6 2 3 3]",
		"coarse [2, 6, 5]",
		"words [5, 4] weight[11 4]",
		"attended [5, 4] in_weight[12 4] in_bias[12] out_weight[4 4] out_bias[4]",
		"normal [5, 4] weight[4] bias[4]",
		"summary [2] weight_ih[1 4] weight_hh[1 1] weight_ih_reverse[1 4] weight_hh_reverse[1 1]",
		"rows [2, 6, 3] weight_ih[9 5] weight_hh[9 3] bias_ih[9] bias_hh[9]",
		"memory [3] weight_ih[12 26] weight_hh[12 3] bias_ih[12] bias_hh[12] weight_peephole[9]",
		"shifted [2, 3]",
		"y [2, 2] weight[2 3] bias[2]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDefaultsAndOrder(t *testing.T) {
	d := parse(t, "[node.y]\nfrom = ['h', 'x[1:]']\nunits = 2\n[node.h]\nkind = 'layernorm'\nfrom = 'x'\n"+oneInput)
	h, y := d.Nodes[0], d.Nodes[1]
	got := fmt.Sprintln(d.Precision, d.Mode, d.Generate, d.Loss.Kind, d.Outputs[0].Name, h.Size, h.Epsilon, y.Kind, y.Activation, y.Bias, y.From)
	if want := "float32 auto [forward gradient jacobian_x jacobian_w codec] sse y 3 1e-05 dense identity true [h x[1:3]]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestElementWise(t *testing.T) {
	for node, want := range map[string]bool{
		"value = 'tanh(x) * pi + 1'":                   true,
		"value = 'k * x'\nparams.k = [1, 2, 3]":        true,
		"value = 'k * x'\nparams.k = 1":                false,
		"value = 'x[0:3]'":                             false,
		"value = 'softmax(x)'":                         false,
		"value = 'x * u'\n[[input]]\nname='u'\nsize=1": false,
	} {
		if d := parse(t, oneInput+"[node.y]\nkind = 'formula'\n"+node); d.Nodes[0].ElementWise != want {
			t.Errorf("%s: want %v", node, want)
		}
	}
}

func TestPathsAreRelativeToTheDescription(t *testing.T) {
	d := everything(t)
	if got, want := d.Resolve(d.Weights), filepath.Join("testdata", "out", "policy.safetensors"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOverride(t *testing.T) {
	d := everything(t)
	if err := d.Override("", desc.Forward); err != nil || d.Mode != desc.Forward || d.Precision != desc.Float64 {
		t.Errorf("got %s, %s, %v", d.Mode, d.Precision, err)
	}
	if err := d.Override("half", ""); err == nil || !strings.Contains(err.Error(), `use "float32" or "float64"`) {
		t.Errorf("got %v", err)
	}
	if err := d.Override(desc.Float32, ""); err == nil || !strings.Contains(err.Error(), "everything.toml:49: 1e+100 is too large") {
		t.Errorf("got %v", err)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean := string(everything(t).Source)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, src := range map[string]string{"BOM": "\ufeff" + clean, "CRLF": crlf, "UTF-16LE": little, "UTF-16BE": big} {
		if string(parse(t, src).Source) != clean {
			t.Errorf("%s reads as another description", name)
		}
	}
	for name, src := range map[string]string{"Latin-1": "# gr\xf6\xdfe\n", "Latin-1 after a BOM": "\ufeffweights = 'gr\xf6\xdfe'\n", "UTF-16 without a BOM": little[2:]} {
		if _, err := desc.Parse("net.toml", []byte(src)); err == nil || !strings.Contains(err.Error(), "save the file as UTF-8") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func repeat(count int, format string) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}

func chain(nodes int) string {
	return "[[input]]\nname = 'n0'\nsize = 8\n" + repeat(nodes, "[node.n%d]\nfrom = 'n%d'\nunits = 8\n")
}

func TestLimits(t *testing.T) {
	const wide = "[[input]]\nname = 'n0'\nsize = 268435456\n"
	parse(t, chain(desc.MaxNodes))
	for i, c := range []struct{ src, want string }{
		{"#" + strings.Repeat(" ", desc.MaxBytes), "8 MiB"},
		{chain(desc.MaxNodes + 1), "10,000 nodes"},
		{chain(150_000), "10,000 nodes"},
		{oneInput + "[node]\n" + repeat(150_000, "n%d = { from = 'n%d', units = 1 }\n"), "10,000 nodes"},
		{wide + "[node.y]\nkind = 'layernorm'\nfrom = ['n0', 'n0[0]']", "268,435,456"},
		{wide + "[node.y]\nkind = 'formula'\nvalue = 'concat(n0, 1)'", "268,435,456"},
		{wide + "[node.y]\nkind = 'formula'\nvalue = 'sum(n0[:, None] * n0)'", "268,435,456"},
		{"[sizes]\n" + repeat(9, "n%d = { max = 1%d }\n") + oneInput + "[node.y]\nkind = 'formula'\nvalue = 'x'", "8 sizes"},
		{oneInput + "[node.y]\nkind = 'formula'\nvalue = '" + strings.Repeat("x+", 1<<20) + "x'", "64 KiB"},
		{oneInput + "[node.y]\nkind = 'formula'\nvalue = '" + strings.Repeat("(", 30_000) + "'", "100 deep"},
		{oneInput + repeat(100, "[node.n%d]\nkind = 'formula'\nvalue = '%d"+strings.Repeat("+x", 32_000)+"'\n"), "500,000"},
		{"a = [" + strings.Repeat("1,", 3<<20) + "]", "a million values"},
		{"a = [" + strings.Repeat("[],", 2<<20) + "]", "lists"},
		{"a = " + strings.Repeat("[", 4<<20), "nested"},
		{strings.Repeat("a.", 1<<20) + "a = 1", "key is too long"},
		{repeat(300_000, "k%d = %d\n"), "keys"},
		{"a = [" + strings.Repeat("{},", 2<<20) + "]", "tables"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := desc.Parse("net.toml", []byte(c.src))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 1000 {
			t.Errorf("case %d: got %.1000v, want a short error with %q", i, err, c.want)
		}
		if megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20; megabytes > 200 {
			t.Errorf("case %d took %d MB", i, megabytes)
		}
	}
}

func TestALongCycleIsAbridged(t *testing.T) {
	_, err := desc.Parse("net.toml", []byte(strings.Replace(chain(5000), "from = 'n0'", "from = 'n5000'", 1)))
	if err == nil || !slices.Contains(strings.Fields(err.Error()), "...") || len(err.Error()) > 400 {
		t.Errorf("got %.1000v", err)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, nodes := range []int{200, 2000, desc.MaxNodes} {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			src := chain(nodes)
			for b.Loop() {
				parse(b, src)
			}
		})
	}
}
