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
	// tileRows is the most rows that are gathered for one call of GradientBatch.
	tileRows = 256
)

// shards sums over rows on all cores. How rows are divided, and the order in which the parts are
// added, depend on sizes alone, so the result is the same to the bit on any number of cores.
type shards[M Model[W, X, Y, T], W, X, Y any, T Float] struct {
	*Local[M, W, X, Y, T]
	minRows int
	parts   []shard[W, X, Y]

	// The job in hand.
	rows         []int
	count        int
	wantGradient bool
	next         atomic.Int32

	helpers int
	wake    chan struct{}
	busy    sync.WaitGroup
}

// shard is the scratch and the result of one part of a sum.
type shard[W, X, Y any] struct {
	xs        []X
	targets   []Y
	sum, tile *W
	loss      float64
}

func newShards[M Model[W, X, Y, T], W, X, Y any, T Float](l *Local[M, W, X, Y, T]) *shards[M, W, X, Y, T] {
	s := &shards[M, W, X, Y, T]{
		Local:   l,
		minRows: max(minShardRows, minShardWork/(length[T, W]()+overheadWeights)),
		wake:    make(chan struct{}, maxShards),
	}
	s.parts = make([]shard[W, X, Y], s.countFor(max(len(l.setup.Train), len(l.setup.Held))))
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

func (s *shards[M, W, X, Y, T]) close() { close(s.wake) }

func (s *shards[M, W, X, Y, T]) countFor(rows int) int {
	return max(1, min(rows/s.minRows, maxShards))
}

func (s *shards[M, W, X, Y, T]) loss(rows []int) float64 { return s.run(rows, false) }

// gradient returns the summed loss of the rows and its gradient, which is valid until the next call.
func (s *shards[M, W, X, Y, T]) gradient(rows []int) (float64, []T) {
	loss := s.run(rows, true)
	sum := M(s.parts[0].sum).Trainable()
	for _, part := range s.parts[1:s.count] {
		add(sum, M(part.sum).Trainable())
	}
	return loss, sum
}

func (s *shards[M, W, X, Y, T]) run(rows []int, wantGradient bool) (loss float64) {
	s.rows, s.count, s.wantGradient = rows, s.countFor(len(rows)), wantGradient
	s.next.Store(0)
	for range min(s.helpers, s.count-1) {
		s.busy.Add(1)
		s.wake <- struct{}{}
	}
	s.work()
	s.busy.Wait()
	for i := range s.count {
		loss += s.parts[i].loss
	}
	return loss
}

// work does shards until none is left.
func (s *shards[M, W, X, Y, T]) work() {
	for {
		i := int(s.next.Add(1)) - 1
		if i >= s.count {
			return
		}
		rows := s.rows[len(s.rows)*i/s.count : len(s.rows)*(i+1)/s.count]
		if part := &s.parts[i]; s.wantGradient {
			part.loss = s.sumGradient(part, rows)
		} else {
			part.loss = s.sumLoss(rows)
		}
	}
}

func (s *shards[M, W, X, Y, T]) sumLoss(rows []int) (loss float64) {
	for _, row := range rows {
		loss += float64(s.w.Loss(&s.xs[row], &s.targets[row]))
	}
	return loss
}

func (s *shards[M, W, X, Y, T]) sumGradient(part *shard[W, X, Y], rows []int) (loss float64) {
	// Scratch is made on first use: small batches never touch most shards.
	if part.sum == nil {
		size := min(tileRows, len(s.setup.Train))
		part.sum, part.xs, part.targets = new(W), make([]X, size), make([]Y, size)
	}
	if part.tile == nil && len(rows) > tileRows {
		part.tile = new(W)
	}
	for g := part.sum; len(rows) > 0; g = part.tile {
		tile := rows[:min(tileRows, len(rows))]
		rows = rows[len(tile):]
		loss += float64(s.w.GradientBatch(g, gather(part.xs, s.xs, tile), gather(part.targets, s.targets, tile)))
		if g != part.sum {
			add(M(part.sum).Trainable(), M(g).Trainable())
		}
	}
	return loss
}

func add[T Float](sum, part []T) {
	part = part[:len(sum)]
	for i := range sum {
		sum[i] += part[i]
	}
}
