package onnx

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/ir"
)

const batch = onnxfile.Dynamic

// model starts a model whose input x has the given dims after a dynamic batch, and whose output is y.
func model(opset int, dims ...int) *onnxtest.Model {
	return onnxtest.New(opset).Input("x", append([]int{batch}, dims...)...).Output("y")
}

func tryImport(m *onnxtest.Model, outputs ...string) (*Imported, error) {
	return importWith(m, Options{Outputs: outputs})
}

func importWith(m *onnxtest.Model, options Options) (*Imported, error) {
	file, err := onnxfile.Decode(m.Encode(), "")
	if err != nil {
		return nil, err
	}
	return fromModel(file, "model.onnx", "net.toml", options)
}

func mustImport(t testing.TB, m *onnxtest.Model, outputs ...string) *Imported {
	t.Helper()
	imported, err := tryImport(m, outputs...)
	if err != nil {
		t.Fatal(err)
	}
	return imported
}

func weightsOf(m *Imported) map[string][]float64 {
	weights := map[string][]float64{}
	for _, t := range m.Description.Tensors() {
		weights[t.Name()] = slices.Collect(m.Values(t))
	}
	return weights
}

func checkForward(t *testing.T, m *Imported, x, want []float64) {
	t.Helper()
	if m.Description.NumInputs() != len(x) {
		t.Fatalf("got %d inputs, want %d", m.Description.NumInputs(), len(x))
	}
	got := ir.Lower(m.Description).Forward(weightsOf(m), x)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*max(1, math.Abs(b)) }) {
		t.Errorf("got %v, want %v, from\n%s", got, want, m.Description.Source)
	}
}

func sigmoid(x float64) float64  { return 1 / (1 + math.Exp(-x)) }
func softplus(x float64) float64 { return math.Log1p(math.Exp(x)) }
func gelu(x float64) float64     { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 }

// below is the identity above zero, and f elsewhere.
func below(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if x > 0 {
			return x
		}
		return f(x)
	}
}

func TestElementwiseOperators(t *testing.T) {
	x := []float64{-4, -0.7, 0.3, 2.5, 30}
	op := func(text string, attributes ...any) *onnxtest.Model {
		return model(20, len(x)).Scalar("zero", 0).Scalar("two", 2).Scalar("twenty", 20).Node(text, attributes...)
	}
	for name, c := range map[string]struct {
		model *onnxtest.Model
		want  func(float64) float64
	}{
		"Sub":         {op("y = Sub(two, x)"), func(x float64) float64 { return 2 - x }},
		"Div":         {op("a = Mul(x, two)").Node("y = Div(two, a)"), func(x float64) float64 { return 1 / x }},
		"Neg":         {op("a = Sub(x, two)").Nodes("b = Neg(a)", "c = Neg(b)", "y = Sub(x, c)"), func(float64) float64 { return 2 }},
		"Pow":         {op("y = Pow(x, n)").Ints("n", 3), func(x float64) float64 { return x * x * x }},
		"Sqrt, Log":   {op("a = Abs(x)").Nodes("b = Sqrt(a)", "y = Log(b)"), func(x float64) float64 { return math.Log(math.Abs(x)) / 2 }},
		"Exp":         {op("y = Exp(x)"), math.Exp},
		"Erf":         {op("y = Erf(x)"), math.Erf},
		"Tan":         {op("y = Tan(x)"), math.Tan},
		"Min":         {op("y = Min(twenty, x, two)"), func(x float64) float64 { return min(x, 2) }},
		"Mean":        {op("y = Mean(x, x, two)"), func(x float64) float64 { return (2*x + 2) / 3 }},
		"Clip":        {op("y = Clip(x, zero, two)"), func(x float64) float64 { return min(max(x, 0), 2) }},
		"Clip above":  {op("y = Clip(x, , two)"), func(x float64) float64 { return min(x, 2) }},
		"Clip across": {op("y = Clip(x, two, zero)"), func(float64) float64 { return 0 }},
		"Clip of old": {model(9, len(x)).Node("y = Clip(x)", "min", -1.0), func(x float64) float64 { return max(x, -1) }},
		"LeakyRelu":   {op("y = LeakyRelu(x)", "alpha", 1.5), below(func(x float64) float64 { return 1.5 * x })},
		"PRelu":       {op("y = PRelu(x, two)"), below(func(x float64) float64 { return 2 * x })},
		"Erfc":        {op("y = Erfc(x)"), math.Erfc},
		"Elu":         {op("y = Elu(x)", "alpha", 0.5), below(func(x float64) float64 { return math.Expm1(x) / 2 })},
		"Celu":        {op("y = Celu(x)", "alpha", 2.0), below(func(x float64) float64 { return 2 * math.Expm1(x/2) })},
		"Selu":        {op("y = Selu(x)"), func(x float64) float64 { return 1.050701 * (max(x, 0) + 1.6732632*math.Expm1(min(x, 0))) }},
		"HardSigmoid": {op("y = HardSigmoid(x)", "beta", 0.6), func(x float64) float64 { return max(0, min(1, x/5+0.6)) }},
		"HardSwish":   {op("y = HardSwish(x)"), func(x float64) float64 { return x * max(0, min(6, x+3)) / 6 }},
		"Softsign":    {op("y = Softsign(x)"), func(x float64) float64 { return x / (1 + math.Abs(x)) }},
		"Mish":        {op("y = Mish(x)"), func(x float64) float64 { return x * math.Tanh(softplus(x)) }},
		"Gelu":        {op("y = Gelu(x)"), gelu},
		"Gelu by tanh": {op("y = Gelu(x)", "approximate", "tanh"), func(x float64) float64 {
			return x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2
		}},
		"Dropout": {op("y, mask = Dropout(x)"), func(x float64) float64 { return x }},
		"Where":   {op("c = Less(x, two)").Node("y = Where(c, x, two)"), func(x float64) float64 { return min(x, 2) }},
		"guarded softplus": {
			op("a = Mul(x, two)").Nodes("b = Softplus(a)", "c = Div(b, two)", "d = Greater(a, twenty)", "y = Where(d, x, c)"),
			func(x float64) float64 { return softplus(2*x) / 2 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			var want []float64
			for _, v := range x {
				want = append(want, c.want(v))
			}
			checkForward(t, mustImport(t, c.model), x, want)
		})
	}
}

func count(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i + 1)
	}
	return values
}

// tensorCase gives the outputs for the inputs 1, 2, 3 and so on.
type tensorCase struct {
	model *onnxtest.Model
	want  []float64
}

func tensorCases() map[string]tensorCase {
	// The matrix is asymmetric, so that a wrong guess at its layout shows.
	gemm := func(bias []int, values []float64, attributes ...any) *onnxtest.Model {
		return model(13, 3).Weight("w", []int{3, 3}, count(9)...).Weight("b", bias, values...).Node("y = Gemm(x, w, b)", attributes...)
	}
	grid := func(opset int) *onnxtest.Model { return model(opset, 2, 3) }
	logs := func(opset int) *onnxtest.Model { return model(opset, 2, 2).Node("a = Log(x)") }
	unit := 1 / math.Sqrt(2.0/3+0.5)
	return map[string]tensorCase{
		"Gemm":             {gemm([]int{3}, count(3)), []float64{31, 38, 45}},
		"Gemm transB":      {gemm([]int{1, 3}, count(3), "transB", 1), []float64{15, 34, 53}},
		"Gemm alpha, beta": {gemm([]int{1}, count(1), "alpha", 0.5, "beta", 3.0), []float64{18, 21, 24}},
		"Gemm transA": {
			model(13, 2).Weight("w", []int{2, 1}, 3, 4).Node("a = Transpose(x)").Node("y = Gemm(a, w)", "transA", 1),
			[]float64{11},
		},
		"Gemm with weights first": {
			model(13, 2).Weight("w", []int{2, 2}, count(4)...).Weight("b", []int{2, 1}, 10, 20).Node("y = Gemm(w, x, b)", "transB", 1),
			[]float64{15, 31},
		},
		"MatMul of rows":     {grid(13).Weight("w", []int{3, 1}, 1, 0, 2).Node("y = MatMul(x, w)"), []float64{7, 16}},
		"MatMul by a vector": {grid(13).Vector("w", 1, 10).Node("y = MatMul(w, x)"), []float64{41, 52, 63}},
		"MatMul by a stack": {
			model(13, 2, 1, 2).Weight("w", []int{2, 2, 1}, 1, 0, 0, 2).Node("y = MatMul(x, w)"), []float64{1, 8},
		},
		"MatMul of two values": {grid(13).Node("a = Transpose(x)", "perm", []int{0, 2, 1}).Node("y = MatMul(x, a)"), []float64{14, 32, 32, 77}},
		"MatMul of constants": {
			model(13, 2).Weight("u", []int{2, 2}, count(4)...).Nodes("w = MatMul(u, u)", "y = MatMul(x, w)"), []float64{37, 54},
		},
		"MatMul after Transpose": {
			model(13, 2, 4).Vector("w", 1, 0, 0, 10, 100, 0, 0, 0).Node("a = Transpose(x)", "perm", []int{0, 2, 1}).
				Nodes("b = Flatten(a)", "y = MatMul(b, w)"),
			[]float64{361},
		},
		"broadcast": {grid(13).Weight("c", []int{2, 1}, 10, 20).Node("y = Add(c, x)"), []float64{11, 12, 13, 24, 25, 26}},

		"Softmax along an axis": {logs(13).Node("y = Softmax(a)", "axis", 1), []float64{0.25, 1.0 / 3, 0.75, 2.0 / 3}},
		"Softmax of old":        {logs(11).Node("y = Softmax(a)"), []float64{0.1, 0.2, 0.3, 0.4}},
		"LogSoftmax":            {logs(13).Nodes("b = LogSoftmax(a)", "y = Exp(b)"), []float64{1.0 / 3, 2.0 / 3, 3.0 / 7, 4.0 / 7}},
		"BatchNormalization": {
			grid(15).Vector("g", 2, 3).Vector("b", 0, 1).Vector("m", 1, 4).Vector("v", 3, 8).
				Node("y = BatchNormalization(x, g, b, m, v)", "epsilon", 1.0),
			[]float64{0, 1, 2, 1, 2, 3},
		},
		"LayerNormalization": {
			grid(17).Vector("g", 1, 2, 3).Node("y = LayerNormalization(x, g)", "epsilon", 0.5),
			[]float64{-unit, 0, 3 * unit, -unit, 0, 3 * unit},
		},
		"LayerNormalization's statistics": {
			grid(17).Vector("g", 1, 2, 3).Node("a, y, z = LayerNormalization(x, g)", "epsilon", 0.5).Output("z"),
			[]float64{2, 5, unit, unit},
		},
		"RMSNormalization":  {model(23, 2).Vector("g", 1, 3).Node("y = RMSNormalization(x, g)", "epsilon", 1.5), []float64{0.5, 3}},
		"LpNormalization":   {model(13, 4).Node("y = LpNormalization(x)", "p", 1), []float64{0.1, 0.2, 0.3, 0.4}},
		"ReduceSum":         {grid(13).Ints("axes", -1).Node("y = ReduceSum(x, axes)"), []float64{6, 15}},
		"ReduceSum of none": {grid(13).Node("y = ReduceSum(x)", "noop_with_empty_axes", 1), count(6)},
		"ReduceMean":        {grid(13).Node("y = ReduceMean(x)", "axes", []int{1}, "keepdims", 0), []float64{2.5, 3.5, 4.5}},
		"ReduceMax":         {grid(18).Ints("axes", 2).Node("y = ReduceMax(x, axes)"), []float64{3, 6}},
		"ReduceLogSumExp":   {logs(13).Node("b = ReduceLogSumExp(a)", "axes", []int{2, 1}).Node("y = Exp(b)"), []float64{10}},

		"Concat":         {grid(13).Node("a = Neg(x)").Node("y = Concat(x, a)", "axis", -1), []float64{1, 2, 3, -1, -2, -3, 4, 5, 6, -4, -5, -6}},
		"Split":          {grid(11).Node("a, y = Split(x)", "axis", 2, "split", []int{1, 2}), []float64{2, 3, 5, 6}},
		"Split unevenly": {model(18, 5).Node("a, b, y = Split(x)", "axis", 1, "num_outputs", 3), []float64{5}},
		"Slice of old":   {grid(9).Node("y = Slice(x)", "starts", []int{-2}, "ends", []int{99}, "axes", []int{2}), []float64{2, 3, 5, 6}},
		"Slice backwards": {
			model(13, 5).Ints("from", -1).Ints("to", math.MinInt64).Ints("axes", 1).Ints("steps", -2).Node("y = Slice(x, from, to, axes, steps)"),
			[]float64{5, 3, 1},
		},
		"Gather": {grid(13).Ints("at", -1, 0).Node("y = Gather(x, at)", "axis", 2), []float64{3, 1, 6, 4}},
		"Tile":   {model(13, 2).Ints("n", 1, 2).Node("y = Tile(x, n)"), []float64{1, 2, 1, 2}},
		"Unsqueeze, Squeeze": {
			model(13, 2).Ints("last", -1).Ints("one", 1).Nodes("a = Unsqueeze(x, last)", "b = Unsqueeze(x, one)", "c = Sub(a, b)", "d = Unsqueeze(c, one)", "y = Squeeze(d)"),
			[]float64{0, -1, 1, 0},
		},
		"shape arithmetic": {
			grid(15).Ints("rest", -1).Node("n = Shape(x)", "end", 1).Node("shape = Concat(n, rest)", "axis", 0).
				Nodes("a = Reshape(x, shape)").Node("width = Shape(a)", "start", -1).Node("w = Cast(width)", "to", 1).
				Node("ones = ConstantOfShape(n)", "value", onnxtest.Tensor("", onnxfile.Float32, 1).Raw([]float32{1})).
				Nodes("b = Mul(a, w)", "c = Unsqueeze(ones, rest)").Node("y = Concat(c, b)", "axis", 1),
			[]float64{1, 6, 12, 18, 24, 30, 36},
		},
		"batch folded into rows": {
			grid(13).Ints("rows", -1, 3).Ints("back", -1, 2).Weight("w", []int{3, 1}, 1, 1, 1).
				Nodes("a = Reshape(x, rows)", "b = MatMul(a, w)", "y = Reshape(b, back)"),
			[]float64{6, 15},
		},
		"constant output": {
			model(13, 2).Vector("c", 7, 8).Nodes("shape = Shape(x)", "y = Expand(c, shape)").Output("x"), []float64{7, 8, 1, 2},
		},

		"Scaler": {model(13, 2).Node("y = ai.onnx.ml.Scaler(x)", "offset", []float64{3}, "scale", []float64{2, 5}), []float64{-4, -5}},
		"LinearRegressor": {
			model(13, 2).Node("y = ai.onnx.ml.LinearRegressor(x)", "targets", 2, "coefficients", count(4), "intercepts", count(2)),
			[]float64{6, 13},
		},
		"If on a shape": {
			model(13, 2).Ints("two", 2).Node("width = Shape(x)", "start", 1).Node("c = Equal(width, two)").Node("y = If(c)",
				"then_branch", onnxtest.New(13).Node("a = Neg(x)").Output("a"),
				"else_branch", onnxtest.New(13).Node("a = Conv(x)").Output("a")),
			[]float64{-1, -2},
		},
		"function": {
			model(13, 2).Node("y = my.Flip(x)", "slope", 3.0).Function("out = my.Flip(in, limit)",
				onnxtest.New(13).Nodes("a = Neg(in)", "b = Clip(a, limit)").Node("out = LeakyRelu(b)", "alpha", onnxtest.Refers("slope"))),
			[]float64{-3, -6},
		},

		"fixed batch":       {onnxtest.New(13).Input("x", 4, 2).Ints("s", 4, 2, 1).Node("y = Reshape(x, s)").Output("y"), count(2)},
		"large fixed batch": {onnxtest.New(13).Input("x", 1_000_000, 2).Node("y = Relu(x)").Output("y"), count(2)},
		"batch comes last":  {onnxtest.New(13).Input("x", 2, batch).Vector("w", 1, 10).Node("y = MatMul(w, x)").Output("y"), []float64{21}},
		"no batch":          {onnxtest.New(13).Input("x", 3).Node("y = ReduceSum(x)").Output("y"), []float64{6}},
		"rows, not a batch": {onnxtest.New(11).Input("x", 2, 2).Node("y = ReduceSum(x)", "axes", []int{0}).Output("y"), []float64{4, 6}},
		"dynamic in name only": {
			model(13, 2, 1).Ints("s", 1, 2).Node("y = Reshape(x, s)"), count(2),
		},
		"several inputs and outputs": {
			model(13, 2).Input("w", 2).Vector("w", 10, 20).Input("unused", batch, 1).Input("z", batch, 1).
				Nodes("y = Mul(a, z)", "a = Add(x, w)").Output("a", "y"),
			[]float64{44, 88, 11, 22, 44, 88},
		},
		"broadcast of old": {grid(6).Vector("c", 10, 20).Node("y = Add(x, c)", "broadcast", 1, "axis", 1), []float64{11, 12, 13, 24, 25, 26}},
		"PRelu of old":     {model(6, 2, 2).Vector("s", 2, 3).Nodes("a = Neg(x)", "y = PRelu(a, s)"), []float64{-2, -4, -9, -12}},
		"Reshape and Cast of old": {
			model(1, 4).Node("a = Reshape(x)", "shape", []int{2, 2}).Node("b = Transpose(a)").Node("y = Cast(b)", "to", "FLOAT"), []float64{1, 3, 2, 4},
		},
		"ImageScaler, Crop": {
			model(8, 2, 2, 2).Node("a = ImageScaler(x)", "scale", 2.0, "bias", []float64{0, 100}).Node("y = Crop(a)", "border", []int{1, 0, 0, 1}),
			[]float64{4, 112},
		},
		"one-hot product with a bias": {
			model(13, 3, 1).Vector("classes", 0, 1, 2).Weight("w", []int{3, 1}, 10, 20, 30).Vector("b", 0.5).
				Node("is = Equal(x, classes)").Node("hot = Cast(is)", "to", 1).Nodes("rows = MatMul(hot, w)", "y = Add(rows, b)"),
			[]float64{20.5, 30.5, 0.5},
		},
		"infinite mask": {model(13, 3).Vector("m", 0, math.Inf(-1), math.Ln2-2).Nodes("a = Add(x, m)", "y = Softmax(a)"), []float64{1.0 / 3, 0, 2.0 / 3}},
		"integers cast": {
			onnxtest.New(13).Of(onnxfile.Int64).Input("x", batch, 2).Of(onnxfile.Float32).Node("y = Cast(x)", "to", 1).Output("y"), count(2),
		},
	}
}

func allCases() map[string]tensorCase {
	cases := tensorCases()
	maps.Copy(cases, recordedCases())
	maps.Copy(cases, fusedCases())
	maps.Copy(cases, interpolatedCases())
	return cases
}

func TestTensorOperators(t *testing.T) {
	for name, c := range allCases() {
		t.Run(name, func(t *testing.T) {
			m := mustImport(t, c.model)
			checkForward(t, m, count(m.Description.NumInputs()), c.want)
		})
	}
}
