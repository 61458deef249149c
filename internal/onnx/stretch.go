package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// stretch is how one axis is resized. Where a length depends on a size, from and to are an example with the same pattern.
type stretch struct {
	length, target draft.Extent
	ratio          [2]draft.Extent // the scale as a fraction, if a length depends on a size
	from, to       int
	scale          float64
	start, end     float64 // of the region of interest, as shares of the axis
}

func (s stretch) isFractional() bool {
	return s.to > 1 && math.Abs(s.scale*float64(s.from)-float64(s.to)) > 1e-4
}

func (s stretch) varies() bool { return s.length.Varies() || s.target.Varies() }

func (s stretch) changes() bool {
	return s.target != s.length || s.scale != 1 || s.start != 0 || s.end != 1
}

// stretchTo goes from one length to another.
func stretchTo(length, target draft.Extent) stretch {
	s := stretch{length: length, target: target, ratio: [2]draft.Extent{target, length}, from: length.Max(), to: target.Max(), end: 1}
	if s.varies() {
		s.from, s.to = 7, 11 // no pattern repeats
		if times, ok := target.Over(length); ok && !times.Varies() {
			s.from, s.to = 4, 4*times.Int()
		} else if times, ok := length.Over(target); ok && !times.Varies() {
			s.from, s.to = 4*times.Int(), 4
		}
	}
	s.scale = float64(s.to) / float64(s.from)
	return s
}

func (n *node) stretchBy(length draft.Extent, scale float64) stretch {
	if length.Varies() {
		return sizedStretchBy(length, scale)
	}
	to := whole(math.Floor(float64(float32(float64(length.Int()) * scale))))
	if n.model.IsPyTorch() {
		to = sizeInPyTorch(length.Int(), scale)
	}
	s := stretchTo(length, shapes.Of(to))
	s.scale = scale
	return s
}

// maxParts is the greatest denominator that is looked for in a scale.
const maxParts = 64

func sizedStretchBy(length draft.Extent, scale float64) stretch {
	for below := 1; below <= maxParts; below++ {
		above := math.Round(scale * float64(below))
		if float32(above/float64(below)) != float32(scale) || above < 1 || above > maxParts*maxParts {
			continue
		}
		to := int(above)
		return stretch{
			length: length, target: length.Scaled(to).Div(below), ratio: [2]draft.Extent(shapes.Fixed(to, below)),
			from: 4 * below, to: 4 * to, scale: above / float64(below), end: 1,
		}
	}
	draft.RefuseSize(length, "it scales %v by %v, which is no simple fraction", length, float32(scale))
	return stretch{}
}

// sourceFormulas has resizing.source for the places i of an axis with a size. They divide last, so that a whole place is exact.
var sourceFormulas = map[string]string{
	"asymmetric":           "i * below / above",
	"half_pixel":           "((2 * i + 1) * below - above) / (2 * above)",
	"pytorch_half_pixel":   "where(target > 1, ((2 * i + 1) * below - above) / (2 * above), 0 * i)",
	"tf_half_pixel_for_nn": "(2 * i + 1) * below / (2 * above)",
	"align_corners":        "i * (length - 1) / max(target - 1, 1)",
}

// resizedAlongSize is resizedAxis with places and weights that are computed in each call.
func (n *node) resizedAlongSize(x tensor, axis int, s stretch, r resizing) tensor {
	text, known := sourceFormulas[r.coordinates]
	if !known || r.antialias || r.insideOnly && r.mode == "cubic" || r.rounding == "simple" && !s.length.AtMost(s.target) {
		draft.RefuseSize(s.length.Plus(s.target), "nngen has no such resize along an axis with a size")
	}
	operands := map[string]tensor{
		"i": n.draft.Arange(s.target), "above": n.length(s.ratio[0]), "below": n.length(s.ratio[1]), "length": n.length(s.length), "target": n.length(s.target),
	}
	var args []tensor
	for _, name := range draft.Operands(text) {
		args = append(args, operands[name])
	}
	source := draft.Compute(text, args...)
	at := func(place tensor) tensor {
		return x.Take(axis, draft.Compute("clip(place, 0, last)", place, n.length(s.length.Shifted(-1))))
	}
	if r.mode == "nearest" {
		roundings := map[string]string{"round_prefer_floor": "ceil(x - 0.5)", "round_prefer_ceil": "floor(x + 0.5)", "ceil": "ceil(x)"}
		return at(draft.Compute(cmp.Or(roundings[r.rounding], "floor(x)"), source))
	}
	var terms []tensor
	for _, t := range n.taps(source, r.mode, r.cubic) {
		terms = append(terms, draft.Call("*", at(t.place), lyingAlong(t.weight, axis, x.Rank())))
	}
	return joinAll("+", terms)
}

// stretches has an entry for each axis of x, from either scales or sizes for the given ones.
func (n *node) stretches(x tensor, axes []int, scales, sizes tensor) []stretch {
	all := make([]stretch, x.Rank())
	for a, length := range x.Shape {
		all[a] = stretchTo(length, length)
	}
	if scales.Exists() {
		for i, scale := range n.known(scales.Shaped(len(axes))) {
			all[axes[i]] = n.stretchBy(x.Shape[axes[i]], scale)
		}
		return all
	}
	var ratios []float64
	for i, target := range n.sizes(sizes.Shaped(len(axes))) {
		all[axes[i]] = stretchTo(x.Shape[axes[i]], target)
		ratios = append(ratios, all[axes[i]].scale)
	}
	if policy := n.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller"); policy != "stretch" {
		scale := slices.Max(ratios)
		if policy == "not_larger" {
			scale = slices.Min(ratios)
		}
		for _, a := range axes {
			draft.Fixed(all[a].target)
			all[a] = stretchTo(x.Shape[a], shapes.Of(whole(math.Round(scale*float64(x.Dim(a))))))
			all[a].scale = scale
		}
	}
	return all
}
