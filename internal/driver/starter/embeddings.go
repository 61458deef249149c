package starter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// embeddingUnits is the length of a category's vector.
const embeddingUnits = 8

// addInputs gives d an input for each run of ordinary columns, and an input with an embedding for each column of ids.
// It returns what the first layer is to read.
func addInputs(d *desc.Description) (sources []*desc.Node) {
	var run *desc.Node
	d.Columns = slices.Clone(d.Columns)
	for i, c := range d.Columns {
		if c.HoldsIDs() {
			number := len(d.Nodes) + 1
			d.Columns[i].Vocabulary = fmt.Sprintf("%s.vocabulary%d.json", strings.TrimSuffix(d.Weights, ".safetensors"), number)
			id := &desc.Node{Name: fmt.Sprint("id", number), Kind: desc.Input, Size: 1}
			embedding := &desc.Node{
				Name: fmt.Sprint("embedding", number), Kind: desc.Embedding, From: []desc.Slice{id.Whole()},
				Count: cells.FirstID + len(c.Categories), Units: embeddingUnits, Size: embeddingUnits, Spread: new(0.0),
			}
			d.Inputs, d.Nodes, sources, run = append(d.Inputs, id), append(d.Nodes, embedding), append(sources, embedding), nil
			continue
		}
		if run == nil {
			run = &desc.Node{Name: "x", Kind: desc.Input, Standardize: true}
			if runs := len(d.Inputs) - len(d.Nodes); runs > 0 {
				run.Name = fmt.Sprint("x", runs+1)
			}
			d.Inputs, sources = append(d.Inputs, run), append(sources, run)
		}
		run.Size += c.Width()
	}
	return sources
}

func commentEmbeddings(d *desc.Description, comments desc.Comments) {
	for i, c := range slices.DeleteFunc(slices.Clone(d.Columns), func(c desc.Column) bool { return !c.HoldsIDs() }) {
		embedding := d.Nodes[i]
		comments["input."+embedding.From[0].Node.Name] = fmt.Sprintf("The id of the category in %s.", diag.Quote(c.Name))
		comments["node."+embedding.Name+".count"] = "a row for unknown text, one for a missing value, and one for each category"
		comments["node."+embedding.Name+".spread"] = "all start alike, so a rare one stays near the unknown one"
	}
}
