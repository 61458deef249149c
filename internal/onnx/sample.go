package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here read an image between its places.

// tap is a whole place along an axis for each point that is read, and its share in that point.
type tap struct{ place, weight tensor }

// taps lists the neighbours of the places x by a mode of interpolation. a is the coefficient of a cubic one.
func (n *node) taps(x tensor, mode string, a float64) (taps []tap) {
	if mode == "nearest" {
		return []tap{{draft.Call("round", x), n.number(1)}}
	}
	below := draft.Call("floor", x)
	t := draft.Call("-", x, below)
	if mode == "linear" || mode == "bilinear" {
		return []tap{{below, draft.Compute("1 - t", t)}, {draft.Compute("place + 1", below), t}}
	}
	const near, far = "((a + 2) * d - (a + 3)) * d * d + 1", "((a * d - 5 * a) * d + 8 * a) * d - 4 * a"
	for i, kernel := range []string{far, near, near, far} {
		step := n.count(i - 1)
		taps = append(taps, tap{draft.Call("+", below, step), draft.Compute(kernel, n.number(a), draft.Compute("abs(t - step)", t, step))})
	}
	return taps
}

// zeroBeyond gives no share to the taps that lie outside an axis.
func (n *node) zeroBeyond(taps []tap, size draft.Extent) []tap {
	for i, t := range taps {
		inside := draft.Compute("clip(place, 0, last)", t.place, n.length(size.Shifted(-1)))
		taps[i] = tap{inside, draft.Compute("where(place == inside, weight, 0)", t.place, inside, t.weight)}
	}
	return taps
}

// corners lists, for each way to choose a tap along every axis, the weighted values of the images x.
// image tells which image each point lies in. The channels come last.
func (n *node) corners(x, image tensor, axes ...[]tap) (values []tensor) {
	rows := flattened(x.Move(1, x.Rank()-1), x.Rank()-1)
	var choose func(a int, sofar tap)
	choose = func(a int, sofar tap) {
		if a == len(axes) {
			values = append(values, draft.Call("*", rows.Take(0, sofar.place), sofar.weight.WithAxis(sofar.weight.Rank())))
			return
		}
		for _, t := range axes[a] {
			choose(a+1, tap{draft.Compute("row * size + place", sofar.place, n.length(x.Shape[2+a]), t.place), draft.Call("*", sofar.weight, t.weight)})
		}
	}
	choose(0, tap{image, n.number(1)})
	return values
}

func (n *node) gridSample() tensor {
	x := n.filled(0, 3, 5)
	grid, rank := n.filled(1, x.Rank(), x.Rank()), x.Rank()-2
	if grid.Shape[0] != x.Shape[0] || !grid.Shape[rank+1].Is(rank) {
		refuse("a grid of the shape %v does not fit the shape %v", grid.Shape, x.Shape)
	}
	mode, border := n.choice("mode", "linear", "bilinear", "nearest", "cubic", "bicubic"), n.choice("padding_mode", "zeros", "border", "reflection")
	var axes [][]tap
	for a, size := range x.Shape[2:] {
		last := n.length(size.Shifted(-1))
		low, high := n.number(-0.5), draft.Compute("last + 0.5", last)
		if n.flag("align_corners") {
			low, high = n.number(0), last
		}
		bounded := func(place tensor) tensor {
			if border == "reflection" {
				place = draft.Compute("where(high > low, high - abs(mod(place - low, 2 * (high - low)) - (high - low)), low)", high, low, place)
			}
			return draft.Compute("clip(place, 0, last)", place, last)
		}
		place := draft.Compute("(x + 1) * ((high - low) / 2) + low", grid.At(rank+1, rank-1-a), high, low)
		if border == "zeros" {
			axes = append(axes, n.zeroBeyond(n.taps(place, mode, -0.75), size))
			continue
		}
		if mode != "cubic" && mode != "bicubic" {
			place = bounded(place)
		}
		taps := n.taps(place, mode, -0.75)
		for i := range taps {
			taps[i].place = bounded(taps[i].place)
		}
		axes = append(axes, taps)
	}
	return joinAll("+", n.corners(x, n.places(grid.Shape[:rank+1], 0), axes...)).Move(rank+1, 1)
}

func (n *node) affineGrid() tensor {
	size := n.sizes(n.input(1))
	if len(size) != 4 && len(size) != 5 {
		refuse("its size must have 4 or 5 values")
	}
	image, rank := size[2:], len(size)-2
	var columns []tensor
	for a, length := range slices.Backward(image) {
		text := "(2 * i + 1) / length - 1"
		if n.flag("align_corners") {
			text = "2 * i / max(length - 1, 1) - 1"
		}
		columns = append(columns, draft.Compute(text, n.places(image, a), n.length(length)).Broadcast(image))
	}
	points := flattened(stacked(rank, append(columns, n.draft.Full(image, 1))...), rank)
	return draft.MatMul(points, n.shaped(0, size[0], shapes.Of(rank), shapes.Of(rank+1)).Transposed()).Reshape(slices.Concat(size[:1], image, shapes.Fixed(rank))...)
}

func (n *node) deformConv() tensor {
	x, weight := n.image(0), n.image(1)
	s, groups := n.filter(x, weight), n.positive("offset_group", 1)
	images, rank, kernel := x.Shape[0], x.Rank()-2, shapes.Fixed(s.Kernel...)
	sizes := draft.Slid(x.Shape[2:], s)
	count, window, points := images.Scaled(groups), draft.Count(kernel), draft.Count(sizes)
	offsets := n.input(2).Reshape(count, window, shapes.Of(rank), points)
	var axes [][]tap
	for a, size := range x.Shape[2:] {
		place := draft.Compute("offset + (out * stride + k * dilation - before)", offsets.At(2, a),
			n.places(sizes, a).Broadcast(sizes).Flat(), n.count(s.Stride[a]),
			n.places(kernel, a).Broadcast(kernel).Reshape(window, draft.One), n.count(s.Dilation[a]), n.count(s.Padding[a][0]))
		axes = append(axes, n.zeroBeyond(n.taps(place, "linear", 0), size))
	}
	planes := x.Reshape(slices.Concat(draft.Shape{count, x.Shape[1].Div(groups)}, x.Shape[2:])...)
	columns := joinAll("+", n.corners(planes, lyingAlong(n.draft.Arange(count), 0, 3), axes...))
	if n.has(4) {
		columns = draft.Call("*", columns, n.input(4).Reshape(count, window, points, draft.One))
	}
	channels, links := weight.Dim(0), weight.Len()/weight.Dim(0)
	y := draft.MatMul(weight.Shaped(s.Groups, channels/s.Groups, links), columns.Move(3, 1).Reshape(images, shapes.Of(s.Groups), shapes.Of(links), points))
	y = y.Reshape(slices.Concat(draft.Shape{images, weight.Shape[0]}, sizes)...)
	return draft.Call("+", y, fitting(lyingAlong(n.optional(3, 0), 1, y.Rank()), y.Shape))
}

func (n *node) roiAlign() tensor {
	x, regions := n.filled(0, 4, 4), n.filled(1, 2, 2)
	images := n.shaped(2, regions.Shape[0])
	if n.integer("sampling_ratio", 0) > 0 {
		return n.pooledRegions(x, regions, images)
	}
	// Each region has its own number of samples.
	var all []tensor
	for i := range images.Len() {
		all = append(all, n.pooledRegions(x, regions.Part(0, i, i+1), images.Part(0, i, i+1)))
	}
	return draft.Concat(0, all...)
}

// pooledRegions reads points of the shape [regions, rows, samples, columns, samples].
func (n *node) pooledRegions(x, regions, images tensor) tensor {
	modes := []string{"half_pixel", "output_half_pixel"}
	if n.opset() < 16 {
		slices.Reverse(modes)
	}
	offset, least := 0.0, 1.0
	if n.choice("coordinate_transformation_mode", modes...) == "half_pixel" {
		offset, least = 0.5, math.Inf(-1)
	}
	corner := func(i int) tensor {
		return draft.Compute("x * scale - offset", lyingAlong(regions.Part(1, i, i+1), 0, 5), n.factor("spatial_scale", 1), n.number(offset))
	}
	var axes [][]tap
	for a, name := range []string{"output_height", "output_width"} {
		bins, samples, start, size := n.positive(name, 1), n.integer("sampling_ratio", 0), corner(1-a), x.Shape[2+a]
		bin := draft.Compute("max(end - start, least) / bins", corner(3-a), start, n.number(least), n.count(bins))
		if samples < 1 {
			samples = max(1, whole(math.Ceil(n.scalar(bin))))
		}
		place := draft.Compute("start + bin * (i + (k + 0.5) / samples)",
			start, bin, lyingAlong(n.draft.Count(bins), 1+2*a, 5), lyingAlong(n.draft.Count(samples), 2+2*a, 5), n.count(samples))
		taps := n.zeroBeyond(n.taps(draft.Compute("clip(place, 0, size - 1)", place, n.length(size)), "linear", 0), size)
		for i, t := range taps {
			taps[i].weight = draft.Compute("(place >= -1) * (place <= size) * weight", place, n.length(size), t.weight)
		}
		axes = append(axes, taps)
	}
	join, function := "+", "mean"
	if n.choice("mode", "avg", "max") == "max" {
		join, function = "max", "amax"
	}
	return joinAll(join, n.corners(x, lyingAlong(images, 0, 5), axes...)).Reduce(function, 2, 4).At(4, 0).At(2, 0).Move(3, 1)
}

// maxRoiPool takes the greatest of the whole places in each bin of each region, and 0 for a bin without any.
func (n *node) maxRoiPool() tensor {
	x, bins := n.filled(0, 4, 4), n.each("pooled_shape", 2, 1, 0)
	regions := n.shaped(1, n.filled(1, 2, 2).Shape[0], shapes.Of(5))
	y := x.Take(0, regions.At(1, 0))
	corner := func(i int) tensor {
		return draft.Compute("trunc(x * scale + sign(x) / 2)", lyingAlong(regions.Part(1, i, i+1), 0, 5), n.factor("spatial_scale", 1))
	}
	for a, count := range bins {
		start, axis := corner(2-a), 2+a
		size := draft.Compute("max(end - start + 1, 1)", corner(4-a), start)
		y = y.WithAxis(axis)
		inside := draft.Compute("((place + 1) * bins > bin * size) * (place * bins < (bin + 1) * size)",
			draft.Call("-", n.places(y.Shape, axis+1), start), n.count(count), lyingAlong(n.draft.Count(count), axis, 5), size)
		y = draft.Compute("where(inside, y, -inf)", inside, y).Reduce("amax", axis+1).At(axis+1, 0)
	}
	return draft.Compute("where(y == -inf, 0, y)", y)
}
