// Package cost counts the work of forward and of reverse mode, by the theorems of Gégout, Girau and
// Rossi, "Generic Back-Propagation in Arbitrary FeedForward Neural Networks" (ICANNGA 1995).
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
	Mode    desc.Mode `json:"mode"` // the description's, or else the cheaper
}

// Cheaper is the mode of the lower cost. A tie goes to reverse.
func (c Choice) Cheaper() desc.Mode {
	if c.Forward.Cmp(c.Reverse) < 0 {
		return desc.Forward
	}
	return desc.Reverse
}

// Ratio is the forward cost over the reverse cost. It is 1 if both are zero.
func (c Choice) Ratio() float64 {
	if c.Forward.Cmp(c.Reverse) == 0 {
		return 1
	}
	forward, _ := c.Forward.Float64()
	reverse, _ := c.Reverse.Float64()
	return forward / reverse
}

// Of counts the costs of d.
func Of(d *desc.Description) Costs {
	choose := func(forward, reverse *big.Int) Choice {
		c := Choice{Forward: forward, Reverse: reverse, Mode: d.Mode}
		if c.Mode != desc.Forward && c.Mode != desc.Reverse {
			c.Mode = c.Cheaper()
		}
		return c
	}
	groups := group(d)
	w := analyse(groups, func(g *neurons) int64 { return g.weights })
	x := analyse(groups, func(g *neurons) int64 { return g.inputs })
	return Costs{
		JacobianW: choose(w.forwardJacobian(), w.reverseJacobian()),
		JacobianX: choose(x.forwardJacobian(), x.reverseJacobian()),
		Gradient:  choose(w.forwardGradient(), w.reverseGradient()),
	}
}

// forwardJacobian is Theorem 5.1. Its sum over the ancestors l of j is taken inside the sum over
// the predecessors k, where it becomes the number of weights at or before k.
func (a *analysis) forwardJacobian() *big.Int {
	return a.sum(func(j *neurons) int64 {
		products := a.over(j.predecessors, func(k *neurons) int64 {
			return 2 * k.size * (a.weights(k) + a.weightsBefore[k.id])
		})
		return j.size * (products - a.weightsBefore[j.id])
	})
}

// reverseJacobian is Theorem 5.2 with the term [k ∈ S(l)]. Its sum over the outputs k is taken
// innermost, where it becomes the number of output values behind a neuron.
func (a *analysis) reverseJacobian() *big.Int {
	return a.sum(func(l *neurons) int64 {
		behind := a.outputsBehind[l.id]
		products := a.over(l.successors, func(j *neurons) int64 {
			return j.outputs() + 2*j.size*a.outputsBehind[j.id]
		})
		return behind*a.weights(l)*(2*l.size-1) + l.size*(products-behind)
	})
}

// forwardGradient multiplies the loss's own derivative by the whole Jacobian.
func (a *analysis) forwardGradient() *big.Int {
	outputs := a.sum((*neurons).outputs).Int64()
	product := a.sum(func(l *neurons) int64 { return a.weights(l) * (2*outputs - 1) })
	return product.Add(product, a.forwardJacobian())
}

// reverseGradient is Theorem 6.2 for an output function of size 1.
func (a *analysis) reverseGradient() *big.Int {
	return a.sum(func(l *neurons) int64 {
		products := a.over(l.successors, func(j *neurons) int64 { return 2 * j.size })
		if !l.isOutput {
			products--
		}
		return a.weights(l)*(2*l.size-1) + l.size*products
	})
}
