package desc

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// squashes gives the function that makes probabilities for each cross-entropy.
var squashes = map[LossKind]Activation{CrossEntropy: Softmax, BinaryCrossEntropy: Sigmoid}

// GivesLogits reports whether the outputs become probabilities only by the loss's softmax or sigmoid.
func (d *Description) GivesLogits() bool {
	squash, ok := squashes[d.Loss.Kind]
	return ok && !d.Outputs[0].endsIn(squash)
}

// Squashed returns d or, if that gives logits, a copy which gives their probabilities.
func (d *Description) Squashed() *Description {
	if !d.GivesLogits() {
		return d
	}
	squashed := *d
	squashed.Loss.Squashes = true
	return &squashed
}

// MayGiveLogits reports whether d names no loss, and ends in a linear layer.
func (d *Description) MayGiveLogits() bool {
	return d.Loss.Kind == SSE && !d.Loss.ChoseSSE && canBeLogits(d.Outputs, CrossEntropy) && d.Outputs[0].readsOut(map[*Node]bool{})
}

// TakeAsLogits gives d the cross-entropy that suits its labels, if it may give logits.
func (d *Description) TakeAsLogits() {
	if !d.MayGiveLogits() {
		return
	}
	d.Loss.Kind = CrossEntropy
	if d.NumOutputs() == 1 {
		d.Loss.Kind = BinaryCrossEntropy
	}
}

func (n *Node) endsIn(last Activation) bool {
	if n.Kind == Formula {
		return n.Value != nil && n.Value.Form == formula.Call && n.Value.Name == string(last)
	}
	return n.Activation == last && !n.Kind.Recurrent()
}

// canBeLogits asks of a softmax that its axis be beyond doubt.
func canBeLogits(outputs []*Node, loss LossKind) bool {
	if loss == CrossEntropy && (len(outputs) != 1 || !slices.Contains(outputs[0].Shape, outputs[0].Shape.Count())) {
		return false
	}
	return !slices.ContainsFunc(outputs, func(n *Node) bool { return n.Standardize || !math.IsInf(n.Reach().Low, -1) })
}

// readsOut tells a layer's weighted sums from a user's own formula of the inputs, which may well be a chance.
func (n *Node) readsOut(visited map[*Node]bool) bool {
	if n.Kind != Formula && n.Kind != Pool {
		return n.Kind != Input && n.Kind != State
	}
	visited[n] = true
	if n.Kind == Formula {
		for part := range n.Value.All() {
			if part.Form == formula.Call && slices.Contains([]string{"matmul", "matvec", "dot", "einsum"}, part.Name) {
				return true
			}
		}
	}
	return slices.ContainsFunc(n.From, func(s Slice) bool { return !visited[s.Node] && s.Node.readsOut(visited) })
}
