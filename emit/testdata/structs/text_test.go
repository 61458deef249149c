package text

import (
	"slices"
	"testing"

	"user/check"
)

func input(tokens int) Input {
	x := Input{Picks: []int32{0, -1}, Count: []int32{2}}
	for i := range tokens {
		x.Ids, x.X = append(x.Ids, int32(9-i%10)), append(x.X, float32(i), 0.5, -1)
	}
	return x
}

// outputFor works the network out by hand.
func outputFor(x Input) (y Output) {
	table := Tensors[0]
	for _, id := range x.Ids {
		row := table.Offset + int(id)*table.Strides[0]
		y.Words = append(y.Words, trained[row], trained[row+table.Strides[1]])
	}
	y.Picked = slices.Concat(x.X[:3], x.X[len(x.X)-3:])
	for _, v := range x.X {
		y.Scaled = append(y.Scaled, 2*v)
	}
	return y
}

func expectOutput(t *testing.T, y Output, x Input) {
	t.Helper()
	want := outputFor(x)
	check.Near(t, y.Words, want.Words)
	check.Near(t, y.Picked, want.Picked)
	check.Near(t, y.Scaled, want.Scaled)
}

func TestOneOutputServesEveryLength(t *testing.T) {
	var y Output
	for _, tokens := range []int{3, 12, 1, 7} {
		x, room := input(tokens), y.Scaled
		check.OK(t, PredictInto(&y, &x))
		expectOutput(t, y, x)
		if cap(room) >= len(y.Scaled) && &room[0] != &y.Scaled[0] {
			t.Errorf("%d tokens got new memory", tokens)
		}
		if x.Tokens != 0 {
			t.Error("the input was changed")
		}
	}
}

func TestNothingIsWrittenBeyondTheLength(t *testing.T) {
	x, room := input(1), []float32{7, 7, 7, 7, 7}
	check.OK(t, PredictInto(&Output{Scaled: room}, &x))
	check.Near(t, room, []float32{0, 1, -2, 7, 7})
}

func TestRowsMayDifferInSize(t *testing.T) {
	xs, ys := []Input{input(12), input(1), input(5)}, make([]Output, 3)
	check.OK(t, PredictBatch(ys, xs))
	for i := range xs {
		expectOutput(t, ys[i], xs[i])
	}
	check.OK(t, PredictBatch(nil, nil))
	check.Refused(t, "ys has 2 rows, and xs has 3", func() error { return PredictBatch(ys[:2], xs) }, ys)
}

func TestBadInputIsNamedAndNothingIsWritten(t *testing.T) {
	for want, spoil := range map[string]func(x *Input){
		"tokens is 13; it must be from 1 to 12":                            func(x *Input) { x.Tokens = 13 },
		"tokens is -1; it must be from 1 to 12":                            func(x *Input) { x.Tokens = -1 },
		"ids has 13 values, so tokens is 13; it must be from 1 to 12":      func(x *Input) { *x = input(13) },
		"ids has 0 values, so tokens is 0; it must be from 1 to 12":        func(x *Input) { *x = Input{} },
		"ids has 4 values, and must have 5 where tokens is 5":              func(x *Input) { x.Tokens = 5 },
		"x has 11 values, and must have 12 where tokens is 4":              func(x *Input) { x.X = x.X[1:] },
		"picks has 3 values, and must have 2":                              func(x *Input) { x.Picks = []int32{0, 0, 0} },
		"ids[2] is 10, and its table has only the ids from 0 to 9":         func(x *Input) { x.Ids[2] = 10 },
		"ids[3] is -1, and its table has only the ids from 0 to 9":         func(x *Input) { x.Ids[3] = -1 },
		"picks[1] is 4, and its table has only the ids from -4 to 3":       func(x *Input) { x.Picks[1] = 4 },
		"picks[0] is -5, and its table has only the ids from -4 to 3":      func(x *Input) { x.Picks[0] = -5 },
		"count[0] is 16777217, and float32 holds whole numbers only up to": func(x *Input) { x.Count[0] = 1<<24 + 1 },
	} {
		x, gx, g := input(4), input(2), Trained()
		y, target := outputFor(input(2)), outputFor(x)
		spoil(&x)
		check.Refused(t, "text.Forward: "+want, func() error { return trained.Forward(&y, &x) }, &y)
		check.Refused(t, want, func() error { return PredictInto(&y, &x) }, &y)
		check.Refused(t, want, func() error { return trained.VJP(&gx, g, &x, &target) }, &gx, g)
		check.Refused(t, want, func() error { _, err := trained.Gradient(g, &x, &target); return err }, g)
		ys := make([]Output, 2)
		check.Refused(t, "row 1: "+want, func() error { return PredictBatch(ys, []Input{input(3), x}) }, ys)
	}
}

func TestATargetMustHaveTheOutputsLengths(t *testing.T) {
	x, gx, g := input(4), input(2), Trained()
	short := outputFor(x)
	short.Scaled = short.Scaled[1:]
	const want = ".Scaled has 11 values, and must have 12 where tokens is 4"
	check.Refused(t, "target"+want, func() error { _, err := trained.Loss(&x, &short); return err })
	check.Refused(t, "target"+want, func() error { _, err := trained.Gradient(g, &x, &short); return err }, g)
	check.Refused(t, "gy"+want, func() error { return trained.VJP(&gx, g, &x, &short) }, &gx, g)
}

func TestVJPGivesTheFormOfTheInput(t *testing.T) {
	x, gx, gw := input(2), input(5), Trained()
	gy := Output{Words: []float32{1, 2, 3, 4}, Picked: []float32{10, 0, 0, 0, 0, 20}, Scaled: []float32{1, 2, 3, 4, 5, 6}}
	check.OK(t, trained.VJP(&gx, gw, &x, &gy))
	check.Near(t, gx.X, []float32{12, 4, 6, 8, 10, 32})
	if gx.Tokens != 2 || len(gx.Ids)+len(gx.Picks)+len(gx.Count) != 0 {
		t.Errorf("got %+v", gx)
	}
	var want Weights
	for i, id := range x.Ids {
		for k := range 2 {
			want[Tensors[0].Offset+int(id)*Tensors[0].Strides[0]+k*Tensors[0].Strides[1]] = gy.Words[2*i+k]
		}
	}
	check.Near(t, gw[:], want[:])
}

func TestAnOutputMayShareMemoryWithTheInput(t *testing.T) {
	x := input(3)
	y := Output{Scaled: x.X}
	check.OK(t, PredictInto(&y, &x))
	expectOutput(t, y, input(3))
}

func TestANilDestinationPanicsBeforeAnythingIsWritten(t *testing.T) {
	x, gy, gw := input(2), outputFor(input(2)), Trained()
	defer func() {
		if recover() == nil || *gw != *trained {
			t.Error("there was no panic, or gw was written")
		}
	}()
	_ = trained.VJP(nil, gw, &x, &gy)
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	x, gx, g, y, target := input(7), Input{}, new(Weights), Output{}, outputFor(input(7))
	xs, ys := []Input{input(2), x}, make([]Output, 2)
	check.NoAllocation(t, map[string]func() error{
		"PredictInto":  func() error { return PredictInto(&y, &x) },
		"PredictBatch": func() error { return PredictBatch(ys, xs) },
		"Loss":         func() error { _, err := trained.Loss(&x, &target); return err },
		"Gradient":     func() error { _, err := trained.Gradient(g, &x, &target); return err },
		"VJP":          func() error { return trained.VJP(&gx, g, &x, &target) },
	})
}
