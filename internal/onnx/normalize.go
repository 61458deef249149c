package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

func (n *node) epsilon() float64 { return n.float("epsilon", 1e-5) }

func (n *node) batchNorm() tensor {
	x := n.ranked(0, 1, draft.MaxRank)
	if n.flag("training_mode") || n.opset() < 14 && slices.ContainsFunc(n.Outputs[1:], func(name string) bool { return name != "" }) {
		refuse("it is in training mode, and so updates its statistics; export the model in evaluation mode")
	}
	channels := draft.Ones(x.Rank() - 1)
	if copy(channels, x.Shape[1:min(2, x.Rank())]); n.integer("spatial", 1) == 0 {
		channels = x.Shape[1:]
	}
	perChannel := func(i int) tensor { return n.input(i).Reshape(channels...) }
	deviation := draft.Compute("sqrt(variance + epsilon)", perChannel(4), n.number(n.epsilon()))
	return draft.Compute("(x - mean) / deviation * weight + bias",
		x, perChannel(3).Named("mean"), deviation.Named("deviation"), perChannel(1).Learnt("weight"), perChannel(2).Learnt("bias"))
}

func (n *node) layerNorm() []tensor {
	x := n.filled(0, 1, draft.MaxRank)
	axis := n.axis(x, -1)
	axes := draft.Axes(x.Rank())[axis:]
	y := draft.Normalize(x, axis, n.epsilon(), fitting(n.input(1), x.Shape), fitting(n.optional(2, 0), x.Shape))
	mean := x.Reduce("mean", axes...)
	return []tensor{y, mean, n.overRootMeanSquare(draft.Call("-", x, mean), axes, n.epsilon())}
}

func (n *node) overRootMeanSquare(x tensor, axes []int, epsilon float64) tensor {
	return draft.Compute("1 / sqrt(square + epsilon)", draft.Compute("x * x", x).Reduce("mean", axes...), n.number(epsilon))
}

func (n *node) rmsNorm() tensor {
	return n.rootMeanSquareNorm(n.input(0), n.axis(n.input(0), -1), n.epsilon(), n.input(1))
}

// rootMeanSquareNorm works along all axes from the given one on.
func (n *node) rootMeanSquareNorm(x tensor, axis int, epsilon float64, weight tensor) tensor {
	factor := n.overRootMeanSquare(x, draft.Axes(x.Rank())[axis:], epsilon)
	return draft.Compute("x * factor * weight", x, factor, fitting(weight, x.Shape).Learnt("weight"))
}

func (n *node) instanceNorm() tensor {
	x := n.filled(0, 2, draft.MaxRank)
	return n.scaledAlongChannels(draft.Standardize(x, draft.Axes(x.Rank())[2:], n.epsilon()))
}

func (n *node) groupNorm() tensor {
	x, groups := n.filled(0, 2, draft.MaxRank), n.positive("num_groups", 0)
	y := n.standardizedGroups(x, groups)
	if n.input(1).Len() == groups { // as it was before opset 21
		return n.scaledAlongChannels(y).Reshape(x.Shape...)
	}
	return n.scaledAlongChannels(y.Reshape(x.Shape...))
}

// standardizedGroups has the shape [images, groups, channels, places].
func (n *node) standardizedGroups(x tensor, groups int) tensor {
	return draft.Standardize(x.Reshape(x.Shape[0], shapes.Of(groups), x.Shape[1].Div(groups), draft.Count(x.Shape[2:])), []int{2, 3}, n.epsilon())
}

// scaledAlongChannels applies the weight and the bias in inputs 1 and 2.
func (n *node) scaledAlongChannels(x tensor) tensor {
	perChannel := func(i int) tensor { return lyingAlong(n.shaped(i, x.Shape[1]), 1, x.Rank()) }
	if weight := perChannel(1); weight.Is(1) && perChannel(2).Is(0) && !weight.Learns() && n.model.IsPyTorch() {
		return x // the operator needs the two, and the model has neither
	}
	return draft.Compute("x * weight + bias", x, perChannel(1).Learnt("weight"), perChannel(2).Learnt("bias"))
}

func (n *node) meanVarianceNorm() tensor {
	x, axes := n.input(0), []int{0, 2, 3}
	if given := n.setting("axes"); given.Exists() {
		if axes = n.integers(given); len(axes) == 0 {
			axes = draft.Axes(x.Rank())
		}
	}
	if n.flag("across_channels") { // this and normalize_variance are from before opset 9
		axes = append(axes, 1)
	}
	axes = distinctAxes(axes, x.Rank())
	centered := draft.Call("-", x, x.Reduce("mean", axes...))
	if n.integer("normalize_variance", 1) == 0 {
		return centered
	}
	return draft.Compute("x / (sqrt(variance) + epsilon)", centered, draft.Compute("x * x", centered).Reduce("mean", axes...), n.factor("epsilon", 1e-9))
}

func (n *node) localResponseNorm() tensor {
	x, size := n.filled(0, 2, draft.MaxRank), n.positive("size", 0)
	near := draft.Compute("x * x", x).PadAxis(1, (size-1)/2, size/2, 0).Unfold(1, size, 1, 1).Reduce("mean", x.Rank()).Reshape(x.Shape...)
	return draft.Compute("x / pow(bias + alpha * near, beta)", x, n.factor("bias", 1), n.factor("alpha", 1e-4), near, n.factor("beta", 0.75))
}

func (n *node) lpNorm() tensor {
	x, p := n.input(0), n.integer("p", 2)
	if p != 1 && p != 2 {
		refuse("its p must be 1 or 2")
	}
	return overNorm(x, norm(x, n.count(p), n.axis(x, -1)))
}

// norm is the norm of order p along some axes.
func norm(x, p tensor, axes ...int) tensor {
	if p.Is(2) {
		return x.Reduce("norm", axes...)
	}
	return draft.Compute("pow(sum, 1 / p)", draft.Compute("pow(abs(x), p)", x, p).Reduce("sum", axes...), p)
}

// overNorm divides x by its norm, and gives zeros where that is zero.
func overNorm(x, norm tensor) tensor {
	return draft.Compute("x / where(norm == 0, inf, norm)", x, norm)
}
