package ir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/ir"
)

func TestFloat32RefusesPositionsThatItCannotHold(t *testing.T) {
	check := func(precision, formula string) error {
		return ir.Check(parse(t, fmt.Sprintf(`precision = %q
			input = [{ name = "x", shape = [2, 16777217] }, { name = "ids", size = 3 }]
			node.y = { kind = "formula", value = %q }`, precision, formula)))
	}
	for formula, refused := range map[string]bool{
		"take(x[0], ids)":                 true,
		"take(x[0, 1:], ids)":             false,
		"take(x, ids, axis=0)":            false,
		"take_along_axis(x[0], ids)":      true,
		"scatter_add(x[0], ids, 2 * ids)": true,
		"scatter(x[0], ids, 2 * ids)":     true,
		"argmax(x, axis=1)":               true,
		"argmin(x, axis=1)":               true,
		"argmax(x, axis=0)":               false,
	} {
		err := check("float32", formula)
		if (err != nil) != refused || refused && !strings.HasPrefix(err.Error(), "net.toml:3: node y: it picks or finds positions") {
			t.Errorf("%s gives %v", formula, err)
		}
		if err := check("float64", formula); err != nil {
			t.Errorf("%s in float64 gives %v", formula, err)
		}
	}
}
