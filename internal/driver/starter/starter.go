// Package starter proposes a network for a table, and writes its description with comments.
package starter

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Describe returns the description, to be saved at path, of a network for the table at dataPath.
// hidden gives the sizes of the hidden layers; if it is nil, they follow from the table.
func Describe(path, dataPath string, survey *table.Survey, hidden []int) (*desc.Description, error) {
	d, err := withTable(path, dataPath, survey)
	if err != nil {
		return nil, err
	}
	if hidden == nil {
		hidden = hiddenSizes(survey)
	}
	d.Train = settings(d.Train, survey, len(hidden))
	sources := addInputs(d)
	d.Nodes = append(d.Nodes, layers(sources, hidden, survey)...)
	switch {
	case survey.Labels != nil:
		d.Loss.Kind = desc.CrossEntropy
	case survey.YesOrNo:
		d.Loss.Kind = desc.BinaryCrossEntropy
	case survey.Logs != nil:
		fitLogarithm(d, survey.Logs)
	}
	return finish(path, d, comments(d))
}

// withTable is all that a description says of its table.
func withTable(path, dataPath string, survey *table.Survey) (*desc.Description, error) {
	data, err := relativeTo(path, dataPath)
	d := &desc.Description{
		Generate: desc.DefaultProducts,
		Weights:  strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".safetensors",
		Labels:   survey.Labels,
		Columns:  survey.Inputs,
	}
	d.Train.Data, d.Train.Target, d.Train.Ignore, d.Train.Decimal = data, survey.Targets, survey.Ignore, survey.Decimal
	d.Train.Placeholder, d.Train.Group, d.Train.RowWeights = survey.Placeholder, survey.Group, survey.Weight
	if survey.NeedsFloat64 {
		d.Precision = desc.Float64
	}
	return d, err
}

func finish(path string, d *desc.Description, c desc.Comments) (*desc.Description, error) {
	return desc.ParseWith(path, seal.Text("init", desc.Format(d, c)), d.Columns)
}

func wholes(nodes []*desc.Node) (all []desc.Slice) {
	for _, n := range nodes {
		all = append(all, n.Whole())
	}
	return all
}

// relativeTo spells dataPath as the description at path must.
func relativeTo(path, dataPath string) (string, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	data, err := filepath.Abs(dataPath)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(dir, data); err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(dataPath)) {
		data = relative
	}
	return filepath.ToSlash(data), nil
}

func layers(sources []*desc.Node, hidden []int, survey *table.Survey) (nodes []*desc.Node) {
	add := func(name string, units int, a desc.Activation) {
		nodes = append(nodes, &desc.Node{Name: name, Kind: desc.Dense, From: wholes(sources), Size: units, Activation: a, Bias: true})
		sources = nodes[len(nodes)-1:]
	}
	for i, units := range hidden {
		name := "hidden"
		if len(hidden) > 1 {
			name += strconv.Itoa(i + 1)
		}
		add(name, units, activation(survey))
	}
	switch {
	case survey.Labels != nil:
		add("y", len(survey.Labels), desc.Softmax)
	case survey.YesOrNo:
		add("y", len(survey.Targets), desc.Sigmoid)
	default:
		add("y", len(survey.Targets), desc.Identity)
		nodes[len(nodes)-1].Standardize = true
	}
	return nodes
}

var columnComments = map[string]string{
	"horizon":      "the trend stands still so many days from the origin, half the table's span past its end",
	"no_start":     "dates up to this year mean \"no start\", which has an input value of its own",
	"no_end":       "dates from this year on mean \"no end\", which has an input value of its own",
	"zone":         "every time is brought to this clock",
	"zone_name":    "what the cells call it",
	"century":      "the first year that two digits stand for",
	"placeholder":  "stands for a missing number",
	"missing_flag": "one more input value, which is 1 where the cell is missing",
}

func comments(d *desc.Description) desc.Comments {
	c := desc.Comments{
		"":                         `"nngen train" fits its weights, and "nngen gen" writes its Go package.`,
		"weights":                  "train writes it, gen embeds it",
		"labels":                   "one for each output",
		"input.x.size":             "a value for each number column and each category, and those of dates and flags",
		"input.x.standardize":      "the package takes the table's own units",
		"node.y.standardize":       "and gives them",
		"train":                    "Each key is also a flag of \"nngen train\". Others: learning_rate, batch, momentum, goal, start, split, class_weights.",
		"train.decimal":            "the decimal mark, also of new rows whose own numbers do not show it",
		"train.target_placeholder": "stands for a missing target",
		"train.group":              "the rows of one are held out together",
		"train.row_weights":        "how much each row counts",
		"precision":                "float32 cannot resolve some column",
		"node.y_log":               "The logarithm of the target, standardised by the numbers in the formula below.",
		"train.optimizer":          `or "sgd", "lbfgs", "lm"`,
		"train.validation":         "the share of rows held out for early stopping; 0 fits all",
		"train.epochs":             "at most",
		"train.lambda":             "minimise lambda·error + (1 − lambda)·Σw²; lower it if the network overfits",
		"column":                   "The columns that fill the input, in order. Tables are matched to them by name.",
	}
	if *d.Train.Validation == 0 {
		c["train.validation"] = "so small a table does best with all its rows; 0.2 holds a fifth out, for a fair score"
	}
	for _, column := range d.Columns {
		for key, comment := range columnComments {
			c["column."+column.Name+"."+key] = comment
		}
	}
	if d.Train.Group == "" && slices.ContainsFunc(d.Columns, func(c desc.Column) bool { return c.Date != nil }) {
		c["train"] += "\n" + `The latest rows are the ones held out; split = "random" is for dates that do not order the rows.`
	}
	if i := slices.IndexFunc(d.Nodes, func(n *desc.Node) bool { return strings.HasPrefix(n.Name, "hidden") }); i >= 0 {
		c["node."+d.Nodes[i].Name+".activation"] = `"relu" is the fastest; "silu" and "tanh" are smooth`
	}
	commentEmbeddings(d, c)
	return c
}

// Outline sums up a description that Describe made: `network 4-16-3, which classifies "species"`.
func Outline(d *desc.Description) string {
	sizes := []string{strconv.Itoa(d.NumInputs())}
	for _, n := range d.Nodes {
		if n.Kind == desc.Dense {
			sizes = append(sizes, strconv.Itoa(n.Size))
		}
	}
	verb := "predicts"
	if len(d.Labels) > 0 || d.IsMultilabel() {
		verb = "classifies"
	} else if d.Forecast != nil {
		verb = "forecasts"
	}
	return fmt.Sprintf("network %s, which %s %s", strings.Join(sizes, "-"), verb, diag.Join(d.Train.Target, "and"))
}
