package schedule

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
)

// Prediction is Forward or Step for the trained weights, with the work on them alone done beforehand.
type Prediction struct {
	*Function
	// Arrays are Folded, and then Tables if there are any.
	Arrays []FoldedData
	// Tensors has a place for each of Layout.Tensors, if any is stored narrow or packed in panels. The package then embeds no Weights.
	Tensors []Packed
	// SkipsLinks is set if some product goes through only the links that a sparse node has left.
	SkipsLinks bool
	Tasking
}

// planPrediction is nil unless that would be faster than the general function, which must have its program, or would read narrower weights.
func (p *Plan) planPrediction(general *Function) (*Prediction, error) {
	const worthwhile = 0.97 // a second routine is more source to build
	f := &Function{product: general.product}
	f.Name = "Predict"
	b := p.newBuilder(f, rowsOf(1))
	f.build(b)
	b.simplify()
	tensors, _ := p.keepNarrow(b)
	if tensors == nil && p.gainsByPanels(general.Program) {
		for _, t := range p.Layout.Tensors {
			tensors = append(tensors, b.Graph.Read(t.Name(), t.shape))
		}
	}
	weights := algebra.Weights{Values: p.Trained, Folded: true}
	b.replaceRoots(algebra.Reorder(b.Graph, weights, b.roots()...))
	b.replaceRoots(algebra.Rewrite(b.Graph, weights, b.roots()...))
	roots, skips := algebra.SkipAbsentLinks(b.Graph, p.sparseMatrices(), machine(p.Description).Lanes, b.roots()...)
	roots, folds := algebra.Fold(b.Graph, p.Trained, tensors, roots...)
	tasking := p.tasking(general.Program)
	if tasking.hasTasks() {
		b.Sharing = new(sharing)
		b.Sharing.Sizes, b.Sharing.Threads = len(p.Description.Sizes), tasking.TeamVolume > 0
	} else if len(folds) == 0 {
		return nil, nil
	}
	b.replaceRoots(roots)
	if err := b.finish(); err != nil {
		return nil, err
	}
	layouts, err := p.placeFolds(b, folds)
	if err != nil {
		return nil, err
	}
	m := machine(p.Description)
	f.Program, err = m.Schedule(b.Function, nil)
	if err != nil {
		return nil, err
	}
	gainsAt := func(share float64) bool {
		return m.CostAt(f.Program.Steps, shapes.Scaled(share)) <= worthwhile*m.CostAt(general.Program.Steps, shapes.Scaled(share))
	}
	// The work on the weights counts most in a short call, but the shortest may have a form that does without it.
	if !skips && tensors == nil && b.Sharing == nil && !gainsAt(1.0/32) && !gainsAt(1.0/4) {
		return nil, nil
	}
	f.Lengths, f.Program.Flushes = b.lengths, p.flushes(f.Program)
	prediction := &Prediction{Function: f, SkipsLinks: skips, Tasking: tasking}
	for _, l := range layouts {
		l.packPanels(m, f.Program)
		prediction.Arrays = append(prediction.Arrays, p.workOut(l))
	}
	if tensors != nil {
		prediction.Tensors = p.packedTensors(layouts)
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
