package draft

import (
	"math"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// root is the constant that t is a transposition of, or t.
func (t *term) root() *term {
	for t.op == transpose {
		t = t.args[0].term
	}
	return t
}

// share sees to it that a weight which several operations read is stored once. The first that reads
// it is its owner. A layer with just the owner's tensors is like the owner, and any other becomes a
// formula, which can name the owner's weight.
func share(roots []Value) {
	keepTied(roots)
	order, _ := inOrder(roots)
	owners, inFormulas := map[*term]*term{}, map[*term]bool{}
	for _, t := range order {
		inFormulas[t.root()] = t.isStored()
	}
	rewrite(roots, func(t *term, _ map[*term]int) *term {
		if root := t.root(); t.isStored() && owners[root] == nil {
			owners[root] = &term{layer: &layer{}} // it comes just before the formula that reads it
		}
		if t.op != layered || !t.layer.mainTensor().isWeight() {
			return t
		}
		l, x := t.layer, t.args[0]
		weight, bias := l.mainTensor(), l.tensors["bias"]
		owner := owners[weight.term.root()]
		if owner == nil {
			owners[weight.term.root()], l.shared = t, inFormulas[weight.term.root()]
			return t
		}
		t.draft.Origin = t.origin
		switch {
		case l.likeKey() == owner.layer.likeKey():
			l.shared, owner.layer.shared = true, true
			return t
		case l.Kind == desc.Dense:
			t = product(x, weight.Transposed().Ranked(x.Rank())).Reshape(t.shape...).plus(bias).term
		case l.Kind == desc.Conv:
			t = convByFormula(x, weight, bias, l.Sliding).term
		case l.Kind == desc.Embedding:
			t = taken(weight.Learnt("weight"), 0, x).term
		default:
			return t
		}
		owner.layer.shared = true
		return t
	})
}

// keepTied leaves in formulas, which can share it, a parameter that different operations add or multiply by.
func keepTied(roots []Value) {
	order, _ := inOrder(roots)
	readers := map[*term]string{}
	for _, t := range order {
		reader, reads := strconv.Itoa(t.id), t.reads()
		if t.op == layered {
			reader, reads = t.layer.likeKey(), []Value{t.layer.tensors["bias"]}
		}
		for _, v := range reads {
			// Converters store equal constants once, so a bias of zeros may only look tied.
			isBias := t.op == layered || t.function == "+" && slices.ContainsFunc(t.args, func(v Value) bool { return v.term.op == layered })
			if v.isWeight() && (v.term.purpose >= Either || isBias && v.Distinct(2) == 2) {
				root := v.term.root()
				root.tied = root.tied || readers[root] != "" && readers[root] != reader
				readers[root] = reader
			}
		}
	}
	rewrite(roots, func(t *term, _ map[*term]int) *term {
		if t.op != layered || t.layer.Kind != desc.Dense && t.layer.Kind != desc.Conv {
			return t
		}
		bias := t.layer.tensors["bias"]
		if !bias.Exists() || !bias.term.root().tied {
			return t
		}
		plain, l := t.changed()
		delete(l.tensors, "bias")
		t.draft.Origin = t.origin
		return plain.value().plus(bias.Reshape(With(Ones(len(t.shape)), bias.Count(), l.channel)...)).term
	})
}

func (l *layer) mainTensor() Value {
	if weight := l.tensors["weight"]; weight.Exists() {
		return weight
	}
	return l.tensors["weight_hh"]
}

// likeKey is equal for layers of which one can be like the other.
func (l layer) likeKey() string {
	if !l.Sliding.Transposed {
		l.Sliding.Stride, l.Sliding.Padding, l.Sliding.Dilation = nil, nil, nil
	}
	if l.Kind == desc.Dense || l.Kind == desc.Conv {
		l.activation = Value{}
	}
	return l.key()
}

// maxMask is the most values of a constant that is written out in a formula.
const maxMask = 32

// spellInfinities takes infinities and NaN out of the constants that are stored, for a weights file has none.
func spellInfinities(roots []Value) {
	rewrite(roots, func(t *term, _ map[*term]int) *term {
		v := t.value()
		if !t.isStored() || t.size() <= maxMask || v.All(isFinite) {
			return t
		}
		rest := v.Map("finite", func(x float64) float64 {
			if isFinite(x) {
				return x
			}
			return 0
		})
		if x, ok := rest.Uniform(); ok {
			rest = t.draft.Number(x).Ranked(v.Rank())
		}
		for _, special := range []float64{math.Inf(-1), math.Inf(1), math.NaN()} {
			mask := v.Map("is "+literal(special, desc.Float64), func(x float64) float64 {
				if x == special || math.IsNaN(x) && math.IsNaN(special) {
					return 1
				}
				return 0
			})
			if !mask.Is(0) {
				args := []Value{mask.For(Buffer).Named("mask"), t.draft.Number(special).Ranked(v.Rank()), rest}
				rest = t.draft.fresh(term{op: call, function: "where", shape: slices.Clone(t.shape), args: args, origin: t.origin}).value()
			}
		}
		return rest.term
	})
}
