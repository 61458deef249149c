// Package kernel is the form in which the scheduler hands a function to the back ends:
// a sequence of loop nests over primitives, with every size and offset decided.
// It is a stage of the nngen command, and changes with it.
package kernel

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/ir/graph"
)

// Axis is a loop of a kernel, named for the part that it plays.
type Axis int8

// The axes that every kernel has, if only with an extent of 1. More may follow: see Terms and Planes.
const (
	Lanes Axis = iota // neighbouring results, which share a vector register
	Rows              // more results, which share what a tile of registers loads
	Depth             // the terms of the reduction

	NoAxis Axis = -1
)

// Form says along which axis the operands are contiguous, and so how a vector back end works.
type Form int8

// The forms.
const (
	// Across has every operand contiguous or constant along Lanes.
	Across Form = iota
	// Dot is the same, but for the operands of the reduction's term, which are so along Depth.
	Dot
	// Transpose copies an operand that is contiguous along Rows to one that is so along Lanes.
	Transpose
)

// Zips reports whether a Transpose with so many lanes can fill whole registers, which take so many of its rows. Its results
// must then lie end to end, as when channels are shuffled.
func Zips(lanes, rowStride, rows int) bool {
	return 1 < lanes && lanes < rows && lanes&(lanes-1) == 0 && rowStride == lanes
}

// Kernel is one loop nest: at most one reduction, and elementwise work before and after it.
// It holds no addresses, so steps that do the same on other data share one.
type Kernel struct {
	Form   Form
	Extent []int
	Folds  int // how many axes after Depth count more terms
	// Varying lists the axes whose lengths come with each call, and may be 0. Their Extent is the most that there can be.
	Varying []Axis
	// RowsAreSamples is set if Rows varies as it goes through a batch.
	RowsAreSamples bool
	// ByPanels has the outermost loop go along Lanes, so that a panel of a large matrix serves all
	// rows while it is in the cache. Otherwise the results come in the order of memory.
	ByPanels bool
	Operands []Operand // one for each store, in their order, then those that are read
	Pitches  []Pitch   // in the order of their operands
	Exprs    []Expr    // each after its arguments
	Stores   []Store
}

// Varies reports whether the length of an axis comes with each call.
func (k *Kernel) Varies(a Axis) bool { return slices.Contains(k.Varying, a) }

// Terms lists the axes of the reduction, from the innermost.
func (k *Kernel) Terms() []Axis { return axes(Depth, 1+k.Folds) }

// Planes lists the axes of the results beyond Lanes and Rows, from the innermost.
func (k *Kernel) Planes() []Axis { return axes(Depth+1+Axis(k.Folds), len(k.Extent)-3-k.Folds) }

func axes(first Axis, n int) []Axis {
	list := make([]Axis, n)
	for i := range list {
		list[i] = first + Axis(i)
	}
	return list
}

// Sweep lists the axes of the results as their loops are nested, from the innermost.
func (k *Kernel) Sweep() []Axis {
	if k.ByPanels {
		shared, own := k.PlanesByMatrix()
		return slices.Concat([]Axis{Rows}, shared, []Axis{Lanes}, own)
	}
	return append([]Axis{Lanes, Rows}, k.Planes()...)
}

// PlanesByMatrix parts the planes into those that share their matrices, as an image's rows do, and those that have their own, as heads do.
func (k *Kernel) PlanesByMatrix() (shared, own []Axis) {
	for _, a := range k.Planes() {
		isOwn := false
		for i, o := range k.Operands {
			isOwn = isOwn || o.IsMatrix() && o.Strides[Depth] != 0 && k.Moves(i, a)
		}
		if isOwn {
			own = append(own, a)
		} else {
			shared = append(shared, a)
		}
	}
	return shared, own
}

// Count is the number of points along some axes.
func (k *Kernel) Count(axes ...Axis) int {
	n := 1
	for _, a := range axes {
		n *= k.Extent[a]
	}
	return n
}

// Results is the number of elements that each store writes.
func (k *Kernel) Results() int { return k.Count(Lanes, Rows) * k.Count(k.Planes()...) }

// MaxOperands is the most that a kernel has. Every target can keep that many addresses in registers.
const MaxOperands = 9

// MaxWords is the room of a kernel for the numbers that it is given and the counters of its loops.
const MaxWords = 32

// Operand is an array that a kernel reads or writes.
type Operand struct {
	// Type is that of the elements, which all the numbers here count. A whole register of a narrow type may always be read.
	Type    graph.Type
	Strides []int
	// Slack is how many elements after each contiguous run may be read, or overwritten with
	// anything, so that a whole register can be. If the length of the run varies, it is either 0 or
	// enough to reach the end of its last register.
	Slack int
	// Entries, unless it is 0, makes it a table: so many neighbouring elements at each point, of which a Gather picks one.
	// It is the same table for all lanes of a register.
	Entries int
	// Panel, unless it is zero, replaces the stride along Lanes. The kernel then goes ByPanels, and has only whole ones.
	Panel Panel
	// Sparse is set if it is often zero, and a back end may leave out those terms. The kernel is then a lone row of sums of
	// products, with no folds. This factor is contiguous along Depth, and the other is an operand too.
	Sparse bool
}

// Sparse is the operand that is so, or -1.
func (k *Kernel) Sparse() int {
	return slices.IndexFunc(k.Operands, func(o Operand) bool { return o.Sparse })
}

// Offset is the distance to the element so many places along an axis.
func (o Operand) Offset(a Axis, n int) int {
	if a == Lanes && o.Panel.Width > 0 {
		return o.Panel.Offset(n)
	}
	return n * o.Strides[a]
}

// MaxEntries is the most that a table has. Every precision holds their ids exactly.
const MaxEntries = 1 << 24

// IsMatrix reports whether o changes along the lanes and is the same for all rows, as a product's weights are.
func (o Operand) IsMatrix() bool { return o.Strides[Lanes] != 0 && o.Strides[Rows] == 0 }

// Expr is a primitive applied to earlier expressions. Op is Const, Read, an elementwise primitive,
// or a reduction of Args[0] over the terms. A Sum or an IntSum may have a second argument to start from.
// It may also be a Gather from Args[0], which reads a table, at Args[1], which is whole and in range.
type Expr struct {
	Op      graph.Op
	Args    []int
	Number  float64 // Const
	Operand int     // Read
}

// Store writes an expression to the operand of the same index.
type Store struct {
	Expr int
	Add  bool // to what is there; the elements of one tile are distinct, but tiles may overlap
	Pad  int  // zeros to write after each run along Lanes
}

// Key is the same for kernels that are interchangeable.
func (k *Kernel) Key() string {
	key := make([]byte, 0, 256)
	put := func(numbers ...int) {
		for _, n := range numbers {
			key = binary.AppendVarint(key, int64(n))
		}
	}
	put(int(k.Form), k.Folds, k.Sparse(), len(k.Extent), len(k.Operands), len(k.Exprs))
	for a, extent := range k.Extent {
		if k.Varies(Axis(a)) {
			extent = -1
		}
		put(extent)
	}
	key = strconv.AppendBool(strconv.AppendBool(key, k.RowsAreSamples), k.ByPanels)
	for _, o := range k.Operands {
		put(int(o.Type), o.Slack, o.Entries, o.Panel.Width, o.Panel.Stride)
		put(o.Strides...)
	}
	put(len(k.Pitches))
	for _, p := range k.Pitches {
		put(p.Operand)
		put(p.Counts...)
	}
	for _, e := range k.Exprs {
		put(int(e.Op), e.Operand, len(e.Args))
		put(e.Args...)
		key = binary.AppendUvarint(key, math.Float64bits(e.Number))
	}
	for _, s := range k.Stores {
		key = strconv.AppendBool(key, s.Add)
		put(s.Expr, s.Pad)
	}
	return string(key)
}

// Reduction is the index of the reduction among the expressions, or -1.
func (k *Kernel) Reduction() int {
	for i, e := range k.Exprs {
		if e.Op.Class() == graph.Reduction {
			return i
		}
	}
	return -1
}

// HasTypes reports whether k reads or writes anything but the precision.
func (k *Kernel) HasTypes() bool {
	return slices.ContainsFunc(k.Operands, func(o Operand) bool { return o.Type != graph.Real })
}

// MultipliesBytes reports whether k has products of bytes.
func (k *Kernel) MultipliesBytes() bool {
	return slices.ContainsFunc(k.Exprs, func(e Expr) bool { return e.Op.MultipliesBytes() })
}

// Uses counts the expressions and stores that read each expression.
func (k *Kernel) Uses() []int {
	uses := make([]int, len(k.Exprs))
	for _, e := range k.Exprs {
		for _, arg := range e.Args {
			uses[arg]++
		}
	}
	for _, s := range k.Stores {
		uses[s.Expr]++
	}
	return uses
}

// InTerm marks the expressions that are computed for each term of the reduction.
func (k *Kernel) InTerm() []bool {
	in := make([]bool, len(k.Exprs))
	if r := k.Reduction(); r >= 0 {
		in[k.Exprs[r].Args[0]] = true
	}
	for i := len(k.Exprs) - 1; i >= 0; i-- {
		for _, arg := range k.Exprs[i].Args {
			in[arg] = in[arg] || in[i]
		}
	}
	return in
}

// SmallWork is so little that tuning a kernel gains little.
const SmallWork = 512

// Work counts the terms or results at one place along each axis that varies, such as one sample.
func (k *Kernel) Work() int {
	work := 1.0
	for a, extent := range k.Extent {
		if !k.Varies(Axis(a)) {
			work *= float64(extent)
		}
	}
	return int(min(work, math.MaxInt32))
}

// Effort estimates the vector instructions for each term of the reduction, and for each result.
func (k *Kernel) Effort() (term, result int) {
	inTerm := k.InTerm()
	for i, e := range k.Exprs {
		if inTerm[i] || e.Op.Class() == graph.Reduction {
			term += EffortOf(e.Op)
		} else {
			result += EffortOf(e.Op)
		}
	}
	return max(term, 1), result + len(k.Stores)
}

// IsCostly reports whether a primitive takes much longer than storing and loading its result.
func IsCostly(op graph.Op) bool { return op.Effort() >= graph.Div.Effort() }

// EffortOf estimates the vector instructions of a primitive.
func EffortOf(op graph.Op) int {
	if op == graph.Gather {
		return 16 // it loads lane by lane, even where it is one instruction
	}
	return op.Effort()
}

// Footprint is about how many elements of an operand k touches along some axes.
func (k *Kernel) Footprint(operand int, axes ...Axis) int {
	points := max(1, k.Operands[operand].Entries)
	reach := points
	for _, a := range axes {
		if far := k.Operands[operand].Offset(a, k.Extent[a]-1); far != 0 {
			points, reach = points*k.Extent[a], reach+max(far, -far)
		}
	}
	return min(points, reach)
}

// Reach gives the lowest and highest offsets at which k touches an operand along the axes that do not vary, without slack.
func (k *Kernel) Reach(operand int) (low, high int) {
	high = max(0, k.Operands[operand].Entries-1)
	for a, extent := range k.Extent {
		if far := k.Operands[operand].Offset(Axis(a), extent-1); !k.Varies(Axis(a)) {
			low, high = low+min(far, 0), high+max(far, 0)
		}
	}
	return low, high
}
