package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

// wavy gives m a weight whose values differ from one another, and from those of other weights.
func wavy(m *onnxtest.Model, name string, dims ...int) *onnxtest.Model {
	values := make([]float64, draft.Size(dims))
	for i := range values {
		values[i] = math.Sin(float64(int(name[0])+i*i)) / 2
	}
	return m.Weight(name, dims, values...)
}

// recurrent is a model of three steps of two features, with the weights w, r and b of a layer of two units.
func recurrent(gates, directions int) *onnxtest.Model {
	m := onnxtest.New(14).Input("x", 3, 1, 2).Output("y")
	return wavy(wavy(wavy(m, "w", directions, 2*gates, 2), "r", directions, 2*gates, 2), "b", directions, 4*gates)
}

func int8s(name string, dims []int, values ...int8) onnxtest.Message {
	return onnxtest.Tensor(name, onnxfile.Int8, dims...).Raw(values)
}

// forked adds a node with two trees: one that compares both features, and one of a single fork.
func forked(text, votes string, attributes ...any) *onnxtest.Model {
	return model(13, 2).Node(text, append(attributes,
		"nodes_treeids", []int{0, 0, 0, 0, 0, 1, 1, 1}, "nodes_nodeids", []int{0, 1, 2, 3, 4, 0, 1, 2},
		"nodes_modes", []string{"BRANCH_LEQ", "BRANCH_LT", "LEAF", "LEAF", "LEAF", "BRANCH_NEQ", "LEAF", "LEAF"},
		"nodes_featureids", []int{0, 1, 0, 0, 0, 1, 0, 0}, "nodes_values", []float64{1, 2, 0, 0, 0, 7, 0, 0},
		"nodes_truenodeids", []int{1, 2, 0, 0, 0, 1, 0, 0}, "nodes_falsenodeids", []int{4, 3, 0, 0, 0, 2, 0, 0},
		votes+"_treeids", []int{0, 0, 0, 1, 1}, votes+"_nodeids", []int{2, 3, 4, 1, 2},
		votes+"_ids", []int{0, 0, 0, 0, 0}, votes+"_weights", []float64{1, 2, 4, -0.5, 16})...)
}

// recordedCases want what ONNX Runtime 1.24 gives.
func recordedCases() map[string]tensorCase {
	line := func(weight ...int) *onnxtest.Model { return wavy(model(19, 2, 5), "w", weight...) }
	square := func() *onnxtest.Model { return model(19, 1, 3, 3) }
	resized := func(attributes ...any) *onnxtest.Model {
		return model(18, 1, 1, 4).Nodes("a = Mul(x, x)").Vector("s", 1, 1, 1, 1.6).Node("y = Resize(a, , s)", attributes...)
	}
	padded := func(mode string) *onnxtest.Model {
		return model(19, 3).Ints("p", 0, 2, 0, 1).Node("y = Pad(x, p)", "mode", mode)
	}
	quantized := func() *onnxtest.Model {
		return model(19, 1, 4).Scalar("s", 0.7).Scalar("t", 0.09).Initializer(int8s("z", nil, -3)).Node("q = QuantizeLinear(x, s, z)")
	}
	return map[string]tensorCase{
		"Conv, SAME_UPPER": {line(1, 2, 2).Node("y = Conv(x, w)", "strides", []int{2}, "auto_pad", "SAME_UPPER"), []float64{1.53883, 2.00917, -3.22803}},
		"Conv, SAME_LOWER": {line(1, 2, 2).Node("y = Conv(x, w)", "strides", []int{2}, "auto_pad", "SAME_LOWER"), []float64{2.45342, 1.774, 2.24434}},
		"Conv in groups":   {line(2, 1, 2).Node("y = Conv(x, w)", "group", 2, "dilations", []int{3}, "pads", []int{1, 0}), []float64{0.870917, 0.97552, 1.08012, 2.88415, 1.86496, 1.99553}},
		"ConvTranspose": {
			line(2, 1, 3).Node("y = ConvTranspose(x, w)", "strides", []int{2}, "pads", []int{3, 2}, "output_padding", []int{1}),
			[]float64{0.889902, 0.148565, 1.22439, -0.15208, 1.55888, -0.452726, 1.89337},
		},
		"MaxPool of negatives": {
			square().Node("a = Neg(x)").Node("y = MaxPool(a)", "kernel_shape", []int{2, 2}, "strides", []int{2, 2}, "pads", []int{1, 1, 1, 1}),
			[]float64{-1, -2, -4, -5},
		},
		"AveragePool, ceil_mode": {square().Node("y = AveragePool(x)", "kernel_shape", []int{2, 2}, "strides", []int{2, 2}, "ceil_mode", 1), []float64{3, 4.5, 7.5, 9}},
		"RNN in reverse":         {recurrent(1, 1).Node("y = RNN(x, w, r, b)", "hidden_size", 2, "direction", "reverse"), []float64{0.704724, -0.302116, 0.879506, -0.156973, 0.771509, 0.541406}},
		"GRU, reset first":       {recurrent(3, 1).Node("all, y = GRU(x, w, r, b)", "hidden_size", 2), []float64{-0.239787, 0.0701734}},
		"GRU, reset last":        {recurrent(3, 1).Node("all, y = GRU(x, w, r, b)", "hidden_size", 2, "linear_before_reset", 1), []float64{-0.211302, 0.321729}},
		"LSTM both ways": {
			wavy(wavy(recurrent(4, 2), "h", 2, 1, 2), "p", 2, 6).Node("all, y, c = LSTM(x, w, r, b, , h, h, p)", "hidden_size", 2, "direction", "bidirectional").Output("c"),
			[]float64{-0.197558, -0.00188212, -0.364127, -0.358723, -0.741581, -0.664415, -0.518854, -0.620823},
		},
		"LSTM cut short": {
			recurrent(4, 1).Initializer(onnxtest.Tensor("n", onnxfile.Int32, 1).Raw([]int32{2})).Node("y = LSTM(x, w, r, b, n)", "hidden_size", 2),
			[]float64{-0.168295, -0.00357801, -0.219479, -0.0062214, 0, 0},
		},
		"GRU cut short, both ways": {
			recurrent(3, 2).Initializer(onnxtest.Tensor("n", onnxfile.Int32, 1).Raw([]int32{2})).
				Node("y, h = GRU(x, w, r, b, n)", "hidden_size", 2, "direction", "bidirectional").Output("h"),
			[]float64{-0.0602278, -0.0318969, 0.457912, 0.126602, -0.147354, 0.00657039, 0.494761, 0.277546, 0, 0, 0, 0, -0.147354, 0.00657039, 0.457912, 0.126602},
		},
		"causal Attention": {model(23, 1, 3, 2).Nodes("a = Sin(x)").Node("y = Attention(a, a, x)", "is_causal", 1), []float64{1, 2, 2.3892, 3.3892, 3.87405, 4.87405}},
		"Einsum":           {wavy(model(13, 2, 3), "w", 3, 2, 2).Node("y = Einsum(x, w)", "equation", "...ij,jkk->...ki"), []float64{0.965687, 1.60415, 0.781513, 1.78548}},

		"Resize, nearest": {resized(), []float64{1, 1, 4, 9, 9, 16}},
		"Resize, linear":  {resized("mode", "linear", "coordinate_transformation_mode", "align_corners"), []float64{1, 2.8, 5, 8, 11.8, 16}},
		"Resize, cubic":   {resized("mode", "cubic"), []float64{0.721497, 1.88568, 4.35278, 6.91382, 11.6004, 15.666}},
		"Pad, reflect":    {padded("reflect"), []float64{3, 2, 1, 2, 3, 2}},
		"Pad, wrap":       {padded("wrap"), []float64{2, 3, 1, 2, 3, 1}},
		"Pad, edge":       {padded("edge"), []float64{1, 1, 1, 2, 3, 3}},
		"GridSample": {
			wavy(model(20, 1, 3, 3), "g", 1, 1, 3, 2).Scalar("far", 3).Nodes("grid = Mul(g, far)", "y = GridSample(x, grid)"),
			[]float64{2.29083, 0, 2.70572},
		},
		"MaxRoiPool": {
			model(13, 1, 4, 5).Weight("r", []int{2, 5}, 0, 1, 0, 6, 5, 0, 7, 3, 15, 4).Node("a = Sin(x)").
				Node("y = MaxRoiPool(a, r)", "pooled_shape", []int{2, 2}, "spatial_scale", 0.5),
			[]float64{0.989358, 0.989358, 0.420167, 0.990607, 0.650288, 0, 0.650288, 0},
		},
		"DepthToSpace": {model(13, 4, 1, 2).Node("y = DepthToSpace(x)", "blocksize", 2), []float64{1, 3, 2, 4, 5, 7, 6, 8}},
		"ScatterND": {
			model(16, 4).Initializer(onnxtest.Tensor("at", onnxfile.Int64, 2, 2).Raw([]int64{0, 3, 0, -3})).Vector("new", 7, 8).Node("y = ScatterND(x, at, new)"),
			[]float64{1, 8, 3, 7},
		},
		"TopK":                  {model(13, 5).Ints("k", 2).Nodes("a = Sin(x)", "y, at = TopK(a, k)"), []float64{0.909297, 0.841471}},
		"STFT":                  {model(17, 6, 1).Int("hop", 2).Vector("w", 0, 0.5, 1, 0.5).Node("y = STFT(x, hop, w)"), []float64{6, 0, -3, 1, 0, 0, 10, 0, -5, 1, 0, 0}},
		"InstanceNormalization": {wavy(wavy(model(13, 2, 2), "g", 2), "b", 2).Node("y = InstanceNormalization(x, g, b)", "epsilon", 0.5), []float64{-0.466532, -0.10685, -0.406759, -0.592448}},
		"LRN":                   {model(13, 4, 1, 1).Node("y = LRN(x)", "size", 3, "alpha", 0.5), []float64{0.634701, 0.81072, 0.799252, 1.16722}},
		"Scan": {
			model(13, 3).Vector("start", 1).Node("last, y = Scan(start, x)", "num_scan_inputs", 1, "scan_input_axes", []int{1},
				"body", onnxtest.New(13).Input("so", 1).Input("item", 1).Nodes("far = Mul(so, item)", "out = Neg(far)").Output("far", "out")),
			[]float64{-1, -2, -6},
		},

		"QLinearConv": {
			quantized().Initializer(int8s("w", []int{1, 1, 2}, 90, -20)).Initializer(int8s("none", nil, 0)).
				Nodes("c = QLinearConv(q, s, z, w, t, none, s, z)", "y = DequantizeLinear(c, s, z)"),
			[]float64{2.1, 11.9, 15.4},
		},
		"QLinearAdd": {quantized().Nodes("c = com.microsoft.QLinearAdd(q, s, z, q, t, z, s, z)", "y = DequantizeLinear(c, s, z)"), []float64{0.7, 2.1, 3.5, 4.9}},
		"rounded twice": {
			quantized().Nodes("d = DequantizeLinear(q, s, z)", "r = QuantizeLinear(d, s, z)", "y = DequantizeLinear(r, s, z)"),
			[]float64{0.7, 2.1, 2.8, 4.2},
		},
		"FusedConv": {line(1, 2, 2).Node("y = com.microsoft.FusedConv(x, w)", "activation", "Clip", "activation_params", []float64{-6, 4}), []float64{1.53883, 1.774, 2.00917, 2.24434}},

		"QGemm": {
			quantized().Initializer(int8s("w", []int{1, 4}, 90, -20, 3, 7)).Nodes("f = Flatten(q)").
				Node("y = com.microsoft.QGemm(f, s, z, w, t, z)", "transB", 1, "alpha", 0.5),
			[]float64{3.969},
		},
		"DynamicQuantizeMatMul": {
			model(13, 3).Initializer(int8s("w", []int{3, 1}, 90, -20, 3)).Scalar("t", 0.01).Nodes("a = Sin(x)", "y = com.microsoft.DynamicQuantizeMatMul(a, w, t)"),
			[]float64{0.579811},
		},
		"FusedMatMul": {model(13, 3, 2).Node("y = com.microsoft.FusedMatMul(x, x)", "transA", 1, "alpha", 0.5), []float64{17.5, 22, 22, 28}},
		"SkipLayerNormalization": {
			wavy(model(13, 1, 3), "g", 3).Nodes("a = Mul(x, x)", "n, , , y = com.microsoft.SkipLayerNormalization(x, a, g, g, g)").Output("n"),
			[]float64{2.31149, 5.83919, 12.0924, -0.0301772, -0.124688, 0.214487},
		},
		"four bits": {
			model(21, 3).Initializer(onnxtest.Tensor("w", onnxfile.Int4, 3).Raw([]uint8{0x97, 0x0f})).Scalar("s", 0.5).
				Nodes("a = DequantizeLinear(w, s)", "y = Mul(x, a)"),
			[]float64{3.5, -7, -1.5},
		},
		"eight bits": {
			model(21, 3).Initializer(onnxtest.Tensor("w", onnxfile.Float8E4M3FN, 3).Raw([]uint8{0x01, 0xbc, 0x7e})).
				Node("a = Cast(w)", "to", 1).Node("y = Mul(x, a)"),
			[]float64{0.00195312, -3, 1344},
		},

		"Loop": {
			model(13, 2).Int("turns", 3).Initializer(onnxtest.Tensor("yes", onnxfile.Bool).Raw([]uint8{1})).Node("y = Loop(turns, yes, x)", "body",
				onnxtest.New(13).Of(onnxfile.Int64).Input("i").Of(onnxfile.Bool).Input("on").Output("still").Of(onnxfile.Float32).Input("a", 1, 2).
					Node("f = Cast(i)", "to", 1).Nodes("still = Identity(on)", "twice = Add(a, a)", "b = Sub(twice, f)").Output("b")),
			[]float64{4, 12},
		},
		"sequences": {
			model(13, 3).Int("first", 0).Node("all = SplitToSequence(x)", "axis", 1).
				Nodes("a = SequenceAt(all, first)", "rest = SequenceErase(all, first)", "turned = SequenceInsert(rest, a)").Node("y = ConcatFromSequence(turned)", "axis", 1),
			[]float64{2, 3, 1},
		},
		"Det":    {model(13, 3, 3).Nodes("a = Sqrt(x)", "y = Det(a)"), []float64{0.0108791}},
		"DFT":    {model(17, 3, 2).Node("y = DFT(x)", "inverse", 1), []float64{3, 4, -0.42265, -1.57735, -1.57735, -0.42265}},
		"CumSum": {model(14, 4).Int("axis", 1).Node("y = CumSum(x, axis)", "exclusive", 1, "reverse", 1), []float64{9, 7, 4, 0}},
		"Trilu":  {model(14, 2, 3).Int("k", 1).Node("y = Trilu(x, k)"), []float64{0, 2, 3, 0, 0, 6}},
		"Col2Im": {model(18, 2, 3).Ints("image", 1, 4).Ints("block", 1, 2).Node("y = Col2Im(x, image, block)"), []float64{1, 6, 8, 6}},
		"MaxUnpool": {
			model(13, 1, 4).Node("a = Sin(x)").Node("m, at = MaxPool(a)", "kernel_shape", []int{2}, "strides", []int{2}).
				Node("y = MaxUnpool(m, at)", "kernel_shape", []int{2}, "strides", []int{2}),
			[]float64{0, 0.909297, 0.14112, 0},
		},
		"GatherND": {
			model(13, 3, 2).Initializer(onnxtest.Tensor("at", onnxfile.Int64, 1, 2, 2).Raw([]int64{2, 0, -3, 1})).Node("y = GatherND(x, at)", "batch_dims", 1),
			[]float64{5, 2},
		},
		"ScatterElements by computed places": {
			model(18, 4).Vector("by", 0.4).Node("a = Mul(x, by)").Node("at = Cast(a)", "to", 7).Node("y = ScatterElements(x, at, x)", "axis", 1, "reduction", "mul"),
			[]float64{2, 24, 3, 4},
		},
		"bits": {
			model(18, 4).Ints("mask", -3).Node("i = Cast(x)", "to", 7).Nodes("a = BitwiseXor(i, mask)").Node("y = Cast(a)", "to", 1),
			[]float64{-4, -1, -2, -7},
		},
		"GroupNormalization": {wavy(model(21, 4, 1), "g", 4).Node("y = GroupNormalization(x, g, g)", "num_groups", 2, "epsilon", 0.5), []float64{0.131653, -0.253656, 0.039049, -0.701917}},
		"RotaryEmbedding":    {wavy(wavy(model(23, 1, 1, 4), "c", 1, 1, 2), "s", 1, 1, 2).Node("y = RotaryEmbedding(x, c, s)", "interleaved", 1), []float64{-1.44504, -0.526489, -1.23287, -0.657739}},
		"AffineGrid":         {model(20, 2, 3).Ints("size", 1, 1, 1, 2).Node("y = AffineGrid(x, size)"), []float64{2.5, 4, 3.5, 8}},
		"RoiAlign": {
			model(16, 1, 3, 3).Weight("r", []int{1, 4}, 0.2, 0.4, 2.9, 2).Ints("image", 0).Node("y = RoiAlign(x, r, image)", "output_width", 2),
			[]float64{3.475, 4.79375},
		},
		"SoftmaxCrossEntropyLoss": {model(13, 3).Ints("class", 1).Node("y = SoftmaxCrossEntropyLoss(x, class)"), []float64{1.40761}},

		"TreeEnsemble": {
			onnxtest.New(21).Input("x", 3, 1).Output("y").Node("y = ai.onnx.ml.TreeEnsemble(x)", "n_targets", 1, "tree_roots", []int{0},
				"nodes_modes", onnxtest.Tensor("", onnxfile.Uint8, 1).Raw([]uint8{6}), "nodes_featureids", []int{0},
				"nodes_splits", onnxtest.Tensor("", onnxfile.Float32, 1).Raw([]float32{0}),
				"membership_values", onnxtest.Tensor("", onnxfile.Float32, 3).Raw([]float32{3, 1, float32(math.NaN())}),
				"nodes_trueleafs", []int{1}, "nodes_truenodeids", []int{0}, "nodes_falseleafs", []int{1}, "nodes_falsenodeids", []int{1},
				"leaf_targetids", []int{0, 0}, "leaf_weights", onnxtest.Tensor("", onnxfile.Float32, 2).Raw([]float32{10, 20})),
			[]float64{10, 20, 10},
		},
		"TreeEnsembleRegressor": {forked("y = ai.onnx.ml.TreeEnsembleRegressor(x)", "target", "n_targets", 1, "base_values", []float64{100}), []float64{101.5}},
		"TreeEnsembleClassifier": {
			forked("label, y = ai.onnx.ml.TreeEnsembleClassifier(x)", "class", "classlabels_int64s", []int{3, 7}, "post_transform", "LOGISTIC"),
			[]float64{0.182426, 0.817574},
		},
		"SVMRegressor": {
			model(13, 2).Node("y = ai.onnx.ml.SVMRegressor(x)", "kernel_type", "RBF", "kernel_params", []float64{0.25, 0, 0},
				"n_supports", 2, "support_vectors", []float64{0, 1, 3, 2}, "coefficients", []float64{2, -1}, "rho", []float64{0.5}),
			[]float64{1.34518},
		},
		"LabelEncoder": {
			model(13, 3).Node("y = ai.onnx.ml.LabelEncoder(x)", "keys_floats", []float64{3, 1}, "values_floats", []float64{30, 10}, "default_float", -5.0),
			[]float64{10, -5, 30},
		},
	}
}
