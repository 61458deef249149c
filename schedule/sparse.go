package schedule

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Passed is the array through which values go between the stages of a SparsePlan.
const Passed = "passed"

const (
	maxPassedBytes = 128 << 10 // Go moves a larger variable to the heap
	// maxSparseNodes is small because each stage works out again what it needs from before the last.
	maxSparseNodes = 8
)

// SparsePlan is a prediction in stages. After each but the last comes a product that goes link by link.
type SparsePlan struct {
	Stages   []*Function // each takes y, x and Passed
	Products []SparseProduct
	Length   int // of Passed
}

// SparseProduct multiplies a part of Passed by the links of a matrix that are there, into another part.
type SparseProduct struct {
	Tensor   int // the matrix, as an index into the layout
	From, To int
}

// planSparse sets p.Sparse, and returns its stages for scheduling.
func (p *Plan) planSparse() (stages []*Function) {
	var sparse SparsePlan
	var nodes []*desc.Node
	m := machine(p.Description)
	for _, n := range p.Description.Nodes {
		if !n.Sparse || n.Rowwise || p.Description.HasState() || p.Description.TakesSlices() {
			continue
		}
		from, to := sparse.Length, sparse.Length+m.Padded(n.FanIn())
		end := to + m.Padded(n.Size)
		if len(nodes) == maxSparseNodes || end*m.Bytes > maxPassedBytes || !p.paysToSkip(n, m) {
			continue
		}
		i := slices.IndexFunc(p.Layout.Tensors, func(t Placement) bool { return t.Node == n.Name && t.Param == "weight" })
		nodes, sparse.Length = append(nodes, n), end
		sparse.Products = append(sparse.Products, SparseProduct{i, from, to})
	}
	if len(nodes) == 0 {
		return nil
	}
	for i := range len(nodes) + 1 {
		stage := &Function{gapped: nodes}
		stage.Name, stage.Params = fmt.Sprint("Predict", i+1), []Param{y, x, one(Passed, Type(fmt.Sprintf("[%d]%s", sparse.Length, p.Description.Precision)))}
		stage.build = func(b *builder) { b.stage(nodes, &sparse, i) }
		sparse.Stages = append(sparse.Stages, stage)
	}
	p.Sparse = &sparse
	return slices.Clone(sparse.Stages)
}

// paysToSkip compares, in cycles, going through n's links one by one with a vector product.
func (p *Plan) paysToSkip(n *desc.Node, m fuse.Machine) bool {
	const perLink, perUnit, perStage = 1.5, 6, 100
	weights := p.Trained[n.Name+".weight"]
	if weights == nil {
		return false
	}
	dense, links := len(weights)/m.Lanes, 0
	if len(weights)*m.Bytes > kernel.CachedBytes { // a register then takes two cycles to load
		dense *= 2
	}
	for _, w := range weights {
		if w != 0 {
			links++
		}
	}
	return int(perLink*float64(links))+perUnit*n.Size+perStage < dense
}

// stage writes the sources of the i-th of the nodes or, after the last of them, the output.
func (b *builder) stage(nodes []*desc.Node, sparse *SparsePlan, i int) {
	passed := func(offset int, shape graph.Shape) fuse.Region {
		return fuse.Region{Array: Passed, At: shape.Flat().Shifted(offset), Len: sparse.Length}
	}
	for k, n := range nodes {
		b.Regions[b.Gaps[n].Product.Name] = passed(sparse.Products[k].To, graph.Features(n.Shape...))
	}
	if i == len(nodes) {
		b.forward()
		return
	}
	v, shape := b.Gaps[nodes[i]].Sources, graph.Features(shapes.Of(nodes[i].FanIn()))
	b.Results = []fuse.Result{{Value: v, Shape: shape, To: passed(sparse.Products[i].From, shape), Label: v.Label}}
}
