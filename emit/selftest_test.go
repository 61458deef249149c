package emit_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

var selfTested = map[string]string{
	"everything": `
		generate = ["forward", "gradient", "jacobian_x", "jacobian_w", "jvp", "vjp", "hessian_x", "hvp", "jacobian_x_batch", "vjp_batch", "test"]
		input = [{ name = "x", size = 3, standardize = true }]
		node.h = { from = "x", units = 5, activation = "tanh" }
		node.y = { from = "h", units = 2 }`,
	"ids": `
		generate = ["forward", "test"]
		precision = "float64"
		backends = ["avx2", "neon"]
		input = [{ name = "x", size = 4 }]
		node.e = { kind = "embedding", from = "x[1:3]", count = 9, units = 3 }
		node.root = { kind = "formula", value = "sqrt(x)" }
		node.y = { from = ["e", "root"], units = 2 }`,
	"stream": `
		generate = ["forward", "gradient", "test"]
		window = 4
		backends = ["avx512", "neon"]
		input = [{ name = "x", size = 3 }]
		node.y = { kind = "gru", from = "x", units = 5, stream = true }`,
	"sized": `
		generate = ["forward", "gradient", "vjp", "test"]
		sizes = { n = { max = 20 }, m = { min = 2, max = 8, multiple = 2 } }
		input = [{ name = "ids", shape = ["n"], type = "int32" }, { name = "bytes", shape = ["m"], type = "uint8" }, { name = "x", shape = ["n", 1] }]
		node.e = { kind = "embedding", from = "ids", count = 9, units = 3 }
		node.y = { kind = "formula", value = "tanh(e * x + mean(bytes) / 255)" }`,
	"portable": `
		generate = ["forward", "test"]
		backends = []
		input = [{ name = "x", size = 3 }]
		node.y = { from = "x", units = 2 }`,
	"idle": `
		generate = ["test"]
		input = [{ name = "x", size = 3 }]
		node.y = { from = "x", units = 2 }`,
}

func expectText(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is missing from:\n%s", part, output)
		}
	}
}

func TestTheGeneratedTestPassesOrSaysWhyItSkips(t *testing.T) {
	m := newModule(t)
	for pkg, source := range selfTested {
		if pkg == "everything" || pkg == "idle" {
			m.generate(pkg, m.parse(source), nil)
		} else {
			m.generateTrained(pkg, source)
		}
	}
	m.run(nil, "vet", "./...")
	expectText(t, m.run(nil, "test", "-v", "./portable", "./idle"), "has no assembly", "--- SKIP")
	output := m.run(nil, "test", "-v", "./everything", "./ids", "./stream", "./sized")
	if strings.Contains(output, "gives a NaN") {
		t.Errorf("some inputs were not valid:\n%s", output)
	}
	if _, err := exec.LookPath("qemu-aarch64"); err == nil && !testing.Short() {
		output = m.run([]string{"GOARCH=arm64"}, "test", "-v", "-exec=qemu-aarch64", "./stream", "./sized")
		expectText(t, output, "PASS: TestBackendsAgree/Weights.GradientWindow", "PASS: TestBackendsAgree/Step", "PASS: TestBackendsAgree/PredictBatch")
	}
}

func TestTheGeneratedTestCatchesAWrongBackEnd(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("it alters the assembly of AVX2")
	}
	m := newModule(t)
	for _, pkg := range []string{"everything", "sized"} {
		const name = "nn_avx2_amd64.s"
		code := m.generateTrained(pkg, selfTested[pkg])[name]
		m.write(pkg+"/"+name, bytes.ReplaceAll(code, []byte("VFMADD231PS"), []byte("VFNMADD231PS")))
	}
	output, err := m.try(nil, "test", "-v", "./...")
	if strings.Contains(output, "avx2 is left out") {
		t.Skip("needs AVX2")
	}
	if err == nil || strings.Contains(output, "avx512 differs") {
		t.Errorf("got %v:\n%s", err, output)
	}
	expectText(t, output, "avx2 differs from portable Go", "FAIL: TestBackendsAgree/Weights.HVP", "FAIL: TestBackendsAgree/Predict ",
		"FAIL: TestBackendsAgree/PredictInto", "of the sizes [20 8]", "with 131 rows", "of y.Y is")
}

func TestTheGeneratedTestPassesForRandomNetworks(t *testing.T) {
	m := newModule(t)
	for i := range (*numSeeds + 7) / 8 {
		seed := *firstSeed + i
		for kind, d := range map[string]*desc.Description{"fixed": randnet.New(seed), "sized": randnet.Sized(seed)} {
			d.Generate = append(d.Generate, desc.GenTest)
			m.generate(fmt.Sprint(kind, seed), d, nil)
		}
	}
	m.run(nil, "test", "./...")
}
