package randnet

import (
	"fmt"
	"slices"
	"strings"
)

// operation writes a call that has the given shape, and works along one of its axes.
type operation struct {
	*formulaWriter
	shape       lengths
	axis, depth int
}

func (w *formulaWriter) acrossAxes(shape lengths, depth int) string {
	o := operation{w, shape, w.IntN(len(shape)), depth}
	return pick(w.builder,
		o.index, o.index, o.reshape, o.transpose, o.concat, o.repeat, o.resize, o.pad, o.unfold,
		o.reduce, o.reduce, o.reduce, o.along, o.matmul, o.matmul, o.einsum, o.take, o.scatter, o.derivative, o.derivative, o.loop, o.loop,
	)()
}

func (o operation) operand(shape lengths) string { return o.expr(shape, o.depth) }

// resized is an operand that has another size along the axis.
func (o operation) resized(size int) string { return o.operand(o.shape.With(o.axis, size)) }

// option names an axis of so many, from the front or from the end.
func (o operation) option(axis, axes int) string {
	return fmt.Sprint("axis=", pick(o.builder, axis, axis-axes))
}

func (o operation) along() string {
	axis := o.option(o.axis, len(o.shape))
	if o.oneIn(3) {
		return fmt.Sprintf("(%s / %d)", call("cumsum", o.operand(o.shape), axis), o.shape[o.axis])
	}
	return call(pick(o.builder, "softmax", "log_softmax"), o.operand(o.shape), axis)
}

func (o operation) index() string {
	source, items := slices.Clone(o.shape), slices.Repeat([]string{":"}, len(o.shape))
	step, start := pick(o.builder, 1, 1, 2, -1, -2), o.IntN(3)
	source[o.axis] = start + (o.shape[o.axis]-1)*max(step, -step) + 1
	items[o.axis] = fmt.Sprintf("%d::%d", start, step)
	if step < 0 {
		items[o.axis] = fmt.Sprintf("%d::%d", -1-start, step)
	}
	if at, size := o.IntN(len(source)+1), o.upTo(3); o.oneIn(2) {
		source, items = slices.Insert(source, at, size), slices.Insert(items, at, fmt.Sprint(o.IntN(2*size)-size))
	}
	return o.operand(source) + "[" + strings.Join(items, ", ") + "]"
}

func (o operation) reshape() string {
	first := o.divisor(o.shape.Size())
	second := o.divisor(o.shape.Size() / first)
	return call("reshape", o.operand(lengths{first, second, o.shape.Size() / first / second}), o.shape.With(o.axis, -1))
}

func (o operation) transpose() string {
	order, source := o.Perm(len(o.shape)), slices.Clone(o.shape)
	for i, axis := range order {
		source[axis] = o.shape[i]
	}
	return call("transpose", o.operand(source), lengths(order))
}

func (o operation) concat() string {
	var parts []any
	for rest := o.shape[o.axis]; rest > 0; {
		size := o.upTo(rest)
		if len(parts) == 2 {
			size = rest
		}
		parts, rest = append(parts, o.resized(size)), rest-size
	}
	return call("concat", append(parts, o.option(o.axis, len(o.shape)))...)
}

func (o operation) repeat() string {
	if o.oneIn(2) {
		source, _ := o.broadcasting(o.shape)
		return call("broadcast_to", o.operand(source), o.shape)
	}
	counts := lengths(slices.Repeat([]int{1}, len(o.shape)-o.axis))
	counts[0] = o.divisor(o.shape[o.axis])
	return call("tile", o.resized(o.shape[o.axis]/counts[0]), counts)
}

func (o operation) resize() string {
	mode := pick(o.builder, "mode='nearest'", "mode='linear'", "mode='linear', align_corners=true")
	return call("resize", o.resized(pick(o.builder, o.small(), o.divisor(o.shape[o.axis]))), o.shape[o.axis:], mode)
}

func (o operation) pad() string {
	size := o.upTo(o.shape[o.axis])
	before := o.IntN(o.shape[o.axis] - size + 1)
	pairs := fmt.Sprintf("[[%d, %d]%s]", before, o.shape[o.axis]-size-before, strings.Repeat(", [0, 0]", len(o.shape)-1-o.axis))
	return call("pad", o.resized(size), pairs, pick(o.builder, "value=0", "value=-0.5", "mode='reflect'", "mode='edge'", "mode='wrap'"))
}

func (o operation) unfold() string {
	size, step := o.upTo(3), o.upTo(2)
	windows := call("unfold", o.resized((o.shape[o.axis]-1)*step+size), size, step, fmt.Sprint("axis=", o.axis))
	return call(pick(o.builder, "mean", "amax"), windows, "axis=-1")
}

var reductions = []string{
	"mean(%s, %s)", "(sum(%s, %s) / 2)", "amax(%s, %s)", "amin(%s, %s)", "amax(relu(%s), %s)", "logsumexp(%s, %s)",
	"prod(sin(%s), %s)", "prod(relu(sin(%s)), %s)", "norm(2 + sin(%s), %s)", "norm(where(%[1]s > 0.23, %[1]s, 0), %[2]s)",
	"(argmax(%s, %s) / 2)", "(argmin(%s, %s) / 2)",
}

func (o operation) reduce() string {
	template := pick(o.builder, reductions...)
	if o.shape[o.axis] == 1 {
		return fmt.Sprintf(template, o.resized(o.small()), o.option(o.axis, len(o.shape))+", keepdims=true")
	}
	at := o.IntN(len(o.shape) + 1)
	source := slices.Insert(slices.Clone(o.shape), at, o.small())
	return fmt.Sprintf(template, o.operand(source), o.option(at, len(source)))
}

func (o operation) matmul() string {
	terms, last := o.width(), len(o.shape)-1
	a, b := slices.Concat(o.shape, lengths{terms}), lengths{terms}
	switch roll := o.IntN(4); {
	case roll == 0:
		a, b = b, o.shape.With(last, terms, o.shape[last])
	case roll > 1 && last > 0:
		a, b = o.shape.With(last, terms), o.shape.With(last-1, terms)[o.IntN(last):]
	}
	return fmt.Sprintf("(matmul(%s, tanh(%s)) / %d)", o.operand(a), o.operand(b), (terms+1)/2)
}

func (o operation) einsum() string {
	var letters [2]string
	var shapes [2]lengths
	result, terms := "abcdefgh"[:len(o.shape)], o.small()
	sizes := append(slices.Clone(o.shape), terms)
	for _, axis := range o.Perm(len(sizes)) {
		sides := pick(o.builder, []int{0}, []int{1}, []int{0, 1})
		if axis == len(o.shape) {
			sides = []int{0, 1}
		}
		for _, side := range sides {
			letters[side], shapes[side] = letters[side]+(result + "z")[axis:axis+1], append(shapes[side], sizes[axis])
		}
	}
	return fmt.Sprintf("(einsum('%s,%s->%s', %s, tanh(%s)) / 2)", letters[0], letters[1], result, o.operand(shapes[0]), o.operand(shapes[1]))
}

// ids are within an axis of the given size, counted from either end.
func (o operation) ids(shape lengths, size int) string {
	if len(shape) == 1 && o.oneIn(3) {
		return fmt.Sprintf("mod(3 * arange(%d), %d)", shape[0], size)
	}
	return fmt.Sprintf("(%g * sin(3 * %s + 0.13))", float64(size)-0.6, o.leaf(shape))
}

func (o operation) take() string {
	size, axis := o.small(), o.option(o.axis, len(o.shape))
	if o.oneIn(3) {
		return call("take_along_axis", o.resized(size), o.ids(o.shape, size), axis)
	}
	return call("take", o.resized(size), o.ids(o.shape[o.axis:o.axis+1], size), axis)
}

func (o operation) scatter() string {
	count := o.small()
	return call([]string{"scatter", "scatter_add"}[o.IntN(2)], o.leaf(o.shape), o.ids(lengths{count}, o.shape[o.axis]), o.resized(count), o.option(o.axis, len(o.shape)))
}
