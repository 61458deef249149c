package schedule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Folded is the array from which a Prediction reads what has been worked out for it.
const Folded = "folded"

// Prediction is Forward or Step for the trained weights, with the work on them alone done beforehand.
type Prediction struct {
	*Function
	Folded []float64
	// SkipsLinks is set if some product goes through only the links that a sparse node has left.
	SkipsLinks bool
	Tasking
}

// planPrediction is nil unless that would be faster than the general function, which must have its program.
func (p *Plan) planPrediction(general *Function) (*Prediction, error) {
	const worthwhile = 0.97 // a second routine is more source to build
	f := &Function{product: general.product}
	f.Name = "Predict"
	b := p.newBuilder(f, rowsOf(1))
	f.build(b)
	b.simplify()
	b.replaceRoots(algebra.Rewrite(b.Graph, algebra.Weights{Values: p.Trained, Folded: true}, b.roots()...))
	roots, skips := algebra.SkipAbsentLinks(b.Graph, p.sparseMatrices(), machine(p.Description).Lanes, b.roots()...)
	roots, folds := algebra.Fold(b.Graph, p.Trained, roots...)
	tasking := p.tasking(general.Program)
	if tasking.hasTasks() {
		b.Sharing = &sharing
	} else if len(folds) == 0 {
		return nil, nil
	}
	b.replaceRoots(roots)
	if err := b.finish(); err != nil {
		return nil, err
	}
	slots, length, err := p.placeFolds(b, folds)
	if err != nil {
		return nil, err
	}
	m := machine(p.Description)
	f.Program, err = m.Schedule(b.Function, nil)
	if err != nil {
		return nil, err
	}
	if !skips && b.Sharing == nil && m.Cost(f.Program.Steps) > worthwhile*m.Cost(general.Program.Steps) {
		return nil, nil
	}
	f.Lengths, f.Program.Flushes = b.lengths, p.flushes(f.Program)
	prediction := &Prediction{Function: f, Folded: make([]float64, length), SkipsLinks: skips, Tasking: tasking}
	for i, fold := range folds {
		slots[i].fill(prediction.Folded, graph.EvaluateIn(m.Bytes, p.Trained, fold.Value).Numbers(fold.Value, fold.Value.Shape))
	}
	return prediction, nil
}

func (p *Plan) sparseMatrices() map[string][]float64 {
	matrices := map[string][]float64{}
	for _, n := range p.Description.Nodes {
		if name := (desc.Tensor{Node: n.Name, Param: "weight"}).Name(); n.Sparse && p.Trained[name] != nil {
			matrices[name] = p.Trained[name]
		}
	}
	return matrices
}

// placeFolds lays them out as suits b, which then reads them from an array of the given length.
func (p *Plan) placeFolds(b *builder, folds []algebra.Folding) (slots []*slot, length int, err error) {
	m, open := machine(p.Description), b.Function
	open.Regions = maps.Clone(b.Regions)
	for name, r := range open.Regions {
		r.Tensor = "" // the weights and states have their layout already
		open.Regions[name] = r
	}
	for _, fold := range folds {
		open.Regions[fold.Read.Name] = fuse.Region{Array: Folded, Tensor: fold.Read.Name}
	}
	inner, err := m.ChooseLayouts(open)
	if err != nil {
		return nil, 0, fmt.Errorf("laying out what is folded: %w", err)
	}
	for _, fold := range folds {
		s := newSlot(m, fold.Read.Name, fold.Read.Shape, inner)
		slots = append(slots, &s)
	}
	length = pack(m, slices.Clone(slots), 0)
	for _, s := range slots {
		b.Regions[s.name] = s.in(Folded, length)
	}
	return slots, length, nil
}

// fill writes the slot's elements, given in row-major order, to their places in an array.
func (s *slot) fill(array, elements []float64) {
	last := graph.Dim{Size: shapes.Of(1)}
	if len(s.shape) > 0 {
		last = s.shape[len(s.shape)-1]
	}
	run, stride := last.Size.Int(), s.at.Stride(last.Axis)
	for first := 0; first < len(elements); first += run {
		at, rest := s.at.Offset.Int(), first
		for _, d := range slices.Backward(s.shape) {
			at, rest = at+rest%d.Size.Int()*s.at.Stride(d.Axis), rest/d.Size.Int()
		}
		for i, element := range elements[first:][:run] {
			array[at+i*stride] = element
		}
	}
}
