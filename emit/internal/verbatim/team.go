package verbatim

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// nnPatience is how long a goroutine looks for news before it sleeps. Waking it takes longer than many a stage.
	nnPatience = 200 * time.Microsecond
	// nnStall is the least wait for a round which shows that its worker has lost its processor.
	nnStall = time.Millisecond
	// nnRest is how many times as long as it has waited in such a stall the caller then works alone.
	nnRest = 16
)

// nnCrew runs the rounds of a call on its caller and some workers. The caller deals out each stage, and never
// waits for a worker to turn up: whoever is done with their own share takes from the others.
type nnCrew struct {
	members []nnMember // the caller is the first
	workers sync.WaitGroup
	closed  atomic.Bool

	busy       sync.Mutex // held by the caller; it guards what follows, which workers read while they hold a round
	call       nnCall
	scratch    *nnScratch
	firstTask  int
	aloneUntil time.Time

	_          [64]byte
	unfinished atomic.Int64 // rounds of the stage
	fault      atomic.Pointer[any]
}

// nnMember has cache lines to itself.
type nnMember struct {
	share  atomic.Uint64 // the rounds left of those dealt to it: the first in the low half, the end in the high
	asleep atomic.Bool
	bell   chan struct{}
	own    *nnOwn
	_      [128]byte
}

func (c *nnCrew) start(threads int) {
	if most := runtime.GOMAXPROCS(0); threads <= 0 || threads > most {
		threads = most
	}
	c.members = make([]nnMember, threads)
	for i := range c.members {
		c.members[i].bell = make(chan struct{}, 1)
	}
	for i := 1; i < threads; i++ {
		c.members[i].own = new(nnOwn)
		c.workers.Add(1)
		go c.serve(i)
	}
}

// stop waits for a call that is under way, and then for the workers to end.
func (c *nnCrew) stop() {
	c.busy.Lock()
	defer c.busy.Unlock()
	c.closed.Store(true)
	for i := range c.members {
		c.members[i].wake()
	}
	c.workers.Wait()
}

// run leaves a call to its own goroutine if the crew is busy or closed.
func (c *nnCrew) run(call nnCall) {
	if len(c.members) < 2 || c.closed.Load() || !c.busy.TryLock() {
		nnRunAlone(call)
		return
	}
	defer c.busy.Unlock()
	room := nnRooms.get()
	defer nnRooms.put(room)
	c.call, c.scratch, c.members[0].own = call, &room.scratch, &room.own
	defer func() { c.call, c.scratch, c.members[0].own = nnCall{}, nil, nil }()
	for stage := range len(nnStages) - 1 {
		c.runStage(nnStages[stage], nnStages[stage+1])
		if c.fault.Load() != nil {
			panic(*c.fault.Swap(nil))
		}
	}
}

func (c *nnCrew) runStage(firstTask, endTask int) {
	rounds := 0
	for _, n := range c.call.rounds[firstTask:endTask] {
		rounds += n
	}
	c.firstTask = firstTask
	began := time.Now()
	if rounds < 2 || began.Before(c.aloneUntil) {
		for round := range rounds {
			c.runRound(c.members[0].own, round)
		}
		return
	}
	c.deal(rounds)
	c.work(0)
	isDone := func() bool { return c.unfinished.Load() == 0 }
	if isDone() {
		return
	}
	worked := time.Since(began)
	c.members[0].await(isDone)
	if waited := time.Since(began) - worked; waited > nnStall+worked/2 {
		c.aloneUntil = time.Now().Add(nnRest * waited)
	}
}

// deal gives each member neighbouring rounds, so that it is likely to find the last stage's results in its own cache.
func (c *nnCrew) deal(rounds int) {
	c.unfinished.Store(int64(rounds))
	count := uint64(min(len(c.members), rounds))
	for i := range count {
		first, end := i*uint64(rounds)/count, (i+1)*uint64(rounds)/count
		c.members[i].share.Store(end<<32 | first)
	}
	for i := uint64(1); i < count; i++ {
		c.members[i].wake()
	}
}

func (c *nnCrew) serve(member int) {
	defer c.workers.Done()
	debug.SetPanicOnFault(true) // the caller decides what becomes of it
	m := &c.members[member]
	for !c.closed.Load() {
		m.await(func() bool { return m.hasRounds() || c.closed.Load() })
		c.work(member)
	}
}

// work takes rounds until there are none: the member's own from the front, and then the others' from the back.
func (c *nnCrew) work(member int) {
	var done int64
	for i := range c.members {
		for from := &c.members[(member+i)%len(c.members)]; ; done++ {
			round, ok := from.take(i == 0)
			if !ok {
				break
			}
			c.runRound(c.members[member].own, round)
		}
	}
	if done > 0 && c.unfinished.Add(-done) == 0 {
		c.members[0].wake()
	}
}

// runRound counts the rounds of the stage through all its tasks. It keeps a panic for the caller.
func (c *nnCrew) runRound(own *nnOwn, round int) {
	defer func() {
		if fault := recover(); fault != nil {
			kept := fault // only this is on the heap
			c.fault.CompareAndSwap(nil, &kept)
		}
	}()
	task := c.firstTask
	for ; round >= c.call.rounds[task]; task++ {
		round -= c.call.rounds[task]
	}
	c.call.run(c.scratch, own, task, round)
}

func (m *nnMember) hasRounds() bool {
	share := m.share.Load()
	return uint32(share) < uint32(share>>32)
}

func (m *nnMember) take(fromFront bool) (round int, ok bool) {
	for {
		share := m.share.Load()
		switch first, end := uint32(share), uint32(share>>32); {
		case first == end:
			return 0, false
		case fromFront && m.share.CompareAndSwap(share, share+1):
			return int(first), true
		case !fromFront && m.share.CompareAndSwap(share, share-1<<32):
			return int(end - 1), true
		}
	}
}

// await returns once there is news. Whoever makes that must then call wake.
func (m *nnMember) await(hasNews func() bool) {
	const looksPerGlance = 256 // at the clock
	for began := time.Now(); time.Since(began) < nnPatience; {
		for range looksPerGlance {
			if hasNews() {
				return
			}
		}
	}
	for {
		m.asleep.Store(true)
		if hasNews() && m.asleep.CompareAndSwap(true, false) {
			return
		}
		<-m.bell
		if hasNews() {
			return
		}
	}
}

func (m *nnMember) wake() {
	if m.asleep.Load() && m.asleep.CompareAndSwap(true, false) {
		m.bell <- struct{}{}
	}
}
