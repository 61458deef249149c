package schedule

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Folded is the array from which a Prediction reads what has been worked out for it.
const Folded = "folded"

// FoldedData is what that array holds. Each part of it is in little-endian order.
type FoldedData struct {
	Bytes []byte
	// Scalars is how many elements of the precision come first. What follows them is narrower.
	Scalars int
	// Tensors has a place for each of Layout.Tensors, if any is stored narrow or packed in panels. The package then embeds no Weights.
	Tensors []Packed
}

// Packed says where the elements of a tensor lie in FoldedData. Offset and Strides count elements of Type.
type Packed struct {
	Type    graph.Type
	Origin  float64 // what has been subtracted from each element
	Offset  int
	Strides []int
	// Along one axis, each Group of elements lies together, and the stride is that of the groups.
	Axis, Group int
	// Along another, each PanelWidth of such groups lies together, if that is not 0, and the stride is that of the panels.
	PanelAxis, PanelWidth int
}

// IsNarrow reports whether predictions read some tensor in a narrower type than the precision. In float64 none do.
func (p *Plan) IsNarrow() bool {
	return p.Description.Precision == desc.Float32 && slices.ContainsFunc(p.Layout.Tensors, func(t Placement) bool { return t.Type != "" })
}

// keepNarrow has b read the tensors as they are stored, and returns them all. It does nothing unless some are narrow.
func (p *Plan) keepNarrow(b *builder) (tensors []*graph.Value, listed []Product) {
	if !p.IsNarrow() {
		return nil, nil
	}
	types := map[string]desc.Type{}
	for _, t := range p.Layout.Tensors {
		types[t.Name()] = t.Type
		tensors = append(tensors, b.Graph.ReadAs(algebra.TypeOf(t.Type), t.Name(), t.shape))
	}
	roots, listed := algebra.KeepNarrow(b.Graph, types, p.Trained, b.roots()...)
	b.replaceRoots(roots)
	return tensors, listed
}

// Product says whether a prediction takes the sums of a node's products in integers.
type Product = algebra.Product

// Products lists those of a prediction, if some tensor is stored narrow. It needs no trained weights.
func (p *Plan) Products() []Product {
	if !p.IsNarrow() {
		return nil
	}
	isPrediction := func(f product) bool {
		return f.key == desc.GenForward && f.rows == oneRow && f.stateful == p.Description.HasState()
	}
	f := &Function{product: products[slices.IndexFunc(products, isPrediction)].in(p.Description.Precision)}
	b := p.newBuilder(f, rowsOf(1))
	f.build(b)
	b.simplify()
	_, listed := p.keepNarrow(b)
	return listed
}

// foldedLayout has a slot for each fold.
type foldedLayout struct {
	folds          []algebra.Folding
	slots          []*slot
	scalars, bytes int
}

// placeFolds lays them out as suits b, which then reads them from Folded.
func (p *Plan) placeFolds(b *builder, folds []algebra.Folding) (*foldedLayout, error) {
	m, open := machine(p.Description), b.Function
	open.Regions = maps.Clone(b.Regions)
	for name, r := range open.Regions {
		r.Tensor = "" // the weights and states have their layout already
		open.Regions[name] = r
	}
	for _, fold := range folds {
		open.Regions[fold.Read.Name] = fuse.Region{Array: Folded, Type: fold.Read.Type, Tensor: fold.Read.Name}
	}
	inner, err := m.ChooseLayouts(open)
	if err != nil {
		return nil, fmt.Errorf("laying out what is folded: %w", err)
	}
	l := &foldedLayout{folds: folds}
	byType := map[graph.Type][]*slot{}
	for _, fold := range folds {
		s := newSlot(m.For(fold.Read.Type), fold.Read.Name, fold.Read.Shape, inner)
		l.slots, byType[fold.Read.Type] = append(l.slots, &s), append(byType[fold.Read.Type], &s)
	}
	l.scalars = pack(m, byType[graph.Real], 0)
	if len(folds) == 0 { // Go pads a struct that ends in an empty array, which then would not match its file
		l.scalars = 1
	}
	l.bytes = l.scalars * m.Bytes
	delete(byType, graph.Real)
	for _, t := range slices.Sorted(maps.Keys(byType)) {
		line, size := m.Lanes*m.Bytes, m.For(t).Bytes
		l.bytes = size * pack(m, byType[t], (l.bytes+-l.bytes&(line-1))/size)
		l.bytes += -l.bytes&(line-1) + line // a load of a narrow type takes a whole register
	}
	for i, s := range l.slots {
		t := folds[i].Read.Type
		r := s.in(Folded, l.bytes/m.For(t).Bytes)
		r.Type, r.Finite = t, !folds[i].Value.MayBeNonFinite()
		b.Regions[s.name] = r
	}
	return l, nil
}

// workOut evaluates the folds.
func (p *Plan) workOut(l *foldedLayout) FoldedData {
	m := machine(p.Description)
	data := FoldedData{Bytes: make([]byte, l.bytes), Scalars: l.scalars}
	for i, fold := range l.folds {
		t := fold.Read.Type
		size := m.For(t).Bytes
		l.slots[i].each(graph.EvaluateIn(m.Bytes, p.Trained, fold.Value).Numbers(fold.Value, fold.Value.Shape), func(at int, x float64) {
			encode(data.Bytes[at*size:][:size], t, x)
		})
	}
	return data
}

func encode(to []byte, t graph.Type, x float64) {
	switch t {
	case graph.Real:
		safetensors.AppendFloat(to[:0], len(to), x) // in place
	case graph.Float16:
		binary.LittleEndian.PutUint16(to, safetensors.ToHalf(x))
	case graph.Int32:
		binary.LittleEndian.PutUint32(to, uint32(int32(x)))
	default:
		to[0] = byte(int32(x))
	}
}

func (p *Plan) packedTensors(l *foldedLayout) (tensors []Packed) {
	holders := map[string]int{}
	for i, fold := range l.folds {
		if tensor, _ := fold.Tensor(); tensor != nil {
			holders[tensor.Name] = i
		}
	}
	for _, t := range p.Layout.Tensors {
		fold, s := l.folds[holders[t.Name()]], l.slots[holders[t.Name()]]
		packed := Packed{Type: fold.Value.Type, Group: 1}
		_, packed.Origin = fold.Tensor()
		if fold.Value.Op == graph.Pack {
			_, packed.Group = packed.Type.Packed()
		}
		at := fold.InValue(s.at)
		packed.Offset = at.Offset.Int() * packed.Group
		for i, d := range graph.Dims(shapes.Fixed(t.Shape...)...) {
			stride := at.Stride(d.Axis)
			if d == fold.Value.Along {
				packed.Axis = i
			}
			if s.panel.Width > 0 && stride == 1 {
				packed.PanelAxis, packed.PanelWidth, stride = i, s.panel.Width, s.panel.Stride
			} else if s.panel.Width > 0 {
				stride = s.packedDistance(stride)
			}
			packed.Strides = append(packed.Strides, stride*packed.Group)
		}
		tensors = append(tensors, packed)
	}
	return tensors
}

// each gives put the slot's elements, which come in row-major order, with their places.
func (s *slot) each(elements []float64, put func(at int, element float64)) {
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
			put(s.placeOf(at+i*stride), element)
		}
	}
}
