package main

import (
	"fmt"
	"strings"
	"testing"
)

const lookupProgram = `package main

import (
	"fmt"

	"user/t"
)

func main() {
	for _, shop := range []string{"S7", "s8", "new", ""} {
		var x t.Input
		t.Trained().Encode(&x, &t.Row{Price: 0.5, Shop: shop})
		fmt.Println(t.Predict(&x)[0])
	}
}
`

func TestManyCategoriesGetAnEmbedding(t *testing.T) {
	d, row := newDesk(t), 0
	d.write("t.csv", madeTable("shop,price,sales,count", 9000, func(u, _ float64) string {
		row++
		if shop := row % 1100; shop > 20 {
			return fmt.Sprintf("s%d,%.3f,%.3f,1", shop, u, float64(shop%3)+2*u)
		} else if shop > 10 {
			return fmt.Sprintf(",%.3f,%.3f,1", u, 5+2*u)
		}
		return fmt.Sprintf("s%d,%.3f,%.3f,2", row%1100, u, float64(row%1100%3)+2*u)
	}))
	d.holds(d.notes("init t.csv --target sales --row-weights count --hidden 0"), "an embedding for its 1090 categories")
	d.run("train t.toml --epochs 30")
	d.write("new.csv", "price,shop\n0.5,S7\n0.5,s8\n0.5,new\n0.5,\n")
	rows := d.predict("t.toml new.csv")
	d.holds(d.notes("predict t.toml new.csv"), `no known category, such as "new"`)
	d.run("gen t.toml")
	d.write("go.mod", "module user\n\ngo 1.22\n")
	d.write("main.go", lookupProgram)
	generated := strings.Fields(d.goTool("run ."))
	for i, want := range []float64{2, 3, 2, 6} { // an unknown shop is an average one
		d.near("the prediction", rows[1+i][0], want, 0.2)
		d.same("the package's", generated[i], rows[1+i][0])
	}

	d.edit("t.vocabulary1.json", `"s7",`, `"s7a",`)
	d.refuses("predict t.toml new.csv", "trained with other columns")
	d.edit("t.vocabulary1.json", `"s7a",`, `"s8",`)
	d.refuses("gen t.toml", `"s8" twice`)
	d.remove("t.vocabulary1.json")
	d.refuses("train t.toml", "t.toml:", "t.vocabulary1.json", "nngen init")
}
