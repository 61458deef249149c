package onnxfile

import "regexp"

// PyTorch's newer exporter leaves notes in the metadata of the graph and of its values, as Python prints them.
var (
	stateEntry = regexp.MustCompile(`(?m): (PARAMETER|BUFFER|CONSTANT_TENSOR) target='([^']*)'`)
	quotedName = regexp.MustCompile(`'([^']*)'`)
)

// signature reads an entry of the graph's metadata.
func (d *decoder) signature(f field, g *Graph) {
	notes := map[string]string{}
	d.entry(f, notes)
	if text, ok := notes["pkg.torch.export.ExportedProgram.graph_signature"]; ok {
		g.Trained = map[string]bool{}
		for _, match := range stateEntry.FindAllStringSubmatch(text, -1) {
			g.Trained[match[2]] = match[1] == "PARAMETER"
		}
	}
}

// foldedFrom reads what is noted of one value.
func (d *decoder) foldedFrom(info field, g *Graph) {
	var name string
	notes := map[string]string{}
	for f := range d.message(info) {
		switch f.number {
		case 1:
			name = d.text(f)
		case 4:
			d.entry(f, notes)
		}
	}
	for _, match := range quotedName.FindAllStringSubmatch(notes["pkg.onnxscript.optimizer.folded_from"], -1) {
		g.FoldedFrom[name] = append(g.FoldedFrom[name], match[1])
	}
}
