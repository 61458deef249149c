// Package sparse takes Jacobians and Hessians that are mostly zeros. It finds their patterns from the graph,
// colours those, so that directions which do not meet share a sweep, and counts the work of each way to do so.
package sparse

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
)

const (
	// MaxPlaces keeps the tables of a pattern within what Go compiles in seconds.
	MaxPlaces = 1_000_000
	// maxTerms has room for both triangles of a Hessian, and for pieces that overlap.
	maxTerms = 4 * MaxPlaces
	// maxResults is the most that the sweeps may give. Every precision holds the ids of so many.
	maxResults = 1<<24 - MaxPlaces
	// hopeless is how many times the fewest colours a scheme may need, and still be counted.
	hopeless = 16
	// perGather and perScatter are the operations that a vector register does in the time of one.
	perGather, perScatter = 32, 128
)

// TooLarge is the error for a pattern of more than MaxPlaces.
type TooLarge struct{ Places int64 }

func (e TooLarge) Error() string { return fmt.Sprintf("the pattern has %d places", e.Places) }

var (
	// ErrIntricate is the error for a function in which too many elements depend on different inputs.
	ErrIntricate = errors.New("the pattern takes too long to find")
	// ErrColours is the error for sweeps that would give too many numbers, or would not beat their rival.
	ErrColours = errors.New("the pattern needs too many colours")
)

// Problem asks for the Jacobian of Y by X, or for the Hessian of the sum of Y times GY.
type Problem struct {
	X, Y, GY *graph.Value // vectors; GY is nil for a Jacobian
	Outputs  graph.Shape  // of Y, for one sample
	Samples  graph.Shape  // of a batch, which passes through
	Bytes    int          // of a float
	// Mode, unless it is auto, is taken wherever the pattern has a way in it. For a Hessian it is that of the second derivative.
	Mode desc.Mode
	// Effort is how many elements may be visited in finding the pattern.
	Effort int
	// Lower keeps only the lower triangle of a Hessian.
	Lower bool
	// Rival, unless it is nil, is the dense way. Only those that may beat it are counted.
	Rival *Way
}

// Colours counts the directions that go through the graph.
type Colours struct {
	Forward int `json:"forward"`
	Reverse int `json:"reverse"`
}

// Way is one of those in which a sparse derivative can be taken.
type Way struct {
	Mode    desc.Mode `json:"mode"`
	Colours Colours   `json:"colours"`
	// InPieces is set if the sweeps leave out the linear work at both ends of the function.
	InPieces bool  `json:"in_pieces"`
	Work     int64 `json:"work"` // as the function of that name counts it
}

// Derivative is the answer to a Problem.
type Derivative struct {
	// Pattern holds for all inputs and weights.
	Pattern Pattern
	// Values has one for each place, along Places. Y equals the problem's, and shares its work with Values.
	Values, Y *graph.Value
	Places    graph.Dim
	Ways      []Way // all that were counted; the first is taken
}

// Dense is the whole matrix, in row-major order along an axis.
func (d *Derivative) Dense(g *graph.Graph, along graph.Dim) *graph.Value {
	if d.Places.Size == along.Size {
		return g.Rename(d.Values, d.Places.Axis, along.Axis)
	}
	var ids []float64
	var copies []term
	for i, k := range d.Pattern.All() {
		at := i*int32(d.Pattern.Width) + k
		ids, copies = append(ids, float64(at)), append(copies, term{step{at, int32(len(ids))}, 1, 0})
	}
	if len(ids) == 0 {
		return d.Values
	}
	if lattices, ok := latticesOf(copies, min(mostLattices, len(ids)/2)); ok {
		return placed(g, lattices, 0, Vector{d.Values, d.Places}, along)
	}
	places := g.NewAxis(graph.Inner, d.Places.Size)
	return g.ScatterWithin(g.Rename(d.Values, d.Places.Axis, places.Axis), graph.NewShape(places), along, g.Table(graph.NewShape(places), ids))
}

// analysis is a problem on its way to an answer.
type analysis struct {
	Problem
	*constants
	budget  budget
	pattern Pattern
}

func (a *analysis) isHessian() bool { return a.GY != nil }

func (a *analysis) gradient(y *graph.Value, by ...*graph.Value) []*graph.Value {
	return autodiff.Reverse(a.Graph, []autodiff.Seed{{Of: a.Variable(y, a.GY.Shape), Derivative: a.GY}}, by...)
}

// option is a candidate for some factors.
type option struct {
	candidate
	*factors
	inPieces bool
}

// Solve fails with a TooLarge, ErrIntricate or ErrColours.
func Solve(g *graph.Graph, p Problem) (*Derivative, error) {
	defer func(label graph.Label) { g.Label = label }(g.Label)
	a := &analysis{Problem: p, constants: newConstants(g, p.Bytes), budget: budget(p.Effort)}
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	d := &Derivative{Pattern: a.pattern, Places: graph.Dim{Axis: graph.FromEnd(0), Size: shapes.Of(a.pattern.Len())}}
	if a.pattern.Len() == 0 {
		d.Values, d.Y, d.Ways = a.Const(0), p.Y, []Way{{Mode: options[0].mode}}
		return d, nil
	}
	for _, o := range options {
		values, way := a.take(o, d.Places)
		if values == nil {
			continue
		}
		if d.Ways = append(d.Ways, way); len(d.Ways) == 1 || way.Work < d.Ways[0].Work {
			d.Values, d.Y = values, o.y
		}
		slices.SortStableFunc(d.Ways, func(a, b Way) int { return cmp.Compare(a.Work, b.Work) })
	}
	if d.Ways == nil {
		return nil, ErrColours
	}
	return d, nil
}

// options finds the pattern, and lists what is worth counting.
func (a *analysis) options() (options []option, err error) {
	add := func(f *factors, inPieces bool) {
		candidates := f.partitions
		if a.isHessian() {
			candidates = f.stars
		}
		for _, c := range candidates() {
			options = append(options, option{c, f, inPieces})
		}
	}
	whole, err := a.whole()
	if err != nil {
		return nil, err
	}
	if a.Rival != nil && perGather*int64(a.pattern.Len()) > a.Rival.Work {
		return nil, ErrColours
	}
	add(whole, false)
	a.budget = budget(a.Effort)
	if pieces, err := a.inPieces(); err == nil { // else the whole serves
		add(pieces, true)
	}
	if slices.ContainsFunc(options, func(o option) bool { return o.mode == a.Mode }) {
		options = slices.DeleteFunc(options, func(o option) bool { return o.mode != a.Mode })
	}
	fewest := map[bool]int{}
	for _, o := range options {
		fewest[o.inPieces] = min(cmp.Or(fewest[o.inPieces], o.least+1), o.least+1)
	}
	return slices.DeleteFunc(options, func(o option) bool { return o.least > hopeless*fewest[o.inPieces] }), nil
}

// take makes the values in one way. They are nil if that would pass a limit.
func (a *analysis) take(o option, places graph.Dim) (*graph.Value, Way) {
	if o.least*min(o.sources.len(), o.results.len()) > maxResults || a.Rival != nil && 2*o.least > a.Rival.Colours.Forward+a.Rival.Colours.Reverse {
		return nil, Way{}
	}
	forward, reverse := o.colour()
	if forward.count*o.results.len()+reverse.count*o.sources.len() > maxResults {
		return nil, Way{}
	}
	results, byRow, byColumn := a.sweep(o.factors, forward, reverse)
	terms := a.terms(o.factors, o.findings(forward, reverse, byRow, byColumn))
	if terms == nil {
		return nil, Way{}
	}
	a.Label = graph.Label{Node: "pattern", Derivative: true}
	values := a.assemble(o.factors, results, terms, places)
	return values, Way{o.mode, Colours{forward.count, reverse.count}, o.inPieces, Work(values, o.y)}
}

// Work counts the operations that some values take for one sample. Moving an element counts too.
func Work(values ...*graph.Value) int64 {
	total := 0.0
	for _, v := range graph.Order(values...) {
		elements := float64(oneSample(v.Shape).Len())
		switch {
		case v.Op.Class() == graph.Elementwise:
			total += elements * float64(v.Op.Effort())
		case v.Op.Class() == graph.Reduction:
			total += elements * float64(v.Over.Len())
		case v.Op == graph.Place:
			total += elements * (1 + float64(v.Written())/float64(v.Over.Len()))
		case v.Op == graph.Gather:
			total += elements + perGather*float64(oneSample(v.Args[1].Shape).Len())
		case v.Op == graph.Scatter:
			total += elements + perScatter*float64(v.Over.Len())
		}
	}
	return int64(min(total, 1<<62))
}
