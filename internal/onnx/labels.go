package onnx

import (
	"encoding/json"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// labels finds the classes of a classifier, if the largest of the outputs tells the class.
// If mayWiden, the lone score of two classes becomes a score for each.
func (e *evaluation) labels(mayWiden bool) (labels []string) {
	// A tail that cannot be understood gives no labels, and changes no number.
	try(func() {
		classes, name := e.classes()
		if distinct := slices.Compact(slices.Sorted(slices.Values(classes))); len(distinct) < 2 || len(distinct) < len(classes) {
			return
		}
		v := e.result(name)
		if v.failure != nil || v.tensor.Len()%len(classes) != 0 {
			return
		}
		rows := v.tensor.Len() / len(classes)
		var parts []tensor
		for _, out := range e.Outputs {
			parts = append(parts, out.Shaped(rows, out.Len()/rows))
		}
		switch output, scores := draft.Concat(1, parts...), v.tensor.Shaped(rows, len(classes)); {
		case output.Ranking().Same(scores.Ranking()):
			labels = classes
		case mayWiden && len(classes) == 2 && output.Same(scores.At(1, 1)):
			e.note("The output %q is the second of two scores, one for each class, and the network gives both.", e.Outputs[0].Name)
			e.Outputs, labels = []draft.Port{{Name: e.Outputs[0].Name, Value: scores}}, classes
		}
	})
	return labels
}

// notedLabels gives those that export has left in the metadata, if they suit the outputs.
func notedLabels(model *onnxfile.Model, outputs int) (labels []string) {
	err := json.Unmarshal([]byte(model.Metadata["nngen.labels"]), &labels)
	if distinct := slices.Compact(slices.Sorted(slices.Values(labels))); err != nil || len(distinct) != len(labels) || len(labels) != max(outputs, 2) {
		return nil
	}
	return labels
}

// classes gives the classes that the model chooses among, if any, and the name of their scores.
func (s *scope) classes() (classes []string, scores string) {
	for _, p := range s.model.Graph.Outputs {
		if !givesFloats(p) {
			if n := s.behindViews(p.Name); n != nil {
				return n.chosenClasses()
			}
		}
	}
	for _, file := range s.model.Graph.Nodes {
		if n := (&node{Node: file, scope: s}); n.operator() == "ai.onnx.ml.ZipMap" && len(n.Inputs) > 0 {
			return n.classLabels(), n.Inputs[0]
		}
	}
	return nil, ""
}

// behindViews finds the node that makes a value, past those that only change its shape or type.
func (s *scope) behindViews(name string) *node {
	for range 20 {
		file := s.producers[name]
		if file == nil || len(file.Inputs) == 0 {
			return nil
		}
		if !slices.Contains([]string{"Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity"}, file.Op) {
			return &node{Node: file, scope: s}
		}
		name = file.Inputs[0]
	}
	return nil
}

// chosenClasses is classes for the node that gives a label.
func (n *node) chosenClasses() (classes []string, scores string) {
	switch n.operator() {
	case "ai.onnx.ml.LinearClassifier", "ai.onnx.ml.TreeEnsembleClassifier":
		if len(n.Outputs) == 2 {
			return n.classLabels(), n.Outputs[1]
		}
	case "ai.onnx.ml.ArrayFeatureExtractor", "Gather":
		table, best := n.initializers[n.Inputs[0]], n.behindViews(n.Inputs[len(n.Inputs)-1])
		if table != nil && !table.Type.IsFloat() && best != nil && best.Op == "ArgMax" {
			return n.texts(table), best.Inputs[0]
		}
	}
	return nil, ""
}

// classLabels lists the classes that a ZipMap or a classifier names.
func (n *node) classLabels() []string {
	for _, name := range []string{"classlabels_strings", "classlabels_int64s", "classlabels_ints"} {
		if a := n.attribute(name); a != nil && a.Tensor != nil && a.Tensor.Len() > 0 {
			return n.texts(a.Tensor)
		}
	}
	return nil
}

// maxClasses is far more classes than a small network tells apart.
const maxClasses = 1 << 16

func (c *converter) texts(t *onnxfile.Tensor) []string {
	if t.Len() > maxClasses {
		refuse("it has %d classes, more than %d", t.Len(), maxClasses)
	}
	c.draft.Spend(t.Len() * stepsPerNode)
	texts, err := t.Texts()
	if err != nil {
		refuse("%v", err)
	}
	return texts
}
