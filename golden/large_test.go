package golden

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/generate"
)

// chainUser sets every weight to 1, so that each node adds 1 to its input.
const chainUser = `package main

import (
	"fmt"
	"testing"

	"golden/chain"
)

func main() {
	w := new(chain.Weights)
	for _, t := range chain.Tensors {
		w[t.Offset] = 1
	}
	var y chain.Output
	allocations := testing.AllocsPerRun(1, func() { w.Forward(&y, &chain.Input{3}) })
	fmt.Println(y[0], allocations)
}
`

func TestTwoThousandNodesBuildAndAllocateNothing(t *testing.T) {
	text := []byte("generate = 'forward'\ninput = [{ name = 'n0', size = 1 }]\n")
	for i := range 2000 {
		text = fmt.Appendf(text, "node.n%d = { from = 'n%d', units = 1, activation = 'relu' }\n", i+1, i)
	}
	m := newModule(t)
	m.write(t, "chain.toml", text)
	m.write(t, "main.go", []byte(chainUser))
	m.generate(t, generate.Request{Path: filepath.Join(m.dir, "chain.toml"), Package: "chain"})
	if got, want := runGo(t, m.dir, nil, "run", "."), "2003 0\n"; got != want {
		t.Errorf("the output and the allocations are %q, want %q", got, want)
	}
}
