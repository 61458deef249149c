package graph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// tracked is a value, and what it must hold in the row-major order of a shape.
type tracked struct {
	*graph.Value
	sizes []int
	data  []float64
}

func (x tracked) shape() graph.Shape { return features(x.sizes...) }

// mover rearranges values at random, both in a graph and element by element.
type mover struct {
	*graph.Graph
	*rand.Rand
}

func (m mover) sizes() []int {
	sizes := make([]int, 1+m.IntN(3))
	for i := range sizes {
		sizes[i] = 1 + m.IntN(5)
	}
	return sizes
}

// affine draws a map from one shape into another, and lists where each point goes.
func (m mover) affine(from, to []int) (graph.Map, []int) {
	over := features(from...)
	drawn := graph.Map{Over: over}
	for _, d := range dims(to...) {
		var x graph.Index
		for _, e := range over {
			longer := x.Plus(graph.Along(e.Axis).Times([]int{0, 0, 1, 1, -1, 2}[m.IntN(6)]))
			if low, high := longer.Range(over); high.Minus(low).Below(d.Size) {
				x = longer
			}
		}
		low, high := x.Range(over)
		drawn.To = append(drawn.To, graph.Coordinate{Axis: d.Axis, Index: x.Shifted(m.IntN(d.Size.Minus(high).Plus(low).Int()) - low.Int())})
	}
	flat, places := drawn.To.Substitute(features(to...).Flat()), make([]int, over.Len())
	for i := range places {
		rest := i
		places[i] = flat.Offset.Int()
		for _, d := range slices.Backward(over) {
			places[i], rest = places[i]+rest%d.Size.Int()*flat.Stride(d.Axis), rest/d.Size.Int()
		}
	}
	return drawn, places
}

func (m mover) view(x tracked) tracked {
	y := tracked{sizes: m.sizes()}
	through, places := m.affine(y.sizes, x.sizes)
	for _, i := range places {
		y.data = append(y.data, x.data[i])
	}
	y.Value = m.View(x.Value, through)
	return y
}

func (m mover) place(t *testing.T, sources ...tracked) tracked {
	y := tracked{sizes: m.sizes()}
	y.data = make([]float64, y.shape().Len())
	var parts []graph.Part
	for _, x := range sources {
		to, places := m.affine(x.sizes, y.sizes)
		for i, at := range places {
			y.data[at] += x.data[i]
		}
		if to.IsInjective() && len(slices.Compact(slices.Sorted(slices.Values(places)))) < len(places) {
			t.Fatalf("%v is not injective", to)
		}
		parts = append(parts, graph.Part{Value: x.Value, Map: to})
	}
	y.Value = m.Place(y.shape(), 0, parts...)
	return y
}

func (m mover) reshape(x tracked) tracked {
	var sizes []int
	for rest := len(x.data); rest > 1 || sizes == nil; {
		if size := 1 + m.IntN(rest); rest%size == 0 && (size > 1 || len(sizes) == 0) {
			sizes, rest = append(sizes, size), rest/size
		}
	}
	return tracked{m.Reshape(x.Value, dims(x.sizes...), dims(sizes...)), sizes, x.data}
}

// The constructors fold views into views and placements, and placements into views and sums.
func TestChainsOfMovementsKeepEveryElement(t *testing.T) {
	for seed := range uint64(3000) {
		m := mover{graph.New(), rand.New(rand.NewPCG(seed, 0))}
		x := tracked{sizes: m.sizes()}
		for range x.shape().Len() {
			x.data = append(x.data, float64(m.IntN(1000)))
		}
		x.Value = m.Read("x", x.shape())
		r, made := reads{"x": x.data}, []tracked{x}
		for range 5 {
			switch m.IntN(4) {
			case 0:
				x = m.place(t, x)
			case 1:
				x = m.place(t, x, made[m.IntN(len(made))])
			case 2:
				x = m.reshape(x)
			default:
				x = m.view(x)
			}
			if err := graph.Verify(x.Value); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if got := graph.Evaluate(r, x.Value).Numbers(x.Value, x.shape()); !slices.Equal(got, x.data) {
				t.Fatalf("seed %d: got %v, want %v from\n%v", seed, got, x.data, graph.Order(x.Value))
			}
			made = append(made, x)
		}
	}
}

func TestPaddingHoldsItsFill(t *testing.T) {
	g := graph.New()
	x := g.Read("x", features(2))
	padded := g.Place(features(5), -7, graph.Part{
		Value: x, Map: graph.Map{Over: x.Shape, To: graph.Coordinates{{Axis: last, Index: graph.Along(last).Times(2).Shifted(1)}}},
	})
	require(t, reads{"x": {1, 2}}, padded, -7, 1, -7, 2, -7)
	if corner := g.Slice(padded, last, shapes.Of(4), shapes.Of(1)); !corner.Is(-7) {
		t.Errorf("got %v", corner)
	}
}
