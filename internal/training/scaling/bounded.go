package scaling

import "math"

// Within gives the offset and scale for an output whose own values lie between low and high, of which one may be
// infinite. The bounds then hold in the targets' units, unless the targets lie beyond them.
// The output is linear if it can be led far from its bound without getting steeper.
func (s *Summary) Within(low, high float64, linear bool) (offset, scale float64) {
	switch {
	case math.IsInf(high, 1):
		return s.beyond(low, s.Least, 1, linear)
	case math.IsInf(low, -1):
		return s.beyond(high, s.Most, -1, linear)
	}
	const room = 1.25 // an activation flattens out towards its ends
	width, size := high-low, s.size()
	switch noise := width / 10; {
	case width == 0 || size == 0:
		return 0, 1
	case s.Least >= low-noise && s.Most <= high+noise:
		if low > 0 || high < 0 {
			return 0, 1
		}
		return 0, min(1, 20*size/width) // so that tiny targets still count
	case low == 0 && s.Least >= -s.Most/10:
		return 0, room * s.Most / high
	}
	scale = room * max(s.Most-s.Least, s.Scale()) / width
	return s.Least/2 + s.Most/2 - scale*(low+high)/2, scale
}

// beyond is Within for values on one side of a bound. nearest is the target that is furthest the other way.
func (s *Summary) beyond(bound, nearest, side float64, linear bool) (offset, scale float64) {
	const furthest = 10 // in scales; a penalty on the weights would pull a larger bias back
	deviation, edge := s.Deviation(), bound
	if side*(bound-nearest) > deviation/2 { // more than noise
		edge = nearest - side*deviation/2
	}
	scale = math.Hypot(s.Mean-edge, deviation)
	if linear {
		scale = max(deviation, scale/furthest)
	}
	if scale < 0x1p-126 {
		scale = 1
	}
	return edge - bound*scale, scale
}
