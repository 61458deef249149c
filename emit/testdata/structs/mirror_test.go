package mirror

import (
	"slices"
	"testing"

	"user/check"
)

const width = 16

func ramp(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i + 1)
	}
	return values
}

func mirrored(i, count int) int { return count - width - i/width*width + i%width }

func TestAResultMayOverlapItsSourceAnywhere(t *testing.T) {
	const count = 33 * width
	for _, shift := range []int{-count, 1 - count, -5, 0, 5, count - 1, count} {
		memory := ramp(3 * count)
		x, y := Input{X: memory[count:][:count]}, Output{Y: memory[count+shift:][:0]}
		want := slices.Clone(memory)
		for i := range count {
			want[count+shift+i] = x.X[mirrored(i, count)] * x.X[mirrored(i, count)]
		}
		check.OK(t, PredictInto(&y, &x))
		check.Near(t, memory, want)
		check.NoAllocation(t, map[string]func() error{"PredictInto": func() error { return PredictInto(&y, &x) }})
	}
}

func TestADerivativeMayReplaceEitherSource(t *testing.T) {
	const count = 33 * width
	want := ramp(count)
	for i := range want {
		want[i] *= 2 * float32(mirrored(i, count)+1)
	}
	x, gy := Input{X: ramp(count)}, Output{Y: ramp(count)}
	check.OK(t, trained.VJP(&x, new(Weights), &x, &gy))
	check.Near(t, x.X, want)

	gx := Input{X: gy.Y}
	check.OK(t, trained.VJP(&gx, new(Weights), &Input{X: ramp(count)}, &gy))
	check.Near(t, gx.X, want)
}
