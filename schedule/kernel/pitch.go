package kernel

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// A picture whose width varies has its rows end to end: their distance, its pitch, comes with each call. Only
// stores and the loops around a tile step by that, so within one every load is still a constant away from the first.

// Pitch is a distance in one operand that comes with each call.
type Pitch struct {
	Operand int
	// Counts has how often a step along each axis adds it to the operand's stride. It is 0 for Lanes and Depth, and for Rows unless the operand is only stored.
	Counts []int
}

// Along is the count of an axis.
func (p Pitch) Along(a Axis) int {
	if int(a) >= len(p.Counts) {
		return 0
	}
	return p.Counts[a]
}

// IsPitched reports whether a step along an axis moves any operand by a pitch.
func (k *Kernel) IsPitched(a Axis) bool {
	return slices.ContainsFunc(k.Pitches, func(p Pitch) bool { return p.Along(a) != 0 })
}

// Moves reports whether a step along an axis moves an operand, by its stride or by a pitch.
func (k *Kernel) Moves(operand int, a Axis) bool {
	return k.Operands[operand].Strides[a] != 0 || slices.ContainsFunc(k.Pitches, func(p Pitch) bool { return p.Operand == operand && p.Along(a) != 0 })
}

// Numbers lists what the step gives its kernel besides addresses: the lengths, and then the pitches.
func (s *Step) Numbers() []shapes.Extent { return slices.Concat(s.Lengths, s.Pitches) }
