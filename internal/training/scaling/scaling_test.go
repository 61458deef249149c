package scaling

import (
	"math"
	"testing"
)

func TestScale(t *testing.T) {
	tenth := 0.1
	for name, c := range map[string]struct {
		values      []float64
		single      bool
		mean, scale float64
		needs64     bool
	}{
		"plain":              {[]float64{2, 4, 4, 4, 5, 5, 7, 9}, true, 5, 2, false},
		"with a gap":         {[]float64{1, math.NaN(), 5}, true, 3, 2, false},
		"constant":           {[]float64{7, 7}, true, 7, 1, false},
		"a category":         {[]float64{0, 0, 0, 1}, true, 0.25, 1, false},
		"float64's rounding": {[]float64{0.3, tenth + 0.2}, false, 0.3, 1, false},
		"float32's rounding": {[]float64{0.3, float64(float32(0.3))}, false, 0.300000006, 1, false},
		"rounding at 0":      {[]float64{0, tenth + 0.2 - 0.3}, false, 0x1p-55, 1, false},
		"rounding at 1e20":   {[]float64{1e20, 1e20 + 16384}, false, 1e20, 1e20, false},
		"Unix times":         {[]float64{1.7e9, 1.7e9 + 40}, false, 1.7e9 + 20, 20, true},
		"those in float32":   {[]float64{1.7e9, 1.7e9 + 40}, true, 1.7e9, 1, true},
		"tiny":               {[]float64{1e-30, 3e-30}, true, 2e-30, 1e-30, false},
		"below float32":      {[]float64{1e-50, 3e-50}, true, 0, 1, true},
		"tinier":             {[]float64{1e-200, 3e-200}, false, 2e-200, 1e-200, true},
		"huge":               {[]float64{1e200, 3e200}, false, 2e200, 1e200, true},
		"hugest":             {[]float64{-1e308, 1.5e308}, false, 0.25e308, 1.25e308, true},
	} {
		s := Summary{Single: c.single}
		for _, v := range c.values {
			s.Add(v)
		}
		near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-7*math.Abs(want) }
		if !near(s.Mean, c.mean) || !near(s.Scale(), c.scale) || s.NeedsFloat64() != c.needs64 {
			t.Errorf("%s: mean %v, scale %v, needs float64 %v; want %v, %v, %v", name, s.Mean, s.Scale(), s.NeedsFloat64(), c.mean, c.scale, c.needs64)
		}
	}
}
