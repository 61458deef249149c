package onnx

import (
	"math"
	"slices"
	"sort"
)

// The operators here move elements and compute nothing.

func (n *node) reshape() *tensor {
	t, asked := n.input(0), n.integers(n.input(1))
	dims, open, copies := slices.Clone(asked), slices.Index(asked, -1), !n.flag("allowzero")
	for a, size := range dims {
		if size == 0 && copies {
			dims[a] = t.dims[index(a, t.rank())]
		}
	}
	if open >= 0 {
		dims[open] = 1
		dims[open] = t.len() / max(1, product(checkDims(dims)))
	}
	if product(checkDims(dims)) != t.len() {
		refuse("the shape %v cannot become %v", t.dims, asked)
	}
	return t.reshaped(dims...)
}

func (n *node) flatten() *tensor {
	t, axis := n.input(0), n.integer("axis", 1)
	if axis != t.rank() {
		axis = index(axis, t.rank())
	}
	return t.flattened(axis)
}

// flattened is t as a matrix whose rows hold all from axis on.
func (t *tensor) flattened(axis int) *tensor {
	return t.reshaped(product(t.dims[:axis]), product(t.dims[axis:]))
}

func (n *node) transpose() *tensor {
	t := n.input(0)
	axes := upTo(t.rank())
	slices.Reverse(axes)
	if perm := n.setting("perm"); perm != nil {
		if axes = distinctAxes(n.integers(perm), t.rank()); len(axes) != t.rank() {
			refuse("its perm %v does not fit the shape %v", axes, t.dims)
		}
	}
	return t.permuted(axes)
}

func (n *node) squeeze() *tensor {
	t := n.input(0)
	axes := distinctAxes(n.list("axes", 1, 13), t.rank())
	var dims []int
	for a, size := range t.dims {
		switch named := slices.Contains(axes, a); {
		case named && size != 1:
			refuse("axis %d of the shape %v is not of size 1", a, t.dims)
		case !named && (size != 1 || len(axes) > 0):
			dims = append(dims, size)
		}
	}
	return t.reshaped(dims...)
}

func (n *node) unsqueeze() *tensor {
	t, axes := n.input(0), n.list("axes", 1, 13)
	rank := len(checkDims(make([]int, t.rank()+len(axes))))
	dims := slices.Clone(t.dims)
	for _, axis := range slices.Sorted(slices.Values(distinctAxes(axes, rank))) {
		dims = slices.Insert(dims, axis, 1)
	}
	return t.reshaped(dims...)
}

func (n *node) concat() *tensor {
	parts := n.inputs()
	return joined(index(whole(n.scalar(n.required("axis"))), parts[0].rank()), parts...)
}

func joined(axis int, parts ...*tensor) *tensor {
	result := &tensor{dims: slices.Clone(parts[0].dims), dtype: parts[0].dtype, constant: true}
	result.dims[axis] = 0
	var starts []int // of each part, within one block from axis on
	for _, part := range parts {
		if part.rank() != result.rank() || !slices.Equal(part.dims[:axis], result.dims[:axis]) || !slices.Equal(part.dims[axis+1:], result.dims[axis+1:]) {
			refuse("the shapes %v and %v cannot be joined along axis %d", parts[0].dims, part.dims, axis)
		}
		starts = append(starts, product(result.dims[axis:]))
		result.dims[axis] += part.dims[axis]
		checkDims(result.dims)
		result.constant = result.constant && part.constant
		result.cost = max(result.cost, part.cost+1)
	}
	block := product(result.dims[axis:])
	starts = append(starts, block)
	result.at = func(i int) element {
		k := sort.SearchInts(starts, i%block+1) - 1
		return parts[k].at(i/block*(starts[k+1]-starts[k]) + i%block - starts[k])
	}
	return result
}

func (n *node) split() (parts []*tensor) {
	t := n.input(0)
	axis := index(n.integer("axis", 0), t.rank())
	sizes, total, count := n.list("split", 1, 13), t.dims[axis], len(n.Outputs)
	if len(sizes) == 0 && n.integer("num_outputs", count) == count && (total%count == 0 || n.opset() >= 18) {
		each := (total + count - 1) / count
		sizes = append(slices.Repeat([]int{each}, count-1), total-each*(count-1))
	}
	start := 0
	for _, size := range sizes[:min(len(sizes), count)] {
		if size < 0 || size > total-start {
			break
		}
		parts = append(parts, t.part(axis, start, size, 1))
		start += size
	}
	if start != total || len(parts) != count || len(sizes) != count {
		refuse("its sizes do not split %d values into %d parts", total, count)
	}
	return parts
}

func (n *node) slice() *tensor {
	t := n.input(0)
	starts, ends, axes, steps := n.list("starts", 1, 10), n.list("ends", 2, 10), n.list("axes", 3, 10), n.list("steps", 4, 10)
	if axes == nil {
		axes = upTo(len(starts))
	}
	if steps == nil {
		steps = slices.Repeat([]int{1}, len(starts))
	}
	if starts == nil || len(ends) != len(starts) || len(axes) != len(starts) || len(steps) != len(starts) || slices.Contains(steps, 0) {
		refuse("its starts, ends, axes and steps must be equally many, and no step 0")
	}
	for i, axis := range distinctAxes(axes, t.rank()) {
		size, step := t.dims[axis], steps[i]
		within := func(place, low, high int) int {
			if place < 0 {
				place += size
			}
			return min(max(place, low), high)
		}
		start, end := within(starts[i], 0, size), within(ends[i], 0, size)
		if step < 0 {
			start, end = within(starts[i], 0, size-1), within(ends[i], -1, size-1)
		}
		t = t.part(axis, start, max(0, int(math.Ceil(float64(end-start)/float64(step)))), step)
	}
	return t
}

func (n *node) gather() *tensor {
	return n.take(n.input(0), index(n.integer("axis", 0), n.input(0).rank()), n.input(1))
}

// take picks the given indices along an axis.
func (n *node) take(t *tensor, axis int, indices *tensor) *tensor {
	places := n.integers(indices)
	for i, place := range places {
		places[i] = index(place, t.dims[axis])
	}
	size, inner := t.dims[axis], product(t.dims[axis+1:])
	return t.view(checkDims(slices.Concat(t.dims[:axis], indices.dims, t.dims[axis+1:])), func(i int) int {
		row := i / inner
		return (row/len(places)*size+places[row%len(places)])*inner + i%inner
	})
}

func (n *node) expand() *tensor {
	t := n.input(0)
	return t.repeated(broadcastDims(t.dims, checkDims(n.integers(n.input(1)))))
}

func (n *node) tile() *tensor {
	t, repeats := n.input(0), n.integers(n.input(1))
	if len(repeats) != t.rank() {
		refuse("it has %d repeats for the shape %v", len(repeats), t.dims)
	}
	// Each axis gets one before it, along which nothing moves.
	var split, strides, dims []int
	for a, stride := range t.strides() {
		split, strides = append(split, repeats[a], t.dims[a]), append(strides, 0, stride)
		dims = append(dims, product(checkDims(split[2*a:])))
	}
	return t.strided(split, 0, strides).reshaped(checkDims(dims)...)
}
