package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// The operators here are of the domain ai.onnx.ml, which scikit-learn's exporter uses.
// They take any numbers and give float32.

func (n *node) features() *tensor { return n.convert(onnxfile.Float32) }

func (n *node) scaler() *tensor {
	x := n.features()
	return n.compute("(x - offset) * scale", operands{
		"x": x, "offset": fitting(n.required("offset"), x.dims), "scale": fitting(n.required("scale"), x.dims),
	})
}

func (n *node) normalizer() *tensor {
	x := n.features()
	return n.overNorm(x, index(-1, x.rank()), map[string]int{"L1": 1, "L2": 2}[n.text("norm", "MAX")])
}

func (n *node) extractFeatures() *tensor {
	x, indices := n.input(0), n.input(1)
	if x.rank() == 1 {
		x = x.reshaped(1, x.len())
	}
	return n.take(x, index(-1, x.rank()), indices.reshaped(indices.len()))
}

func (n *node) linearRegressor() *tensor {
	if n.text("post_transform", "NONE") != "NONE" {
		refuse("its post_transform is not supported")
	}
	return n.linearModel(n.integer("targets", 1))
}

func (n *node) linearClassifier() []*tensor {
	scores := n.linearModel(len(n.classLabels()))
	switch transform := n.text("post_transform", "NONE"); transform {
	case "NONE":
	case "LOGISTIC":
		scores = n.apply("sigmoid", scores)
	case "SOFTMAX":
		scores = n.acrossRows("softmax", scores.dims[1], scores)
	default:
		refuse("its post_transform %q is not supported", transform)
	}
	return []*tensor{{dims: scores.dims[:1], dtype: onnxfile.String}, scores}
}

func (n *node) linearModel(units int) *tensor {
	x, coefficients := n.features(), n.required("coefficients")
	x = x.flattened(index(-1, x.rank()))
	if units < 1 || coefficients.len() != product(checkDims([]int{units, x.dims[1]})) {
		refuse("it has %d coefficients for %d features and %d results", coefficients.len(), x.dims[1], units)
	}
	y := n.matMul(x, coefficients.reshaped(units, x.dims[1]).transposed())
	if intercepts := n.setting("intercepts"); intercepts != nil {
		return n.apply("+", y, fitting(intercepts, y.dims))
	}
	return y
}

// classLabels lists the classes that a ZipMap or LinearClassifier names.
func (n *node) classLabels() []string {
	for _, name := range []string{"classlabels_strings", "classlabels_int64s", "classlabels_ints"} {
		if a := n.attribute(name); a != nil && a.Tensor != nil && a.Tensor.Len() > 0 {
			return n.texts(a.Tensor)
		}
	}
	return nil
}

func (c *converter) texts(t *onnxfile.Tensor) []string {
	checkSize(t.Len())
	c.spend(t.Len() * nodeBytes)
	texts, err := t.Texts()
	if err != nil {
		refuse("%v", err)
	}
	return texts
}

// labels finds the classes of a classifier whose scores are the given output.
func (s *scope) labels(output []draft.Element) (labels []string) {
	for _, file := range s.model.Graph.Nodes {
		// A tail that cannot be understood gives no labels, and changes no number.
		try(func() {
			classes, scores := (&node{Node: file, scope: s}).classes()
			distinct := slices.Compact(slices.Sorted(slices.Values(classes)))
			if len(distinct) > 1 && len(distinct) == len(classes) && len(classes) == len(output) &&
				s.get(scores).failure == nil && slices.Equal(s.sampleOf(s.get(scores).tensor), output) {
				labels = classes
			}
		})
	}
	return labels
}

// classes gives the classes that n names, if any, and the name of their scores.
func (n *node) classes() (classes []string, scores string) {
	if len(n.Inputs) == 0 {
		return nil, ""
	}
	switch n.operator() {
	case "ai.onnx.ml.ZipMap":
		return n.classLabels(), n.Inputs[0]
	case "ai.onnx.ml.LinearClassifier":
		if len(n.Outputs) == 2 {
			return n.classLabels(), n.Outputs[1]
		}
	case "ai.onnx.ml.Normalizer":
		if from := n.producers[n.Inputs[0]]; from != nil && from.Op == "LinearClassifier" && len(n.Outputs) == 1 {
			return (&node{Node: from, scope: n.scope}).classLabels(), n.Outputs[0]
		}
	case "ai.onnx.ml.ArrayFeatureExtractor", "Gather":
		table, best := n.initializers[n.Inputs[0]], n.producers[n.Inputs[len(n.Inputs)-1]]
		if table != nil && !table.Type.IsFloat() && best != nil && best.Op == "ArgMax" && len(best.Inputs) == 1 {
			return n.texts(table), best.Inputs[0]
		}
	}
	return nil, ""
}
