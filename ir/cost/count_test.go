package cost_test

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// This file is the oracle. It builds every neuron, runs the two algorithms on the shapes of their
// matrices, and counts each multiplication and addition.

type neuron struct {
	size, weights int64
	reads         []*neuron
	isOutput      bool
}

// expand lists the neurons that lie between a weight and an output, each after those that it reads.
func expand(d *desc.Description, inInput bool) (all []*neuron) {
	giver := map[*desc.Node][]*neuron{} // of each value
	add := func(size, weights int, reads []*neuron) *neuron {
		n := &neuron{size: int64(size), weights: int64(weights)}
		for _, source := range reads {
			if slices.Contains(all, source) && !slices.Contains(n.reads, source) {
				n.reads = append(n.reads, source)
			}
		}
		if weights > 0 || len(n.reads) > 0 {
			all = append(all, n)
		}
		return n
	}
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		weights := n.NumTrainable()
		if inInput {
			weights = 0
			if n.Kind == desc.Input {
				weights = n.Size
			}
		}
		var reads []*neuron
		for _, from := range n.From {
			reads = append(reads, giver[from.Node][from.Start:from.End]...)
		}
		if n.Kind == desc.LayerNorm || n.Kind == desc.Formula && !n.ElementWise {
			giver[n] = slices.Repeat([]*neuron{add(n.Size, weights, reads)}, n.Size)
			continue
		}
		for i := range n.Size {
			if n.Kind == desc.Formula {
				reads = nil
				for _, from := range n.From {
					reads = append(reads, giver[from.Node][i])
				}
			}
			giver[n] = append(giver[n], add(1, weights/n.Size, reads))
		}
		if n.Activation == desc.Softmax {
			giver[n] = slices.Repeat([]*neuron{add(n.Size, 0, giver[n])}, n.Size)
		}
	}
	needed := map[*neuron]bool{}
	for _, output := range d.Outputs {
		for _, n := range giver[output] {
			n.isOutput, needed[n] = true, true
		}
	}
	for _, n := range slices.Backward(all) {
		for _, source := range n.reads {
			needed[source] = needed[source] || needed[n]
		}
	}
	return slices.DeleteFunc(all, func(n *neuron) bool { return !needed[n] })
}

// product is the work of multiplying a rows × inner matrix by an inner × columns one.
func product(rows, inner, columns int64) int64 { return rows * columns * (2*inner - 1) }

// countForward carries the derivative in each neuron's weights to the outputs.
func countForward(all []*neuron) (work int64) {
	for _, l := range all {
		hasBlock := map[*neuron]bool{l: true}
		for _, j := range all {
			for _, k := range j.reads {
				if !hasBlock[k] {
					continue
				}
				work += product(j.size, k.size, l.weights)
				if hasBlock[j] {
					work += j.size * l.weights
				}
				hasBlock[j] = true
			}
		}
	}
	return work
}

// countBackward carries so many rows back from the neurons that have a block. That of start is the
// identity, by which nothing is multiplied.
func countBackward(all []*neuron, rows int64, start *neuron, hasBlock map[*neuron]bool) (work int64) {
	for _, j := range slices.Backward(all) {
		if !hasBlock[j] {
			continue
		}
		if j != start {
			work += product(rows, j.size, j.weights)
		}
		for _, l := range j.reads {
			if j != start {
				work += product(rows, j.size, l.size)
			}
			if hasBlock[l] {
				work += rows * l.size
			}
			hasBlock[l] = true
		}
	}
	return work
}

func countJacobian(all []*neuron) [2]int64 {
	var reverse int64
	for _, k := range all {
		if k.isOutput {
			reverse += countBackward(all, k.size, k, map[*neuron]bool{k: true})
		}
	}
	return [2]int64{countForward(all), reverse}
}

func countGradient(all []*neuron) [2]int64 {
	var weights, outputs int64
	hasBlock := map[*neuron]bool{}
	for _, n := range all {
		weights += n.weights
		if n.isOutput {
			outputs += n.size
			hasBlock[n] = true
		}
	}
	return [2]int64{countForward(all) + product(1, outputs, weights), countBackward(all, 1, nil, hasBlock)}
}
