package randnet

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Images returns a stack of convolutions, pools and choices, with about as many channels as people give them.
// The networks of New are small enough for an oracle, and so their tiles seldom fill the registers. These do.
func Images(seed uint64) *desc.Description {
	b := &builder{Rand: rand.New(rand.NewPCG(seed, 2))}
	var text strings.Builder
	side := 12 + b.IntN(30)
	fmt.Fprintf(&text, "precision = %q\n", pick(b, desc.Float32, desc.Float32, desc.Float64))
	fmt.Fprintf(&text, "input = [{ name = 'n0', shape = [%d, %d, %d] }]\n", pick(b, 1, 3, 16), side, side+b.IntN(3))
	layers := 2 + b.IntN(3)
	for i := range layers {
		keys := fmt.Sprintf("kind = 'conv', from = 'n%d', channels = %d, kernel = %d, padding = 'same', activation = %q",
			i, pick(b, 8, 16, 24, 32, 48, 64, 96), pick(b, 1, 3, 3, 5), pick(b, "relu", "relu", "relu6", "leaky_relu", b.activation()))
		if i > 0 && !b.oneIn(3) {
			keys = fmt.Sprintf("kind = 'pool', from = 'n%d', by = %q, kernel = %d, stride = %d, padding = 1",
				i, pick(b, desc.Poolings...), pick(b, 2, 3, 3), pick(b, 1, 2, 2))
		} else if i > 0 && b.oneIn(3) {
			keys = fmt.Sprintf("kind = 'formula', value = 'n%d * mean(where(n%[1]d > 0.1, n%[1]d, 0.5), axis=%d, keepdims=true)'", i, b.IntN(3))
		}
		fmt.Fprintf(&text, "node.n%d = { %s }\n", i+1, keys)
	}
	fmt.Fprintf(&text, "node.y = { from = 'n%d', units = %d }\n", layers, b.upTo(10))
	d, err := desc.Parse(fmt.Sprintf("images%d.toml", seed), []byte(text.String()))
	if err != nil {
		panic(fmt.Sprintf("randnet wrote a faulty description: %v\n%s", err, &text))
	}
	return d
}
