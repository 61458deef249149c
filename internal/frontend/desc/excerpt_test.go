package desc

import (
	"fmt"
	"testing"
)

func TestAnExcerptCutsOnlyTablesThatIDsAloneRead(t *testing.T) {
	d, err := Parse("t.toml", []byte(`input = [{ name = "x", size = 2 }, { name = "ids", size = 3 }]
[node]
shared = { kind = "embedding", from = "ids[1:3]", count = 100, units = 2 }
again = { like = "shared", from = "ids[0]" }
small = { kind = "embedding", from = "ids[0]", count = 8, units = 2 }
tied = { kind = "embedding", from = "ids[0]", count = 100, units = 2 }
next = { kind = "formula", value = "ids + sum(tied.weight)" }
computed = { kind = "embedding", from = "next", count = 100, units = 2 }
y = { from = ["x", "shared", "again", "small", "tied", "computed"], units = 1 }`))
	if err != nil {
		t.Fatal(err)
	}
	excerpt, lookups := d.Excerpt(4)
	table, _ := excerpt.Node("again").Tensor("weight")
	if got := fmt.Sprint(lookups, table.Shape, excerpt.NumInputs(), d.Node("shared").Tensors[0].Shape); got != "[{shared.weight [3 4 2]}] [12 2] 8 [100 2]" {
		t.Errorf("got %s", got)
	}
}
