package verbatim

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"
)

// nnSwitch turns a back end on or off.
type nnSwitch struct {
	backEnd string
	on      *bool
}

// nnSwitches has one for each back end whose assembly is in this build.
var nnSwitches []nnSwitch

// nnTolerance is how far a value may be off, as a share of the largest in its result.
var nnTolerance = map[uintptr]float64{4: 1e-4, 8: 1e-10}[unsafe.Sizeof(nnScalar(0))]

// nnCompare holds each function on each back end to portable Go, at each of some sizes.
func nnCompare(t *testing.T, w *Weights, functions []nnFunction, allSizes [][]int) {
	if len(nnSwitches) == 0 {
		t.Skip("there is nothing to compare: this build of the package has no assembly, and runs portable Go")
	}
	var backEnds []string
	for _, s := range nnSwitches {
		if !*s.on {
			t.Logf("%s is left out: the processor lacks it, or a build tag or GODEBUG turns it off", s.backEnd)
			continue
		}
		backEnds = append(backEnds, s.backEnd)
		defer func(on *bool) { *on = true }(s.on)
	}
	if backEnds == nil {
		t.Skip("there is nothing to compare: this processor runs portable Go")
	}
	if testing.Short() {
		allSizes = allSizes[:(len(allSizes)+1)/2]
	}
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			for _, sizes := range allSizes {
				for _, rows := range f.rows {
					nnTrial{nnFunction: f, t: t, w: w, sizes: sizes, batch: rows}.compare(backEnds)
				}
			}
		})
	}
}

// compare draws again for a back end that differs. It may only have rounded to the other side of a kink, as of a relu.
func (c nnTrial) compare(backEnds []string) {
	const draws = 3
	faults := map[string]error{}
	for ; c.seed < draws && len(backEnds) > 0; c.seed++ {
		want := c.findRange()
		backEnds = slices.DeleteFunc(slices.Clone(backEnds), func(backEnd string) bool {
			got := c.run(backEnd)
			faults[backEnd] = nnDifference(got, want, want)
			if faults[backEnd] != nil {
				shaken := c
				shaken.shake = nnTolerance / 100
				faults[backEnd] = nnDifference(got, want, shaken.run("go"))
			}
			return faults[backEnd] == nil
		})
	}
	for _, backEnd := range backEnds {
		c.t.Errorf("%s differs from portable Go on each of %d inputs%s: %v\n"+
			"Build with -tags purego to go on without assembly, and please report this to nngen, with the description and the processor.",
			backEnd, draws, c.where(), faults[backEnd])
	}
}

// findRange looks for inputs that give no NaN, and returns what portable Go gives for them.
func (c *nnTrial) findRange() []nnResult {
	hasNaN := func(r nnResult) bool {
		return slices.ContainsFunc(r.values, func(v nnScalar) bool { return math.IsNaN(float64(v)) })
	}
	for _, bounds := range [][2]float64{{-1, 1}, {0, 1}, {0, 0.4}, {1, 1.4}} {
		c.low, c.high = bounds[0], bounds[1]
		if results := c.run("go"); !slices.ContainsFunc(results, hasNaN) {
			return results
		}
	}
	c.t.Logf("every input that was tried%s gives a NaN, so fewer values are compared", c.where())
	return c.run("go")
}

func (c nnTrial) where() (text string) {
	if len(c.sizes) > 0 {
		text = fmt.Sprint(" of the sizes ", c.sizes)
	}
	if c.batch > 1 {
		text += fmt.Sprintf(" with %d rows", c.batch)
	}
	return text
}

// nnDifference names the first value that is off. shaken is want for arguments that differ in their last bits:
// where that changes much, rounding may too.
func nnDifference(got, want, shaken []nnResult) error {
	for k, result := range want {
		allowed := 0.0
		for i, v := range result.values {
			room := max(nnTolerance*math.Abs(float64(v)), 10*math.Abs(float64(shaken[k].values[i]-v)))
			if room > allowed && !math.IsInf(room, 0) {
				allowed = room
			}
		}
		for i, v := range result.values {
			g, w := float64(got[k].values[i]), float64(v)
			if g != w && !(math.IsNaN(g) && math.IsNaN(w)) && !(math.Abs(g-w) <= allowed) {
				return fmt.Errorf("value %d of %s is %v, and should be %v ± %.2g", i, result.name, nnScalar(g), v, allowed)
			}
		}
	}
	return nil
}
