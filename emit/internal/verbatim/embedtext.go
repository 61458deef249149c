package verbatim

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Embed sets v to the embedding of a text, and reports whether it has left out the end of one with more than [MaxTokens].
func Embed(v *Embedding, text string) (truncated bool) {
	return Prompt(nnPrompt).Embed(v, text)
}

// EmbedBatch sets each of vs to what [Embed] gives for the same place of texts, but for last bits, and counts the texts
// that it has cut short. It works on up to GOMAXPROCS cores. It panics if the lengths differ.
func EmbedBatch(vs []Embedding, texts []string) (truncated int) {
	return Prompt(nnPrompt).EmbedBatch(vs, texts)
}

// A Prompt stands before each text, for a model that has learnt to tell queries from passages by one.
type Prompt string

// Embed is the function [Embed] with p in place of the description's own prompt.
func (p Prompt) Embed(v *Embedding, text string) (truncated bool) {
	room := nnTextRooms.get()
	defer nnTextRooms.put(room)
	ids, types, truncated := room.encode(string(p), text)
	*v = Embedding(room.predict(len(v), ids, types))
	return truncated
}

// EmbedBatch is the function [EmbedBatch] with p in place of the description's own prompt.
func (p Prompt) EmbedBatch(vs []Embedding, texts []string) (truncated int) {
	if len(vs) != len(texts) {
		panic(fmt.Sprintf("EmbedBatch: vs has %d rows, and texts has %d", len(vs), len(texts)))
	}
	job := nnEmbedJobs.get()
	defer nnEmbedJobs.put(job)
	return job.run(string(p), vs, texts)
}

// nnEmbedJob is one call of EmbedBatch. Its workers take texts in turn, so that none is idle while others have long ones.
type nnEmbedJob struct {
	prompt string
	vs     []Embedding
	texts  []string

	next, truncated atomic.Int64
	workers         []*nnEmbedWorker
	busy            int // so many of them take part
	done            sync.WaitGroup
}

var nnEmbedJobs nnPool[nnEmbedJob]

// nnEmbedWorker gathers texts into a group, which goes through the network together.
type nnEmbedWorker struct {
	nnTextRoom
	ids, types []int32 // of the whole group
	xs         []Input
	ys         []Output
	work       func() // a go statement would allocate for a method
}

// nnGroupTokens is enough rows for a weight to be used many times once it is in the cache.
const nnGroupTokens = 1024

func (j *nnEmbedJob) run(prompt string, vs []Embedding, texts []string) (truncated int) {
	j.prompt, j.vs, j.texts, j.busy = prompt, vs, texts, max(1, min(runtime.GOMAXPROCS(0), len(texts)))
	j.next.Store(0)
	for len(j.workers) < j.busy {
		j.workers = append(j.workers, j.newWorker())
	}
	j.done.Add(j.busy)
	for _, w := range j.workers[1:j.busy] {
		go w.work()
	}
	j.workers[0].work()
	j.done.Wait()
	j.prompt, j.vs, j.texts = "", nil, nil
	return int(j.truncated.Swap(0))
}

func (j *nnEmbedJob) newWorker() *nnEmbedWorker {
	const room = nnGroupTokens + MaxTokens
	w := &nnEmbedWorker{ids: make([]int32, 0, room), types: make([]int32, 0, room)}
	w.work = func() {
		defer j.done.Done()
		for int(j.next.Load()) < len(j.texts) {
			j.gather(w)
			if err := PredictBatch(w.ys, w.xs); err != nil {
				panic(err) // as in nnTextRoom.predict
			}
			clear(w.ys) // they point into the caller's memory
		}
	}
	return w
}

// gather gives w a group of at most its share of the texts that are left.
func (j *nnEmbedJob) gather(w *nnEmbedWorker) {
	w.ids, w.types, w.xs, w.ys = w.ids[:0], w.types[:0], w.xs[:0], w.ys[:0]
	share := (len(j.texts)-int(j.next.Load()))/j.busy + 1
	for len(w.xs) < share && len(w.ids) < nnGroupTokens {
		i := int(j.next.Add(1)) - 1
		if i >= len(j.texts) {
			return
		}
		ids, types, truncated := w.encode(j.prompt, j.texts[i])
		if truncated {
			j.truncated.Add(1)
		}
		if len(ids) == 0 {
			j.vs[i] = Embedding{}
			continue
		}
		first := len(w.ids)
		w.ids, w.types = append(w.ids, ids...), append(w.types, types...)
		y, x := nnTextRow(j.vs[i][:], w.ids[first:], w.types[first:])
		w.ys, w.xs = append(w.ys, y), append(w.xs, x)
	}
}
