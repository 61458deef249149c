package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// resizing is how all axes are resized.
type resizing struct {
	mode, coordinates, rounding string
	cubic, beyond               float64 // the kernel's coefficient, and the value outside the region
	antialias, insideOnly       bool
}

func (n *node) upsample() tensor {
	x, scales := n.filled(0, 1, draft.MaxRank), n.setting("scales")
	if !scales.Exists() {
		scales = n.input(1)
	}
	r := resizing{mode: n.choice("mode", "nearest", "linear", "bilinear"), coordinates: "asymmetric", rounding: "simple"}
	stretches := n.stretches(x, draft.Axes(x.Rank()), scales, tensor{})
	if n.model.IsPyTorch() {
		r.rounding = "floor"
		if r.mode != "nearest" {
			r.mode, r.coordinates = "linear", "half_pixel" // it has refused to export aligned corners
		}
		r = r.asInPyTorch(stretches)
	}
	return n.resized(x, stretches, r)
}

func (n *node) resize() tensor {
	if n.opset() < 11 {
		return n.upsample()
	}
	x := n.filled(0, 1, draft.MaxRank)
	r := resizing{
		mode: n.choice("mode", "nearest", "linear", "cubic"),
		coordinates: n.choice("coordinate_transformation_mode", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
			"align_corners", "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"),
		rounding: n.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
		cubic:    n.float("cubic_coeff_a", -0.75), beyond: n.float("extrapolation_value", 0),
		antialias: n.flag("antialias"), insideOnly: n.flag("exclude_outside"),
	}
	axes := draft.Axes(x.Rank())
	if given := n.setting("axes"); given.Exists() {
		axes = distinctAxes(n.integers(given), x.Rank())
	}
	var stretches []stretch
	if n.has(3) && !n.input(3).IsEmpty() {
		stretches = n.stretches(x, axes, tensor{}, n.input(3))
	} else {
		stretches = n.stretches(x, axes, n.input(2), tensor{})
	}
	switch {
	case n.model.IsPyTorch():
		r = r.asInPyTorch(stretches)
	case r.coordinates != "tf_crop_and_resize" && !slices.ContainsFunc(stretches, func(s stretch) bool { return s.to != s.from }):
		return x // as in ONNX Runtime, whatever the scales
	case r.coordinates == "align_corners" && n.opset() >= 19 && slices.ContainsFunc(stretches, stretch.isFractional):
		refuse("it aligns the corners of a size that is not whole, which ONNX's reference and ONNX Runtime do differently; " +
			"export it with sizes in the place of scales, or with opset 18")
	}
	if r.coordinates == "tf_crop_and_resize" {
		region := n.known(n.shaped(1, shapes.Of(2*len(axes))))
		for i, a := range axes {
			stretches[a].start, stretches[a].end = region[i], region[len(axes)+i]
		}
	}
	return n.resized(x, stretches, r)
}

// resized works one axis after another. Last axes that the formula function resize treats as the
// model does go to that.
func (n *node) resized(x tensor, stretches []stretch, r resizing) tensor {
	var targets draft.Shape
	for _, s := range stretches {
		if s.target.Min() < 1 {
			refuse("it resizes an axis to %v values%s", s.target, shapes.WhereBeyond(draft.One, s.target))
		}
		n.draft.Reserve(s.to)
		targets = append(targets, s.target)
	}
	first := slices.IndexFunc(stretches, stretch.changes)
	if first < 0 {
		return x
	}
	if !slices.ContainsFunc(stretches[first:], func(s stretch) bool { return !r.isPlain(s) }) {
		if r.mode == "nearest" {
			return x.Resize(targets[first:], formula.Nearest, false)
		}
		return x.Resize(targets[first:], formula.Linear, r.coordinates == "align_corners")
	}
	inside := n.number(1)
	for a, s := range stretches {
		switch {
		case !s.changes():
		case s.varies():
			x = n.resizedAlongSize(x, a, s, r)
		default:
			x = n.resizedAxis(x, a, s, r)
		}
		if s.changes() && r.coordinates == "tf_crop_and_resize" {
			inside = draft.Call("*", inside, lyingAlong(n.draft.Table([]int{s.to}, func(i int) float64 { return r.isInside(s, i) }), a, x.Rank()))
		}
	}
	return draft.Call("where", inside, x, n.number(r.beyond))
}

// isPlain reports whether the formula function resize does the same along an axis.
func (r resizing) isPlain(s stretch) bool {
	if r.mode == "cubic" || r.antialias && s.scale < 1 || r.coordinates == "tf_crop_and_resize" {
		return false
	}
	if s.varies() && (r.antialias && s.to%s.from != 0 || r.coordinates == "pytorch_half_pixel" && s.target.Min() == 1 ||
		r.coordinates != "align_corners" && s.length.Times(s.ratio[0]) != s.target.Times(s.ratio[1])) {
		return false
	}
	for i := range s.to {
		plain := resizing{coordinates: "half_pixel"}
		if r.coordinates == "align_corners" {
			plain = r
		}
		want := plain.source(stretch{from: s.from, to: s.to, scale: float64(s.to) / float64(s.from)}, i)
		if r.mode == "nearest" && r.nearest(s, i) != i*s.from/s.to || r.mode != "nearest" && math.Abs(r.source(s, i)-want) > 1e-9 {
			return false
		}
	}
	return true
}

// source is the place along the old axis that place i of the new one stands for.
func (r resizing) source(s stretch, i int) float64 {
	x, from, length := float64(i), float64(s.from), s.scale*float64(s.from)
	switch r.coordinates {
	case "asymmetric":
		return x / s.scale
	case "tf_half_pixel_for_nn":
		return (x + 0.5) / s.scale
	case "half_pixel_symmetric":
		return from/2*(1-float64(s.to)/length) + (x+0.5)/s.scale - 0.5
	case "align_corners":
		if s.to == 1 {
			return 0
		}
		return x * (from - 1) / float64(s.to-1)
	case "tf_crop_and_resize":
		if s.to == 1 {
			return (s.start + s.end) * (from - 1) / 2
		}
		return s.start*(from-1) + x*(s.end-s.start)*(from-1)/(length-1)
	case "pytorch_half_pixel":
		if s.to == 1 {
			return 0
		}
	}
	return (x+0.5)/s.scale - 0.5
}

func (r resizing) isInside(s stretch, i int) float64 {
	if x := r.source(s, i); x < 0 || x > float64(s.from-1) {
		return 0
	}
	return 1
}

func (r resizing) nearest(s stretch, i int) int {
	x := float64(float32(r.source(s, i))) // so that a place which is whole but for rounding counts as whole
	switch {
	case r.rounding == "round_prefer_floor":
		x = math.Ceil(x - 0.5)
	case r.rounding == "round_prefer_ceil":
		x = math.Floor(x + 0.5)
	case r.rounding == "ceil", r.rounding == "simple" && s.scale < 1:
		x = math.Ceil(x)
	}
	return max(0, min(whole(math.Floor(x)), s.from-1))
}

func (n *node) resizedAxis(x tensor, axis int, s stretch, r resizing) tensor {
	if r.mode == "nearest" {
		return x.Take(axis, n.draft.Table([]int{s.to}, func(i int) float64 { return float64(r.nearest(s, i)) }))
	}
	narrowing, reach := 1.0, 1.0
	if r.antialias {
		narrowing = min(s.scale, 1)
	}
	if r.mode == "cubic" {
		reach = 2
	}
	half := whole(math.Ceil(reach / narrowing))
	n.draft.Reserve(draft.Size([]int{2, s.to, 2, half}))
	var places, weights []float64
	for i := range s.to {
		center, total := r.source(s, i), 0.0
		for k := 1 - half; k <= half; k++ {
			place := math.Floor(center) + float64(k)
			weight, clamped := r.kernel(math.Abs(place-center)*narrowing), max(0, min(place, float64(s.from-1)))
			if r.insideOnly && place != clamped {
				weight = 0
			}
			places, weights, total = append(places, clamped), append(weights, weight), total+weight
		}
		for k := len(weights) - 2*half; k < len(weights) && total != 0; k++ {
			weights[k] /= total
		}
	}
	near := x.Take(axis, draft.Vector(n.draft, places).Shaped(s.to, 2*half))
	factors := draft.Vector(n.draft, weights).Shaped(slices.Concat([]int{s.to, 2 * half}, slices.Repeat([]int{1}, x.Rank()-axis-1))...)
	return draft.Call("*", near, factors.Named("weight")).Reduce("sum", axis+1).At(axis+1, 0)
}

// kernel is the weight of a value at the given distance.
func (r resizing) kernel(d float64) float64 {
	switch a := r.cubic; {
	case r.mode != "cubic":
		return max(0, 1-d)
	case d <= 1:
		return ((a+2)*d-(a+3))*d*d + 1
	case d < 2:
		return ((a*d-5*a)*d+8*a)*d - 4*a
	}
	return 0
}
