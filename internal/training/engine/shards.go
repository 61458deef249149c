package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// maxShards bounds the memory of the partial gradients, and the time to add them.
	maxShards = 16
	// A shard has at least this many rows, to outweigh adding its gradient to the sum,
	// and this many weights × rows, to outweigh waking a goroutine.
	minShardRows = 128
	minShardWork = 1 << 21
	// Any row takes about as long as this many weights more.
	overheadWeights = 256
)

// summer adds up the losses of examples, which are rows or windows of rows. Only one goroutine uses it at a time.
type summer[W any] interface {
	loss(examples []int) float64
	// gradient also overwrites sum with the gradient.
	gradient(sum *W, examples []int) float64
}

// shards sums over examples on all cores. How they are divided, and the order in which the parts are
// added, depend on sizes alone, so the result is the same to the bit on any number of cores.
type shards[W any, T Float] struct {
	least int // examples in a shard
	parts []shard[W]

	// The job in hand.
	examples     []int
	count        int
	wantGradient bool
	next         atomic.Int32

	helpers int
	wake    chan struct{}
	busy    sync.WaitGroup
}

// shard is one part of a sum.
type shard[W any] struct {
	summer[W]
	sum   *W
	total float64
}

// newShards prepares for at most so many examples, of rowsEach rows.
func newShards[W any, T Float](examples, rowsEach int, newSummer func() summer[W]) *shards[W, T] {
	s := &shards[W, T]{
		least: max(1, max(minShardRows, minShardWork/(length[T, W]()+overheadWeights))/rowsEach),
		wake:  make(chan struct{}, maxShards),
	}
	for range s.countFor(examples) {
		s.parts = append(s.parts, shard[W]{summer: newSummer()})
	}
	s.helpers = min(runtime.GOMAXPROCS(0), len(s.parts)) - 1
	for range s.helpers {
		go func() {
			for range s.wake {
				s.work()
				s.busy.Done()
			}
		}()
	}
	return s
}

func (s *shards[W, T]) close() { close(s.wake) }

func (s *shards[W, T]) countFor(examples int) int { return max(1, min(examples/s.least, maxShards)) }

func (s *shards[W, T]) loss(examples []int) float64 { return s.run(examples, false) }

// gradient returns the summed loss of the examples and its gradient, which is valid until the next call.
func (s *shards[W, T]) gradient(examples []int) (float64, []T) {
	loss := s.run(examples, true)
	sum := Values[T](s.parts[0].sum)
	for _, part := range s.parts[1:s.count] {
		addScaled(sum, 1, Values[T](part.sum))
	}
	return loss, sum
}

func (s *shards[W, T]) run(examples []int, wantGradient bool) (loss float64) {
	s.examples, s.count, s.wantGradient = examples, s.countFor(len(examples)), wantGradient
	s.next.Store(0)
	for range min(s.helpers, s.count-1) {
		s.busy.Add(1)
		s.wake <- struct{}{}
	}
	s.work()
	s.busy.Wait()
	for i := range s.count {
		loss += s.parts[i].total
	}
	return loss
}

// work does shards until none is left.
func (s *shards[W, T]) work() {
	for {
		i := int(s.next.Add(1)) - 1
		if i >= s.count {
			return
		}
		part, examples := &s.parts[i], s.examples[len(s.examples)*i/s.count:len(s.examples)*(i+1)/s.count]
		if !s.wantGradient {
			part.total = part.loss(examples)
			continue
		}
		if part.sum == nil {
			part.sum = new(W)
		}
		part.total = part.gradient(part.sum, examples)
	}
}

func addScaled[T Float](sum []T, factor T, part []T) {
	part = part[:len(sum)]
	for i := range sum {
		sum[i] += factor * part[i]
	}
}
