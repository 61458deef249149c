package textmodel

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/onnx/draft"
)

// head is the end of a description, to which nodes are added until it gives what its task needs.
type head struct {
	*desc.Description
	weights draft.Weights
	width   int // of the output's last axis
	notes   []string
}

// last names the output so far.
func (h *head) last() string { return h.Outputs[0].Name }

// add makes n the output.
func (h *head) add(name string, n *desc.Node) {
	n.Name = unique(name, func(name string) bool { return h.Node(name) != nil })
	h.Nodes, h.Outputs = append(h.Nodes, n), []*desc.Node{n}
}

func (h *head) addFormula(name, value string) {
	h.add(name, &desc.Node{Kind: desc.Formula, Text: value})
}

// finish adds what the task needs to a network whose output is the file's own.
func (im *importer) finish(h *head) error {
	shape := h.Outputs[0].Shape
	perToken, task := shape.Varies(), im.text.Task
	width := shape.Count()
	if perToken {
		width = shape[len(shape)-1]
	}
	if width.Varies() || perToken && (len(shape) != 2 || shape[0] != h.Sizes[0].Extent()) {
		return im.misfit(shape)
	}
	h.width = width.Int()
	switch {
	case task == desc.Embed && (im.Outputs != nil || im.output == pooledOutput || perToken && im.output != logitsOutput):
		return im.finishEmbedding(h, perToken)
	case task == desc.Score && perToken && im.modules != nil:
		return im.runModules(h)
	case task == desc.Score && !perToken && h.width == 1:
		return nil
	case task == desc.Classify && !perToken && h.width > 1, task == desc.Tag && perToken && !slices.Contains(hiddenOutputs, im.output):
		return im.finishLabels(h)
	}
	return im.misfit(shape)
}

var taskNeeds = map[desc.Task]string{
	desc.Embed: "a vector for each token", desc.Score: "one logit", desc.Classify: "a logit for each of two or more labels", desc.Tag: "a logit for each token and label",
}

func (im *importer) misfit(shape desc.Shape) error {
	return im.faultf(im.network, "the task %q needs %s, and the output %s, of shape %v, is not that; choose another --task, or name another value in --outputs",
		im.text.Task, taskNeeds[im.text.Task], diag.Quote(im.output), shape)
}

func (im *importer) finishEmbedding(h *head, perToken bool) error {
	if perToken {
		if err := im.runModules(h); err != nil {
			return err
		}
	} else if im.Pooling != "" {
		return im.faultf(im.network, "the output %s is pooled already; leave out --pooling", diag.Quote(im.output))
	}
	kept, isUnit := im.sentences.Dimensions, perToken && im.modules[len(im.modules)-1] == module(normalize{})
	if kept > 0 && kept < h.width {
		h.addFormula("shortened", fmt.Sprintf("%s[:%d]", h.last(), kept))
		isUnit = false
	}
	if im.Normalize && !isUnit {
		return normalize{}.extend(h)
	}
	if perToken && !isUnit {
		h.notes = append(h.notes, "The model's files do not normalise its embeddings. With --normalize, the dot product of two is their cosine.")
	}
	return nil
}

func (im *importer) runModules(h *head) error {
	if len(im.pooling().modes) == 0 {
		return fmt.Errorf("%s: its files do not say how the tokens' vectors become one; add --pooling with the way that its page names: %s",
			im.source, diag.Join(Poolings(), "or"))
	}
	for _, m := range im.modules {
		if err := m.extend(h); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) finishLabels(h *head) error {
	labels, err := im.labels(h.width)
	if err != nil {
		return err
	}
	if im.text.Task == desc.Tag {
		im.text.Tags = labels
		h.addFormula("probabilities", "softmax("+h.last()+")")
		return nil
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(labels))); len(distinct) < len(labels) {
		return im.faultf(im.own(configFile), "id2label gives two outputs one name; give each its own")
	}
	h.Labels = labels
	switch im.config.ProblemType {
	case "regression":
		return im.faultf(im.own(configFile), "the outputs are a regression's, and no probabilities of labels; import them as a vector with --task embed --outputs %s", im.output)
	case "multi_label_classification":
		h.addFormula("probabilities", "sigmoid("+h.last()+")")
		h.Loss.Kind = desc.BinaryCrossEntropy
	default:
		h.addFormula("probabilities", "softmax("+h.last()+")")
		h.Loss.Kind = desc.CrossEntropy
	}
	return nil
}
