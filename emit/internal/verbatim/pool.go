package verbatim

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// nnPool lends room that is too large for a stack. It keeps one for good, since a sync.Pool allocates
// again after each garbage collection; those that concurrent calls needed may be collected.
type nnPool[T any] struct {
	kept  atomic.Pointer[T]
	extra sync.Pool
	large nnBoundedPool[T]
}

func (p *nnPool[T]) isLarge() bool { return unsafe.Sizeof(*(*T)(nil)) > 128<<10 }

func (p *nnPool[T]) get() *T {
	if p.isLarge() {
		return p.large.get()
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
	if p.isLarge() {
		p.large.put(room)
	} else if !p.kept.CompareAndSwap(nil, room) {
		p.extra.Put(room)
	}
}

// nnBoundedPool has no more rooms than calls can run at once, and makes other callers wait.
// A sync.Pool would have up to twice as many, since each processor keeps one from the rest.
type nnBoundedPool[T any] struct {
	once    sync.Once
	most    int32
	callers atomic.Int32  // those beyond the most wait
	turns   chan struct{} // for them, in the order in which they came

	mutex    sync.Mutex
	free     []*T
	unused   int // so many of those have not been needed since the last garbage collection
	trimming bool
}

func (p *nnBoundedPool[T]) get() *T {
	p.once.Do(func() {
		p.most = int32(runtime.GOMAXPROCS(0))
		p.turns = make(chan struct{}, p.most)
	})
	if p.callers.Add(1) > p.most {
		<-p.turns
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	room := p.free[last]
	p.free, p.unused = slices.Delete(p.free, last, last+1), min(p.unused, last)
	return room
}

func (p *nnBoundedPool[T]) put(room *T) {
	p.mutex.Lock()
	p.free = append(p.free, room)
	if len(p.free) > 1 && !p.trimming {
		p.trimming = true
		runtime.SetFinalizer(new(*T), p.trim)
	}
	p.mutex.Unlock()
	if p.callers.Add(-1) >= p.most {
		p.turns <- struct{}{}
	}
}

// trim runs after each garbage collection while there are rooms to spare. It drops those that were not needed, but for one.
func (p *nnBoundedPool[T]) trim(garbage **T) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.free = slices.Delete(p.free, 0, min(p.unused, max(0, len(p.free)-1)))
	p.unused, p.trimming = len(p.free), len(p.free) > 1
	if p.trimming {
		runtime.SetFinalizer(garbage, p.trim)
	}
}
