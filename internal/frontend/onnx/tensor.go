package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// element is one value of a tensor: a number, or a value that the network computes.
type element struct {
	draft.Element
	sample int // counts from 1 within the batch; 0 for a value that all samples share
}

func number(x float64) element { return element{Element: draft.Element{Number: x}} }

// tensor is the value of a name in the graph, for a whole batch. Its elements are found on demand,
// so operators that only move them are the same for constants and computed values, and copy no weights.
type tensor struct {
	dims  []int
	dtype onnxfile.Type
	at    func(int) element // by place in row-major order
	cost  int               // the steps that at takes

	constant bool
	source   string // the name of the initializer that it comes from
	param    string // where the operator gives it a role, the name of that
	learns   bool
	single   bool // a parameter of one value, however far it is broadcast

	greater [2]*tensor // for a comparison of computed values, its sides; at is then nil
}

func (t *tensor) len() int { return product(t.dims) }

func (t *tensor) rank() int { return len(t.dims) }

func product(dims []int) int {
	n := 1
	for _, size := range dims {
		n *= size
	}
	return n
}

// constantOf is a tensor of the given numbers.
func constantOf(dtype onnxfile.Type, dims []int, values ...float64) *tensor {
	return &tensor{dims: dims, dtype: dtype, constant: true, cost: 1, at: func(i int) element { return number(values[i]) }}
}

// as is t in the role of a named parameter.
func (t tensor) as(param string, learns bool) *tensor {
	t.param, t.learns, t.single = param, learns, t.len() == 1
	return &t
}

// reshaped is t with other dims of the same product.
func (t tensor) reshaped(dims ...int) *tensor {
	t.dims = dims
	return &t
}

// view is the tensor whose element i is element place(i) of t.
func (t *tensor) view(dims []int, place func(int) int) *tensor {
	v, at := *t, t.at
	v.dims, v.cost = dims, t.cost+1
	v.at = func(i int) element { return at(place(i)) }
	return &v
}

// strided is the view that starts at element start, and moves by strides[a] along axis a.
func (t *tensor) strided(dims []int, start int, strides []int) *tensor {
	return t.view(dims, func(i int) int {
		place := start
		for a := len(dims) - 1; a >= 0; a-- {
			place += i % dims[a] * strides[a]
			i /= dims[a]
		}
		return place
	})
}

func (t *tensor) strides() []int {
	strides := make([]int, t.rank())
	for a := range strides {
		strides[a] = product(t.dims[a+1:])
	}
	return strides
}

// permuted is t with its axes in the given order.
func (t *tensor) permuted(axes []int) *tensor {
	if slices.IsSorted(axes) {
		return t
	}
	return t.strided(pick(t.dims, axes), 0, pick(t.strides(), axes))
}

// swapped is t with two axes exchanged.
func (t *tensor) swapped(a, b int) *tensor {
	axes := upTo(t.rank())
	axes[a], axes[b] = b, a
	return t.permuted(axes)
}

// part is the count elements of an axis that begin at start and lie step apart.
func (t *tensor) part(axis, start, count, step int) *tensor {
	dims, strides := slices.Clone(t.dims), t.strides()
	start *= strides[axis]
	dims[axis] = count
	strides[axis] *= step
	return t.strided(dims, start, strides)
}

// repeated is t broadcast to dims, which must allow that.
func (t *tensor) repeated(dims []int) *tensor {
	if t.len() == product(dims) {
		return t.reshaped(dims...)
	}
	strides := make([]int, len(dims))
	for a, stride := range t.strides() {
		if t.dims[a] > 1 {
			strides[len(dims)-t.rank()+a] = stride
		}
	}
	return t.strided(dims, 0, strides)
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func pick(list, places []int) []int {
	picked := make([]int, len(places))
	for i, place := range places {
		picked[i] = list[place]
	}
	return picked
}
