package explain_test

import (
	"fmt"
	"testing"
)

const band = `
	generate = ["jacobian_x_sparse"]
	input = [{ name = "x", size = %d }]
	node.y = { kind = "formula", value = "sin(x[:-2] * x[1:-1] * x[2:])" }`

func TestAPatternIsDrawnWithItsWays(t *testing.T) {
	r := explained(t, fmt.Sprintf(band, 6))
	requireText(t, r, "JacobianXSparse's pattern (12 entries of 4 by 6) ###... .###.. ..###. ...###", "forward 3 0 the whole", "taken")
	requireWords(t, string(asJSON(t, r)), `"nonzeros": 12`)
	requireText(t, explained(t, fmt.Sprintf(band, 640)), "1,914 entries of 638 by 640; a mark is a block of 27 by 10")
}
