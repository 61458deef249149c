package onnx

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

func bytesOf(name string, dims []int, values ...uint8) onnxtest.Message {
	return onnxtest.Tensor(name, onnxfile.Uint8, dims...).Raw(values)
}

// fusedCases want what ONNX Runtime 1.24 gives.
func fusedCases() map[string]tensorCase {
	with := func(m *onnxtest.Model, weights map[string][]int) *onnxtest.Model {
		for name, dims := range weights {
			wavy(m, name, dims...)
		}
		return m
	}
	rows := func() *onnxtest.Model { return with(model(17, 2, 2), map[string][]int{"g": {2}, "b": {2}}) }
	steps := func() *onnxtest.Model {
		return with(model(17, 3, 2), map[string][]int{"w": {2, 6}, "b": {6}}).Node("a = Sin(x)")
	}
	packed := make([]uint8, 16)
	for i := range packed {
		packed[i] = uint8(17 + 13*i)
	}
	return map[string]tensorCase{
		"SimplifiedLayerNormalization": {rows().Node("y = SimplifiedLayerNormalization(x, g)"), []float64{0.197006, -0.203411, 0.264312, -0.181937}},
		"SkipSimplifiedLayerNormalization": {
			rows().Nodes("a = Sin(x)", "y, , , sum = com.microsoft.SkipSimplifiedLayerNormalization(x, a, g, b)").Output("sum"),
			[]float64{0.238833, -0.191096, 0.317599, -0.157596, 1.55478, 2.40969, 2.85443, 2.74359},
		},
		"EmbedLayerNormalization": {
			with(model(17, 2), map[string][]int{"w": {3, 3}, "p": {4, 3}, "s": {2, 3}, "g": {3}, "b": {3}}).
				Initializer(onnxtest.Tensor("kind", onnxfile.Int32, 1, 2).Raw([]int32{1, 0})).Node("ids = Cast(x)", "to", int(onnxfile.Int32)).
				Node("y, n = com.microsoft.EmbedLayerNormalization(ids, kind, w, p, s, g, b)"),
			[]float64{-0.568918, -0.421231, 0.626151, 0.128881, -0.45767, 0.398244},
		},
		"Attention of com.microsoft": {
			steps().Ints("length", 2).Node("y = com.microsoft.Attention(a, w, b, length)", "num_heads", 2, "unidirectional", 1),
			[]float64{0.070309, -0.00669654, 0.382881, -0.308583, 0.383162, -0.268187},
		},
		"MultiHeadAttention": {
			steps().Initializer(onnxtest.Tensor("mask", onnxfile.Int32, 1, 3).Raw([]int32{1, 0, 1})).
				Node("y = com.microsoft.MultiHeadAttention(a, a, x, b, mask)", "num_heads", 1),
			[]float64{2.4289, 2.80646, 4.49571, 4.87327, 5.00782, 5.38538},
		},
		"RotaryEmbedding of com.microsoft": {
			with(model(17, 2, 4), map[string][]int{"c": {3, 2}, "s": {3, 2}}).Ints("at", 1).Node("y = com.microsoft.RotaryEmbedding(x, at, c, s)"),
			[]float64{0.8686, 2.91819, 0.748781, 0.85795, 5.2042, -6.90802, 1.28002, -1.04203},
		},
		"MatMulNBits": {
			model(17, 18).Initializer(bytesOf("w", []int{1, 2, 8}, packed...)).Vector("s", 0.5, -0.25).Initializer(bytesOf("z", []int{1, 1}, 0x3a)).
				Node("y = com.microsoft.MatMulNBits(x, w, s, z)", "K", 18, "N", 1, "bits", 4, "block_size", 16),
			[]float64{-271.5},
		},
		"GatherBlockQuantized": {
			model(17, 1).Initializer(bytesOf("w", []int{2, 8}, packed...)).Weight("s", []int{2, 1}, 0.5, -0.25).Node("id = Cast(x)", "to", int(onnxfile.Int64)).
				Node("y = com.microsoft.GatherBlockQuantized(w, id, s)", "block_size", 16),
			[]float64{-0.25, 0.25, 0.5, 0, 1.25, -0.25, 2, -0.5, -1.25, -0.5, -0.5, -0.75, 0.25, -1, 1, -1.25},
		},
		"MeanVarianceNormalization of opset 8": {
			model(8, 2, 1, 2).Node("y = MeanVarianceNormalization(x)", "across_channels", 1, "normalize_variance", 0), []float64{-1.5, -0.5, 0.5, 1.5},
		},
	}
}

// interpolatedCases want what PyTorch 2.10 gives for the interpolate that it exports so.
func interpolatedCases() map[string]tensorCase {
	resize := func(text string, attributes ...any) *onnxtest.Model {
		return model(20, 1, 3, 4).By("pytorch").Node("a = Mul(x, x)").Node(text, attributes...)
	}
	scaled := func(height, width float64, attributes ...any) *onnxtest.Model {
		return resize("y = Resize(a, , s)", attributes...).Vector("s", 1, 1, height, width)
	}
	sized := func(height int64, attributes ...any) *onnxtest.Model {
		return resize("y = Resize(a, , , s)", append(attributes, "coordinate_transformation_mode", "pytorch_half_pixel")...).Ints("s", 1, 1, height, 2)
	}
	return map[string]tensorCase{
		"interpolate, aligned":   {scaled(0.7, 0.6, "mode", "linear", "coordinate_transformation_mode", "align_corners"), []float64{1, 16, 81, 144}},
		"interpolate, same size": {scaled(1.1, 0.5, "mode", "linear"), []float64{2.5, 12.5, 30.5, 56.5, 90.5, 132.5}},
		"interpolate, nearest":   {scaled(1.2, 0.5, "coordinate_transformation_mode", "asymmetric", "nearest_mode", "floor"), []float64{1, 9, 25, 49, 81, 121}},
		"interpolate to one row": {sized(1, "mode", "linear"), []float64{30.5, 56.5}},
		"interpolate, smoothed":  {sized(2, "mode", "cubic", "antialias", 1), []float64{10.382, 24.0407, 72.0786, 105.907}},
		"Resize, same size":      {model(18, 3).Vector("s", 1, 1.2).Node("y = Resize(x, , s)", "mode", "linear"), []float64{1, 2, 3}},
	}
}

func TestSizeInPyTorch(t *testing.T) {
	if a, b := sizeInPyTorch(90, float64(float32(0.7))), sizeInPyTorch(6, float64(float32(5.0/6))); a != 62 || b != 5 {
		t.Errorf("got %d and %d, want 62 and 5", a, b)
	}
}

func TestQuantizedLSTMIsAnLSTM(t *testing.T) {
	m := mustImport(t, onnxtest.New(17).Input("x", 2, 1, 1).Output("y").
		Initializer(int8s("w", []int{1, 1, 4}, 10, -50, 90, 120)).Initializer(int8s("r", []int{1, 1, 4}, -30, 70, 5, 100)).
		Vector("s", 0.01).Vector("t", 0.02).Initializer(int8s("z", []int{1}, 0)).
		Node("y = com.microsoft.DynamicQuantizeLSTM(x, w, r, , , , , , s, z, t, z)", "hidden_size", 1))
	checkForward(t, m, []float64{math.Sin(1), math.Sin(2)}, []float64{0.15023, 0.270969})
}

func TestAQueryWithoutKeysGivesZero(t *testing.T) {
	m := mustImport(t, model(23, 1, 2, 1).Of(onnxfile.Bool).Input("mask", batch, 1, 1, 2).Node("y = Attention(x, x, x, mask)", "is_causal", 1))
	checkForward(t, m, []float64{3, 5, 0, 1}, []float64{0, 5})
	if y := forward(m, math.NaN(), 5, 1, 1); !math.IsNaN(y[0]) {
		t.Errorf("got %v for a NaN", y)
	}
	window := mustImport(t, model(25, 1, 3, 1).Node("y = Attention(x, x, x)", "left_window_size", 0, "right_window_size", 0))
	checkForward(t, window, []float64{3, 5, 4}, []float64{3, 5, 4})
}

func TestPyTorchsAttentionWithAMaskOfFloats(t *testing.T) {
	attention := func(keyScale float64) *onnxtest.Model {
		return onnxtest.New(20).By("pytorch").Input("x", 1, 1).Input("mask", 1, 1).Output("y").Scalar("s", 0.5).Scalar("t", keyScale).
			Nodes("q = Mul(x, s)", "k = Mul(x, t)", "scores = MatMul(q, k)", "masked = Add(scores, mask)", "y = Softmax(masked)")
	}
	checkForward(t, mustImport(t, attention(0.5)), []float64{1, math.Inf(-1)}, []float64{0})
	if y := forward(mustImport(t, attention(2)), 1, math.Inf(-1)); !math.IsNaN(y[0]) {
		t.Errorf("got %v from a plain softmax, want NaN", y)
	}
}

func TestStridedSlicesOfAJoin(t *testing.T) {
	x, joined := []float64{1, 2, 3}, []float64{1, 2, 3, 10, -1, -2, -3}
	for start := range 7 {
		for step := 1; step < 6; step++ {
			m := onnxtest.New(21).Input("x", 3).Output("y").Vector("ten", 10).
				Int("start", int64(start)).Int("end", 7).Int("axis", 0).Int("step", int64(step)).
				Node("minus = Neg(x)").Node("all = Concat(x, ten, minus)", "axis", 0).Node("y = Slice(all, start, end, axis, step)")
			var want []float64
			for i := start; i < len(joined); i += step {
				want = append(want, joined[i])
			}
			if len(want) > 1 {
				checkForward(t, mustImport(t, m), x, want)
			}
		}
	}
}

func TestSlicesAtAComputedOffset(t *testing.T) {
	chunk := func() *onnxtest.Model {
		return ids(onnxfile.Int64, 1).Vector("table", 10, 20, 30, 40, 50).Int("one", 1).Int("two", 2).
			Nodes("start = Mul(x, two)", "next = Add(x, one)", "end = Mul(two, next)")
	}
	m := mustImport(t, chunk().Node("z = Slice(table, start, end)"))
	checkForward(t, m, []float64{1}, []float64{30, 40})
	checkForward(t, m, []float64{-2}, []float64{20, 30})
	for _, beyond := range []float64{2, -1} {
		if y := forward(m, beyond); !math.IsNaN(y[1]) || m.Description.Precision != desc.Float32 {
			t.Errorf("got %v in %s for a slice that the model cuts short", y, m.Description.Precision)
		}
	}
	checkForward(t, mustImport(t, chunk().Nodes("at = Range(start, end, one)", "z = Gather(table, at)")), []float64{1}, []float64{30, 40})
	if _, err := tryImport(chunk().Node("z = Slice(table, x, end)")); err == nil || !strings.Contains(err.Error(), "--set x=") {
		t.Errorf("got the error %v for a slice whose size varies", err)
	}
}

func TestAScatterBeyondTheEndGivesNaN(t *testing.T) {
	m := mustImport(t, ids(onnxfile.Int64, 1).Vector("cache", 1, 2).Vector("new", 7).Node("z = ScatterElements(cache, x, new)"))
	checkForward(t, m, []float64{1}, []float64{1, 7})
	if y := forward(m, 2); !math.IsNaN(y[0]) {
		t.Errorf("got %v", y)
	}
}

func TestADiscardedCastOfInfinity(t *testing.T) {
	m := model(17, 2).Vector("distance", 0, 8).Ints("near", 5).Scalar("one", 1).Nodes("l = Log(distance)", "small = Less(distance, one)").
		Node("far = Cast(l)", "to", int(onnxfile.Int64)).Node("b = Where(small, near, far)").Node("f = Cast(b)", "to", 1).Node("y = Add(x, f)")
	checkForward(t, mustImport(t, m), []float64{0, 0}, []float64{5, 2})
}

func numLearning(m *Imported) (count int) {
	for _, tensor := range m.Description.Tensors() {
		if !tensor.Frozen {
			count += tensor.Len()
		}
	}
	return count
}

func TestParametersLearn(t *testing.T) {
	const signature, foldedFrom = "pkg.torch.export.ExportedProgram.graph_signature", "pkg.onnxscript.optimizer.folded_from"
	// Each has a layer of 16 weights.
	around := func(before, after string) *onnxtest.Model {
		return wavy(wavy(wavy(model(18, 4).By("pytorch"), "w", 4, 4), before, 4), after, 4).
			Nodes("a = Add(x, "+before+")", "b = MatMul(a, w)", "c = Tanh(b)", "y = Mul(c, "+after+")")
	}
	fresh := func() *onnxtest.Model {
		return wavy(model(18, 4).By("pytorch"), "w", 4, 4).Vector("n.weight", 1, 1, 1, 1).Vector("n.bias", 0, 0, 0, 0).
			Nodes("a = LayerNormalization(x, n.weight, n.bias)", "b = MatMul(a, w)")
	}
	for name, c := range map[string]struct {
		model *onnxtest.Model
		want  int
		note  string
	}{
		"a final GroupNorm": {
			model: wavy(wavy(wavy(model(18, 4).By("pytorch"), "w", 4, 4), "onnx::Mul_1", 4), "onnx::Add_2", 4).
				Ints("groups", 1, 2, 2).Ints("flat", 1, 4).Vector("/one", 1, 1).Vector("/zero", 0, 0).
				Nodes("a = MatMul(x, w)", "b = Reshape(a, groups)", "c = InstanceNormalization(b, /one, /zero)", "d = Reshape(c, flat)",
					"e = Mul(d, onnx::Mul_1)", "y = Add(e, onnx::Add_2)"),
			want: 24,
		},
		"names of parameters": {model: around("pos_embed", "block.gamma"), want: 24},
		"names of statistics": {model: around("x_mean", "y_std"), want: 16},
		"doubtful names":      {model: around("p", "q"), want: 16, note: "frozen: p, q."},
		"a signature": {
			model: around("mean", "val_3").Note("", signature, "p_mean: PARAMETER target='mean'\np_g: PARAMETER target='g'").Note("val_3", foldedFrom, "['g', 'val_1']"),
			want:  24,
		},
		"one parameter, folded twice": {
			model: model(18, 2).Vector("val_1", 3, 4).Vector("val_2", 3, 4).Nodes("a = Mul(x, val_1)", "b = Sin(a)", "y = Add(b, val_2)").
				Note("", signature, "p_g: PARAMETER target='g'").Note("val_1", foldedFrom, "['g']").Note("val_2", foldedFrom, "['g', 'h']"),
			want: 2,
		},
		"buffers by signature": {model: around("a.bias", "b.weight").Note("", signature, "b_a: BUFFER target='a.bias'\nb_b: BUFFER target='b.weight'"), want: 16},
		"a norm used twice":    {model: fresh().Node("y = LayerNormalization(b, n.weight, n.bias)"), want: 24},
		"two untrained norms":  {model: fresh().Nodes("g = Identity(n.weight)", "h = Identity(n.bias)", "y = LayerNormalization(b, g, h)"), want: 32},
	} {
		t.Run(name, func(t *testing.T) {
			m := mustImport(t, c.model)
			if notes := strings.Join(m.Notes, " "); numLearning(m) != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("%d values learn, want %d, in\n%s", numLearning(m), c.want, m.Description.Source)
			}
		})
	}
}

func TestABiasOfSeveralLayersStaysOneParameter(t *testing.T) {
	m := mustImport(t, model(18, 2).Weight("u", []int{2, 2}, 1, 0, 0, 2).Weight("v", []int{2, 2}, 0, 1, 1, 0).Vector("cell.bias", 10, 20).
		Nodes("a = Gemm(x, u, cell.bias)", "r = Relu(a)", "b = MatMul(r, v)", "y = Add(b, cell.bias)"))
	if checkForward(t, m, []float64{1, 2}, []float64{34, 31}); numLearning(m) != 10 {
		t.Errorf("%d values learn, want 10, in\n%s", numLearning(m), m.Description.Source)
	}
}

func TestGenTakesWhatIsImported(t *testing.T) {
	path := model(13, 40_000).Weight("w", []int{1}, 2).Node("y = Mul(x, w)").Save(t)
	target := filepath.Join(filepath.Dir(path), "net.toml")
	m, err := Import(path, target, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Description.Generate; !slices.Equal(got, []desc.Product{desc.GenForward, desc.GenGradient, desc.GenJacobianW, desc.GenCodec}) {
		t.Errorf("got the functions %v", got)
	}
	if _, err := Import(path, target, Options{Generate: []string{"jacobian_x"}}); err == nil || strings.Contains(err.Error(), "net.toml") || !strings.Contains(err.Error(), "JacobianX") {
		t.Errorf("got the error %v", err)
	}
}

func TestALimitIsToldOfTheModel(t *testing.T) {
	m := model(13, 2, 2, 2, 2, 2, 2, 2, 2, 2).Node("y = Tanh(x)")
	if _, err := tryImport(m); err == nil || !strings.HasPrefix(err.Error(), "model.onnx: the model is beyond nngen's limits: ") || strings.Contains(err.Error(), "toml") {
		t.Errorf("got the error %v", err)
	}
}

func TestHintsNameEachAxisApart(t *testing.T) {
	_, err := tryImport(model(13, batch).Input("past", batch, batch).Node("y = Concat(x, past)", "axis", 1))
	if err == nil || !strings.Contains(err.Error(), `x=1,N1 with the size that you need for N1 ("open1" in the file)`) || !strings.Contains(err.Error(), "past=1,N2") {
		t.Errorf("got the error %v", err)
	}
}
