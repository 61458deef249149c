package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// A family is networks of one build. Its first size is the input's, and its last the output's.
type family struct {
	name  string
	nodes func(sizes []int) string
	sizes [][]int
}

var families = []family{
	{"fan-in", perceptron, [][]int{
		{8, 8, 1}, {16, 32, 1}, {64, 32, 2}, {128, 64, 4}, {32, 64, 64, 1}, {16, 64, 64, 4}, {200, 45, 20, 3}, {784, 128, 10},
		{64, 32, 32, 2}, {100, 50, 25, 5},
	}},
	{"fan-out", perceptron, [][]int{
		{1, 8, 8}, {1, 32, 16}, {2, 32, 64}, {4, 64, 128}, {1, 64, 64, 32}, {4, 64, 64, 16}, {3, 20, 45, 75}, {2, 4, 8, 150},
	}},
	{"level", perceptron, [][]int{
		{4, 8, 3}, {8, 16, 8}, {12, 32, 32, 12}, {6, 16, 16, 16, 16, 6},
	}},
	{"bottleneck", perceptron, [][]int{
		{2, 4, 2, 64}, {32, 2, 32}, {16, 32, 2, 32, 16}, {64, 16, 4, 16, 64}, {2, 32, 1, 48}, {1, 2, 2, 32, 32}, {48, 3, 24, 2}, {3, 2, 16, 16, 100},
	}},
	{"skip", skipping, [][]int{
		{32, 16, 16, 1}, {2, 16, 16, 32}, {24, 32, 32, 32, 3}, {3, 32, 32, 32, 24}, {8, 12, 12, 8},
	}},
	{"residual", residual, [][]int{
		{24, 32, 2}, {2, 32, 24}, {6, 16, 6},
	}},
	{"rbf", bumps(desc.RBF), [][]int{
		{16, 32, 1}, {1, 32, 16}, {32, 64, 4}, {2, 50, 40}, {4, 20, 4}, {12, 16, 16, 2}, {2, 8, 16, 48},
	}},
	{"wavelet", bumps(desc.Wavelet), [][]int{
		{8, 16, 1}, {1, 24, 12}, {2, 16, 16, 20},
	}},
	{"softmax", classifier, [][]int{
		{64, 32, 10}, {2, 16, 16, 20},
	}},
}

func (f family) networks() (networks []*desc.Description, err error) {
	for _, sizes := range f.sizes {
		var spelled []string
		for _, size := range sizes {
			spelled = append(spelled, strconv.Itoa(size))
		}
		src := fmt.Sprintf("generate = ['jacobian_x', 'jacobian_w']\n[[input]]\nname = 'n0'\nsize = %d\n%s", sizes[0], f.nodes(sizes))
		d, err := desc.Parse(f.name+" "+strings.Join(spelled, "-"), []byte(src))
		if err != nil {
			return nil, err
		}
		networks = append(networks, d)
	}
	return networks, nil
}

// layers writes a node nI for each size but the first. keys gives what it has besides its units.
func layers(sizes []int, keys func(i int) string) string {
	var b strings.Builder
	for i := 1; i < len(sizes); i++ {
		fmt.Fprintf(&b, "[node.n%d]\nunits = %d\n%s\n", i, sizes[i], keys(i))
	}
	return b.String()
}

func fromPrevious(i int) string { return fmt.Sprintf("from = 'n%d'\n", i-1) }

func tanhIfHidden(i int, sizes []int) string {
	if i == len(sizes)-1 {
		return ""
	}
	return "activation = 'tanh'"
}

func perceptron(sizes []int) string {
	return layers(sizes, func(i int) string { return fromPrevious(i) + tanhIfHidden(i, sizes) })
}

func classifier(sizes []int) string { return perceptron(sizes) + "activation = 'softmax'" }

// skipping links each layer to the two before it.
func skipping(sizes []int) string {
	return layers(sizes, func(i int) string {
		if i == 1 {
			return fromPrevious(i) + tanhIfHidden(i, sizes)
		}
		return fmt.Sprintf("from = ['n%d', 'n%d']\n", i-1, i-2) + tanhIfHidden(i, sizes)
	})
}

// residual has one normalised residual block of the middle size.
func residual(sizes []int) string {
	return fmt.Sprintf(`[node]
embed = { from = "n0", units = %d }
norm = { kind = "layernorm", from = "embed" }
branch = { from = "norm", units = %[1]d, activation = "silu" }
block = { kind = "formula", value = "embed + branch" }
head = { from = "block", units = %d }`, sizes[1], sizes[2])
}

// bumps is a perceptron whose first layer is of another kind.
func bumps(kind desc.Kind) func([]int) string {
	return func(sizes []int) string {
		return layers(sizes, func(i int) string {
			if i == 1 {
				return fromPrevious(i) + fmt.Sprintf("kind = %q", kind)
			}
			return fromPrevious(i) + tanhIfHidden(i, sizes)
		})
	}
}
