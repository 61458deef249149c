package verbatim

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// nnMover moves embedded weights to the start of a cache line. Go's linker may put them in the middle of one,
// where each load of 64 bytes takes two lines, and a prediction up to twice as long.
//
// The move copies them all, so the first few rows go without it, one call at a time.
type nnMover struct {
	move    func()
	settled atomic.Bool // the weights stay where they are
	mutex   sync.Mutex
	rows    int
}

// nnRowsBeforeMove spare a program that predicts only a few the cost of the move.
const nnRowsBeforeMove = 4

// nnNewMover settles weights that begin a cache line, or that this processor does not load by whole ones.
func nnNewMover[T any](weights *T, move func()) *nnMover {
	m := &nnMover{move: move}
	m.settled.Store(nnIntoLine(weights) == 0 || nnBackend() != "avx512")
	return m
}

// hold comes before each use of the weights, for so many rows. If it returns true, release must follow that use.
func (m *nnMover) hold(rows int) bool { return !m.settled.Load() && m.holdUnsettled(rows) }

func (m *nnMover) holdUnsettled(rows int) bool {
	m.mutex.Lock()
	if m.rows += rows; m.rows <= nnRowsBeforeMove {
		return true
	}
	defer m.mutex.Unlock()
	if !m.settled.Load() {
		m.move()
		m.settled.Store(true)
	}
	return false
}

func (m *nnMover) release() { m.mutex.Unlock() }

// nnIntoLine is how many bytes of its cache line come before a value.
func nnIntoLine[T any](value *T) int { return int(uintptr(unsafe.Pointer(value)) % 64) }
