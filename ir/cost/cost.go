// Package cost counts the work of forward, reverse and mixed mode, and chooses among them.
// Where they apply, it counts by the theorems of Gégout, Girau and Rossi, "Generic Back-Propagation
// in Arbitrary FeedForward Neural Networks" (ICANNGA 1995), and elsewhere on the differentiated graph.
// docs/modes.md gives the formulas and their notation.
package cost

import (
	"iter"
	"math/big"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Costs holds the choice of mode for each derivative.
type Costs struct {
	JacobianW Choice `json:"jacobian_w"`
	JacobianX Choice `json:"jacobian_x"`
	Gradient  Choice `json:"gradient"`
}

// All yields each choice with the product that it is for.
func (c Costs) All() iter.Seq2[desc.Product, Choice] {
	return func(yield func(desc.Product, Choice) bool) {
		_ = yield(desc.GenGradient, c.Gradient) && yield(desc.GenJacobianX, c.JacobianX) && yield(desc.GenJacobianW, c.JacobianW)
	}
}

// Choice gives the multiplications and additions that chain the neurons' own derivatives together
// in each mode, and the mode to use.
type Choice struct {
	Forward *big.Int  `json:"forward"`
	Reverse *big.Int  `json:"reverse"`
	Mode    desc.Mode `json:"mode"` // forward or reverse: the description's, or else the cheaper

	Counted  Method    `json:"counted"`
	Mixed    *big.Int  `json:"mixed,omitempty"` // nil if there is no Cut
	Cut      Cut       `json:"cut,omitempty"`
	Compiled desc.Mode `json:"compiled"` // Mode, or mixed
}

// Method is a way to count.
type Method string

// The methods.
const (
	Theorems Method = "theorems"
	Graph    Method = "graph"
	None     Method = "none" // the theorems do not apply, and the product is not generated
)

// Cheaper is the mode of the lower cost. A tie goes to reverse.
func (c Choice) Cheaper() desc.Mode {
	if c.Forward.Cmp(c.Reverse) < 0 {
		return desc.Forward
	}
	return desc.Reverse
}

// Ratio is the forward cost over the reverse cost. It is 1 if both are zero.
func (c Choice) Ratio() float64 { return ratio(c.Forward, c.Reverse) }

// Saving is the cheaper pure mode's cost over that of mixed mode, which must have a cut.
func (c Choice) Saving() float64 { return min(ratio(c.Forward, c.Mixed), ratio(c.Reverse, c.Mixed)) }

func ratio(a, b *big.Int) float64 {
	if a.Cmp(b) == 0 {
		return 1
	}
	x, _ := a.Float64()
	y, _ := b.Float64()
	return x / y
}

// counter is a Method for one description.
type counter interface {
	pure(desc.Product) (forward, reverse *big.Int)
	// mixed counts the input Jacobian through a cut.
	mixed(cut []*desc.Node) *big.Int
}

// Of counts the costs of d. Counting on the graph takes time, so there a product that d does not
// generate is left at zero.
func Of(d *desc.Description) Costs {
	var count counter = byGraph{d}
	method := Graph
	if covers(d) {
		count, method = newByTheorems(d), Theorems
	}
	choose := func(p desc.Product, wanted bool) Choice {
		c := Choice{Forward: new(big.Int), Reverse: new(big.Int), Mode: d.Mode, Counted: method}
		if wanted = wanted || method == Theorems; wanted {
			c.Forward, c.Reverse = count.pure(p)
		} else {
			c.Counted = None
		}
		if c.Mode != desc.Forward && c.Mode != desc.Reverse {
			c.Mode = c.Cheaper()
		}
		c.Compiled = c.Mode
		if wanted && p == desc.GenJacobianX && !d.HasState() {
			c.considerMixed(d, count)
		}
		return c
	}
	return Costs{
		JacobianW: choose(desc.GenJacobianW, d.Generates(desc.GenJacobianW)),
		JacobianX: choose(desc.GenJacobianX, d.Generates(desc.GenJacobianX) || d.Generates(desc.GenJacobianXBatch)),
		Gradient:  choose(desc.GenGradient, d.Generates(desc.GenGradient)),
	}
}

func (c *Choice) considerMixed(d *desc.Description, count counter) {
	cut := bestCut(d)
	if cut == nil || cut.isBypassed(d) {
		return
	}
	c.Mixed, c.Cut = count.mixed(cut), cut
	if cheapest := c.Mixed.Cmp(c.Forward) < 0 && c.Mixed.Cmp(c.Reverse) < 0; d.Mode == desc.Mixed || d.Mode == desc.Auto && cheapest {
		c.Compiled = desc.Mixed
	}
}
