package desc

import (
	"math"

	"github.com/nngen-go/nngen/internal/shapes"
)

func (n *pending) addTensor(param string, start Start, shape ...int) {
	n.Tensors = append(n.Tensors, Tensor{Node: n.Name, Param: param, Shape: shape, Frozen: n.Frozen, Start: start})
}

// denseStart is He's rule for the activations that pass about half of their range, and Glorot's for the rest.
func denseStart(activation Activation, units, fanIn int) Start {
	fan := fanIn + units
	if activation.rectifies() {
		fan = fanIn
	}
	return Start{Spread: rounded(math.Sqrt(6 / float64(fan)))}
}

// withinRoot is uniform in ±1/√n, as PyTorch starts most tensors.
func withinRoot(n int) Start { return Start{Spread: rounded(1 / math.Sqrt(float64(n)))} }

// logWidth makes a bump about as wide as the distance to its neighbours.
func logWidth(stretch float64, units, fanIn int) Start {
	n := float64(fanIn)
	spacing := min(1, 3*math.Pow(float64(units), -1/n))
	return Start{Center: rounded(math.Log(stretch * math.Sqrt(n) * spacing))}
}

// randomParam keeps the variance of a product with a matrix, or a dot product with a vector, near 1.
func randomParam(shape []int) Start {
	if shape == nil {
		return Start{}
	}
	return Start{Spread: rounded(min(1, math.Sqrt(3/float64(shape[len(shape)-1]))))}
}

// rounded drops the last bits, which differ between machines and would show in generated code.
func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// addScaling adds the tensors that train fills from the data.
func (r *reader) addScaling() {
	isOutput, holdsNumbers := setOf(r.Outputs), r.inputsWithNumberColumns()
	for _, n := range r.pending {
		if n.Standardize && n.Kind != Input && len(r.Outputs) > 0 && !isOutput[n.Node] {
			n.faultf("standardize", "only inputs and outputs can be standardised; remove standardize, or use a layernorm node")
		}
		if n.Standardize || holdsNumbers[n.Node] {
			n.addStatistic("mean", 0)
		}
		if n.Standardize {
			n.addStatistic("scale", 1)
		}
	}
}

func (n *pending) addStatistic(param string, start float64) {
	if _, taken := n.params[param]; taken {
		n.faultf("standardize", "standardize adds the tensor %s.%s; rename the parameter %[2]s", n.Name, param)
	}
	n.Tensors = append(n.Tensors, Tensor{Node: n.Name, Param: param, Shape: n.statisticShape(), Frozen: true, Start: Start{Center: start}})
}

// statisticShape has one mean or scale for all places along an axis that has a size.
func (n *Node) statisticShape() (shape []int) {
	for _, length := range n.Shape {
		if length.Varies() {
			length = shapes.Of(1)
		}
		shape = append(shape, length.Int())
	}
	return shape
}

// FormatShape spells a shape as a description does: [2, 3].
func FormatShape(shape []int) string { return shapes.Fixed(shape...).String() }

// isStatistic reports whether standardize, or a forecast, gives n a tensor of that name.
func (n *Node) isStatistic(param string) bool {
	return n.Standardize && (param == "mean" || param == "scale") || n.Forecasts && (param == BandParam || param == LeastSpreadParam)
}
