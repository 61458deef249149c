package schedule

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/ir"
)

// StatePlacement is where a state lies in the State array: element (i, k, …) is at Offset + i*Strides[0] + k*Strides[1] + ….
// Its axes of length 1 are left out.
type StatePlacement struct {
	Name           string
	Shape, Strides []int
	Offset         int
}

// States lists the model's states.
func (l *Layout) States() (placements []StatePlacement) {
	for _, s := range l.states {
		p := StatePlacement{Name: strings.TrimPrefix(s.name, ir.StatePrefix), Offset: s.at.Offset.Int()}
		for _, d := range s.shape {
			p.Shape, p.Strides = append(p.Shape, d.Size.Int()), append(p.Strides, s.at.Stride(d.Axis))
		}
		placements = append(placements, p)
	}
	return placements
}

// StatePlaces gives where each value of the state lies, for each of the model's states in row-major order.
func (l *Layout) StatePlaces() (places []int) {
	for _, s := range l.states {
		for i := range s.shape.Len() {
			at := s.at.Offset.Int()
			for _, d := range slices.Backward(s.shape) {
				at, i = at+i%d.Size.Int()*s.at.Stride(d.Axis), i/d.Size.Int()
			}
			places = append(places, at)
		}
	}
	return places
}
