package desc_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func curveWith(params string) []byte {
	return []byte("input = [{ name = 'x', size = 1 }]\n[node.y]\nkind = 'formula'\nvalue = 'a*x + b'\n[node.y.params]\n" + params)
}

func TestBoundedAndFixedParameters(t *testing.T) {
	source := curveWith("a = { start = [0.3, 0], min = 0 }\nb = { start = 0.25, fixed = true }")
	want := []desc.Tensor{
		{Node: "y", Param: "a", Shape: []int{2}, Start: desc.Start{Values: []float64{0.3, 0}}, Bounds: &desc.Bounds{Max: math.Inf(1)}},
		{Node: "y", Param: "b", Shape: []int{1}, Start: desc.Start{Values: []float64{0.25}}, Frozen: true},
	}
	for range 2 { // as written, and as Format writes it
		d, err := desc.Parse("net.toml", source)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, d.Tensors()); diff != "" {
			t.Errorf("%s\n%s", source, diff)
		}
		source = desc.Format(d, nil)
	}
}

func TestBadBoundsNameTheirLine(t *testing.T) {
	for b, want := range map[string]string{
		"{ start = 0.6, max = 0.5 }":      "starts at 0.6, above its max of 0.5",
		"{ start = [1, -1], min = 0 }":    "starts at -1, below its min of 0",
		"{ start = 1, min = 1, max = 1 }": "fixed = true",
		"{ min = 0 }":                     "start is missing",
		"{ start = 1, fixd = true }":      `did you mean "fixed"`,
		"{ start = 'one' }":               "give finite numbers",
	} {
		_, err := desc.Parse("net.toml", curveWith("a = 1\nb = "+b))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "net.toml:7:") || !strings.Contains(got, want) {
			t.Errorf("b = %s gives %q, want line 7 and %q", b, got, want)
		}
	}
}
