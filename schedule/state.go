package schedule

import "slices"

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
