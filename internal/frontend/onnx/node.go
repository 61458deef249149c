package onnx

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// The versions of the standard operators whose specifications the operators here follow.
const (
	oldestOpset = 7
	newestOpset = 26
)

// node is a node of the graph while it is evaluated. Its methods give an operator its inputs and
// attributes, and refuse what is not as the operator needs it.
type node struct {
	*onnxfile.Node
	*scope
	reads    []*value              // nil where an input is left out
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

// condition is input i, which may be a comparison.
func (n *node) condition(i int) *tensor {
	if !n.has(i) {
		refuse("it lacks input %d", i+1)
	}
	return n.reads[i].tensor
}

func (n *node) input(i int) *tensor {
	t := n.condition(i)
	if t.at == nil {
		refuse("it reads a comparison of computed values, which formulas cannot express")
	}
	return t
}

func (n *node) inputs() []*tensor {
	inputs := []*tensor{n.input(0)}
	for i := 1; i < len(n.reads); i++ {
		inputs = append(inputs, n.input(i))
	}
	return inputs
}

// optional is input i, or else the given number in the type of the first input.
func (n *node) optional(i int, otherwise float64) *tensor {
	if !n.has(i) {
		return constantOf(n.input(0).dtype, nil, otherwise)
	}
	return n.input(i)
}

func (n *node) attribute(name string) *onnxfile.Attribute {
	n.spend(len(n.Attributes) + len(n.defaults))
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

// setting is an attribute of numbers, or nil if the node lacks it.
func (n *node) setting(name string) *tensor {
	a := n.attribute(name)
	if a == nil {
		return nil
	}
	if a.Tensor == nil {
		refuse("its attribute %s is of the wrong type", name)
	}
	return n.load(a.Tensor)
}

func (n *node) required(name string) *tensor {
	t := n.setting(name)
	if t == nil {
		refuse("it lacks the attribute %s", name)
	}
	return t
}

// float is an attribute. ONNX holds attributes, and so their defaults, in float32.
func (n *node) float(name string, otherwise float32) float64 {
	if t := n.setting(name); t != nil {
		return n.scalar(t)
	}
	return float64(otherwise)
}

// factor is a float attribute as an operand for the first input.
func (n *node) factor(name string, otherwise float32) *tensor {
	return constantOf(n.input(0).dtype, nil, n.float(name, otherwise))
}

func (n *node) integer(name string, otherwise int) int {
	if t := n.setting(name); t != nil {
		return whole(n.scalar(t))
	}
	return otherwise
}

func (n *node) flag(name string) bool { return n.integer(name, 0) != 0 }

func (n *node) text(name, otherwise string) string {
	a := n.attribute(name)
	if a == nil {
		return otherwise
	}
	if a.Tensor == nil || len(a.Tensor.Strings) != 1 {
		refuse("its attribute %s is of the wrong type", name)
	}
	return a.Tensor.Strings[0]
}

// list is a list of integers that was an attribute before the given opset, and is input i from then on.
// It is nil if the node lacks it.
func (n *node) list(name string, i, since int) []int {
	t := n.setting(name)
	if misplaced := t != nil && n.opset() >= since || n.has(i) && n.opset() < since; misplaced {
		refuse("it gives %s in a way that opset %d does not have", name, n.opset())
	}
	if n.has(i) {
		t = n.input(i)
	}
	if t == nil {
		return nil
	}
	return n.integers(t)
}

// known lists the elements of a tensor that must not depend on the model's inputs.
func (c *converter) known(t *tensor) []float64 {
	if !t.constant {
		refuse("a shape, index or setting depends on the model's inputs, and nngen needs it to be constant")
	}
	if t.len() > desc.MaxValues {
		refuse("a shape, index or setting has %d values, more than %d", t.len(), desc.MaxValues)
	}
	c.spend(t.len() * t.cost)
	return storeAll(c, t.len(), 8, func(i int) float64 { return t.at(i).Number })
}

func (c *converter) scalar(t *tensor) float64 {
	if t.len() != 1 {
		refuse("one value is needed where it has the shape %v", t.dims)
	}
	return c.known(t)[0]
}

func (c *converter) integers(t *tensor) []int {
	values := c.known(t)
	list := make([]int, len(values))
	for i, x := range values {
		list[i] = whole(x)
	}
	return list
}

// whole converts x to an int. The largest integers only ever mean "to the end", so they are cut
// to a size that is beyond every axis and cannot overflow.
func whole(x float64) int {
	if x != math.Trunc(x) {
		refuse("%v stands where an integer is needed", x)
	}
	return int(max(-1<<29, min(x, 1<<29)))
}

// index resolves an axis or index that may count from the end.
func index(i, size int) int {
	if i < -size || i >= size {
		refuse("the axis or index %d is out of range for %d", i, size)
	}
	return (i + size) % size
}

// distinctAxes resolves a list of axes.
func distinctAxes(axes []int, rank int) (resolved []int) {
	for _, axis := range axes {
		if axis = index(axis, rank); slices.Contains(resolved, axis) {
			refuse("it names axis %d twice", axis)
		}
		resolved = append(resolved, axis)
	}
	return resolved
}
