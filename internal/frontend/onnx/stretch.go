package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// stretch is how one axis is resized. Where a length depends on a size, from and to are an example with the same pattern.
type stretch struct {
	length, target draft.Extent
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
	s := stretch{length: length, target: target, from: length.Max(), to: target.Max(), end: 1}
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
		scaled := length.Scaled(int(above))
		if above == 1 || scaled.Mod(below).Is(0) {
			return stretch{length: length, target: scaled.Div(below), from: 4 * below, to: 4 * int(above), scale: above / float64(below), end: 1}
		}
	}
	draft.RefuseSize(length, "it scales %v by %v, which must give a whole length, as a multiple in --size may", length, float32(scale))
	return stretch{}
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
