package engine

import (
	"math/rand/v2"
	"unsafe"
)

// The methods of a package with dropout, whose Noise is [4]T.
type (
	// RowDropper is a Model with dropout.
	RowDropper[W, X, Y any, T Float] interface {
		DropoutGradientBatch(g *W, xs []X, targets []Y, noises [][4]T) T
	}
	// WindowDropper is a StreamModel with dropout.
	WindowDropper[W, S, XW, YW any, T Float] interface {
		DropoutGradientWindow(g *W, ys *YW, s *S, xs *XW, targets *YW, noises [][4]T) T
	}
)

// Noise is that of a row in a step. It depends on nothing else, so it is the same on whichever core the row lands.
func Noise[T Float](seed uint64, step, row int) (noise [4]T) {
	// Near seeds give a PCG related streams, so each number goes through one before the next joins it.
	var source rand.PCG
	bits := seed
	for _, counter := range [...]int{step, row} {
		source.Seed(bits, uint64(counter))
		bits = source.Uint64()
	}
	for i := range noise {
		noise[i] = T(uint16(bits>>(16*i))) / (1 << 16)
	}
	return noise
}

// noiseOf is that of a row in the step in hand.
func (s *store[W, X, Y, T]) noiseOf(row int) [4]T {
	return Noise[T](s.setup.Seed, s.descent.steps, row)
}

// drop puts the gradient of a window in s.one, and its outputs in s.dropped, if this is a step with dropout.
func (s *windowSummer[M, W, S, X, Y, XW, YW, T]) drop(w *window[S], xs []X, targets []Y) (loss float64, dropping bool) {
	dropper, drops := any(s.model).(WindowDropper[W, S, XW, YW, T])
	if !drops || !s.stepping {
		return 0, false
	}
	if s.noises == nil {
		s.noises, s.dropped = make([][4]T, s.window), make([]Y, s.window)
	}
	for i := range s.noises {
		s.noises[i] = s.noiseOf(w.row + i)
	}
	s.at = w.state
	ys := (*YW)(unsafe.Pointer(&s.dropped[0]))
	return float64(dropper.DropoutGradientWindow(s.one, ys, &s.at, (*XW)(unsafe.Pointer(&xs[0])), (*YW)(unsafe.Pointer(&targets[0])), s.noises)), true
}
