package shapes

import "slices"

// Broadcast is the shape to which NumPy repeats a and b, if there is one. An axis that varies is never repeated.
func Broadcast(a, b Shape) (Shape, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	if slices.Equal(a, b) {
		return a, true
	}
	joint := slices.Clone(a)
	for i, e := range b {
		switch at := len(a) - len(b) + i; {
		case joint[at].Is(1):
			joint[at] = e
		case !e.Is(1) && e != joint[at]:
			return nil, false
		}
	}
	return joint, true
}

// Matmul is the shape of NumPy's product of a and b, which has no axes for two vectors. It does not compare
// the last axis of a with the Terms of b.
func Matmul(a, b Shape) (product Shape, batchesFit bool) {
	batchA, batchB := a[:max(len(a)-2, 0)], b[:max(len(b)-2, 0)]
	batch, ok := Broadcast(batchA, batchB)
	return slices.Concat(batch, a[len(batchA):len(a)-1], b[len(batchB)+1:]), ok
}

// Terms is the length of the axis that a product sums over, in its second factor.
func Terms(b Shape) Extent { return b[max(len(b)-2, 0)] }

// Steps is how many places a slice visits from start, before it reaches end. It is below 1 if there are none.
func Steps(start, end Extent, step int) Extent {
	if step < 0 {
		return start.Minus(end).CeilDiv(-step)
	}
	return end.Minus(start).CeilDiv(step)
}

// Window slides along an axis.
type Window struct {
	Span, Stride  int // Span is from its first tap to its last
	Before, After Extent
	Ceil          bool // a last window may reach beyond the padding, if it starts before that
}

// Places is how many windows there are along an axis. It is below 1 if there are none.
func (w Window) Places(length Extent) Extent {
	room := w.After.Shifted(-w.Span)
	if w.Ceil {
		room = Of(min(room.Int()+w.Stride-1, -1))
	}
	return length.Plus(w.Before).Plus(room).Div(w.Stride).Shifted(1)
}

// Spread is the length over which windows at so many places lie, less the padding: that of a transposed convolution.
func (w Window) Spread(places Extent) Extent {
	return places.Shifted(-1).Scaled(w.Stride).Shifted(w.Span).Minus(w.Before).Minus(w.After)
}

// Same is w with the padding that leaves ⌈length/Stride⌉ places, and any odd one after. It fails where
// only some sizes need any.
func (w Window) Same(length Extent) (_ Window, ok bool) {
	w.Before, w.After, w.Ceil = Of(0), Of(0), false
	_, total, ok := Ordered(Of(0), w.Spread(length.CeilDiv(w.Stride)).Minus(length))
	w.Before, w.After = total.Div(2), total.Minus(total.Div(2))
	return w, ok
}
