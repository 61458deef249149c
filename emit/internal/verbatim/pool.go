package verbatim

import (
	"sync"
	"sync/atomic"
)

// nnPool lends room that is too large for a stack. It keeps one for good, since a sync.Pool allocates
// again after each garbage collection; those that concurrent calls needed may be collected.
type nnPool[T any] struct {
	kept  atomic.Pointer[T]
	extra sync.Pool
}

func (p *nnPool[T]) get() *T {
	if room := p.kept.Swap(nil); room != nil {
		return room
	}
	if room, ok := p.extra.Get().(*T); ok {
		return room
	}
	return new(T)
}

func (p *nnPool[T]) put(room *T) {
	if !p.kept.CompareAndSwap(nil, room) {
		p.extra.Put(room)
	}
}
