package cost

import (
	"math/big"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// covers reports whether d meets the theorems' assumptions: each node is a vector that has weights
// of its own and depends only on what it reads.
func covers(d *desc.Description) bool {
	if d.HasState() || len(d.Loss.Shared) > 0 {
		return false
	}
	return !slices.ContainsFunc(d.Nodes, func(n *desc.Node) bool {
		irregular := slices.ContainsFunc(n.From, func(s desc.Slice) bool { return s.Value != nil })
		if irregular || len(n.Shape) > 1 || n.Like != nil || len(n.Shared) > 0 {
			return true
		}
		if n.Kind == desc.Formula {
			return !isOfVectors(n.Value) || len(n.Value.Variables()) > 0
		}
		return !slices.Contains([]desc.Kind{desc.Dense, desc.RBF, desc.Wavelet, desc.LayerNorm}, n.Kind)
	})
}

// isOfVectors reports whether the only matrices in e are named in calls of matvec.
func isOfVectors(e *formula.Expr) bool {
	args := e.Args
	if e.Form == formula.Call && e.Name == "matvec" && args[0].Form == formula.Ref {
		args = args[1:]
	}
	return len(e.Shape) == 1 && !slices.ContainsFunc(args, func(arg *formula.Expr) bool { return !isOfVectors(arg) })
}

// byTheorems counts for a description that they cover.
type byTheorems struct {
	d      *desc.Description
	groups grouping
	w      *analysis
}

func newByTheorems(d *desc.Description) byTheorems {
	groups := group(d)
	return byTheorems{d, groups, analyse(groups.all, func(g *neurons) int64 { return g.weights }, groups.valuesOf(d.Outputs))}
}

func (t byTheorems) between(sources, results []*desc.Node) *analysis {
	return analyse(t.groups.all, t.groups.valuesOf(sources), t.groups.valuesOf(results))
}

func (t byTheorems) pure(p desc.Product) (forward, reverse *big.Int) {
	switch p {
	case desc.GenGradient:
		return t.w.forwardGradient(), t.w.reverseGradient()
	case desc.GenJacobianW:
		return t.w.forwardJacobian(), t.w.reverseJacobian()
	}
	x := t.between(t.d.Inputs, t.d.Outputs)
	return x.forwardJacobian(), x.reverseJacobian()
}

func (t byTheorems) mixed(cut []*desc.Node) *big.Int {
	product := times(int64(t.d.NumOutputs())*int64(t.d.NumInputs()), 2*int64(Cut(cut).Width())-1)
	return plus(plus(t.between(t.d.Inputs, cut).reverseJacobian(), t.between(cut, t.d.Outputs).forwardJacobian()), product)
}

// forwardJacobian is Theorem 5.1. Its sum over the ancestors l of j is taken inside the sum over
// the predecessors k, where it becomes the number of weights at or before k.
func (a *analysis) forwardJacobian() *big.Int {
	return a.sum(func(j *neurons) *big.Int {
		products := a.over(j.predecessors, func(k *neurons) int64 {
			return 2 * k.size * (a.weights(k) + a.weightsBefore[k.id])
		})
		return times(j.size, products-a.weightsBefore[j.id])
	})
}

// reverseJacobian is Theorem 5.2 with the term [k ∈ S(l)]. Its sum over the outputs k is taken
// innermost, where it becomes the number of output values behind a neuron.
func (a *analysis) reverseJacobian() *big.Int {
	return a.sum(func(l *neurons) *big.Int {
		behind := a.outputsBehind[l.id]
		products := a.over(l.successors, func(j *neurons) int64 {
			return a.outputs(j) + 2*j.size*a.outputsBehind[j.id]
		})
		return plus(times(behind*a.weights(l), 2*l.size-1), times(l.size, products-behind))
	})
}

// forwardGradient multiplies the loss's own derivative by the whole Jacobian.
func (a *analysis) forwardGradient() *big.Int {
	outputs := a.sum(func(l *neurons) *big.Int { return big.NewInt(a.outputs(l)) }).Int64()
	product := a.sum(func(l *neurons) *big.Int { return times(a.weights(l), 2*outputs-1) })
	return plus(product, a.forwardJacobian())
}

// reverseGradient is Theorem 6.2 for an output function of size 1.
func (a *analysis) reverseGradient() *big.Int {
	return a.sum(func(l *neurons) *big.Int {
		products := a.over(l.successors, func(j *neurons) int64 { return 2 * j.size })
		if a.outputs(l) == 0 {
			products--
		}
		return plus(times(a.weights(l), 2*l.size-1), times(l.size, products))
	})
}
