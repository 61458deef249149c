package table

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestManyValuesAreIDsOnlyIfTheyNameThings(t *testing.T) {
	const values = 1100
	random, text := rand.New(rand.NewPCG(1, 1)), []byte("a,b,c,user_id,text,y\n")
	levels := make([]float64, values)
	for i := range levels {
		levels[i] = random.NormFloat64()
	}
	for range 10 * values {
		a, b, c := random.IntN(values), random.IntN(values), random.IntN(values)
		y := levels[a] + 3*float64(b)/values + random.NormFloat64()
		text = fmt.Appendf(text, "%d,%d,%d,%x-%d,t%d,%.2f\n", a, b, c, c, 2000+c%20, random.IntN(values), y)
	}
	survey, err := Examine(t.Context(), save(t, string(text)), target("y"))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{true, false, false, true, true} {
		if c := survey.Inputs[i]; c.HoldsIDs() != want || c.Width() != 1 {
			t.Errorf("%s has %d categories, and fills %d values", c.Name, len(c.Categories), c.Width())
		}
	}
}
