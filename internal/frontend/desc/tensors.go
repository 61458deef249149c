package desc

import (
	"math"
	"strconv"
	"strings"
)

func (n *draft) addTensor(param string, start Start, shape ...int) {
	n.Tensors = append(n.Tensors, Tensor{Node: n.Name, Param: param, Shape: shape, Frozen: n.Frozen, Start: start})
}

// addLayerTensors gives a layer its tensors, with starting values that suit inputs of about unit variance.
func (n *draft) addLayerTensors() {
	units, fanIn := n.Size, n.FanIn()
	places := Start{Spread: 1.5}
	switch n.Kind {
	case Dense:
		n.addTensor("weight", denseStart(n.Activation, units, fanIn), units, fanIn)
		if n.Bias {
			n.addTensor("bias", Start{}, units)
		}
	case RBF:
		n.addTensor("center", places, units, fanIn)
		n.addTensor("log_width", logWidth(1, units, fanIn), units)
	case Wavelet:
		stretch := 2.0
		if n.Wavelet == GaussianDerivative {
			// It is zero at its centre, and a product of many stays alive only near the peaks at ±1.
			stretch = 1 / math.Sqrt(float64(fanIn))
		}
		n.addTensor("translation", places, units, fanIn)
		n.addTensor("log_dilation", logWidth(stretch, units, fanIn), units, fanIn)
	case LayerNorm:
		n.addTensor("weight", Start{Center: 1}, units)
		n.addTensor("bias", Start{}, units)
	}
}

// denseStart is He's rule for the activations that pass about half of their range, and Glorot's for the rest.
func denseStart(activation Activation, units, fanIn int) Start {
	fan := fanIn + units
	switch activation {
	case "relu", "leaky_relu", "elu", "gelu", "silu", "softplus":
		fan = fanIn
	}
	return Start{Spread: rounded(math.Sqrt(6 / float64(fan)))}
}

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
	for _, n := range r.drafts {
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

func (n *draft) addStatistic(param string, start float64) {
	if _, taken := n.params[param]; taken {
		n.faultf("standardize", "standardize adds the tensor %s.%s; rename the parameter %[2]s", n.Name, param)
	}
	n.Tensors = append(n.Tensors, Tensor{Node: n.Name, Param: param, Shape: []int{n.Size}, Frozen: true, Start: Start{Center: start}})
}

// FormatShape spells a shape as a description does: [2, 3].
func FormatShape(shape []int) string {
	axes := make([]string, len(shape))
	for i, size := range shape {
		axes[i] = strconv.Itoa(size)
	}
	return "[" + strings.Join(axes, ", ") + "]"
}
