package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here are of the domain ai.onnx.ml, which scikit-learn's exporter uses.

// features is input i as a matrix with a row for each sample.
func (n *node) features(i int) tensor {
	x := n.filled(i, 1, draft.MaxRank)
	return flattened(x, x.Rank()-1)
}

func (n *node) imputer() tensor {
	x, fill, missing := n.input(0), n.setting("imputed_value_floats"), n.float("replaced_value_float", 0)
	if !n.dtype(0).IsFloat() {
		fill, missing = n.setting("imputed_value_int64s"), n.float("replaced_value_int64", 0)
	}
	if !fill.Exists() {
		refuse("it lacks the values to impute")
	}
	if fill = fitting(fill, x.Shape).Named("usual"); math.IsNaN(missing) {
		return draft.Compute("where(isnan(x), usual, x)", x, fill)
	}
	return draft.Call("where", n.equal(x, n.number(missing)), fill, x)
}

func (n *node) scaler() tensor {
	x := n.input(0)
	return draft.Compute("(x - offset) * scale", x, fitting(n.required("offset"), x.Shape), fitting(n.required("scale"), x.Shape))
}

func (n *node) normalizer() tensor {
	x := n.input(0)
	last := index(-1, x.Rank())
	switch n.choice("norm", "MAX", "L1", "L2") {
	case "L1":
		return overNorm(x, norm(x, n.number(1), last))
	case "L2":
		return overNorm(x, norm(x, n.number(2), last))
	}
	return draft.Compute("x / where(most == 0, 1, most)", x, x.Reduce("amax", last))
}

func (n *node) oneHotEncoder() tensor {
	x, categories := n.input(0), n.setting("cats_int64s")
	if !categories.Exists() {
		refuse("its categories are text, and nngen computes only with numbers")
	}
	if n.dtype(0).IsFloat() {
		x = n.wholeIn(onnxfile.Int64, x, n.dtype(0))
	}
	return n.draft.In(integerOf(onnxfile.Int64), func() tensor {
		return draft.Call("==", x.WithAxis(x.Rank()), categories.Flat().Named("categories"))
	})
}

func (n *node) vectorizeFeatures() tensor {
	var columns []tensor
	for i, width := range n.each("inputdimensions", max(1, len(n.reads)), 1, 0) {
		x := n.features(i)
		columns = append(columns, x.PadAxis(1, 0, width-x.Dim(1), 0))
	}
	return draft.Concat(1, columns...)
}

func (n *node) extractFeatures() tensor {
	x := n.ranked(0, 1, draft.MaxRank).Ranked(2)
	return n.pick(x, x.Rank()-1, n.input(1).Flat())
}

func (n *node) linearRegressor() tensor {
	n.choice("post_transform", "NONE")
	return n.linearModel(n.positive("targets", 1))
}

// postTransforms are in the order in which TreeEnsemble numbers them. It has others, which nngen lacks.
var postTransforms = []string{"NONE", "SOFTMAX", "LOGISTIC"}

func (n *node) transformed(scores tensor) tensor {
	return transformed(scores, n.choice("post_transform", postTransforms...))
}

func transformed(scores tensor, by string) tensor {
	switch by {
	case "LOGISTIC":
		return draft.Call("sigmoid", scores)
	case "SOFTMAX":
		return scores.Along("softmax", 1)
	}
	return scores
}

// classScores is the results of a classifier. It gives no label: that becomes the description's labels.
func (n *node) classScores(scores tensor) []*value {
	return []*value{{dtype: onnxfile.String}, n.typed(scores, onnxfile.Float32)}
}

func (n *node) supportVectorRegressor() tensor {
	n.choice("post_transform", "NONE")
	x, coefficients := n.features(0), n.required("coefficients").Flat()
	if count := n.integer("n_supports", 0); count > 0 {
		x = n.kernels(x, n.required("support_vectors").Shaped(count, x.Dim(1)))
	}
	y := draft.Dense(x, coefficients.Ranked(2), n.required("rho").Shaped(1))
	if n.flag("one_class") {
		return draft.Compute("where(y > 0, 1, -1)", y)
	}
	return y
}

// kernels compares each row of x with each support vector.
func (n *node) kernels(x, vectors tensor) tensor {
	settings := n.column("kernel_params", 3)
	gamma, offset, degree := n.number(settings[0]), n.number(settings[1]), n.number(settings[2])
	switch products := draft.MatMul(x, vectors.Transposed()); n.choice("kernel_type", "LINEAR", "POLY", "RBF", "SIGMOID") {
	case "POLY":
		return draft.Compute("pow(x * gamma + offset, degree)", products, gamma, offset, degree)
	case "SIGMOID":
		return draft.Compute("tanh(x * gamma + offset)", products, gamma, offset)
	case "RBF":
		squares := draft.Compute("pow(x - center, 2)", x.WithAxis(1), vectors.Learnt("center")).Reduce("sum", 2).At(2, 0)
		return draft.Compute("exp(-gamma * squares)", gamma, squares)
	default:
		return products
	}
}

func (n *node) linearClassifier() []*value {
	return n.classScores(n.transformed(n.linearModel(len(n.classLabels()))))
}

func (n *node) linearModel(units int) tensor {
	x, coefficients, intercepts := n.features(0), n.required("coefficients"), n.setting("intercepts")
	if units < 1 || coefficients.Len() != draft.Size([]int{units, x.Dim(1)}) {
		refuse("it has %d coefficients for %d features and %d results", coefficients.Len(), x.Dim(1), units)
	}
	if intercepts.Exists() {
		intercepts = intercepts.Broadcast(shapes.Fixed(units))
	}
	return draft.Dense(x, coefficients.Shaped(units, x.Dim(1)), intercepts)
}

// labelEncoder maps numbers to numbers. Where a key stands twice, the last counts.
func (n *node) labelEncoder() tensor {
	listed := func(stem string, suffixes ...string) (tensor, onnxfile.Type) {
		for _, suffix := range suffixes {
			if a := n.attribute(stem + suffix); a != nil && a.Tensor != nil {
				return n.setting(stem + suffix).Flat(), a.Tensor.Type
			}
		}
		return tensor{}, onnxfile.Undefined
	}
	keys, _ := listed("keys_", "tensor", "int64s", "floats")
	values, dtype := listed("values_", "tensor", "int64s", "floats")
	if !keys.Exists() || !values.Exists() || keys.Len() != values.Len() {
		refuse("it does not map each of a list of numbers to a number, and nngen does not compute with text")
	}
	otherwise, _ := listed("default_", "tensor", map[onnxfile.Type]string{onnxfile.Int64: "int64", onnxfile.Float32: "float"}[dtype])
	switch {
	case otherwise.Exists():
	case dtype.IsFloat():
		otherwise = n.number(0)
	default:
		otherwise = n.number(-1)
	}
	x := n.input(0)
	hits := n.equal(x.WithAxis(x.Rank()), keys.Named("keys"))
	if !n.isWhole() {
		hits = draft.Compute("max(hit, isnan(x) * isnan(key))", hits, x.WithAxis(x.Rank()), keys)
	}
	place := draft.Compute("hit * (place + 1)", hits, n.draft.Count(keys.Len())).Reduce("amax", x.Rank())
	n.give(0, dtype)
	return draft.Concat(0, otherwise.Shaped(1), values).Shaped(1, keys.Len()+1).Take(1, place).Reshape(x.Shape...)
}
