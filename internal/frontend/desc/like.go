package desc

import (
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// ownKeys are those that a node does not take from the one that it is like.
var ownKeys = []string{"like", "from", "initial", "standardize", "dropout"}

// likeKeys are those that it may set otherwise, since they change no tensor.
var likeKeys = []string{
	"activation", "rowwise", "batched", "stride", "padding", "dilation", "output_padding",
	"reverse", "last", "stream", "causal",
}

// readLike reads a node as if the keys of the one that it is like stood in its own table.
func (n *pending) readLike() {
	n.unresolved = true
	chain := n.likeChain()
	if chain == nil {
		return
	}
	owner, faults := chain[len(chain)-1], n.r.faults.Len()
	for _, key := range n.keys() {
		if !slices.Contains(ownKeys, key) && (owner.Kind == Formula || !slices.Contains(likeKeys, key)) {
			n.faultf(key, "it has the kind, settings and tensors of %s, and cannot set %s; remove it", owner.Name, diag.Quote(key))
		}
	}
	if owner.faulty || n.r.faults.Len() > faults {
		return
	}
	n.unresolved, n.Like, n.lenders = false, owner.Node, []*pending{owner}
	if owner.Kind == Formula {
		n.readLikeFormula(owner)
		return
	}
	n.values = maps.Clone(n.values)
	for _, other := range chain {
		for key, value := range other.values {
			if !n.has(key) && !slices.Contains(ownKeys, key) {
				n.values[key] = value
			}
		}
	}
	n.readNode()
}

// likeChain lists the node that n is like, the one that that is like, and so on. It is nil after a fault.
func (n *pending) likeChain() (chain []*pending) {
	const longest = 100
	name, ok := n.text("like")
	for ok {
		other, exists := n.r.byName[name]
		switch {
		case !exists && chain == nil:
			n.faultf("like", "there is no node %s; %s", diag.Quote(name), scope{n}.suggestValue(name))
		case !exists:
		case other.Kind == Input || other.Kind == State:
			n.faultf("like", "%s is no node, and only a node has a kind and tensors to share; name one", name)
		case other == n || len(chain) == longest:
			n.faultf("like", "like leads round in a circle; name the node that has the kind and the settings")
		case !other.has("like"):
			return append(chain, other)
		default:
			chain = append(chain, other)
			name, ok = other.values["like"].(string)
			continue
		}
		break
	}
	return nil
}

// readLikeFormula puts n's sources in the place of the nodes that the owner's formula names.
func (n *pending) readLikeFormula(owner *pending) {
	n.Kind, n.Frozen, n.Standardize = Formula, owner.Frozen, n.flag("standardize", false)
	n.readDropout()
	n.readFrom()
	n.refuseUnknownKeys()
	n.unresolved = n.unresolved || owner.Value == nil
	if n.unresolved {
		return
	}
	replaced := slices.DeleteFunc(owner.Value.Names(), func(name string) bool { return n.r.valueOf(name) == nil })
	if len(replaced) != len(n.sources) {
		n.faultf("from", "the formula of %s reads %d inputs or nodes, and from has %d; give one in the place of each, in the order in which it names them",
			owner.Name, len(replaced), len(n.sources))
		n.unresolved = true
		return
	}
	n.Text, n.Value = n.parseFormula(owner.Text)
	n.unresolved = n.Value == nil
	if n.unresolved {
		return
	}
	n.Value.Replace(func(name string) (e *formula.Expr) {
		if _, isParam := owner.params[name]; isParam {
			return &formula.Expr{Form: formula.Ref, Name: owner.Name + "." + name}
		}
		if i := slices.Index(replaced, name); i >= 0 {
			e, _ = formula.Parse(n.sources[i].text)
		}
		return e
	})
}

// borrowTensors gives up the tensors that n would need, for those of the node that it is like.
func (n *pending) borrowTensors() {
	needed := n.Tensors
	n.Tensors = nil
	for _, t := range needed {
		owned, ok := n.Like.Tensor(t.Param)
		if ok && !slices.Equal(owned.Shape, t.Shape) {
			n.faultf("from", "%s has the shape %s, but this source needs %s; give it a source of the size that %s reads",
				owned.Name(), FormatShape(owned.Shape), FormatShape(t.Shape), owned.Node)
			return
		}
		n.Shared = append(append(n.Shared, owned), owned.Companions()...)
	}
}
