package onnx

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// Before opset 7, operands did not broadcast as NumPy's do, and some inputs were attributes.

// upgrade gives a node of such an opset the inputs that it would have today.
func (n *node) upgrade() {
	if n.Domain != "" || n.opset() >= 7 {
		return
	}
	replace := func(i int, t tensor, dtype onnxfile.Type) {
		n.reads = append(slices.Clone(n.reads[:min(i, len(n.reads))]), &value{tensor: t, dtype: dtype})
	}
	switch {
	case n.flag("broadcast") && n.setting("axis").Exists():
		replace(1, startingAt(n.input(1), n.axis(n.input(0), 0), n.input(0).Rank()), n.dtype(1))
	case n.Op == "PRelu" && n.input(1).Rank() == 1 && n.input(0).Rank() > 1:
		replace(1, lyingAlong(n.input(1), 1, n.input(0).Rank()), n.dtype(1))
	case n.Op == "Reshape" && n.opset() < 5:
		replace(1, n.required("shape"), onnxfile.Int64)
	case n.Op == "Tile" && n.opset() < 6:
		rank := n.input(0).Rank()
		repeats := draft.With(slices.Repeat([]int{1}, rank), whole(n.scalar(n.input(1))), index(whole(n.scalar(n.input(2))), rank))
		replace(1, draft.Vector(n.draft, repeats), onnxfile.Int64)
	case n.Op == "Upsample":
		replace(1, draft.Vector(n.draft, []float64{1, 1, n.float("height_scale", 1), n.float("width_scale", 1)}), onnxfile.Float32)
	}
}

// startingAt is t with its first axis in the place of the given one, in a tensor of the given rank.
func startingAt(t tensor, axis, rank int) tensor {
	return t.Reshape(slices.Concat(t.Shape, draft.Ones(rank-axis-t.Rank()))...)
}

// castTarget reads the attribute of a Cast, which was a word before opset 6.
func (n *node) castTarget() onnxfile.Type {
	if n.opset() >= 6 {
		return onnxfile.Type(whole(n.scalar(n.required("to"))))
	}
	words := strings.Fields("UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64")
	return onnxfile.Type(slices.Index(words, n.choice("to", words...)))
}

// The operators below were experiments until opset 10. Models converted from Caffe and Core ML have them.

func (n *node) imageScaler() tensor {
	x := n.image(0)
	y := draft.Call("*", x, n.factor("scale", 1))
	if bias := n.setting("bias"); bias.Exists() {
		y = draft.Call("+", y, fitting(lyingAlong(bias, 1, x.Rank()), x.Shape))
	}
	return y
}

func (n *node) crop() tensor {
	x, border := n.filled(0, 4, 4), n.each("border", 4, 0, 0) // left, top, right, bottom
	size := []int{x.Dim(2) - border[1] - border[3], x.Dim(3) - border[0] - border[2]}
	if n.setting("scale").Exists() {
		size = n.each("scale", 2, 1, 0)
	}
	return x.Part(2, border[1], border[1]+size[0]).Part(3, border[0], border[0]+size[1])
}
