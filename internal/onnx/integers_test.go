package onnx

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/ir"
)

// ids starts a model whose input x has whole numbers of a type, and whose output y is the value z as a float.
func ids(dtype onnxfile.Type, size int) *onnxtest.Model {
	return onnxtest.New(21).Of(dtype).Input("x", size).Of(onnxfile.Float32).Output("y").Node("y = Cast(z)", "to", int(onnxfile.Float32))
}

// wholes is a tensor of the low bits of some numbers.
func wholes(name string, dtype onnxfile.Type, values ...uint64) onnxtest.Message {
	bits, _ := dtype.Integer()
	var data []byte
	for _, v := range values {
		for shift := 0; shift < bits; shift += 8 {
			data = append(data, byte(v>>shift))
		}
	}
	return onnxtest.Tensor(name, dtype, len(values)).Raw(data)
}

func forward(m *Imported, x ...float64) []float64 {
	return ir.Lower(m.Description).Forward(weightsOf(m), x)
}

func TestWholeNumbersGetAPrecisionThatHoldsThem(t *testing.T) {
	const i32, i64, narrow, wide = onnxfile.Int32, onnxfile.Int64, desc.Float32, desc.Float64
	long := func(size int) *onnxtest.Model {
		return ids(i64, size).Int("zero", 0).Int("one", 1).Ints("first", 0).Ints("second", 1).Vector("table", 10, 20, 30, 40)
	}
	pair := func() *onnxtest.Model { return long(2).Nodes("a = Gather(x, first)", "b = Gather(x, second)") }
	of := func(dtype onnxfile.Type, k uint64) *onnxtest.Model {
		return ids(dtype, 1).Initializer(wholes("k", dtype, k))
	}
	for name, c := range map[string]struct {
		model     *onnxtest.Model
		precision desc.Precision
		x, want   []float64
	}{
		"ids of a table":     {long(2).Nodes("i = Add(x, one)", "z = Gather(table, i)"), narrow, []float64{2, -3}, []float64{40, 30}},
		"ids cast to int32":  {long(1).Node("i = Cast(x)", "to", int(i32)).Node("z = Gather(table, i)"), narrow, []float64{1}, []float64{20}},
		"a sum of two ids":   {pair().Nodes("i = Add(a, b)", "z = Gather(table, i)"), narrow, []float64{1, 2}, []float64{40}},
		"the greatest id":    {long(2).Nodes("e = Gather(table, x)", "i = ArgMax(x)", "z = Gather(e, i)"), narrow, []float64{1, 3}, []float64{40}},
		"an inverted mask":   {long(2).Node("z = Sub(one, x)"), narrow, []float64{1, 0}, []float64{0, 1}},
		"a mask's length":    {long(3).Node("n = ReduceSum(x)").Node("f = Cast(n)", "to", 1).Node("m = Cast(x)", "to", 1).Node("z = Div(m, f)"), narrow, []float64{1, 1, 0}, []float64{0.5, 0.5, 0}},
		"places from a mask": {long(3).Nodes("c = CumSum(x, zero)", "m = Mul(c, x)", "i = Sub(m, one)", "z = Gather(table, i)"), narrow, []float64{0, 1, 1}, []float64{40, 10, 20}},
		"padding":            {long(2).Node("z = Equal(x, zero)"), narrow, []float64{0, 1e9}, []float64{1, 0}},
		"a float's digit":    {model(21, 1).Int("ten", 10).Node("i = Cast(x)", "to", int(i64)).Node("m = Mod(i, ten)").Node("y = Cast(m)", "to", 1), narrow, []float64{-3.7}, []float64{7}},
		"bytes":              {of(onnxfile.Uint8, 200).Node("z = Mul(x, k)"), narrow, []float64{3}, []float64{88}},

		"a balance":        {long(2).Node("z = ReduceSum(x)"), wide, []float64{1e9 + 5, -1e9}, []float64{5}},
		"a bucket":         {long(1).Int("m", 50).Node("z = Mod(x, m)"), wide, []float64{123456789}, []float64{39}},
		"a gap in time":    {pair().Node("z = Sub(b, a)"), wide, []float64{1.7e12, 1.7e12 + 7}, []float64{7}},
		"equal ids":        {pair().Node("z = Equal(a, b)"), wide, []float64{1e9, 1e9 + 1}, []float64{0}},
		"a large code":     {long(1).Int("code", 100000001).Node("z = Equal(x, code)"), wide, []float64{100000002}, []float64{0}},
		"the latest":       {long(2).Node("z = ArgMax(x)"), wide, []float64{1.7e9, 1.7e9 + 1}, []float64{1}},
		"the hour":         {long(1).Int("s", 3600).Int("h", 24).Nodes("q = Div(x, s)", "z = Mod(q, h)"), wide, []float64{1700002799}, []float64{22}},
		"Knuth's hash":     {long(1).Int("k", 2654435761).Int("m", 1000).Nodes("p = Mul(x, k)", "z = Mod(p, m)"), wide, []float64{123456789}, []float64{123456789 * 2654435761 % 1000}},
		"a 64-bit hash":    {of(i64, 0x9E3779B97F4A7C15).Int("m", 0xffff).Nodes("p = Mul(x, k)", "z = BitwiseAnd(p, m)"), wide, []float64{987654321}, []float64{987654321 * 0x9E3779B97F4A7C15 & 0xffff}},
		"a high bit":       {long(1).Int("bit", 1<<40).Node("z = BitwiseAnd(x, bit)"), wide, []float64{1<<40 + 5}, []float64{1 << 40}},
		"int32 overflows":  {of(i32, 1).Node("z = Add(x, k)"), wide, []float64{math.MaxInt32}, []float64{math.MinInt32}},
		"uint32 product":   {of(onnxfile.Uint32, 0x85ebca6b).Node("z = Mul(x, k)"), wide, []float64{4e9}, []float64{4000000000 * 0x85ebca6b % (1 << 32)}},
		"a cast that cuts": {long(1).Node("z = Cast(x)", "to", int(i32)), wide, []float64{1<<32 + 5}, []float64{5}},
		"below zero":       {of(onnxfile.Uint64, 48).Nodes("d = Sub(x, k)", "z = Less(d, k)"), narrow, []float64{47}, []float64{0}},
		"a computed power": {pair().Node("z = Pow(a, b)"), wide, []float64{7, 9}, []float64{40353607}},
		"a table of codes": {long(1).Ints("codes", 100000001, 100000002).Int("m", 10).Nodes("c = Gather(codes, x)", "z = Mod(c, m)"), wide, []float64{0}, []float64{1}},
	} {
		t.Run(name, func(t *testing.T) {
			m := mustImport(t, c.model)
			if got := forward(m, c.x...); m.Description.Precision != c.precision || !slices.Equal(got, c.want) {
				t.Errorf("got %v in %s, want %v in %s, from\n%s", got, m.Description.Precision, c.want, c.precision, m.Description.Source)
			}
			if c.precision == narrow && len(m.Notes) > 0 && name != "below zero" {
				t.Errorf("an ordinary model has the notes %q", m.Notes)
			}
		})
	}
}

func TestAnInputBeyondItsLimitGivesNaN(t *testing.T) {
	m := mustImport(t, ids(onnxfile.Int64, 1).Int("m", 10).Int("five", 5).Nodes("digit = Mod(x, m)", "z = Less(digit, five)"))
	if y := forward(m, 1<<53-1); y[0] != 1 {
		t.Errorf("got %v within the limit, want 1", y)
	}
	if y := forward(m, 1<<53); !math.IsNaN(y[0]) || !strings.Contains(strings.Join(m.Notes, " "), "..9007199254740991") {
		t.Errorf("got %v and the notes %q, want NaN and the limit", y, m.Notes)
	}
}

func TestRangesMendARefusal(t *testing.T) {
	m := ids(onnxfile.Int64, 1).Int("k", 1<<40+1).Int("d", 1000).Nodes("p = Mul(x, k)", "q = Div(p, d)", "z = Mod(q, d)")
	if _, err := tryImport(m); err == nil || !strings.Contains(err.Error(), `Mul node "node_p" may be beyond 2⁵³`) || !strings.Contains(err.Error(), "--range x=") {
		t.Errorf("got the error %v, want one that names the node and the flag", err)
	}
	imported, err := importWith(m, Options{Ranges: []string{"x=0..999"}})
	if err != nil {
		t.Fatal(err)
	}
	if y := forward(imported, 999); y[0] != 999*(1<<40+1)/1000%1000 || !math.IsNaN(forward(imported, 1000)[0]) {
		t.Errorf("got %v, and %v beyond the range", y, forward(imported, 1000))
	}
}

func TestAMaskByNameStaysInFloat32(t *testing.T) {
	m := mustImport(t, onnxtest.New(21).Of(onnxfile.Int32).Input("attention_mask", 3).Of(onnxfile.Float32).Output("y").
		Node("n = ReduceSum(attention_mask)").Node("y = Cast(n)", "to", 1))
	if m.Description.Precision != desc.Float32 || forward(m, 1, 0, 1)[0] != 2 || !math.IsNaN(forward(m, 1, 0, 2)[0]) {
		t.Errorf("got\n%s", m.Description.Source)
	}
}

func TestCountersInAState(t *testing.T) {
	counter := func() *onnxtest.Model {
		return model(21, 1).Of(onnxfile.Int64).Input("n", 1).Int("one", 1).Int("ten", 10).
			Nodes("more = Add(n, one)", "round = Mod(more, ten)").Node("f = Cast(n)", "to", 1).Node("y = Mul(x, f)")
	}
	for next, want := range map[string]desc.Precision{"more": desc.Float64, "round": desc.Float32} {
		if m, err := importWith(counter(), Options{States: []string{"n=" + next}}); err != nil || m.Description.Precision != want {
			t.Errorf("%s: got %v, %v, want %s", next, m, err, want)
		}
	}
}

func TestWholeNumbersDoNotLearn(t *testing.T) {
	m := mustImport(t, ids(onnxfile.Int64, 2).Ints("codes", 5, 3, 4, 9).Initializer(onnxtest.Tensor("w", onnxfile.Int64, 2, 2).Raw([]int64{1, 2, 3, 4})).
		Nodes("c = Gather(codes, x)", "z = MatMul(c, w)"))
	checkForward(t, m, []float64{3, 1}, []float64{18, 30})
	if numLearning(m) > 0 {
		t.Errorf("some learn in\n%s", m.Description.Source)
	}
}

func TestFloatsAfterWholeNumbersStayFloats(t *testing.T) {
	m := ids(onnxfile.Int64, 1).Int("one", 1).Weight("table", []int{2, 2}, 0, 0, 0.25, 0.5).Vector("b", 0.125, 0.25).
		Nodes("i = Add(x, one)", "e = Gather(table, i)", "z = Add(e, b)")
	checkForward(t, mustImport(t, m), []float64{0}, []float64{0.375, 0.75})
}

func TestAFixedBatchKeepsItsWholeNumbers(t *testing.T) {
	m := onnxtest.New(21).Of(onnxfile.Uint8).Input("x", 3, 1).Of(onnxfile.Float32).Output("y").Node("z = Mul(x, x)").Node("y = Cast(z)", "to", 1)
	checkForward(t, mustImport(t, m), []float64{17}, []float64{33})
}

func TestWideConstantsKeepTheirDigitsWhenMoved(t *testing.T) {
	m := model(21, 1).Ints("a", 1<<60+1, math.MaxInt64, -1<<60-3).Ints("pick", 2, 0, 1, 3).Ints("pads", 0, 1).Int("ten", 10).Int("zero", 0).
		Nodes("p = Pad(a, pads)", "g = Gather(p, pick)", "less = Less(g, zero)", "n = Neg(g)", "w = Where(less, n, g)", "s = CumSum(w, zero)", "d = Mod(s, ten)").
		Node("f = Cast(d)", "to", 1).Node("y = Add(x, f)")
	const wrapped = 1<<61 + 4 + math.MaxInt64 - 1<<64
	checkForward(t, mustImport(t, m), []float64{0}, []float64{(1<<60 + 3) % 10, (1<<61 + 4) % 10, (wrapped%10 + 10) % 10, (wrapped%10 + 10) % 10})
}

// program is random arithmetic on whole numbers, with what each value is by math/big.
type program struct {
	*rand.Rand
	nodes  func(*onnxtest.Model)
	dtype  onnxfile.Type
	values map[string]*big.Int
	last   string
}

var wholeTypes = []onnxfile.Type{
	onnxfile.Int8, onnxfile.Uint8, onnxfile.Int16, onnxfile.Uint16, onnxfile.Int32, onnxfile.Uint32, onnxfile.Int64, onnxfile.Int64, onnxfile.Uint64,
}

func wrap(x *big.Int, dtype onnxfile.Type) *big.Int {
	bits, signed := dtype.Integer()
	count := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	if x = new(big.Int).Mod(x, count); signed && x.Bit(bits-1) == 1 {
		x.Sub(x, count)
	}
	return x
}

func (p *program) number(most int) *big.Int {
	return wrap(big.NewInt(oneOf[int64](p.Rand, 1, 1, 1, -1)*int64(p.Uint64()>>(64-p.IntN(most+1)))), p.dtype)
}

func (p *program) then(f func(*onnxtest.Model)) {
	before := p.nodes
	p.nodes = func(m *onnxtest.Model) { before(m); f(m) }
}

func (p *program) step() {
	a, x, name, dtype := p.last, p.values[p.last], fmt.Sprint("v", p.Uint32()), p.dtype
	b := oneOf(p.Rand, slices.Sorted(maps.Keys(p.values))...)
	op := oneOf(p.Rand, "Add", "Sub", "Mul", "Mul", "Div", "Mod", "Mod", "Max", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Cast")
	y, z := p.values[b], new(big.Int)
	if p.IntN(3) > 0 || y.Sign() == 0 || y.Cmp(big.NewInt(-1)) == 0 {
		for y = p.number(oneOf(p.Rand, 8, 34, 64)); y.Sign() == 0 || y.Cmp(big.NewInt(-1)) == 0; {
			y = p.number(8)
		}
		b = name + "k"
		constant := wholes(b, dtype, wrap(y, onnxfile.Uint64).Uint64())
		p.then(func(m *onnxtest.Model) { m.Initializer(constant) })
	}
	if op == "Cast" {
		to := oneOf(p.Rand, wholeTypes...)
		p.then(func(m *onnxtest.Model) { m.Node(name+" = Cast("+a+")", "to", int(to)) })
		p.dtype, p.last, p.values = to, name, map[string]*big.Int{name: wrap(x, to)}
		return
	}
	map[string]func(x, y *big.Int) *big.Int{
		"Add": z.Add, "Sub": z.Sub, "Mul": z.Mul, "Div": z.Quo, "BitwiseAnd": z.And, "BitwiseOr": z.Or, "BitwiseXor": z.Xor,
		"Max": func(x, y *big.Int) *big.Int { return z.Set(slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp)) },
		"Mod": func(x, y *big.Int) *big.Int {
			if z.Mod(x, y).Sign() != 0 && y.Sign() < 0 {
				z.Add(z, y)
			}
			return z
		},
	}[op](x, y)
	p.then(func(m *onnxtest.Model) { m.Node(name + " = " + op + "(" + a + ", " + b + ")") })
	p.last, p.values[name] = name, wrap(z, dtype)
}

// A result is exact, or NaN for an input beyond 2²⁴ or below 0, or the model is refused. With a constant input it is exact.
func TestRandomArithmeticIsExact(t *testing.T) {
	const count = 600
	right := 0
	for seed := range uint64(count) {
		p := &program{Rand: rand.New(rand.NewPCG(seed, 1)), nodes: func(*onnxtest.Model) {}, last: "x"}
		p.dtype = oneOf(p.Rand, wholeTypes...)
		first, x := p.dtype, p.number(oneOf(p.Rand, 10, 33, 52))
		p.values = map[string]*big.Int{"x": x}
		for range 1 + p.IntN(5) {
			p.step()
		}
		input, _ := new(big.Float).SetInt(x).Float64()
		want, accuracy := new(big.Float).SetInt(p.values[p.last]).Float64()

		folded := onnxtest.New(21).Input("zero", 1).Output("y").Initializer(wholes("x", first, wrap(x, onnxfile.Uint64).Uint64())).
			Initializer(wholes("want", p.dtype, wrap(p.values[p.last], onnxfile.Uint64).Uint64())).
			Node("same = Equal(want, "+p.last+")").Node("f = Cast(same)", "to", 1).Node("y = Add(zero, f)")
		if p.nodes(folded); forward(mustImport(t, folded), 0)[0] != 1 {
			t.Errorf("seed %d: the folded result is not %v", seed, p.values[p.last])
		}

		computed := onnxtest.New(21).Of(first).Input("x", 1)
		p.nodes(computed)
		m, err := tryImport(computed, p.last)
		if err != nil {
			if !strings.Contains(err.Error(), "beyond 2⁵³") {
				t.Errorf("seed %d: %v", seed, err)
			}
			continue
		}
		switch got := forward(m, input)[0]; {
		case got == want && accuracy == big.Exact:
			right++
		case !math.IsNaN(got) || input >= 0 && input < 1<<24:
			t.Errorf("seed %d: got %v for %v, want %v, from\n%s", seed, got, x, p.values[p.last], m.Description.Source)
		}
	}
	if right < count*2/3 {
		t.Errorf("only %d of %d programs gave a result", right, count)
	}
}
