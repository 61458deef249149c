package onnx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// The versions of the standard operators whose specifications the operators here follow.
const (
	oldestOpset = 1
	newestOpset = 29
)

// node is a node of the graph while it is evaluated. Its methods give an operator its inputs and
// attributes, and refuse what is not as the operator needs it.
type node struct {
	*onnxfile.Node
	*scope
	reads    []*value              // nil where an input is left out
	gives    map[int]onnxfile.Type // the type of each output that differs from the first input's
	defaults []*onnxfile.Attribute // if it calls a function
}

// operator is the node's operator, with its domain if that is not the standard one.
func (n *node) operator() string {
	name := strings.TrimPrefix(n.Domain+"."+n.Op, ".")
	if quoted := strconv.Quote(name); name == "" || quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// place names the node in a message.
func (n *node) place() string {
	if n.Name == "" && len(n.Outputs) > 0 {
		return "node giving " + strconv.Quote(n.Outputs[0])
	}
	return "node " + strconv.Quote(n.Name)
}

func (n *node) opset() int { return cmp.Or(n.opsets[""], n.model.Opsets[""]) }

func (n *node) checkOpset() {
	if v := n.opset(); n.Domain == "" && (v < oldestOpset || v > newestOpset) {
		refuse("it is of opset %d, and nngen imports opsets %d to %d", v, oldestOpset, newestOpset)
	}
}

func (n *node) has(i int) bool { return i < len(n.reads) && n.reads[i] != nil }

// wants reports whether the graph names output i.
func (n *node) wants(i int) bool { return i < len(n.Outputs) && n.Outputs[i] != "" }

// give sets the type of output i.
func (n *node) give(i int, dtype onnxfile.Type) {
	if n.gives == nil {
		n.gives = map[int]onnxfile.Type{}
	}
	n.gives[i] = dtype
}

func (n *node) read(i int) *value {
	if !n.has(i) {
		refuse("it lacks input %d", i+1)
	}
	return n.reads[i]
}

func (n *node) dtype(i int) onnxfile.Type { return n.read(i).dtype }

func (n *node) input(i int) tensor {
	if !n.read(i).tensor.Exists() {
		refuse("its input %d is a sequence or text, and not a tensor of numbers", i+1)
	}
	return n.reads[i].tensor
}

// ranked is input i, which must have from least to most axes.
func (n *node) ranked(i, least, most int) tensor {
	t := n.input(i)
	if t.Rank() < least || t.Rank() > most {
		refuse("its input %d has the shape %v, with too few axes or too many", i+1, t.Shape)
	}
	return t
}

// filled is ranked for an input that must have values.
func (n *node) filled(i, least, most int) tensor {
	t := n.ranked(i, least, most)
	if t.IsEmpty() {
		refuse("its input %d has the shape %v, and so no values", i+1, t.Shape)
	}
	return t
}

// shaped is input i, which must have the given shape.
func (n *node) shaped(i int, shape ...draft.Extent) tensor {
	t := n.input(i)
	if !slices.Equal(t.Shape, shape) {
		refuse("its input %d has the shape %v, and needs %v", i+1, t.Shape, draft.Shape(shape))
	}
	return t
}

// maybe is shaped for an input that may be left out, which gives the zero tensor.
func (n *node) maybe(i int, shape ...draft.Extent) tensor {
	if !n.has(i) {
		return tensor{}
	}
	return n.shaped(i, shape...)
}

func (n *node) inputs() []tensor {
	inputs := []tensor{n.input(0)}
	for i := 1; i < len(n.reads); i++ {
		inputs = append(inputs, n.input(i))
	}
	return inputs
}

// optional is input i, or else the given number.
func (n *node) optional(i int, otherwise float64) tensor {
	if !n.has(i) {
		return n.draft.Number(otherwise)
	}
	return n.input(i)
}

func (n *node) number(x float64) tensor { return n.draft.Number(x) }

func (n *node) count(x int) tensor { return n.draft.Number(float64(x)) }

func (n *node) length(x draft.Extent) tensor { return n.draft.Length(x) }

func (n *node) attribute(name string) *onnxfile.Attribute {
	n.draft.Spend(len(n.Attributes) + len(n.defaults))
	named := func(a *onnxfile.Attribute) bool { return a.Name == name }
	if i := slices.IndexFunc(n.Attributes, named); i >= 0 {
		a := n.Attributes[i]
		if a.Refers == "" {
			return a
		}
		if n.caller != nil {
			if given := n.caller.attribute(a.Refers); given != nil {
				return given
			}
		}
	}
	if i := slices.IndexFunc(n.defaults, named); i >= 0 {
		return n.defaults[i]
	}
	return nil
}

// setting is an attribute of numbers, or the zero tensor if the node lacks it.
func (n *node) setting(name string) tensor {
	a := n.attribute(name)
	if a == nil {
		return tensor{}
	}
	if a.Tensor == nil {
		refuse("its attribute %s is of the wrong type", name)
	}
	return n.load(a.Tensor, cmp.Or(n.Name, n.Op))
}

func (n *node) required(name string) tensor {
	t := n.setting(name)
	if !t.Exists() {
		refuse("it lacks the attribute %s", name)
	}
	return t
}

// float is an attribute. ONNX holds attributes, and so their defaults, in float32.
func (n *node) float(name string, otherwise float32) float64 {
	if t := n.setting(name); t.Exists() {
		return n.scalar(t)
	}
	return float64(otherwise)
}

// factor is a float attribute as an operand.
func (n *node) factor(name string, otherwise float32) tensor {
	return n.number(n.float(name, otherwise))
}

func (n *node) integer(name string, otherwise int) int {
	if t := n.setting(name); t.Exists() {
		return whole(n.scalar(t))
	}
	return otherwise
}

// positive is an integer attribute that must be at least 1.
func (n *node) positive(name string, otherwise int) int {
	x := n.integer(name, otherwise)
	if x < 1 {
		refuse("its attribute %s is missing or less than 1", name)
	}
	return x
}

func (n *node) flag(name string) bool { return n.integer(name, 0) != 0 }

// axis is the attribute of that name, as an axis of t.
func (n *node) axis(t tensor, otherwise int) int {
	return index(n.integer("axis", otherwise), t.Rank())
}

// words is an attribute of texts, or nil if the node lacks it.
func (n *node) words(name string) []string {
	a := n.attribute(name)
	if a == nil {
		return nil
	}
	if a.Tensor == nil || a.Tensor.Type != onnxfile.String {
		refuse("its attribute %s is of the wrong type", name)
	}
	return a.Tensor.Strings
}

// choice is an attribute that must be one of the given words. The first is the default.
func (n *node) choice(name string, choices ...string) string {
	words := n.words(name)
	if len(words) == 0 || words[0] == "" {
		return choices[0]
	}
	if !slices.Contains(choices, words[0]) {
		refuse("its %s is %q, and nngen knows only %s", name, words[0], strings.Join(choices, ", "))
	}
	return words[0]
}

// each is an attribute of count integers, each at least least, and each otherwise if the node lacks it.
func (n *node) each(name string, count, least, otherwise int) []int {
	list := slices.Repeat([]int{otherwise}, count)
	if t := n.setting(name); t.Exists() && !t.IsEmpty() {
		list = n.integers(t)
	}
	if len(list) != count || slices.ContainsFunc(list, func(x int) bool { return x < least || x >= 1<<24 }) {
		refuse("its %s must be %d numbers from %d", name, count, least)
	}
	return list
}

// list is a list of integers that was an attribute before the given opset, and is input i from then on.
// It is nil if the node lacks it.
func (n *node) list(name string, i, since int) []int {
	if t := n.listed(name, i, since); t.Exists() {
		return n.integers(t)
	}
	return nil
}

// listed is list as a tensor, which may be computed.
func (n *node) listed(name string, i, since int) tensor {
	t := n.setting(name)
	if misplaced := t.Exists() && n.opset() >= since || n.has(i) && n.opset() < since; misplaced {
		refuse("it gives %s in a way that opset %d does not have", name, n.opset())
	}
	if n.has(i) {
		return n.input(i)
	}
	return t
}
