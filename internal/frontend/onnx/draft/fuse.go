package draft

import "slices"

// activations are the functions that a dense node can apply itself.
var activations = []string{"sigmoid", "tanh", "relu", "leaky_relu", "elu", "gelu", "silu", "softplus", "sin", "softmax"}

// fuse moves biases, gains and activations into the layers that they follow, wherever nothing else
// reads the layer without them. It returns what stands for each root.
func fuse(roots []*Term) []*Term {
	order, uses := inOrder(roots)
	return replaceAll(order, roots, func(t *Term) *Term {
		if t.form != call {
			return t
		}
		for i, layer := range t.args {
			if uses[layer] == 1 && layer.size == t.size && layer.absorb(t.function, t.args[len(t.args)-1-i]) {
				uses[layer] = uses[t]
				return layer
			}
		}
		if t.function == "+" {
			for i, other := range t.args {
				if zero, ok := t.args[1-i].number(); ok && zero == 0 {
					uses[other] += uses[t] - 1
					return other
				}
			}
		}
		return t
	})
}

// absorb makes t compute function(t, other) if a node of its kind can.
func (t *Term) absorb(function string, other *Term) bool {
	if floor, ok := other.number(); function == "max" && ok && floor == 0 {
		function = "relu"
	}
	switch {
	case t.form != dense && t.form != layerNorm, t.function != "":
		return false
	case t.form == dense && slices.Contains(activations, function):
		t.function = function
		return true
	case other.form != constant || other.param != "" || t.bias != nil:
		return false
	case function == "+":
		t.bias = lookup(other.values)
	case function == "*" && t.weight == nil:
		t.weight = lookup(other.values)
	default:
		return false
	}
	// The weight's name tells most, then the bias's, then the operation's.
	t.Origin.Paths = slices.Insert(slices.Clone(t.Origin.Paths), max(0, len(t.Origin.Paths)-1), other.Origin.Paths...)
	return true
}
