package vector_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/vector"
	"github.com/nngen-go/nngen/emit/internal/vector/neon"
	"github.com/nngen-go/nngen/emit/internal/vector/x86"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// These tests hold the form of the assembly. Those of the emit package run it.

var (
	avx2    = x86.Target{ElementBytes: 4}
	targets = map[string]vector.Target{"avx2": avx2, "avx512": x86.Target{Wide: true, ElementBytes: 4}, "neon": neon.Target{ElementBytes: 4}}
)

// forward is the assembly of the first function of a network with one node.
func forward(t *testing.T, target vector.Target, shape, keys string) string {
	t.Helper()
	if !strings.Contains(keys, "formula") {
		keys += ", from = 'x'"
	}
	d, err := desc.Parse("net.toml", fmt.Appendf(nil, "generate = ['forward']\ninput = [{ name = 'x', shape = %s }]\nnode.y = { %s }", shape, keys))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := schedule.Build(d, nil)
	if err != nil {
		t.Fatal(err)
	}
	r := routine.Routine{Name: "f", Program: plan.Functions[0].Program, Params: []routine.Param{{Name: "w"}}}
	for _, p := range plan.Functions[0].Params {
		r.Params = append(r.Params, routine.Param{Name: p.Name})
	}
	file := vector.NewFile(target, vector.Options{Names: routine.NewNames([]routine.Routine{r}, false)})
	file.Add("f", r)
	return string(file.Bytes())
}

var (
	innerLoop = regexp.MustCompile(`terms\d+:\n((?:\t.*\n)*?\t(?:JNZ|BNE) terms\d+\n)`)
	fused     = regexp.MustCompile(`VFMADD|VFMLA`)
	inFrame   = regexp.MustCompile(`\(R14\)|\(R12\)`)
)

// With -v it prints the counts of docs/performance.md.
func TestInnerLoopsAreMostlyMultiplyAdds(t *testing.T) {
	for _, c := range []struct{ name, shape, keys string }{
		{"rows", "[96, 128]", "rowwise = true, units = 64"},
		{"few rows of a large matrix", "[20, 128]", "rowwise = true, units = 128"},
		{"convolution", "[32, 25, 25]", "kind = 'conv', channels = 64, kernel = 3, stride = 2"},
	} {
		for name, target := range targets {
			loop := innerLoop.FindStringSubmatch(forward(t, target, c.shape, c.keys))[1]
			all, useful := strings.Count(loop, "\n"), len(fused.FindAllString(loop, -1))
			t.Logf("%s on %s: %d multiply-adds in %d instructions", c.name, name, useful, all)
			if 2*useful < all || inFrame.MatchString(loop) {
				t.Errorf("%s on %s wastes instructions or spills:\n%s", c.name, name, loop)
			}
		}
	}
}

func TestPanelsAreWholeLines(t *testing.T) {
	loop := innerLoop.FindStringSubmatch(forward(t, avx2, "[640]", "units = 512"))[1]
	if lines := strings.Count(loop, "PREFETCH"); len(fused.FindAllString(loop, -1)) != 2*lines {
		t.Errorf("each of %d lines should fill two registers in\n%s", lines, loop)
	}
}

func TestSourceDoesNotGrowWithSizes(t *testing.T) {
	for _, c := range [][3]string{
		{"[4, 50, 50]", "[4, 242, 242]", "kind = 'conv', channels = 16, kernel = 3"},
		{"[24, 8]", "[2400, 8]", "kind = 'gru', units = 16"},
	} {
		short, long := forward(t, avx2, c[0], c[2]), forward(t, avx2, c[1], c[2])
		if len(long) > 2*len(short) {
			t.Errorf("%s has %d bytes for %s and %d for %s", c[2], len(short), c[0], len(long), c[1])
		}
	}
}

func TestASmallNetworkIsOneBlock(t *testing.T) {
	for name, target := range targets {
		if text := forward(t, target, "[4]", "units = 3, activation = 'softmax'"); strings.Contains(text, "CALL") || strings.Contains(text, ":\n") {
			t.Errorf("%s has calls or loops:\n%s", name, text)
		}
	}
}

func TestASmallNetworkNeedsNoFrame(t *testing.T) {
	for name, target := range targets {
		if text := forward(t, target, "[4]", "units = 8, activation = 'tanh'"); !strings.Contains(text, "NOSPLIT, $0-") || inFrame.MatchString(text) {
			t.Errorf("%s has a frame:\n%s", name, text)
		}
	}
}

func TestTheTilesOfAPanelShareTheFetchingOfTheNext(t *testing.T) {
	for _, name := range []string{"avx2", "avx512"} {
		loop := innerLoop.FindStringSubmatch(forward(t, targets[name], "[48, 384]", "rowwise = true, units = 384"))[1]
		if near, far := strings.Count(loop, "PREFETCHT0"), strings.Count(loop, "PREFETCHT1"); far == 0 || near != 4*far {
			t.Errorf("%s asks for %d lines of its own panel, and %d of the next, in\n%s", name, near, far, loop)
		}
	}
}

func TestADepthwiseWindowLoadsItsImageOnce(t *testing.T) {
	text := forward(t, avx2, "[64, 24, 24]", "kind = 'conv', channels = 64, groups = 64, kernel = 5")
	loop := innerLoop.FindStringSubmatch(text)[1]
	loads := strings.Count(loop, "(") - strings.Count(loop, "PREFETCH")
	if useful := len(fused.FindAllString(loop, -1)); 3*loads > 2*useful {
		t.Errorf("%d multiply-adds have %d loads in\n%s", useful, loads, loop)
	}
}

func TestOnlyWhatLeavesTheCacheIsPrefetched(t *testing.T) {
	for _, c := range []struct {
		target, shape, keys string
		want                bool
	}{
		{"avx2", "[32]", "units = 128", false},
		{"avx2", "[640]", "units = 128", true},
		{"avx512", "[640]", "units = 128", false},
		{"avx2", "[48, 160]", "rowwise = true, units = 96", false},
		{"avx2", "[48, 640]", "rowwise = true, units = 128", true},
		{"avx512", "[48, 640]", "rowwise = true, units = 128", true},
		{"avx2", "[100]", "kind = 'formula', value = '2 * x'", false},
		{"avx2", "[10000]", "kind = 'formula', value = '2 * x'", true},
	} {
		if got := strings.Contains(forward(t, targets[c.target], c.shape, c.keys), "PREFETCH"); got != c.want {
			t.Errorf("prefetching is %v for %v", got, c)
		}
	}
}
