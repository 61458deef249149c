package onnx

import "math"

// operator gives the outputs of a node, by the ONNX specification.
type operator func(*node) []*tensor

// one is an operator with one output.
func one(f func(*node) *tensor) operator {
	return func(n *node) []*tensor { return []*tensor{f(n)} }
}

// operators lists all that can be imported, but for If and the model's own functions.
var operators = map[string]operator{
	"Add": spelled("x + y"), "Sub": spelled("x - y"), "Mul": spelled("x * y"), "Div": spelled("x / y"),
	"Pow": spelled("pow(x, y)"), "Neg": spelled("-x"), "Reciprocal": spelled("1 / x"),
	"Abs": spelled("abs(x)"), "Sqrt": spelled("sqrt(x)"), "Exp": spelled("exp(x)"), "Log": spelled("log(x)"),
	"Erf": spelled("erf(x)"), "Sin": spelled("sin(x)"), "Cos": spelled("cos(x)"), "Atan": spelled("atan(x)"),
	"Tan": spelled("sin(x) / cos(x)"),
	"Min": chained("min"), "Max": chained("max"), "Sum": chained("+"), "Mean": one((*node).mean),
	"Clip": one((*node).clip),

	"Relu": spelled("relu(x)"), "Sigmoid": spelled("sigmoid(x)"), "Tanh": spelled("tanh(x)"),
	"Softplus":    spelled("softplus(x)"),
	"Softsign":    spelled("x / (1 + abs(x))"),
	"Mish":        spelled("x * tanh(softplus(x))"),
	"HardSwish":   spelled("x * max(0, min(1, x / 6 + 0.5))"),
	"HardSigmoid": spelled("max(0, min(1, alpha * x + beta))", defaults{"alpha": 0.2, "beta": 0.5}),
	"LeakyRelu":   spelled("max(x, 0) + alpha * min(x, 0)", defaults{"alpha": 0.01}),
	"Swish":       spelled("x * sigmoid(alpha * x)", defaults{"alpha": 1}),
	"Selu": spelled("gamma * (max(x, 0) + alpha * elu(min(x, 0)))",
		defaults{"alpha": 1.67326319217681884765625, "gamma": 1.05070102214813232421875}),
	"Elu": one((*node).elu), "Celu": one((*node).celu), "Gelu": one((*node).gelu), "PRelu": one((*node).prelu),
	"Softmax": softmax("softmax"), "LogSoftmax": softmax("log_softmax"),

	"Gemm": one((*node).gemm), "MatMul": one(func(n *node) *tensor { return n.matMul(n.input(0), n.input(1)) }),
	"BatchNormalization": one((*node).batchNorm),
	"LayerNormalization": (*node).layerNorm,
	"RMSNormalization":   one((*node).rmsNorm),
	"LpNormalization":    one((*node).lpNorm),

	"ReduceSum": reduction("x", "+", "x", 13), "ReduceMean": reduction("x", "mean", "x", 18),
	"ReduceMax": reduction("x", "max", "x", 18), "ReduceMin": reduction("x", "min", "x", 18),
	"ReduceProd": reduction("x", "*", "x", 18), "ReduceSumSquare": reduction("x * x", "+", "x", 18),
	"ReduceL1": reduction("abs(x)", "+", "x", 18), "ReduceL2": reduction("x * x", "+", "sqrt(x)", 18),
	"ReduceLogSumExp": reduction("x", "logsumexp", "x", 18),

	"Identity": one(func(n *node) *tensor { return n.condition(0) }), "Dropout": one((*node).dropout),
	"Cast": one((*node).cast), "CastLike": one(func(n *node) *tensor { return n.convert(n.input(1).dtype) }),
	"Reshape": one((*node).reshape), "Flatten": one((*node).flatten), "Transpose": one((*node).transpose),
	"Squeeze": one((*node).squeeze), "Unsqueeze": one((*node).unsqueeze),
	"Concat": one((*node).concat), "Split": (*node).split, "Slice": one((*node).slice),
	"Gather": one((*node).gather), "Expand": one((*node).expand), "Tile": one((*node).tile),

	"Constant": one((*node).constant), "ConstantOfShape": one((*node).constantOfShape),
	"Shape": one((*node).shape), "Size": one((*node).size), "Range": one((*node).arange),
	"Floor": folded(math.Floor), "Ceil": folded(math.Ceil), "Mod": one((*node).mod),
	"Not":   folded(func(x float64) float64 { return 1 - x }),
	"Equal": compared(func(x, y float64) bool { return x == y }),
	"And":   compared(func(x, y float64) bool { return x != 0 && y != 0 }),
	"Or":    compared(func(x, y float64) bool { return x != 0 || y != 0 }),

	"Greater": ordered(0, 1, false), "GreaterOrEqual": ordered(0, 1, true),
	"Less": ordered(1, 0, false), "LessOrEqual": ordered(1, 0, true),
	"Where": one((*node).where),

	"ai.onnx.ml.Scaler":                one((*node).scaler),
	"ai.onnx.ml.Normalizer":            one((*node).normalizer),
	"ai.onnx.ml.ArrayFeatureExtractor": one((*node).extractFeatures),
	"ai.onnx.ml.LinearRegressor":       one((*node).linearRegressor),
	"ai.onnx.ml.LinearClassifier":      (*node).linearClassifier,
	"ai.onnx.ml.ZipMap":                one(func(n *node) *tensor { return n.input(0) }),
}
