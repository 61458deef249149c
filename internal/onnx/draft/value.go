// Package draft turns a computation on tensors into the description that a person would have written.
//
// A Value behaves as an array of NumPy. Each operation is simplified as it is made: constants are
// folded, views cancel or merge, idioms get their names, and equal operations are one. Describe then
// fuses layers, gathers what is left into formulas and names it all. The package knows nothing of ONNX.
package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Value is a tensor of any rank, possibly without elements. It is the elements of a term in a shape
// of its own, so a reshape leaves no trace and hides nothing from a simplification.
type Value struct {
	Shape Shape
	term  *term
}

type operation int

const (
	input     operation = iota
	constant            // known by its elements alone
	lengths             // known by its symbols
	arange              // 0, 1, ... along an axis that has a size
	call                // function(args...), element by element
	transpose           // axes is the new order
	slice               // numbers is the start and the step
	concat
	pad     // numbers is before and after for each of axes; function is the mode
	repeat  // args[0] has size 1 along axes
	unfold  // numbers is the size and the step
	resize  // function is the mode; numbers is 1 if the corners align
	take    // args[1] holds places along the axis of args[0]
	scatter // args[2] goes to such places
	scatterAdd
	reduce  // function over axes, which stay with size 1
	along   // function, such as softmax, along the axis
	dynamic // dynamic_quantize over all axes
	fourier // function along the first of axes; the second holds real and imaginary parts
	matmul
	layered  // a node of a kind of its own
	final    // the last state, named by function, of the recurrence args[0]
	view     // args[0] as a node of this shape
	carried  // a loop's variable, which starts as args[0]
	row      // a loop's variable, which goes through the rows of args[0]
	stepwise // args[0] at each step; then come each state of the loop and its next value, and then its rows
	scan     // a call of scan: the next value, the state, and then each row and what it goes through
)

// term is one operation. Its operands have no axes of size 1 but those that it needs.
type term struct {
	draft *Draft
	id    int // rises in the order of making

	op       operation
	shape    Shape
	args     []Value
	function string
	axes     []int // of the operands: those that it works along
	numbers  []Extent
	symbols  []symbol
	fill     float64
	layer    *layer
	redo     func(args ...Value) Value // the same operation on operands that differ along other axes

	*elements                    // nil unless it is constant
	integer   Integer            // the type that it computes in, or that an input has
	indexes   int                // the size of an axis along which it surely holds places, or 0
	bound     *interval.Interval // of a carried variable
	alongside []Value            // the rows that go in step with this one, which counts
	origin    Origin
}

// Origin is what the source model says of a term. Names are made from it.
type Origin struct {
	Path      string // such as "/encoder/fc1/Gemm"
	Operation string // such as "Selu"
	Place     string // in a message, such as `node "/encoder/fc1/Gemm"`
}

func (o Origin) String() string {
	if o.Operation == "" {
		return "the " + cmp.Or(o.Place, "input")
	}
	return "the result of " + o.Operation + " " + o.Place
}

// Draft makes the values of one network.
type Draft struct {
	// Origin is given to the values that are made from now on.
	Origin Origin
	// Exact says that the model's constants are float64, and so must match an idiom's more closely.
	Exact bool
	// ChecksIDs says that the package refuses an input of whole numbers that its table lacks, a negative one too.
	ChecksIDs bool

	integer Integer // that operations are made in
	terms   map[string]*term
	rounded map[*term]rounded // by their steps
	halves  map[string]bool   // the names of the tensors that the model holds as float16
	ranges  ranges
	made    int
	room    int64 // the values that constants may still take
	steps   int64 // the work that folding may still do
}

// A file of a hundred bytes can ask for any amount of work, so the work is bounded.
// Networks within the limits of a description stay far below these.
const (
	maxTerms  = 300_000
	spareRoom = 1 << 22
	maxSteps  = 1 << 27
)

// New starts a draft.
func New() *Draft {
	return &Draft{
		terms: map[string]*term{}, rounded: map[*term]rounded{}, halves: map[string]bool{},
		ranges: rangesIf(nil), room: spareRoom, steps: maxSteps,
	}
}

// Fault is the reason why a value cannot be made. An operation has many checks and nothing to undo,
// so it raises its Fault by panic.
type Fault struct {
	Message   string
	Exhausted bool // no other value can be made either
}

// Refuse raises a Fault.
func Refuse(format string, args ...any) { panic(Fault{Message: fmt.Sprintf(format, args...)}) }

// TooLarge is the Fault of a model that asks for too much work.
var TooLarge = Fault{"the model is too large or too deep for nngen, which is made for small networks", true}

// Spend accounts for steps of work that are about to be done.
func (d *Draft) Spend(steps int) {
	d.steps -= int64(steps)
	if d.steps < 0 || d.made > maxTerms {
		panic(TooLarge)
	}
}

// Reserve accounts for a constant of count values that is about to be computed.
func (d *Draft) Reserve(count int) {
	if int64(count) > d.room {
		Refuse("it makes a constant of %d values, where a model of this size may make only %d more", count, d.room)
	}
	d.room -= int64(count)
}

// fresh gives t an identity.
func (d *Draft) fresh(t term) *term {
	d.made++
	d.Spend(1 + len(t.args))
	t.draft, t.id = d, d.made
	if t.origin == (Origin{}) {
		t.origin = d.Origin
	}
	return &t
}

// add gives the value of t, which is made only if it is new, and folded if its operands are constant.
func add(t term) Value {
	d := t.args[0].term.draft
	if Count(t.shape).Is(0) {
		return d.Full(t.shape, 0)
	}
	if t.op == call && t.function != "where" || t.op == reduce || t.op == along || t.op == matmul || t.op == scatterAdd {
		t.integer = d.integer
	}
	key := t.key()
	if d.terms[key] == nil {
		made := d.fresh(t)
		switch {
		case t.op == layered || t.shape.Varies() || Shape(t.numbers).Varies():
		case !slices.ContainsFunc(t.args, Value.isComputed):
			made.fold()
		default:
			made = made.followed()
		}
		d.terms[key] = made
	}
	return Value{t.shape, d.terms[key]}
}

func (t *term) key() string {
	var key strings.Builder
	fmt.Fprint(&key, t.op, t.shape, t.function, t.axes, t.numbers, t.fill, t.integer)
	for _, arg := range t.args {
		fmt.Fprint(&key, " ", arg.term.id, arg.Shape)
	}
	if t.layer != nil {
		key.WriteString(t.layer.key())
	}
	return key.String()
}

func (t *term) value() Value { return Value{t.shape, t} }

func (t *term) count() Extent { return Count(t.shape) }

// size is count for a constant.
func (t *term) size() int { return Fixed(t.count()) }

// Input makes an input or a state of the network.
func (d *Draft) Input(shape Shape, integer Integer) Value {
	return d.fresh(term{op: input, shape: squeezed(shape), integer: integer}).value().Reshape(shape...)
}

// Exists reports whether v is not the zero Value, which stands for one that is left out.
func (v Value) Exists() bool { return v.term != nil }

// Rank is the number of axes.
func (v Value) Rank() int { return len(v.Shape) }

// Count is the number of elements.
func (v Value) Count() Extent { return Count(v.Shape) }

// IsEmpty reports whether v has no elements.
func (v Value) IsEmpty() bool { return v.Count().Is(0) }

// IsLone reports whether v has one element.
func (v Value) IsLone() bool { return v.Count().Is(1) }

// Len is the number of elements, which must not depend on a size.
func (v Value) Len() int { return Fixed(v.Count()) }

// Dim is the length of an axis, which must not depend on a size.
func (v Value) Dim(axis int) int { return Fixed(v.Shape[axis]) }

// IsConstant reports whether v depends on no input and no size.
func (v Value) IsConstant() bool { return v.term.elements != nil }

func (v Value) isComputed() bool { return !v.IsConstant() }

// Same reports whether v and other surely have the same elements.
func (v Value) Same(other Value) bool { return v.term == other.term }

// Reshape gives the same elements another shape.
func (v Value) Reshape(shape ...Extent) Value {
	if Count(shape) != v.Count() {
		Refuse("the shape %v cannot become %v%s", v.Shape, Shape(shape), shapes.WhereDiffer(Count(shape), v.Count()))
	}
	return Value{shape, v.term}
}

// Shaped is Reshape for fixed lengths.
func (v Value) Shaped(dims ...int) Value { return v.Reshape(shapes.Fixed(dims...)...) }

// Flat is v as a vector.
func (v Value) Flat() Value { return v.Reshape(v.Count()) }

// WithAxis is v with a new axis of size 1.
func (v Value) WithAxis(axis int) Value {
	return v.Reshape(slices.Insert(slices.Clone(v.Shape), axis, One)...)
}

// Ranked is v with leading axes of size 1 up to the given rank.
func (v Value) Ranked(rank int) Value {
	return v.Reshape(slices.Concat(Ones(rank-v.Rank()), v.Shape)...)
}

// inOrder lists roots and all that they are computed from, each after what it reads, and counts
// the uses of each. A constant counts as read from nothing, but for the one that it repeats.
func inOrder(roots []Value) (order []*term, uses map[*term]int) {
	uses = map[*term]int{}
	var visit func(Value)
	visit = func(v Value) {
		uses[v.term]++
		if uses[v.term] > 1 {
			return
		}
		for _, read := range v.term.reads() {
			visit(read)
		}
		order = append(order, v.term)
	}
	for _, root := range roots {
		visit(root)
	}
	return order, uses
}

func (t *term) reads() []Value {
	if t.isStored() {
		return nil
	}
	return t.args
}

// isStored reports whether t is a constant that a description holds value by value.
func (t *term) isStored() bool { return t.elements != nil && t.op != repeat }

// rewrite puts replace(t) in the place of each term, whose operands are replaced by then.
// A replacement has the same elements as t, in any shape, and takes over its uses.
func rewrite(roots []Value, replace func(t *term, uses map[*term]int) *term) {
	order, uses := inOrder(roots)
	replaced := make(map[*term]*term, len(order))
	update := func(values []Value) {
		for i, v := range values {
			if other := replaced[v.term]; other != nil {
				values[i].term = other
			}
		}
	}
	for _, t := range order {
		update(t.reads())
		if other := replace(t, uses); other != t {
			replaced[t] = other
			uses[other] += uses[t]
		}
	}
	update(roots)
}
