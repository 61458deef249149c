// Fanout times JacobianX of a network with few inputs and many outputs: in forward mode,
// which nngen chooses for it, and in reverse mode, which back-propagation would use.
package main

import (
	"fmt"
	"time"

	"github.com/nngen-go/nngen/examples/fanout/chosen"
	"github.com/nngen-go/nngen/examples/fanout/reverse"
)

//go:generate go tool nngen gen shape.toml -o chosen
//go:generate go tool nngen gen shape.toml -o reverse --mode reverse

type jacobian = [chosen.NumOutputs]chosen.Input

// model is the Weights of either package.
type model interface {
	JacobianX(j *jacobian, y *chosen.Output, x *chosen.Input)
}

func main() {
	fast, slow := timeCall(chosen.New(1)), timeCall(reverse.New(1))
	fmt.Println("JacobianX of 2-32-32-64 on", chosen.Backend())
	fmt.Printf("forward mode, as chosen: %6d ns\n", fast.Nanoseconds())
	fmt.Printf("reverse mode, as forced: %6d ns, %.1f times as long\n", slow.Nanoseconds(), float64(slow)/float64(fast))
}

// timeCall takes the best of several rounds, since a busy machine only ever adds time.
func timeCall(m model) time.Duration {
	const rounds, calls = 20, 2000
	j, y, x := new(jacobian), new(chosen.Output), &chosen.Input{0.3, -0.7}
	best := time.Hour
	for range rounds {
		start := time.Now()
		for range calls {
			m.JacobianX(j, y, x)
		}
		best = min(best, time.Since(start)/calls)
	}
	return best
}
