package draft

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

// fuse moves biases, gains and activations into the layers that they follow, wherever nothing else
// reads the layer without them. The first outputs of roots are the network's outputs.
func fuse(roots []Value, outputs int) {
	scalings := outputScalings(roots[:outputs])
	rewrite(roots, func(t *term, uses map[*term]int) *term {
		if t.op != call && t.op != along {
			return t
		}
		for i, arg := range t.args {
			if l := arg.term; l.op == layered && uses[l] == 1 && l.count() == t.count() && !l.layer.activation.Exists() {
				if fused := l.absorb(t, i, scalings[t]); fused != nil {
					return fused
				}
			}
		}
		return t
	})
	fuseFormulas(roots)
	rewrite(roots, func(t *term, _ map[*term]int) *term {
		if t.op == layered {
			t.applyGain()
			t.applyBias()
			t.readInOrder()
		}
		return t
	})
}

// outputScalings finds the arithmetic that brings outputs to the user's units. That stays a frozen
// formula, so that training does not change it.
func outputScalings(outputs []Value) map[*term]bool {
	scalings := map[*term]bool{}
	for _, v := range outputs {
		for t := v.term; t.op == call && len(t.args) == 2 && precedence[t.function] > comparison; {
			i := slices.IndexFunc(t.args, Value.IsConstant)
			if i < 0 || t.elements != nil || t.args[i].term.learns {
				break
			}
			scalings[t], t = true, t.args[1-i].term
		}
	}
	return scalings
}

// changed is a copy of a layer that may be changed.
func (t *term) changed() (*term, *layer) {
	l := *t.layer
	l.tensors = maps.Clone(l.tensors)
	other := t.draft.fresh(*t)
	other.layer = &l
	return other, &l
}

// absorb gives the layer that computes reader, whose operand i is the layer t, or nil if there is none.
func (t *term) absorb(reader *term, i int, scaling bool) *term {
	kind, function := t.layer.Kind, reader.function
	activates := kind == desc.Dense || kind == desc.Conv
	if reader.op == along {
		activates = kind == desc.Dense && len(reader.shape) == 1 && t.count().Is(t.layer.Units)
	}
	if activates && slices.Contains(desc.Activations, desc.Activation(function)) {
		fused, l := t.changed()
		l.activation = reader.value()
		return fused
	}

	weight, bias := t.layer.tensors["weight"], t.layer.tensors["bias"]
	if reader.op != call || !weight.Exists() || t.layer.shared || t.layer.Frozen || len(reader.args) > 2 {
		return nil
	}
	operand := t.draft.Number(-1)
	if len(reader.args) == 2 {
		operand = t.perChannel(reader.args[1-i], reader.shape)
	}
	isBias := function == "+" && (!bias.Exists() || kind == desc.LayerNorm)
	switch isSum := function == "+" || function == "-" && i == 0; {
	case !operand.Exists(), scaling && !isBias && kind == desc.Dense && weight.term.coding == nil:
		return nil
	case isSum && kind == desc.Embedding && weight.term.coding != nil, (!isSum || kind == desc.Embedding) && weight.isOfHalves():
		return nil // the weight would no longer fit its type
	case isSum:
		fused, l := t.changed()
		if !bias.Exists() {
			bias = t.draft.Number(0)
		}
		l.tensors["bias"] = Call(function, bias, operand).Broadcast(Shape{t.shape[l.channel]})
		return fused
	case function == "neg":
		function = "*"
	case function != "*" && (function != "/" || i != 0 || !operand.All(func(x float64) bool { return x != 0 })):
		return nil
	}
	// Within these bounds no weight overflows or is lost, where the model's own product would be sound.
	if !operand.All(func(x float64) bool { return x == 0 || math.Abs(math.Log10(math.Abs(x))) < 12 }) {
		return nil
	}
	fused, l := t.changed()
	if !l.gain.Exists() {
		l.gain = t.draft.Number(1)
	}
	l.gain = Call(function, l.gain, operand)
	if bias.Exists() {
		l.tensors["bias"] = Call(function, bias, operand)
	}
	return fused
}

// perChannel gives v, an operand of a call of the given shape, as one finite number for each channel
// of the layer t or one for all. It gives the zero Value if v is no such thing.
func (t *term) perChannel(v Value, shape Shape) Value {
	part, ok := regroup(v.Shape, shape, t.shape)
	if !ok || v.isComputed() || v.term.root().tied || v.Count() != part[t.layer.channel] || !v.All(isFinite) {
		return Value{}
	}
	return v.Flat()
}

func (t *term) applyGain() {
	l := t.layer
	if !l.gain.Exists() {
		return
	}
	weight := l.tensors["weight"]
	channels := t.shape[l.channel].Int()
	gain, rows := l.gain.Broadcast(shapes.Fixed(channels)), weight.Shaped(1, 1, channels, weight.Len()/channels)
	switch groups := l.Sliding.Groups; {
	case l.Kind == desc.Embedding:
		rows = weight.Shaped(1, l.Count, channels, 1)
	case l.Sliding.Transposed:
		rows = weight.Shaped(groups, weight.Dim(0)/groups, channels/groups, Count(weight.Shape[2:]).Int())
	}
	l.tensors["weight"] = Call("*", rows, gain.Reshape(rows.Shape[0], One, rows.Shape[2], One)).Reshape(weight.Shape...)
	l.gain = Value{}
}

// applyBias adds what follows an embedding to each row of its table, for that kind has no bias.
func (t *term) applyBias() {
	if l := t.layer; l.Kind == desc.Embedding && l.tensors["bias"].Exists() {
		l.tensors["weight"] = Call("+", l.tensors["weight"], l.tensors["bias"])
		delete(l.tensors, "bias")
	}
}

// readInOrder lets a dense layer read a transposed value as it was. A sum has no order, so the
// columns of the weight follow instead.
func (t *term) readInOrder() {
	l, x := t.layer, t.args[0].term
	if l.Kind != desc.Dense || l.shared || !t.count().Is(l.Units) || x.op != transpose {
		return
	}
	order := []int{0}
	for _, a := range inverse(x.axes) {
		order = append(order, a+1)
	}
	weight := l.tensors["weight"]
	l.tensors["weight"] = weight.Reshape(append(shapes.Fixed(l.Units), x.shape...)...).Transpose(order...).Reshape(weight.Shape...)
	t.args[0].term = x.args[0].term
}

// maxActivation is the most operations in an activation that is a formula.
const maxActivation = 12

// fuseFormulas gives a convolution, as its activation, a formula that reads nothing else.
func fuseFormulas(roots []Value) {
	order, uses := inOrder(roots)
	layerOf, length, inside := map[*term]*term{}, map[*term]int{}, map[*term]int{}
	for _, t := range order {
		if t.op == layered && t.layer.Kind == desc.Conv && !t.layer.activation.Exists() {
			layerOf[t] = t
		}
		computed := slices.DeleteFunc(slices.Clone(t.reads()), func(v Value) bool {
			_, ok := v.term.number()
			return ok
		})
		if t.op != call || len(computed) == 0 || layerOf[computed[0].term] == nil ||
			slices.ContainsFunc(computed, func(v Value) bool { return v.Count() != t.count() || layerOf[v.term] != layerOf[computed[0].term] }) {
			continue
		}
		layerOf[t], length[t] = layerOf[computed[0].term], 1
		for _, v := range computed {
			length[t] = min(length[t]+length[v.term], maxActivation+1)
			inside[v.term]++
		}
	}
	exits := map[*term]int{} // of each layer: how many of its formulas something else reads
	for t, l := range layerOf {
		if uses[t] > inside[t] {
			exits[l]++
		}
	}
	rewrite(roots, func(t *term, _ map[*term]int) *term {
		if l := layerOf[t]; l == nil || l == t || exits[l] != 1 || inside[t] > 0 || length[t] > maxActivation {
			return t
		}
		fused, l := layerOf[t].changed()
		l.activation = t.value()
		return fused
	})
}
