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

// A Prediction reads what has been worked out for it from one or two arrays.
const (
	Folded = "folded"
	// Tables is for large ones of which a call reads a few rows, or none. They lie apart, so that their pages can stay on the disk.
	Tables = "tables"
)

const leastTableBytes = 64 << 10

// FoldedData is what one of those arrays holds. Each part of it is in little-endian order.
type FoldedData struct {
	Name  string
	Bytes []byte
	// Scalars is how many elements of the precision come first. What follows them is narrower.
	Scalars int
}

// Packed says where the elements of a tensor lie. Offset and Strides count elements of Type.
type Packed struct {
	Array   int // an index into Prediction.Arrays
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

// foldedLayout has a slot for each fold of an array.
type foldedLayout struct {
	array          string
	folds          []algebra.Folding
	slots          []*slot
	scalars, bytes int
}

// placeFolds lays them out as suits b, which then reads them from Folded, and any tables from Tables.
func (p *Plan) placeFolds(b *builder, folds []algebra.Folding) ([]*foldedLayout, error) {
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
	swept, tables := apartFromTables(m, folds, b.roots())
	layouts := []*foldedLayout{{array: Folded, folds: swept}}
	if tables != nil {
		layouts = append(layouts, &foldedLayout{array: Tables, folds: tables})
	}
	for _, l := range layouts {
		l.place(m, inner, b.Regions)
	}
	return layouts, nil
}

// apartFromTables tells the folds that a call goes through from the large ones that it only gathers from, if it reads them at all.
func apartFromTables(m fuse.Machine, folds []algebra.Folding, roots []*graph.Value) (swept, tables []algebra.Folding) {
	isSwept := map[*graph.Value]bool{}
	for _, v := range graph.OrderBy(func(v *graph.Value) []*graph.Value {
		if v.Op == graph.Gather {
			return v.Args[1:]
		}
		return graph.Sources(v)
	}, roots...) {
		isSwept[v] = true
	}
	for _, fold := range folds {
		if isSwept[fold.Read] || fold.Read.Shape.Len() < leastTableBytes/m.For(fold.Read.Type).Bytes {
			swept = append(swept, fold)
		} else {
			tables = append(tables, fold)
		}
	}
	return swept, tables
}

// place gives each fold a slot with the chosen contiguous axis, and adds its region.
func (l *foldedLayout) place(m fuse.Machine, inner map[string]graph.Axis, regions map[string]fuse.Region) {
	byType := map[graph.Type][]*slot{}
	for _, fold := range l.folds {
		s := newSlot(m.For(fold.Read.Type), fold.Read.Name, fold.Read.Shape, inner)
		l.slots, byType[fold.Read.Type] = append(l.slots, &s), append(byType[fold.Read.Type], &s)
	}
	l.scalars = pack(m, byType[graph.Real], 0)
	if len(l.folds) == 0 { // Go pads a struct that ends in an empty array, which then would not match its file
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
		t := l.folds[i].Read.Type
		r := s.in(l.array, l.bytes/m.For(t).Bytes)
		r.Type, r.Finite = t, !l.folds[i].Value.MayBeNonFinite()
		regions[s.name] = r
	}
}

// workOut evaluates the folds.
func (p *Plan) workOut(l *foldedLayout) FoldedData {
	m := machine(p.Description)
	data := FoldedData{Name: l.array, Bytes: make([]byte, l.bytes), Scalars: l.scalars}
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

func (p *Plan) packedTensors(layouts []*foldedLayout) (tensors []Packed) {
	type holder struct{ array, fold int }
	holders := map[string]holder{}
	for array, l := range layouts {
		for i, fold := range l.folds {
			if tensor, _ := fold.Tensor(); tensor != nil {
				holders[tensor.Name] = holder{array, i}
			}
		}
	}
	for _, t := range p.Layout.Tensors {
		h := holders[t.Name()]
		fold, s := layouts[h.array].folds[h.fold], layouts[h.array].slots[h.fold]
		packed := Packed{Array: h.array, Type: fold.Value.Type, Group: 1}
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
