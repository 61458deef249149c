package quantize

import (
	"math"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Smaller tensors, and shorter sums, would gain too little for what they lose.
const (
	leastWeights = 1024
	leastTerms   = 16
	leastInRow   = 8 // of a table
)

// matrix is a tensor that is multiplied or looked up, and that can have a scale for each output or row.
type matrix struct {
	desc.Tensor
	block      []int // the weights that share a scale
	multiplies bool
	reduced    bool // its levels end at reducedLevel
}

// reducedLevel is the greatest weight at which AVX2 can add two products with bytes in one step, without saturating.
const reducedLevel = 64

// reduce gives the matrices with the reduced range, where that makes a product faster.
func reduce(matrices []matrix) []matrix {
	matrices = slices.Clone(matrices)
	for i, m := range matrices {
		matrices[i].reduced = m.multiplies
	}
	return matrices
}

// matricesOf lists those of d that are worth 8 bits. The first use of a tensor decides which weights share a scale.
func matricesOf(d *desc.Description) (matrices []matrix) {
	uses := map[string]matrix{}
	add := func(t desc.Tensor, multiplies bool, isShared func(axis int) bool) {
		m, seen := uses[t.Name()]
		if !seen {
			m = matrix{Tensor: t, block: slices.Clone(t.Shape)}
			for axis := range m.block {
				if !isShared(axis) {
					m.block[axis] = 1
				}
			}
		}
		m.multiplies = m.multiplies || multiplies
		uses[t.Name()] = m
	}
	for _, n := range d.Nodes {
		layerUses(n, add)
	}
	for _, n := range d.Nodes {
		formulaUses(d, n, add)
	}
	for _, t := range d.Tensors() {
		if m, isUsed := uses[t.Name()]; isUsed && m.isWorthIt(d.Node(t.Node)) {
			matrices = append(matrices, m)
		}
	}
	return matrices
}

// use is told how a tensor is read, and along which axes one output or row of it lies.
type use func(t desc.Tensor, multiplies bool, isShared func(axis int) bool)

func layerUses(n *desc.Node, add use) {
	outputs := 0
	switch n.Kind {
	case desc.Dense, desc.RNN, desc.GRU, desc.LSTM, desc.Attention, desc.Embedding:
	case desc.Conv:
		if n.Sliding.Transposed {
			outputs = 1
		}
	default:
		return
	}
	for _, t := range n.Tensors {
		if strings.Contains(t.Param, "weight") && !n.IsCompanion(t.Param) {
			add(t, n.Kind != desc.Embedding, func(axis int) bool { return axis != outputs })
		}
	}
}

func formulaUses(d *desc.Description, n *desc.Node, add use) {
	if n.Value == nil {
		return
	}
	for call := range n.Value.All() {
		for i, arg := range call.Args {
			isShared := sharedAxes(call, i)
			for ; isShared != nil && arg.Form == formula.Call && arg.Name == "transpose"; arg = arg.Args[0] {
				order, transposed := arg.Settings.Axes, isShared
				isShared = func(axis int) bool { return transposed(slices.Index(order, axis)) }
			}
			if isShared == nil || arg.Form != formula.Ref {
				continue
			}
			owner, param := n, arg.Name
			if node, rest, dotted := strings.Cut(arg.Name, "."); dotted {
				owner, param = d.Node(node), rest
			}
			if t, ok := owner.Tensor(param); ok {
				add(t, call.Name != "take", isShared)
			}
		}
	}
}

// sharedAxes tells which axes of an operand a product sums over, or a row of a table has. It is nil for other calls.
func sharedAxes(call *formula.Expr, operand int) func(axis int) bool {
	switch {
	case call.Form != formula.Call:
	case call.Name == "matmul" || call.Name == "matvec":
		return func(axis int) bool { return axis == len(call.Args[operand].Shape)-1-operand }
	case call.Name == "einsum":
		letters := call.Settings.Letters
		return func(axis int) bool {
			return axis < len(letters[operand]) && strings.IndexByte(letters[len(letters)-1], letters[operand][axis]) < 0
		}
	case call.Name == "take" && operand == 0:
		return func(axis int) bool { return axis != call.Settings.Axis() }
	}
	return nil
}

func (m matrix) isWorthIt(n *desc.Node) bool {
	least := leastInRow
	if m.multiplies {
		least = leastTerms
	}
	isDepthwise := n.Kind == desc.Conv && n.Sliding.Groups > 1 && m.Shape[1] == 1
	_, isNameTaken := n.Tensor(m.Param + desc.ScaleSuffix)
	canStore := m.Quantized == nil && m.Start.Values == nil && m.Bounds == nil && !isNameTaken && !n.Sparse
	return canStore && !isDepthwise && len(m.Shape) > 1 && m.Len() >= leastWeights && shapes.Fixed(m.block...).Size() >= least
}

// areWhole reports whether some weights are ids or counts, or pick among values. Rounding would make those plain wrong.
func areWhole(weights []float64) bool {
	return !slices.ContainsFunc(weights, func(w float64) bool { return w != math.Trunc(w) })
}

func (m matrix) stored() desc.Tensor {
	t := m.Tensor
	t.Type, t.Quantized = desc.Int8, &desc.Quantization{Block: m.block, Dynamic: m.multiplies}
	return t
}

// replace puts some tensors in the place of m.
func (m matrix) replace(d *desc.Description, with ...desc.Tensor) {
	n := d.Node(m.Node)
	i := slices.IndexFunc(n.Tensors, func(t desc.Tensor) bool { return t.Param == m.Param })
	n.Tensors = slices.Replace(n.Tensors, i, i+1, with...)
}

// scaleOf gives the place of the scale of each weight.
func (m matrix) scaleOf(i int) (place int) {
	for axis, stride := len(m.Shape)-1, 1; axis >= 0; axis-- {
		if m.block[axis] == 1 {
			place, stride = place+i%m.Shape[axis]*stride, stride*m.Shape[axis]
		}
		i /= m.Shape[axis]
	}
	return place
}

// round gives whole numbers, and the scales by which the largest weight of each block has the greatest of those.
func (m matrix) round(weights []float64, precision desc.Precision) (levels, scales []float64) {
	greatest := float64(math.MaxInt8)
	if m.reduced {
		greatest = reducedLevel
	}
	levels, scales = make([]float64, len(weights)), make([]float64, len(weights)/shapes.Fixed(m.block...).Size())
	for i, w := range weights {
		scale := &scales[m.scaleOf(i)]
		*scale = max(*scale, math.Abs(w)/greatest)
	}
	if precision == desc.Float32 {
		for i, scale := range scales {
			scales[i] = float64(float32(scale))
		}
	}
	for i, w := range weights {
		if scale := scales[m.scaleOf(i)]; scale > 0 {
			levels[i] = max(-greatest, min(greatest, math.RoundToEven(w/scale)))
		}
	}
	return levels, scales
}

// rounded is what the result of round stands for.
func (m matrix) rounded(weights []float64, precision desc.Precision) []float64 {
	levels, scales := m.round(weights, precision)
	for i := range levels {
		levels[i] *= scales[m.scaleOf(i)]
	}
	return levels
}
