package onnx

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/ir"
)

const leastN, mostN = 2, 9

// series starts a model of the shape [1, 2, n], in which length is n and the other names are small integers.
func series() *onnxtest.Model {
	return model(19, 2, onnxfile.Dynamic).Ints("zero", 0).Ints("one", 1).Ints("two", 2).Ints("three", 3).Ints("last", -1).Ints("end", math.MaxInt64).
		Nodes("shape = Shape(x)", "length = Slice(shape, two, three)", "n = Squeeze(length)")
}

func withSize(m *onnxtest.Model, size string) (*Imported, error) {
	return importWith(m, Options{Shapes: []string{"x=1,2,n"}, Sizes: []string{size}})
}

// kerasLoop is a recurrence that carries its time, its length and its matrix. It takes at most so many turns, if that is given.
func kerasLoop(most string) *onnxtest.Model {
	body := loopBody().Of(onnxfile.Int32).Input("time").Input("steps").Output("later", "steps").
		Of(onnxfile.Float32).Input("h", 1, 2).Input("matrix", 2, 2).Output("next", "matrix", "next").
		Node("item = Gather(x, time)", "axis", 2).Nodes("later = Add(time, one32)", "still = Less(later, steps)", "z = MatMul(h, matrix)", "sum = Add(z, item)", "next = Tanh(sum)")
	return wavy(series(), "w", 2, 2).Weight("start", []int{1, 2}, 0, 0).Int("from", 0).Int("by", 1).Initializer(yes()).
		Node("zero32 = Cast(from)", "to", 6).Node("one32 = Cast(by)", "to", 6).Node("length32 = Cast(n)", "to", 6).
		Node("time, steps, h, matrix, y = Loop("+most+", yes, zero32, length32, start, w)", "body", body)
}

// scripted is a recurrence that takes its steps from one sequence, and adds its states to another.
func scripted() *onnxtest.Model {
	body := loopBody().Input("earlier").Input("h", 1, 2).Output("later", "next").
		Nodes("still = Identity(on)", "item = SequenceAt(steps, i)", "sum = Add(h, item)", "next = Tanh(sum)", "later = SequenceInsert(earlier, next)")
	return series().Weight("start", []int{1, 2}, 1, 2).Initializer(yes()).Node("steps = SplitToSequence(x)", "axis", 2, "keepdims", 0).
		Nodes("count = SequenceLength(steps)", "first = SequenceConstruct(start)").Node("all, h = Loop(count, yes, first, start)", "body", body)
}

func sizedCases() map[string]*onnxtest.Model {
	filter := func() *onnxtest.Model { return wavy(series(), "w", 2, 2, 3) }
	resize := func(scale float64, attributes ...any) *onnxtest.Model {
		return series().Vector("s", 1, 1, scale).Node("y = Resize(x, , s)", attributes...)
	}
	steps := func() *onnxtest.Model { return series().Node("t = Transpose(x)", "perm", []int{2, 0, 1}) }
	// assign writes x[:, rows, columns] = sin(x[:, rows, columns]) as PyTorch does.
	assign := func(rows []int64, columns ...string) *onnxtest.Model {
		return series().Int("from", 0).Int("by", 1).Ints("column", -1, 1).Ints("list", rows...).Nodes("all = Range(from, n, by)", "rows = Reshape(list, column)").Nodes(columns...).
			Node("a = Gather(x, list)", "axis", 1).Node("b = Gather(a, columns)", "axis", 2).Nodes("new = Sin(b)", "sum = Add(rows, columns)", "grid = Shape(sum)").
			Nodes("e0 = Expand(zero, grid)", "e1 = Expand(rows, grid)", "e2 = Expand(columns, grid)", "i0 = Unsqueeze(e0, last)", "i1 = Unsqueeze(e1, last)", "i2 = Unsqueeze(e2, last)").
			Node("at = Concat(i0, i1, i2)", "axis", -1).Nodes("block = Squeeze(new, zero)", "y = ScatterND(x, at, block)")
	}
	square := func() *onnxtest.Model { // p is [1, 4, n, n]
		return series().Node("twice = Concat(x, x)", "axis", 1).Ints("rows", 1, 4, -1, 1).Ints("columns", 1, 4, 1, -1).
			Nodes("a = Reshape(twice, rows)", "s = Sin(twice)", "b = Reshape(s, columns)", "p = Mul(a, b)")
	}
	doubling := loopBody().Of(onnxfile.Int64).Input("at").Output("next").Of(onnxfile.Float32).
		Nodes("still = Identity(on)", "twice = Add(at, at)", "next = Mod(twice, n)").Node("out = Gather(x, next)", "axis", 2).Output("out")
	return map[string]*onnxtest.Model{
		"a loop as Keras writes it":       kerasLoop("length32"),
		"a loop that its counter ends":    kerasLoop(""),
		"a loop that doubles a counter":   series().Int("first", 1).Initializer(yes()).Node("total, y = Loop(n, yes, first)", "body", doubling),
		"a loop as TorchScript writes it": scripted().Node("y = ConcatFromSequence(all)", "axis", -1, "new_axis", 1),
		"a sequence, end to end":          scripted().Node("more = SequenceInsert(all, start)").Node("y = ConcatFromSequence(more)", "axis", 1),
		"a shift of all the places": series().Ints("pads", 0, 0, 1, 0, 0, -1).Nodes("rest = Slice(x, one, end, two)").
			Node("sums = CumSum(rest, two)", "exclusive", 1).Nodes("y = Pad(sums, pads)"),
		"pads that are padded": series().Ints("before", 5, 0).Nodes("odd = Mod(length, two)", "pads = Pad(odd, before)", "y = Pad(x, pads)"),
		"a band as TensorFlow writes it": series().Node("grid = Concat(length, length)", "axis", 0).Nodes("all = Mul(length, length)", "ones = Expand(one, all)").
			Node("sums = CumSum(ones, zero)", "exclusive", 1).Nodes("at = Reshape(sums, grid)", "row = Div(at, length)", "column = Mod(at, length)", "gap = Sub(column, row)").
			Node("f = Cast(gap)", "to", 1).Nodes("y = MatMul(x, f)"),
		"a norm by groups": wavy(wavy(square(), "g", 2), "h", 2).Ints("groups", 1, 2, -1).
			Nodes("flat = Reshape(p, groups)", "normal = InstanceNormalization(flat, g, h)", "back = Shape(p)", "y = Reshape(normal, back)"),
		"the tokens of a picture": wavy(wavy(square(), "w", 4, 4), "g", 4).Ints("flat", 1, 4, -1).Nodes("back = Shape(p)", "places = Reshape(p, flat)").
			Node("t = Transpose(places)", "perm", []int{0, 2, 1}).Nodes("l = LayerNormalization(t, g)", "d = MatMul(l, w)", "sum = Add(d, t)").
			Node("u = Transpose(sum)", "perm", []int{0, 2, 1}).Nodes("y = Reshape(u, back)"),
		"a diagonal":        square().Node("y = Einsum(p)", "equation", "bcii->bic"),
		"a running product": series().Nodes("y = CumProd(x, two)"),
		"windows that are added up": series().Ints("block", 2).Nodes("twice = Add(length, length)", "image = Add(twice, two)").
			Node("y = Col2Im(x, image, block)", "strides", []int{2}, "dilations", []int{3}, "pads", []int{1, 0}),
		"a deformed convolution":     wavy(series(), "w", 2, 2, 1, 1).Nodes("image = Unsqueeze(x, two)", "y = DeformConv(image, w, image)"),
		"a square less its diagonal": square().Ints("planes", 1, 4, -1).Nodes("rest = Slice(p, one, end, three)", "y = Reshape(rest, planes)"),
		"a shift by relative positions": square().Node("wide = Concat(p, p)", "axis", 3).Ints("heads", 1, 4).
			Node("tall = Concat(heads, last, length)", "axis", 0).Node("skewed = Concat(heads, length, last)", "axis", 0).
			Nodes("halves = Reshape(wide, tall)", "rest = Slice(halves, one, end, two)", "y = Reshape(rest, skewed)"),
		"ids that heads share": square().Node("all = ReduceSum(p, one)").Node("at = ArgMax(all)", "axis", 2).Nodes("to = Shape(p)", "ids = Expand(at, to)").
			Node("y = GatherElements(p, ids)", "axis", 3),
		"windows by Gather": series().Int("from", 0).Int("by", 2).Ints("offsets", 0, 2, 4).Ints("column", -1, 1).Ints("pads", 0, 0, 2, 0, 0, 2).
			Nodes("long = Pad(x, pads)", "r = Range(from, n, by)", "taps = Reshape(offsets, column)", "at = Add(r, taps)").Node("y = Gather(long, at)", "axis", 2),
		"an assignment to all":        assign([]int64{0, 1}, "columns = Slice(all, zero, length)"),
		"an assignment to a slice":    assign([]int64{1}, "columns = Slice(all, one, end)"),
		"an assignment by steps":      assign([]int64{1, 0}, "columns = Slice(all, zero, end, zero, two)"),
		"an assignment to the last":   assign([]int64{0, 1}, "columns = Identity(last)"),
		"an assignment to the second": assign([]int64{1, 1}, "columns = Identity(one)"),
		"a reshape by arithmetic":     series().Node("all = Mul(length, two)").Node("s = Concat(all, last)", "axis", 0).Nodes("r = Reshape(x, s)", "y = Softmax(r)"),
		"a size as a number":          series().Node("f = Cast(n)", "to", 1).Nodes("r = Sqrt(f)", "y = Div(x, r)"),
		"half, by way of floats": series().Scalar("half", 0.5).Node("f = Cast(length)", "to", 1).Nodes("h = Mul(f, half)", "c = Ceil(h)").
			Node("i = Cast(c)", "to", 7).Node("y = Slice(x, zero, i, two)"),
		"an expansion as PyTorch writes it": series().Node("s = Concat(last, length, last, length)", "axis", 0).Nodes("same = Equal(s, last)", "to = Where(same, one, s)", "y = Expand(x, to)"),
		"a range":                           series().Int("from", 1).Int("by", 2).Nodes("twice = Add(n, n)", "r = Range(from, twice, by)").Node("f = Cast(r)", "to", 1).Node("y = Mul(x, f)"),
		"ones of its shape":                 series().Node("z = ConstantOfShape(shape)").Node("y = Concat(z, x)", "axis", 2),
		"differences":                       series().Nodes("a = Slice(x, one, end, two)", "b = Slice(x, zero, last, two)", "y = Sub(a, b)"),
		"backwards":                         series().Ints("start", math.MinInt64).Node("y = Slice(x, last, start, two, last)"),
		"the last and the first":            series().Ints("at", -1, 0).Node("y = Gather(x, at)", "axis", 2),
		"halves":                            series().Node("a, y = Split(x)", "axis", 2, "num_outputs", 2),
		"a triangle":                        series().Node("t = Transpose(x)", "perm", []int{0, 2, 1}).Nodes("p = MatMul(t, x)", "y = Trilu(p)"),
		"padded to fours": series().Ints("four", 4).Ints("none", 0, 0, 0, 0, 0).Nodes("minus = Neg(length)", "more = Mod(minus, four)").
			Node("p = Concat(none, more)", "axis", 0).Nodes("long = Pad(x, p)").Node("s = Concat(last, four)", "axis", 0).Node("y = Reshape(long, s)"),
		"a branch on a size": series().Node("c = Greater(n, zero)").Node("y = If(c)",
			"then_branch", onnxtest.New(19).Node("a = Tanh(x)").Output("a"), "else_branch", onnxtest.New(19).Node("b = ReduceSum(x)").Output("b")),
		"the same padding":    filter().Node("y = Conv(x, w)", "strides", []int{2}, "auto_pad", "SAME_UPPER"),
		"spread out":          filter().Node("y = ConvTranspose(x, w)", "strides", []int{2}, "pads", []int{1, 0}),
		"a pool to the end":   series().Node("y = MaxPool(x)", "kernel_shape", []int{2}, "strides", []int{2}, "ceil_mode", 1),
		"a norm of the whole": wavy(wavy(series(), "g", 2), "b", 2).Node("y = InstanceNormalization(x, g, b)"),
		"twice as long":       resize(2),
		"half as long":        resize(0.5, "mode", "linear"),
		"cubic":               resize(1.5, "mode", "cubic", "coordinate_transformation_mode", "asymmetric"),
		"a recurrence":        wavy(wavy(steps(), "w", 1, 6, 2), "r", 1, 6, 2).Node("l = Cast(length)", "to", 6).Node("y = GRU(t, w, r, , l)", "hidden_size", 2, "direction", "reverse"),
		"attention":           series().Node("t = Transpose(x)", "perm", []int{0, 2, 1}).Node("y = com.microsoft.MultiHeadAttention(t, t, t)", "num_heads", 2, "unidirectional", 1),
		"the greatest":        series().Node("at = ArgMax(x)", "axis", 2).Node("y = GatherElements(x, at)", "axis", 2),
	}
}

// At each length, a model with a size gives what it gives when it is imported for that length.
func TestSizesGiveWhatFixedShapesDo(t *testing.T) {
	for name, m := range sizedCases() {
		t.Run(name, func(t *testing.T) {
			sized, err := withSize(m, fmt.Sprintf("n=%d..%d", leastN, mostN))
			if err != nil {
				t.Fatal(err)
			}
			for n := leastN; n <= mostN; n++ {
				fixed, err := importWith(m, Options{Shapes: []string{fmt.Sprint("x=1,2,", n)}})
				if err != nil {
					t.Fatal(err)
				}
				d, err := sized.Description.At(map[string]int{"n": n})
				if err != nil {
					t.Fatal(err)
				}
				x := count(2 * n)
				for i := range x {
					x[i] = math.Sin(x[i] * x[i])
				}
				checkForward(t, fixed, x, ir.Lower(d).Forward(weightsOf(sized), x))
			}
		})
	}
}

// The plain reading of each would look up its elements one by one.
func TestSizedIdiomsGetTheirNames(t *testing.T) {
	for name, want := range map[string]struct{ with, without string }{
		"a norm by groups":               {", 2, 2, n, n)", "n*n"},
		"ids that heads share":           {"take_along_axis(", "n*n"},
		"the tokens of a picture":        {"layernorm", "n*n"},
		"a shift by relative positions":  {"2*n*n", "2*n, n)"},
		"windows by Gather":              {"unfold(", "take("},
		"an assignment to a slice":       {"concat(", "take("},
		"a loop as Keras writes it":      {"units = 2", "take("},
		"a band as TensorFlow writes it": {"arange(n)", "n*n"},
	} {
		imported, err := withSize(sizedCases()[name], fmt.Sprintf("n=%d..%d", leastN, mostN))
		if err != nil {
			t.Fatal(err)
		}
		if text := string(imported.Description.Source); !strings.Contains(text, want.with) || strings.Contains(text, want.without) {
			t.Errorf("%s should have %q and no %q:\n%s", name, want.with, want.without, text)
		}
	}
}

func TestAPositionTableStaysWhole(t *testing.T) {
	m := wavy(wavy(onnxtest.New(18).Of(onnxfile.Int64).Input("ids", batch, batch).Input("mask", batch, batch).Of(onnxfile.Float32), "words", 5, 2), "places", 6, 2).
		Ints("order", 0, 1, 2, 3, 4, 5).Ints("zero", 0).Node("n = Shape(ids)", "start", 1).Node("f = Cast(mask)", "to", 1).Ints("two", 2).
		Nodes("at = Slice(order, zero, n)", "a = Gather(words, ids)", "b = Gather(places, at)", "c = Add(a, b)", "m = Unsqueeze(f, two)", "y = Mul(c, m)").Output("y")
	var weights []map[string][]float64
	for _, size := range []string{"open1=1..3", "open1=1..6"} { // the file's own name
		imported, err := importWith(m, Options{Sizes: []string{size}})
		if err != nil {
			t.Fatal(err)
		}
		d := imported.Description
		if weights = append(weights, weightsOf(imported)); numLearning(imported) != 22 || d.Inputs[1].Type != desc.Int32 || d.Nodes[0].Kind != desc.Embedding {
			t.Errorf("got\n%s", d.Source)
		}
	}
	if fmt.Sprint(weights[0]) != fmt.Sprint(weights[1]) {
		t.Errorf("the weights depend on the range: %v", weights)
	}
	if _, err := importWith(m, Options{Sizes: []string{"open1=1..7"}}); err == nil || !strings.Contains(err.Error(), "when open1 is 7") {
		t.Errorf("got the error %v for a range beyond the table", err)
	}
}

func TestRefusalsOfSizes(t *testing.T) {
	plain := series().Node("y = Relu(x)")
	for _, c := range []struct {
		model *onnxtest.Model
		size  string
		want  []string
	}{
		{plain, "n=256", []string{"write it as tokens=1..256"}},
		{plain, "n=9..15/8", []string{"no length lies in that range"}},
		{plain, "n=0..4", []string{"must be from 1"}},
		{plain, "m=1..4", []string{`"n" is a name, and so needs a range; add --size n=`}},
		{series().Node("y = Slice(x, one, end, two)"), "n=1..4", []string{`Slice node "node_y"`, "when n is 1"}},
		{series().Node("y = Slice(x, zero, three, two)"), "n=1..4", []string{`Slice node "node_y"`, "narrow --size"}},
		{series().Node("s = Concat(last, three)", "axis", 0).Node("y = Reshape(x, s)"), "n=1..9", []string{`Reshape node "node_y"`, "give --shape a number in the place of n"}},
		{series().Node("y = DFT(x)", "axis", 1), "n=1..2", []string{`DFT node "node_y"`, "give --shape a number in the place of n"}},
		{series().Initializer(yes()).Nodes("fewer = Sub(length, one)").Node("y = Loop(fewer, yes, x)", "body", loopBody().Input("a").Output("b").Nodes("still = Identity(on)", "b = Sin(a)")),
			"n=1..4", []string{"Loop node", "none when n is 1"}},
		{kerasLoop("three"), "n=1..4", []string{`Loop node`, "give --shape a number in the place of n"}},
		{wavy(series(), "w", 4, 2).Node("y = MatMul(x, w)"), "n=1..4", []string{"[1, 2, n] and [4, 2] cannot be multiplied"}},
	} {
		_, err := withSize(c.model, c.size)
		if slices.ContainsFunc(c.want, func(want string) bool { return !strings.Contains(fmt.Sprint(err), want) }) {
			t.Errorf("got the error %v, want one with %q", err, c.want)
		}
	}
	if _, err := importWith(plain, Options{Shapes: []string{"x=1,2,3"}, Sizes: []string{"n=1..4"}}); !strings.Contains(fmt.Sprint(err), "no input has an axis of that name") {
		t.Errorf("got the error %v for a size that is not used", err)
	}
	if _, err := tryImport(plain); !strings.Contains(fmt.Sprint(err), "--shape x=1,2,N1") || !strings.Contains(fmt.Sprint(err), "--size N1=") {
		t.Errorf("got the error %v, want one that offers both flags", err)
	}
}

// Keras counts negative ids from the end, in int32 and by products. Taken literally, that would need float64.
func TestKerasIDsGoStraightIntoTheirTable(t *testing.T) {
	m := onnxtest.New(15).Of(onnxfile.Int64).Input("ids", 1, batch).Of(onnxfile.Float32).Weight("words", []int{3, 1}, 10, 20, 30).
		Int("rows", 3).Scalar("zero", 0).Node("rows32 = Cast(rows)", "to", 6).Node("id = Cast(ids)", "to", 6).Node("f = Cast(id)", "to", 1).
		Nodes("wrapped = Add(id, rows32)", "below = Less(f, zero)", "above = Not(below)").Node("b = Cast(below)", "to", 6).Node("a = Cast(above)", "to", 6).
		Nodes("p = Mul(b, wrapped)", "q = Mul(id, a)", "at = Add(p, q)", "y = Gather(words, at)").Output("y")
	for _, options := range []Options{{Shapes: []string{"ids=1,n"}, Sizes: []string{"n=1..4"}}, {Shapes: []string{"ids=1,4"}}} {
		imported, err := importWith(m, options)
		if err != nil {
			t.Fatal(err)
		}
		d := imported.Description
		if d.Precision != desc.Float32 || options.Sizes != nil && len(d.Nodes) != 1 {
			t.Errorf("got\n%s", d.Source)
		}
		if options.Sizes == nil {
			checkForward(t, imported, []float64{2, -1, 0, -2}, []float64{30, 30, 10, 20})
		}
	}
}
