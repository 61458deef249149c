package verbatim

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// nnPool lends room that is too large for a stack. It keeps one for good, since a sync.Pool allocates
// again after each garbage collection; those that concurrent calls needed may be collected.
type nnPool[T any] struct {
	kept  atomic.Pointer[T]
	extra sync.Pool

	once  sync.Once
	turns chan struct{}
}

// isLarge reports whether callers take turns. No more of them could run at once anyway.
func (p *nnPool[T]) isLarge() bool { return unsafe.Sizeof(*(*T)(nil)) > 128<<10 }

func (p *nnPool[T]) get() *T {
	if p.isLarge() {
		p.once.Do(func() { p.turns = make(chan struct{}, runtime.GOMAXPROCS(0)) })
		p.turns <- struct{}{}
	}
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
	if p.isLarge() {
		<-p.turns
	}
}
