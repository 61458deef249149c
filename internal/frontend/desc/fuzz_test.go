package desc_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// placed matches a fault with its line, a line of a caret, or the count of further faults.
var placed = regexp.MustCompile(`^(net\.toml:[1-9]\d*: |    |net\.toml: and \d+ more)`)

// requireSound checks that src is either refused with a line for each fault, or gives a package that compiles.
func requireSound(t *testing.T, src []byte) {
	t.Helper()
	d, err := desc.Parse("net.toml", src)
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			if !placed.MatchString(line) || strings.Contains(line, "%!") && !strings.Contains(string(src), "%") {
				t.Errorf("a malformed fault: %s", line)
			}
		}
		return
	}
	requireRoundTrip(t, d)
	files, err := generate.Files(d, nil, "model")
	if err != nil {
		t.Fatal(err)
	}
	requireCompiles(t, files)
}

func FuzzParse(f *testing.F) {
	f.Add(everything(f).Source)
	f.Add(layers(f).Source)
	for _, archive := range faultyArchives(f) {
		f.Add(archive.Files[0].Data)
	}
	for seed := range uint64(3) {
		f.Add(randnet.Options{MaxNodes: 3}.New(seed).Source)
	}
	f.Fuzz(requireSound)
}

// FuzzFormula spends its time on formulas, which few changes to a whole file reach.
func FuzzFormula(f *testing.F) {
	f.Add("a * (1 - exp(-a*x)) + sum(matvec(m, x) * k)", "sum(abs(output - target))")
	f.Add("concat(softmax(x[1:]), pow(a, x), 0/0, -pi)", "1")
	f.Add("matmul(transpose(m), reshape(x[::-2], -1, 1)) * where(x > a, grad(norm(x), x), amax(m, axis=0))", "sum(y.m) * output[-1]")
	f.Add("take(pad(cumsum(m, axis=0), [[1, 2]], mode='reflect'), k, axis=1) + einsum('ij,kj->ik', m, m)", "logsumexp(output)")
	f.Add("2", "dot(target, log_softmax(output)) / 0")
	f.Fuzz(func(t *testing.T, value, loss string) {
		requireSound(t, []byte("generate = ['forward', 'gradient', 'jacobian_x', 'jacobian_w', 'jvp', 'vjp']\n"+oneInput+
			"[node.y]\nkind = 'formula'\nvalue = '"+value+"'\nparams = { a = 1, k = [1, 2], m = { shape = [2, 3] } }\n"+
			"[loss]\nkind = 'formula'\nvalue = '"+loss+"'"))
	})
}
