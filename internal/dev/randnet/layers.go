package randnet

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

var (
	vectorKinds = []desc.Kind{desc.Dense, desc.Dense, desc.Dense, desc.RBF, desc.Wavelet, desc.LayerNorm, desc.Formula, desc.Formula}
	tensorKinds = append([]desc.Kind{desc.Dense, desc.Formula, desc.Formula, desc.Formula, desc.Formula, desc.Conv, desc.Conv}, desc.Kinds...)
)

func (b *builder) addNode() {
	kinds := b.Kinds
	if kinds == nil && b.Vectors {
		kinds = vectorKinds
	} else if kinds == nil {
		kinds = tensorKinds
	}
	if !b.Vectors && len(b.d.Nodes) > 0 && b.oneIn(6) && b.addLike(pick(b, b.d.Nodes...)) {
		return
	}
	n := &desc.Node{Kind: pick(b, kinds...), Frozen: b.oneIn(7)}
	switch n.Kind {
	case desc.Formula:
		b.writeFormula(n)
	case desc.Conv, desc.Pool:
		b.sliding(n)
	case desc.RNN, desc.GRU, desc.LSTM:
		b.recurrent(n)
	case desc.Embedding:
		n.Count, n.Units = max(2, b.width()), b.width() // a loss may make the ids a softmax, which reaches 1
		ids := b.addFormula(b.shapeOf(b.upTo(2)), fmt.Sprintf("(%d * sigmoid(3 * %%s + 0.1))", n.Count-1))
		n.From = []desc.Slice{ids.Whole()}
	case desc.Attention:
		n.Causal = b.oneIn(2)
		n.Heads = b.divisor(b.sequence(n).Last())
	default:
		b.flattening(n)
	}
	b.add(n)
}

// add names n, and has the reader work out its shape.
func (b *builder) add(n *desc.Node) {
	n.Name = fmt.Sprint("n", len(b.d.Nodes))
	b.d.Nodes = append(b.d.Nodes, n)
	if b.Vectors {
		n.Shape = shapes.Fixed(n.Size)
		return
	}
	b.parsed[n] = b.soFar().Node(n.Name)
	n.Shape, n.Size = b.parsed[n].Shape, b.parsed[n].Size
}

func (b *builder) divisor(n int) int {
	for {
		if d := b.upTo(n); n%d == 0 {
			return d
		}
	}
}

func (b *builder) activation() desc.Activation {
	if !b.Vectors && b.oneIn(12) {
		return pick[desc.Activation](b, "max(x, 0.2*x)", "x / sqrt(1 + x*x)")
	}
	return pick(b, desc.Activations...)
}

func (b *builder) flattening(n *desc.Node) {
	n.Rowwise = !b.Vectors && (n.Kind == desc.Dense || n.Kind == desc.LayerNorm) && b.oneIn(3)
	if n.Rowwise {
		n.From = []desc.Slice{b.source().Whole()}
	} else {
		n.From = b.flatSources()
	}
	n.Units = b.width()
	n.Size = n.Units
	switch n.Kind {
	case desc.Dense:
		n.Activation, n.Bias = b.activation(), !b.oneIn(5)
	case desc.Wavelet:
		n.Wavelet = pick(b, desc.Wavelets...)
	case desc.LayerNorm:
		// With a tiny epsilon, values that happen to be close would give huge slopes.
		n.Size, n.Epsilon = n.FanIn(), pick(b, 0.05, 0.5)
	}
}

func (b *builder) sliding(n *desc.Node) {
	axes := pick(b, 1, 1, 1, 2, 2, 2, 2, 3)
	shape := lengths{pick(b, b.small(), b.small(), b.width())}
	for range axes {
		shape = append(shape, b.reach([]int{1, 3, 8}[axes-1]))
	}
	n.Batched = b.oneIn(8)
	if n.Batched {
		shape = slices.Insert(shape, 0, b.upTo(2))
	}
	n.From, shape = b.joinedSources(shape, n.ChannelAxis())
	s := &n.Sliding
	if n.Kind == desc.Conv {
		s.Groups, s.Transposed = pick(b, 1, b.divisor(shape[n.ChannelAxis()])), b.oneIn(6)
		n.Units, n.Activation, n.Bias = s.Groups*max(b.width()/s.Groups, 1), b.activation(), !b.oneIn(5)
	} else {
		s.By, s.Ceil, s.SkipPadding = pick(b, desc.Poolings...), b.oneIn(4), b.oneIn(4)
	}
	for _, size := range shape[n.ChannelAxis()+1:] {
		b.slideAlong(n, size)
	}
}

// reach is a side of an image or a number of steps, which stays a share of the widest axis.
func (b *builder) reach(share int) int { return b.upTo(min(b.MaxWidth, 2+b.MaxWidth/share)) }

// slideAlong draws the window's settings for one more axis.
func (b *builder) slideAlong(n *desc.Node, size int) {
	for s := &n.Sliding; ; {
		kernel, stride, dilation, extra := pick(b, 1, 2, 2, 3, 3, 4), pick(b, 1, 1, 1, 2, 2, 3), pick(b, 1, 1, 1, 2, 3), 0
		before := pick(b, 0, 0, 1, 1, 2, 3)
		after, span := pick(b, before, before, b.IntN(3)), (kernel-1)*dilation+1
		fits := span <= before+size+after
		switch {
		case s.Transposed:
			extra = b.IntN(stride)
			whole := (size-1)*stride + span + extra - before - after
			fits = whole > 0 && whole <= size+4
		case n.Kind == desc.Pool: // every window must meet the image
			fits = fits && max(before, after) < span && dilation <= size
		}
		if fits {
			s.Kernel, s.Stride, s.Dilation = append(s.Kernel, kernel), append(s.Stride, stride), append(s.Dilation, dilation)
			s.Padding, s.OutputPadding = append(s.Padding, [2]int{before, after}), append(s.OutputPadding, extra)
			return
		}
	}
}

// sequence gives n sources of rows, and returns their joint shape.
func (b *builder) sequence(n *desc.Node) lengths {
	shape := lengths{b.reach(4), b.width()}
	n.Batched = b.oneIn(8)
	if n.Batched {
		shape = slices.Insert(shape, 0, b.upTo(3))
	}
	n.From, shape = b.joinedSources(shape, len(shape)-1)
	return shape
}

func (b *builder) recurrent(n *desc.Node) {
	c := &n.Cell
	n.Units, n.Bias = b.width(), !b.oneIn(5)
	n.Activation = pick(b, desc.Tanh, desc.Tanh, desc.Tanh, "softsign")
	if n.Kind == desc.RNN && b.oneIn(3) {
		n.Activation = "relu"
	} else if n.Kind != desc.RNN && b.oneIn(5) {
		c.GateActivation = "hard_sigmoid"
	}
	c.ResetBefore, c.Peephole = n.Kind == desc.GRU && b.oneIn(3), n.Kind == desc.LSTM && b.oneIn(4)
	c.Stream = !b.Stateless && !b.oneIn(4)
	if c.Stream {
		n.From = b.flatSources()
		return
	}
	c.Bidirectional, c.Last = b.oneIn(3), b.oneIn(3)
	c.Reverse = !c.Bidirectional && b.oneIn(4)
	source := b.sequence(n)
	state := source.With(len(source)-1, n.Units*len(c.Directions())).With(len(source) - 2)
	for len(c.Initial) < len(n.Kind.CellStates()) && b.oneIn(4) {
		c.Initial = append(c.Initial, b.sourceOf(state))
	}
}

// addLike shares a node's tensors with one that has other sources, if it can.
func (b *builder) addLike(owner *desc.Node) bool {
	parsed := b.parsed[owner]
	isVariable := func(s desc.Slice) bool { return b.isVariable[b.d.Node(s.Node.Name)] }
	if owner.Like != nil || owner.Kind == desc.Embedding || len(parsed.From) == 0 || slices.ContainsFunc(parsed.From, isVariable) {
		return false
	}
	n := *owner
	n.Like, n.From, n.Tensors, n.Cell.Initial = owner, nil, nil, nil
	for _, s := range parsed.From {
		n.From = append(n.From, b.sourceOf(s.Shape().Ints()))
	}
	b.add(&n)
	return true
}
