package engine

import (
	"math"
	"slices"
	"time"
)

// Lookup is a large table of which a row of data reads only the rows that its ids name.
type Lookup struct {
	Tensor string
	Places []int // of the ids in the input
}

// Excerpting is an engine whose steps cost what their rows cost, however large its tables. It takes them on an excerpt:
// the same network with tables that just hold a batch's rows, and with their numbers there as further inputs.
// A row of a table, and its running means, stand still while it is not used.
type Excerpting[T Float] struct {
	inProcess[T]
	excerpt inProcess[T]
	tables  []*table
	others  [][2]int // where each other weight lies in the whole network, and in the excerpt
	room    int      // for so many rows of data
	batch   []int    // 0, 1, 2, …
	active  bool
}

// inProcess is an engine that can show its arrays.
type inProcess[T Float] interface {
	Served
	arrays() arrays[T]
	resize(rows int)
}

// arrays is a store without its types.
type arrays[T Float] struct {
	w, xs, targets  []T
	inputs, outputs int
	*descent[T]
	gradient func(rows []int) (float64, []T) // for a step
}

// table is a Lookup in both networks.
type table struct {
	places         []int
	whole, excerpt Tensor
	uses           []int32   // by id, in all training rows
	slots          []int32   // by id, 1 more than its row in the excerpt, or 0
	ids            []int     // by row of the excerpt
	shares         []float64 // likewise, of its uses that are in this batch
}

// Excerpt joins the engines of a network and of its excerpt for batches of so many rows, given their packages' Tensors.
func Excerpt[T Float, N, M tensorType](whole, excerpt inProcess[T], wholeTensors []N, excerptTensors []M, room int, lookups []Lookup) *Excerpting[T] {
	e, small := &Excerpting[T]{inProcess: whole, excerpt: excerpt, room: room}, map[string]Tensor{}
	for _, t := range excerptTensors {
		small[Tensor(t).Name] = Tensor(t)
	}
	large := map[string]Tensor{}
	for _, t := range wholeTensors {
		large[Tensor(t).Name] = Tensor(t)
	}
	for _, l := range lookups {
		e.tables = append(e.tables, &table{places: l.Places, whole: large[l.Tensor], excerpt: small[l.Tensor], slots: make([]int32, large[l.Tensor].Shape[0])})
		delete(large, l.Tensor)
	}
	for name, t := range large {
		there := small[name].Indices()
		for element, i := range t.Indices() {
			e.others = append(e.others, [2]int{i, there[element]})
		}
	}
	slices.SortFunc(e.others, func(a, b [2]int) int { return a[1] - b[1] })
	for row := range room {
		e.batch = append(e.batch, row)
	}
	excerpt.resize(room)
	return e
}

// idOf is the row of t that an input value names, or -1.
func idOf[T Float](t *table, value T) int {
	if id := math.RoundToEven(float64(value)); id >= 0 && id < float64(len(t.slots)) {
		return int(id)
	}
	return -1
}

// countUses counts the ids of some rows.
func countUses[T Float](t *table, whole arrays[T], rows []int) []int32 {
	uses := make([]int32, len(t.slots))
	for _, row := range rows {
		for _, place := range t.places {
			if id := idOf(t, whole.xs[row*whole.inputs+place]); id >= 0 {
				uses[id]++
			}
		}
	}
	return uses
}

// Uses counts, by table and id, how often some rows of data use each row of a table.
func (e *Excerpting[T]) Uses(rows []int) map[string][]int32 {
	uses := map[string][]int32{}
	for _, t := range e.tables {
		uses[t.whole.Name] = countUses(t, e.arrays(), rows)
	}
	return uses
}

// Begin implements Engine. Bounds and weights for rows have the steps taken on the whole network.
func (e *Excerpting[T]) Begin(setup Setup) error {
	e.active = setup.Rule != NoRule && setup.Batch <= e.room && len(setup.Bounds) == 0 && setup.RowWeights == nil
	if err := e.inProcess.Begin(setup); err != nil || !e.active {
		return err
	}
	whole, small := e.arrays(), setup
	small.Train, small.Held, small.Among, small.Free = e.batch[:setup.Batch], nil, nil, nil
	for _, at := range e.others {
		if whole.learns(at[0]) {
			small.Free = append(small.Free, at[1])
		}
	}
	for _, t := range e.tables {
		t.uses = countUses(t, whole, setup.Train)
		if !t.whole.Frozen {
			small.Free = append(small.Free, t.excerpt.Indices()...)
		}
	}
	slices.Sort(small.Free)
	return e.excerpt.Begin(small)
}

// Descend implements Engine.
func (e *Excerpting[T]) Descend(rate float64) (Descent, error) {
	if !e.active {
		return e.inProcess.Descend(rate)
	}
	whole, small := e.arrays(), e.excerpt.arrays()
	small.steps = whole.steps
	for _, at := range e.others {
		small.fetch(at[1], &whole, at[0])
	}
	epochEnd := false
	for start := time.Now(); !epochEnd && time.Since(start) < moment; {
		var batch []int
		batch, epochEnd = whole.nextBatch()
		whole.loss += e.step(&whole, &small, batch, rate)
	}
	for _, at := range e.others {
		small.putBack(at[1], &whole, at[0])
	}
	whole.steps = small.steps
	return Descent{Loss: whole.loss, EpochEnd: epochEnd}, nil
}

func (e *Excerpting[T]) step(whole, small *arrays[T], batch []int, rate float64) float64 {
	for k, row := range batch {
		x := small.xs[k*small.inputs:]
		slots := x[copy(x, whole.xs[row*whole.inputs:][:whole.inputs]):][:0]
		for _, t := range e.tables {
			for _, place := range t.places {
				slots = append(slots, T(t.admit(idOf(t, x[place]))))
			}
		}
		copy(small.targets[k*small.outputs:], whole.targets[row*whole.outputs:][:whole.outputs])
	}
	for _, t := range e.tables {
		t.each(func(_, i, j int) { small.fetch(j, whole, i) })
	}
	loss, g := small.gradient(e.batch[:len(batch)])
	rows, all := float64(len(batch)), float64(len(whole.Train))
	for _, t := range e.tables {
		if whole.Penalty > 0 && !t.whole.Frozen {
			// A table's row must pay an epoch's penalty in the steps that use it, and Step charges it that of one step.
			by := 2 * whole.Penalty / whole.ErrorShare
			t.each(func(slot, _, j int) { g[j] += T(by*(t.shares[slot]-rows/all)) * small.w[j] })
		}
	}
	small.Step(small.w, g, whole.ErrorShare/rows, 2*whole.Penalty/all, rate)
	for _, t := range e.tables {
		t.each(func(_, i, j int) { small.putBack(j, whole, i) })
		for _, id := range t.ids {
			t.slots[id] = 0
		}
		t.ids, t.shares = t.ids[:0], t.shares[:0]
	}
	return loss
}

// admit gives an id its row in the excerpt. One that the table lacks stays -1.
func (t *table) admit(id int) int {
	if id < 0 {
		return id
	}
	if t.slots[id] == 0 {
		t.ids, t.shares = append(t.ids, id), append(t.shares, 0)
		t.slots[id] = int32(len(t.ids))
	}
	slot := int(t.slots[id] - 1)
	t.shares[slot] += 1 / float64(t.uses[id])
	return slot
}

// each visits the admitted weights, with their places in the whole network and in the excerpt.
func (t *table) each(visit func(slot, i, j int)) {
	for slot, id := range t.ids {
		i, j := t.whole.Offset+id*t.whole.Strides[0], t.excerpt.Offset+slot*t.excerpt.Strides[0]
		for unit := range t.whole.Shape[1] {
			visit(slot, i+unit*t.whole.Strides[1], j+unit*t.excerpt.Strides[1])
		}
	}
}

func (o *Optimizer[T]) learns(i int) bool { return i < len(o.free) && o.free[i] != 0 }

// fetch makes the weight at j, with its running means, that of the whole network at i.
func (a *arrays[T]) fetch(j int, whole *arrays[T], i int) {
	a.w[j] = whole.w[i]
	if whole.learns(i) {
		a.mean[j], a.square[j] = whole.mean[i], whole.square[i]
	}
}

// putBack undoes fetch, for a weight that learns.
func (a *arrays[T]) putBack(j int, whole *arrays[T], i int) {
	if whole.learns(i) {
		whole.w[i], whole.mean[i], whole.square[i] = a.w[j], a.mean[j], a.square[j]
	}
}

func (s *store[W, X, Y, T]) resize(rows int) { s.xs, s.targets = make([]X, rows), make([]Y, rows) }

func (s *store[W, X, Y, T]) arrays() arrays[T] {
	gradient := func(rows []int) (float64, []T) {
		s.stepping = true
		defer func() { s.stepping = false }()
		return s.shards.gradient(rows)
	}
	return arrays[T]{Values[T](s.weights), flat[T](s.xs), flat[T](s.targets), length[T, X](), length[T, Y](), s.descent, gradient}
}
