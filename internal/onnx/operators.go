package onnx

import (
	"maps"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// operator gives the outputs of a node, by the ONNX specification.
type operator func(*node) []*value

// many is an operator that gives tensors. They have the type of its first input unless it says otherwise.
func many(f func(*node) []tensor) operator {
	return func(n *node) (results []*value) {
		for i, t := range f(n) {
			dtype, ok := n.gives[i]
			if !ok {
				dtype = n.dtype(0)
			}
			results = append(results, n.typed(t, dtype))
		}
		return results
	}
}

// one is an operator that gives one tensor.
func one(f func(*node) tensor) operator {
	return many(func(n *node) []tensor { return []tensor{f(n)} })
}

// giving is an operator whose first output has the given type.
func giving(dtype onnxfile.Type, op operator) operator {
	return func(n *node) []*value {
		n.give(0, dtype)
		return op(n)
	}
}

// family is the operators of one row of the manual's table.
type family struct {
	name      string
	operators map[string]operator
}

// inDomain gives operators their full names.
func inDomain(domain string, short map[string]operator) map[string]operator {
	full := map[string]operator{}
	for name, op := range short {
		full[domain+"."+name] = op
	}
	return full
}

// operators has those of all families.
var operators = map[string]operator{}

func init() {
	for _, f := range families() {
		maps.Copy(operators, f.operators)
	}
}

// families lists all that can be imported, but for the model's own functions.
func families() []family {
	return withCounterparts([]family{
		{"Arithmetic", map[string]operator{
			"Div": exact((*node).divide), "Mod": exact((*node).mod), "Pow": exact((*node).power), "Reciprocal": spelled("1 / x"),
			"Expm1": spelled("expm1(x)"), "Log1p": spelled("log1p(x)"),
			"Erfc": spelled("1 - erf(x)"), // ONNX lacks it, but Keras writes it in each GELU
			"Min":  chained("min"), "Max": chained("max"), "Sum": chained("+"), "Mean": exact((*node).mean), "Clip": exact((*node).clip),
		}},
		{"Comparisons and logic", map[string]operator{
			"IsNaN": giving(onnxfile.Bool, spelled("isnan(x)")), "IsInf": giving(onnxfile.Bool, one((*node).isInf)),
			"Not": test("x == 0"), "And": test("x * y"), "Or": test("max(x, y)"), "Xor": test("x != y"),
			"Where": one((*node).where), "BitShift": exact((*node).bitShift), "BitwiseNot": arithmetic("-1 - x"),
			"BitwiseAnd": bitwise("and"), "BitwiseOr": bitwise("or"), "BitwiseXor": bitwise("xor"),
		}},
		{"Activations", map[string]operator{
			"HardSigmoid":     spelled("clip(alpha * x + beta, 0, 1)", defaults{"alpha": 0.2, "beta": 0.5}),
			"LeakyRelu":       spelled("where(x > 0, x, alpha * x)", defaults{"alpha": 0.01}),
			"ThresholdedRelu": spelled("where(x > alpha, x, 0)", defaults{"alpha": 1}),
			"Swish":           spelled("x * sigmoid(alpha * x)", defaults{"alpha": 1}),
			"Shrink":          spelled("where(x < -lambd, x + bias, where(x > lambd, x - bias, 0))", defaults{"lambd": 0.5, "bias": 0}),
			"Elu":             one((*node).elu), "Selu": one((*node).selu), "Celu": one((*node).celu), "Gelu": one((*node).gelu),
			"PRelu": one((*node).prelu), "GeGLU": one((*node).gatedGelu), "SwiGLU": spelled("x * sigmoid(alpha * x) * y", defaults{"alpha": 1}),
			"Softmax": acrossAxis("softmax"), "LogSoftmax": acrossAxis("log_softmax"), "Hardmax": acrossAxis("hardmax"),
		}},
		{"Products", map[string]operator{
			"Gemm": exact((*node).gemm), "MatMul": exact((*node).matMul), "Einsum": exact((*node).einsum), "Det": one((*node).det),
		}},
		{"Convolutions and pools", map[string]operator{
			"Conv": one((*node).conv), "ConvTranspose": one((*node).convTranspose), "DeformConv": one((*node).deformConv),
			"CausalConvWithState": many((*node).causalConv), "Col2Im": one((*node).col2Im),
			"MaxPool": many((*node).maxPool), "AveragePool": one((*node).averagePool), "LpPool": one((*node).lpPool),
			"GlobalMaxPool": globalPool("amax"), "GlobalAveragePool": globalPool("mean"), "GlobalLpPool": one((*node).globalLpPool),
			"MaxUnpool": one((*node).maxUnpool),
		}},
		{"Resampling", map[string]operator{
			"Resize": one((*node).resize), "Upsample": one((*node).upsample),
			"GridSample": one((*node).gridSample), "AffineGrid": one((*node).affineGrid), "RoiAlign": one((*node).roiAlign),
			"MaxRoiPool": one((*node).maxRoiPool),
		}},
		{"Recurrence and attention", map[string]operator{
			"RNN": many((*node).rnn), "GRU": many((*node).gru), "LSTM": many((*node).lstm),
			"Attention": many((*node).attention), "LinearAttention": many((*node).linearAttention), "RotaryEmbedding": one((*node).rotary),
		}},
		{"Normalisations", map[string]operator{
			"BatchNormalization": one((*node).batchNorm), "LayerNormalization": many((*node).layerNorm),
			"InstanceNormalization": one((*node).instanceNorm), "GroupNormalization": one((*node).groupNorm),
			"RMSNormalization": one((*node).rmsNorm), "LpNormalization": one((*node).lpNorm),
			"MeanVarianceNormalization": one((*node).meanVarianceNorm), "LRN": one((*node).localResponseNorm),
			"SimplifiedLayerNormalization": many((*node).simplifiedLayerNorm),
		}},
		{"Reductions", map[string]operator{
			"ReduceSum": reduction("x", "sum", "x"), "ReduceMean": reduction("x", "mean", "x"), "ReduceProd": reduction("x", "prod", "x"),
			"ReduceMax": reduction("x", "amax", "x"), "ReduceMin": reduction("x", "amin", "x"),
			"ReduceL1": reduction("abs(x)", "sum", "x"), "ReduceL2": reduction("x", "norm", "x"),
			"ReduceSumSquare": reduction("x * x", "sum", "x"),
			"ReduceLogSum":    reduction("x", "sum", "log(x)"), "ReduceLogSumExp": reduction("x", "logsumexp", "x"),
			"ArgMax": extremePlace("argmax"), "ArgMin": extremePlace("argmin"), "TopK": many((*node).topK),
			"CumSum": cumulative("+", 0), "CumProd": cumulative("*", 1),
		}},
		{"Losses", map[string]operator{
			"NegativeLogLikelihoodLoss": one((*node).likelihoodLoss), "SoftmaxCrossEntropyLoss": many((*node).crossEntropyLoss),
		}},
		{"Signals", map[string]operator{
			"DFT": one((*node).dft), "STFT": one((*node).stft), "MelWeightMatrix": one((*node).melWeights),
			"HannWindow": cosineWindow(0.5, 0.5, 0), "HammingWindow": (*node).hammingWindow, "BlackmanWindow": cosineWindow(0.42, 0.5, 0.08),
		}},
		{"Types and quantisation", map[string]operator{
			"Cast": one((*node).cast), "CastLike": one((*node).castLike),
			"QuantizeLinear": one((*node).quantize), "DequantizeLinear": one((*node).dequantize), "DynamicQuantizeLinear": many((*node).dynamicQuantize),
			"MatMulInteger": giving(onnxfile.Int32, one((*node).matMulInteger)), "ConvInteger": giving(onnxfile.Int32, one((*node).convInteger)),
			"QLinearMatMul": one((*node).quantizedMatMul), "QLinearConv": one((*node).quantizedConv),
		}},
		{"Moving values", map[string]operator{
			"Identity": (*node).identity, "Dropout": many((*node).dropout),
			"Reshape": one((*node).reshape), "Flatten": one((*node).flatten), "Transpose": one((*node).transpose),
			"Squeeze": one((*node).squeeze), "Unsqueeze": one((*node).unsqueeze),
			"Concat": one((*node).concat), "Split": many((*node).split), "Slice": one((*node).slice),
			"Expand": one((*node).expand), "Tile": one((*node).tile), "Pad": one((*node).pad), "CenterCropPad": one((*node).centerCropPad),
			"DepthToSpace": one((*node).depthToSpace), "SpaceToDepth": one((*node).spaceToDepth), "Trilu": one((*node).triangle),
		}},
		{"Indexing", map[string]operator{
			"Gather": one((*node).gather), "GatherElements": one((*node).gatherElements), "GatherND": one((*node).gatherND),
			"Scatter": one((*node).scatterElements), "ScatterElements": one((*node).scatterElements), "ScatterND": one((*node).scatterND),
			"TensorScatter": one((*node).tensorScatter), "OneHot": one((*node).oneHot), "ReverseSequence": one((*node).reverseSequence),
		}},
		{"With constant sizes", map[string]operator{
			"Constant": one((*node).constant), "ConstantOfShape": one((*node).constantOfShape), "EyeLike": one((*node).eyeLike),
			"Shape": giving(onnxfile.Int64, one((*node).shape)), "Size": giving(onnxfile.Int64, one((*node).size)),
			"Range": one((*node).arange), "Compress": one((*node).compress), "NonZero": giving(onnxfile.Int64, one((*node).nonZero)),
		}},
		{"Control and sequences", map[string]operator{
			"If": (*node).branch, "Loop": (*node).loop, "Scan": (*node).scan,
			"SequenceEmpty": (*node).emptySequence, "SequenceConstruct": (*node).newSequence, "SplitToSequence": (*node).splitToSequence,
			"SequenceInsert": (*node).insertItem, "SequenceErase": (*node).eraseItem, "SequenceAt": one((*node).itemAt),
			"SequenceLength": giving(onnxfile.Int64, one((*node).sequenceLength)), "ConcatFromSequence": one((*node).concatSequence),
		}},
		{"Withdrawn from ONNX", map[string]operator{
			"ImageScaler": one((*node).imageScaler), "Crop": one((*node).crop),
			"Affine":             spelled("alpha * x + beta", defaults{"alpha": 1, "beta": 0}),
			"ScaledTanh":         spelled("alpha * tanh(beta * x)", defaults{"alpha": 1, "beta": 1}),
			"ParametricSoftplus": spelled("alpha * softplus(beta * x)", defaults{"alpha": 1, "beta": 1}),
		}},
		{"`ai.onnx.ml`", inDomain("ai.onnx.ml", map[string]operator{
			"Imputer":                one((*node).imputer),
			"Binarizer":              spelled("x > threshold", defaults{"threshold": 0}),
			"Scaler":                 giving(onnxfile.Float32, one((*node).scaler)),
			"Normalizer":             giving(onnxfile.Float32, one((*node).normalizer)),
			"OneHotEncoder":          giving(onnxfile.Float32, one((*node).oneHotEncoder)),
			"FeatureVectorizer":      giving(onnxfile.Float32, one((*node).vectorizeFeatures)),
			"ArrayFeatureExtractor":  one((*node).extractFeatures),
			"LinearRegressor":        giving(onnxfile.Float32, one((*node).linearRegressor)),
			"LinearClassifier":       (*node).linearClassifier,
			"SVMRegressor":           giving(onnxfile.Float32, one((*node).supportVectorRegressor)),
			"TreeEnsemble":           one((*node).treeEnsemble),
			"TreeEnsembleRegressor":  giving(onnxfile.Float32, one((*node).treeRegressor)),
			"TreeEnsembleClassifier": (*node).treeClassifier,
			"ZipMap":                 (*node).identity,
			"LabelEncoder":           one((*node).labelEncoder),
		})},
		{"`com.microsoft`", inDomain("com.microsoft", map[string]operator{
			"QuantizeLinear": one((*node).quantize), "DequantizeLinear": one((*node).dequantize),
			"QLinearAdd": betweenQuantized("Add", 2), "QLinearMul": betweenQuantized("Mul", 2),
			"QLinearSigmoid": betweenQuantized("Sigmoid", 1), "QLinearLeakyRelu": betweenQuantized("LeakyRelu", 1),
			"QLinearAveragePool": betweenQuantized("AveragePool", 1), "QLinearGlobalAveragePool": betweenQuantized("GlobalAveragePool", 1),
			"QLinearSoftmax": one((*node).quantizedSoftmax), "QLinearConcat": one((*node).quantizedConcat), "QGemm": one((*node).quantizedGemm),
			"MatMulIntegerToFloat": one((*node).matMulIntegerToFloat), "DynamicQuantizeMatMul": one((*node).dynamicQuantizeMatMul),
			"FusedConv": one((*node).fusedConv), "FusedGemm": one((*node).fusedGemm), "FusedMatMul": one((*node).fusedMatMul),
			"Gelu": spelled("gelu(x)"), "BiasGelu": biased("gelu"), "FastGelu": biased("gelu_tanh"),
			"QuickGelu": spelled("x * sigmoid(alpha * x)", defaults{"alpha": 1.702}), "SkipLayerNormalization": many((*node).skipLayerNorm),
			"SkipSimplifiedLayerNormalization": many((*node).skipSimplifiedLayerNorm), "EmbedLayerNormalization": many((*node).embedLayerNorm),
			"GroupNorm": one((*node).channelsLastGroupNorm), "RotaryEmbedding": one((*node).positionedRotary),
			"Attention": many((*node).packedAttention), "MultiHeadAttention": many((*node).multiHeadAttention),
			"MatMulNBits": one((*node).matMulNBits), "GatherBlockQuantized": one((*node).gatherBlockQuantized),
			"DynamicQuantizeLSTM": many((*node).quantizedLSTM), "QAttention": many((*node).quantizedAttention),
			"QEmbedLayerNormalization": many((*node).quantizedEmbedLayerNorm), "QLinearWhere": one((*node).quantizedWhere),
			"MatMulBnb4": one((*node).matMulBnb4),
		})},
	})
}
