package desc

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Comments are what Format writes beside the keys. A table such as "train", "input.x", "node.hidden"
// or "column.age" has its comment above it, "column" stands above the first column, and "" heads
// the file. A key such as "outputs" or "node.hidden.units" has its comment behind it. If the key is
// left out, so is its comment.
type Comments map[string]string

// Format writes d as a person would, without the keys that are at their default or zero value.
// It needs no more of d than a description says: of tensors, only the parameters of formulas, and
// of formulas, only their Text. Parse gives the rest.
func Format(d *Description, comments Comments) []byte {
	w := &writer{comments: comments}
	if w.comment(""); w.Len() > 0 {
		w.WriteByte('\n')
	}
	w.settings(d)
	w.textTable(d.Text)
	w.sizes(d.Sizes)
	for _, n := range d.Inputs {
		w.table("[[input]]", "input."+n.Name)
		w.nameAndShape(n)
		w.text("type", string(n.Type))
		w.flag("standardize", n.Standardize)
		w.dropout(n)
	}
	for _, n := range d.States {
		w.table("[[state]]", "state."+n.Name)
		w.nameAndShape(n)
		w.text("next", n.Next.String())
	}
	for _, n := range d.Nodes {
		w.node(n)
	}
	w.loss(d.Loss)
	w.forecast(d.Forecast)
	w.train(d.Train)
	w.weightNames(d.WeightNames)
	w.columns(d.Columns)
	return w.Bytes()
}

type writer struct {
	bytes.Buffer
	comments Comments
	prefix   string // of the current table's keys in comments
}

func (w *writer) settings(d *Description) {
	w.key("version", strconv.Itoa(version))
	w.text("package", d.Package)
	writeChoice(w, "precision", d.Precision, Precisions)
	writeChoice(w, "mode", d.Mode, Modes)
	if len(d.Outputs) > 1 || len(d.States) > 0 || !d.endsInOutput() {
		w.list("outputs", spell(d.Outputs, func(n *Node) string { return n.Name }))
	}
	w.text("weights", d.Weights)
	if !slices.Equal(d.Generate, d.UsualProducts()) {
		w.list("generate", spell(d.Generate, func(p Product) string { return string(p) }))
	}
	if d.Backends != nil {
		w.key("backends", formatList(spell(d.Backends, func(b Backend) string { return quote(string(b)) })))
	}
	if d.Window > 0 {
		w.key("window", strconv.Itoa(d.Window))
	}
	w.list("labels", d.Labels)
	w.threshold(d.Threshold)
}

// endsInOutput reports whether the lone output is the last node, and nothing else could be taken for it.
func (d *Description) endsInOutput() bool {
	shares := slices.ContainsFunc(d.Nodes, func(n *Node) bool { return n.Like != nil || len(n.Shared) > 0 })
	return len(d.Outputs) == 0 || !shares && d.Outputs[0].Name == d.Nodes[len(d.Nodes)-1].Name
}

func (w *writer) nameAndShape(n *Node) {
	w.key("name", quote(n.Name))
	if len(n.Shape) > 1 || n.Shape.Varies() {
		w.key("shape", formatShape(n.Shape))
	} else {
		w.key("size", strconv.Itoa(cmp.Or(n.Size, n.Shape.Size())))
	}
}

func (w *writer) node(n *Node) {
	w.table("[node."+bareKey(n.Name)+"]", "node."+n.Name)
	ownFormula := n.Kind == Formula && n.Like == nil
	if n.Like != nil {
		w.text("like", n.Like.Name)
	} else {
		writeChoice(w, "kind", n.Kind, Kinds)
	}
	if ownFormula {
		w.formula(n.Text)
	} else {
		w.textOrList("from", spell(n.From, Slice.String))
		w.textOrList("initial", spell(n.Cell.Initial, Slice.String))
		w.layerKeys(n)
	}
	w.dropout(n)
	w.flag("frozen", n.Frozen && n.Like == nil)
	w.flag("standardize", n.Standardize)
	w.stored(n)
	if ownFormula {
		w.params(n)
	}
}

// layerKeys writes the keys that differ from their defaults, or from those of the node that n is like.
func (w *writer) layerKeys(n *Node) {
	kind := cmp.Or(n.Kind, Dense)
	if n.Like != nil {
		kind = n.Like.Kind
	}
	layer, ok := layers[kind]
	if !ok {
		return
	}
	for i, s := range layer.settings(n) {
		if n.Like != nil {
			s.usual = layer.settings(n.Like)[i].value
		}
		if s.value != s.usual && (n.Like == nil || slices.Contains(likeKeys, s.key)) {
			w.key(s.key, s.value)
		}
	}
}

func (w *writer) formula(text string) {
	if !strings.Contains(text, "\n") {
		w.text("value", text)
		return
	}
	lines := spell(strings.Split(text, "\n"), escape)
	w.key("value", `"""`+"\n"+strings.Join(lines, "\n")+`"""`)
}

// params writes an inline table if it fits on a line, and else a table of its own.
func (w *writer) params(n *Node) {
	var params []Tensor
	for _, t := range n.Tensors {
		if !n.isStatistic(t.Param) && !n.IsCompanion(t.Param) {
			params = append(params, t)
		}
	}
	if len(params) == 0 {
		return
	}
	pairs := spell(params, func(t Tensor) string { return bareKey(t.Param) + " = " + formatConstrained(n, t) })
	if inline := "{ " + strings.Join(pairs, ", ") + " }"; len(inline) <= lineWidth && !strings.Contains(inline, "\n") {
		w.key("params", inline)
		return
	}
	w.table("[node."+bareKey(n.Name)+".params]", "node."+n.Name+".params")
	w.WriteString(strings.Join(pairs, "\n") + "\n")
}

func formatParam(t Tensor) string {
	values := spell(t.Start.Values, formatNumber)
	switch {
	case len(values) == 0:
		return "{ shape = " + FormatShape(t.Shape) + " }"
	case len(values) == 1 && len(t.Shape) < 2:
		return values[0]
	}
	for axis := len(t.Shape) - 1; axis > 0; axis-- {
		values = spell(slices.Collect(slices.Chunk(values, t.Shape[axis])), formatList)
	}
	return formatList(values)
}

func (w *writer) loss(loss Loss) {
	if loss.Kind == "" || loss.Kind == SSE && !loss.ChoseSSE {
		return
	}
	w.table("[loss]", "loss")
	w.text("kind", string(loss.Kind))
	if loss.Delta != 0 && loss.Delta != defaultDelta {
		w.key("delta", formatNumber(loss.Delta))
	}
	w.formula(loss.Text)
}

func (w *writer) train(t Train) {
	before := w.Len()
	w.table("[train]", "train")
	empty := w.Len()
	w.text("data", t.Data)
	w.textOrList("target", t.Target)
	w.list("ignore", t.Ignore)
	w.rowSettings(t.RowSettings)
	w.text("optimizer", t.Optimizer)
	writeOptional(w, "validation", t.Validation, formatNumber)
	writeOptional(w, "epochs", t.Epochs, strconv.Itoa)
	writeOptional(w, "batch", t.Batch, strconv.Itoa)
	writeOptional(w, "learning_rate", t.LearningRate, formatNumber)
	writeOptional(w, "momentum", t.Momentum, formatNumber)
	writeOptional(w, "goal", t.Goal, formatNumber)
	writeOptional(w, "lambda", t.Lambda, formatNumber)
	writeOptional(w, "seed", t.Seed, func(seed uint64) string { return strconv.FormatUint(seed, 10) })
	w.text("start", t.Start)
	w.textOrList("sigma", t.Sigma)
	if w.Len() == empty {
		w.Truncate(before)
	}
}

func (w *writer) weightNames(names map[string]string) {
	if len(names) > 0 {
		w.table("[weight_names]", "weight_names")
	}
	for _, stored := range slices.Sorted(maps.Keys(names)) {
		w.text(bareKey(stored), names[stored])
	}
}

func (w *writer) columns(columns []Column) {
	if len(columns) > 0 {
		w.blankLine()
		w.comment("column")
	}
	for i, c := range columns {
		if i > 0 {
			w.blankLine()
		}
		w.head("[[column]]", "column."+c.Name)
		w.key("name", quote(c.Name))
		if c.HoldsIDs() {
			w.text("vocabulary", c.Vocabulary)
		} else {
			w.list("categories", c.Categories)
		}
		w.date(c.Date)
		writeOptional(w, "placeholder", c.Placeholder, formatNumber)
		w.flag("missing_flag", c.MissingFlag)
	}
}
