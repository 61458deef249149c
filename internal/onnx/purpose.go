package onnx

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// ONNX does not tell the tensors that were trained from those that were given. PyTorch's newer exporter
// adds that. Its older one at least gives both kinds their names in the state dict.
var (
	stateName     = regexp.MustCompile(`^[A-Za-z_]\w*(\.\w+)*$`)
	madeUpName    = regexp.MustCompile(`^\w*_\d+$|^_v_|^(input|onnx|ortshared)`)
	weightName    = regexp.MustCompile(`[./](weight|bias|gamma|beta)$`)
	parameterName = regexp.MustCompile(`(?i)(weight|bias|gamma|beta|pos_?emb|embed|token|quer(y|ies)|log_?(std|sigma|var)|temperature|(logit|layer)_?scale)[^.]*$`)
	bufferName    = regexp.MustCompile(`(?i)(^|[._])(means?|mu|stds?|sigma|var|variance|min|max|eps|mask|freqs?|window|cos|sin|basis|fb|anchors?|grid|strides?)($|[_\d][^.]*$)`)
)

// initializer loads a tensor, with its purpose. The exporter folds a parameter anew for each use, as for each
// step of a recurrence that it writes out. Equal results of one parameter become one again.
func (c *converter) initializer(stored *onnxfile.Tensor) tensor {
	g, t := c.model.Graph, c.load(stored, stored.Name)
	if t.For(c.purposeOf(stored, t)); !t.Learns() || t.Distinct(2) < 2 {
		return t
	}
	sources := append([]string{stored.Name}, g.FoldedFrom[stored.Name]...)
	for _, source := range sources {
		if i := slices.IndexFunc(c.derived[source], t.Equals); i >= 0 {
			return c.derived[source][i].Reshape(t.Shape...)
		}
	}
	for _, source := range sources {
		if g.Trained[source] {
			c.derived[source] = append(c.derived[source], t)
		}
	}
	return t
}

// purposeOf tells what an initializer was for.
func (c *converter) purposeOf(stored *onnxfile.Tensor, t tensor) draft.Purpose {
	g, name := c.model.Graph, stored.Name
	switch trained, told := g.Trained[name]; {
	case !stored.Type.IsFloat() || t.IsEmpty():
		return draft.Untold
	case told && !trained:
		return draft.Buffer
	case trained, t.Len() > 1 && slices.ContainsFunc(g.FoldedFrom[name], func(from string) bool { return g.Trained[from] }):
		return draft.Parameter
	case g.FoldedFrom[name] != nil:
		return draft.Buffer
	case g.Trained != nil:
		return draft.Untold
	case t.Len() > 2 && t.Distinct(3) == 2:
		return draft.Untold // a mask, such as the one that GPT-2 calls its bias
	case weightName.MatchString(name):
		return draft.Parameter
	case !c.namesState || !stateName.MatchString(name) || madeUpName.MatchString(name):
		return draft.Untold
	case parameterName.MatchString(name):
		return draft.Parameter
	case bufferName.MatchString(name):
		return draft.Untold
	}
	return draft.Either
}

// namesState reports whether the initializers with plain names are those of a PyTorch state dict,
// and none of them is the scale of a quantisation.
func namesState(m *onnxfile.Model) bool {
	return m.IsPyTorch() && !slices.ContainsFunc(m.Graph.Nodes, func(n *onnxfile.Node) bool {
		return strings.HasPrefix(n.Name, "node_") || n.Op == "DequantizeLinear"
	})
}

// reading is a node's use of a name.
type reading struct {
	node *onnxfile.Node
	name string
}

// untied gives the node a parameter of its own in the place of v, if that is all ones or all zeros. PyTorch stores
// equal parameters once, so those that have not been trained yet only look tied. Its older exporter marks them by Identity.
func (n *node) untied(name string, v *value) *value {
	if v == nil || n.initializers[name] == nil || !v.tensor.Exists() || !v.tensor.Learns() ||
		n.model.Graph.Trained == nil && n.Op != "Identity" || !v.tensor.Is(0) && !v.tensor.Is(1) {
		return v
	}
	key := reading{n.Node, name}
	if n.copies[key] == nil {
		n.copies[key] = &value{dtype: v.dtype, tensor: v.tensor.Copy()}
	}
	return n.copies[key]
}
