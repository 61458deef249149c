package textmodel

import (
	"fmt"
	"path"
	"slices"

	"github.com/nngen-go/nngen/internal/files/hub"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/onnx"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// This file finds the ONNX file, and says what its inputs get and which output counts.

// What exporters call the ends of a network.
const (
	idsInput       = "input_ids"
	typesInput     = "token_type_ids"
	maskInput      = "attention_mask"
	positionsInput = "position_ids"

	logitsOutput = "logits"
	pooledOutput = "sentence_embedding"
)

var hiddenOutputs = []string{"last_hidden_state", "token_embeddings"}

const tokensSize = "tokens"

// readNetwork sets im.network, and gives that file's model and path.
func (im *importer) readNetwork() (*onnxfile.Model, string, error) {
	choices := []string{im.own("onnx/model.onnx"), im.own("model.onnx"), "onnx/model.onnx"}
	if im.File != "" {
		choices = []string{im.File}
	}
	file, place, err := im.first(choices...)
	switch {
	case err != nil:
		return nil, "", err
	case place == "" && im.File != "":
		return nil, "", im.faultf(im.File, "there is no such file; give --file a name within the model, such as onnx/model_quantized.onnx")
	case place == "":
		return nil, "", fmt.Errorf("%s: there is no onnx/model.onnx and no model.onnx; name another ONNX file with --file, or %s", im.source, im.exportMend())
	}
	im.network = file
	if _, _, err := im.first(file+"_data", file+".data"); err != nil { // where exporters put large weights
		return nil, "", err
	}
	model, err := onnxfile.Read(place)
	return model, place, err
}

var optimumTasks = map[desc.Task]string{
	desc.Embed: "feature-extraction", desc.Score: "text-classification", desc.Classify: "text-classification", desc.Tag: "token-classification",
}

// exportMend gives the commands that put an ONNX file and a tokenizer.json into the model's folder.
func (im *importer) exportMend() string {
	folder, download := im.source.String(), ""
	if m, ok := im.source.(*hub.Model); ok {
		folder = path.Base(m.Name)
		download = fmt.Sprintf("\n  hf download %s --local-dir %s", m.Name, folder)
	}
	return fmt.Sprintf(`export one, and then import the folder %s:
  pip install "optimum[onnx]"%s
  optimum-cli export onnx --library-name transformers --task %s --model "%[1]s" "%[1]s/onnx"`,
		folder, download, optimumTasks[im.text.Task])
}

// bindInputs adds the flags that let the network read one text of any length, with no padding.
func (im *importer) bindInputs(g *onnxfile.Graph, flags *onnx.Options) error {
	for _, in := range g.Inputs {
		switch {
		case slices.ContainsFunc(g.Initializers, func(t *onnxfile.Tensor) bool { return t.Name == in.Name }):
			continue
		case !slices.Contains([]string{idsInput, typesInput, maskInput, positionsInput}, in.Name):
			return im.faultf(im.network, "a text gives a network %s, %s, %s and %s, and this one reads %s; %s",
				idsInput, maskInput, typesInput, positionsInput, diag.Quote(in.Name), im.exportMend())
		case in.Shaped && (len(in.Dims) != 2 || in.Dims[0] > 1 || in.Dims[1] != onnxfile.Dynamic):
			return im.faultf(im.network, "its input %s does not take one text of any length; %s", in.Name, im.exportMend())
		case in.Name == maskInput:
			flags.Sets = append(flags.Sets, maskInput+"=1")
		case in.Name == typesInput && !im.hasTypes:
			flags.Sets = append(flags.Sets, typesInput+"=0")
		}
		flags.Shapes = append(flags.Shapes, in.Name+"=1,"+tokensSize)
	}
	if !slices.ContainsFunc(g.Inputs, func(in onnxfile.Port) bool { return in.Name == idsInput }) {
		return im.faultf(im.network, "the network has no input %s, and so reads no text; %s", idsInput, im.exportMend())
	}
	return nil
}

// arrangeInputs leaves the ids first, and then the type ids if they are needed. Positions become a node.
func arrangeInputs(d *desc.Description) {
	if n := d.Node(positionsInput); n != nil && n.Kind == desc.Input {
		d.Nodes = slices.Insert(d.Nodes, 0, &desc.Node{Name: n.Name, Kind: desc.Formula, Text: "arange(" + tokensSize + ")"})
		d.Inputs = slices.DeleteFunc(d.Inputs, func(in *desc.Node) bool { return in == n })
	}
	if d.Inputs[0].Name != idsInput {
		slices.Reverse(d.Inputs)
	}
}

// chooseOutput sets im.output to the user's choice, or else to the one that has the usual name for the task, or else to the first.
func (im *importer) chooseOutput(g *onnxfile.Graph) error {
	if len(im.Outputs) > 1 {
		return fmt.Errorf("--outputs names %d values, and a task on text has one; keep one", len(im.Outputs))
	}
	var names []string
	for _, out := range g.Outputs {
		names = append(names, out.Name)
	}
	usual := []string{logitsOutput}
	if len(im.pooling().modes) > 0 {
		usual = hiddenOutputs
	} else if im.text.Task == desc.Embed {
		usual = append([]string{pooledOutput}, hiddenOutputs...)
	}
	usual = slices.DeleteFunc(slices.Clone(usual), func(name string) bool { return !slices.Contains(names, name) })
	im.output = slices.Concat(im.Outputs, usual, names, []string{""})[0]
	return nil
}
