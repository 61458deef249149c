package desc

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

func (n *pending) readEmbedding() {
	n.Count, n.Units = n.requiredCount("count"), n.requiredCount("units")
	spread, written := n.number("spread")
	if written {
		n.Spread = &spread
	} else {
		spread = rounded(math.Sqrt(3))
	}
	if spread < 0 || spread > math.MaxFloat32 {
		n.faultf("spread", "spread is %v; the weights start within ±spread, so give a number such as 0 or 0.1", spread)
	}
	if n.Count > 0 && n.Units > 0 {
		n.addTensor("weight", Start{Spread: spread}, n.Count, n.Units)
	}
}

func (n *pending) resolveEmbedding() {
	ids := n.From[0].Shape()
	if len(n.From) > 1 {
		ids = Shape{n.sourceCount()}
	}
	n.setShape("units", slices.Concat(ids, shapes.Fixed(n.Units)))
}

func embeddingSettings(n *Node) []setting {
	spread := ""
	if n.Spread != nil {
		spread = formatNumber(*n.Spread)
	}
	return []setting{countSetting("count", n.Count, 0), countSetting("units", n.Units, 0), {"spread", spread, ""}}
}

func (n *pending) readAttention() {
	n.Heads = max(n.count("heads"), 1)
	n.Causal, n.Batched = n.flag("causal", false), n.flag("batched", false)
}

func (n *pending) resolveAttention() {
	source := n.joined(-1, 2, 2, "[steps, width]")
	if source == nil {
		return
	}
	steps, width := source[len(source)-2], n.width(source.Last(), "the places along the last axis")
	switch scores := source.With(len(source)-1, shapes.Of(n.Heads), steps); {
	case width == 0:
	case width%n.Heads != 0:
		n.faultf("heads", "heads is %d; it must divide the width %d of the source, whose shape is %s", n.Heads, width, source)
	case scores.Size() > MaxValues:
		n.faultf("from", "its scores have the shape %s, over the limit of 268,435,456 values; use fewer steps or heads", scores)
	default:
		n.setShape("from", source)
		n.addTensor("in_weight", denseStart(Identity, 3*width, width), 3*width, width)
		n.addTensor("in_bias", Start{}, 3*width)
		n.addTensor("out_weight", withinRoot(width), width, width)
		n.addTensor("out_bias", Start{}, width)
	}
}

func attentionSettings(n *Node) []setting {
	return []setting{countSetting("heads", n.Heads, 1), flagSetting("causal", n.Causal, false), flagSetting("batched", n.Batched, false)}
}
