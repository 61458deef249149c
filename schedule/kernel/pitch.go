package kernel

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// A picture whose width varies has its rows end to end: their distance, its pitch, comes with each call. Only the
// loops around a tile step by that, so within one every address is still a constant away from the first.

// Pitched lists the operands whose pitch comes with each call.
func (k *Kernel) Pitched() (operands []int) {
	for i, o := range k.Operands {
		if o.Pitches != nil {
			operands = append(operands, i)
		}
	}
	return operands
}

// PitchesAlong is how many a step along an axis moves o, besides its stride.
func (o Operand) PitchesAlong(a Axis) int {
	if int(a) >= len(o.Pitches) {
		return 0
	}
	return o.Pitches[a]
}

// IsPitched reports whether a step along an axis moves any operand by its pitch.
func (k *Kernel) IsPitched(a Axis) bool {
	return slices.ContainsFunc(k.Operands, func(o Operand) bool { return o.PitchesAlong(a) != 0 })
}

// Numbers lists what the step gives its kernel besides addresses: the lengths, and then the pitches.
func (s *Step) Numbers() []shapes.Extent { return slices.Concat(s.Lengths, s.Pitches) }
