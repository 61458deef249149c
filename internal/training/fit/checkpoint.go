package fit

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"math"
)

// Checkpoints keeps the state of a run of Adam or SGD from one process to the next.
// A run names itself by a fingerprint, which is costly, and so is given as a function.
type Checkpoints interface {
	// Load gives the state that a run of the same fingerprint has saved, or nil.
	Load(fingerprint func() []byte) []byte
	// Due is asked after each epoch whether to save.
	Due() bool
	Save(fingerprint, state []byte)
}

// progress is all of a run that its epochs change.
type progress struct {
	Params, Best                        *[]float64
	BestScore, LastLoss, LeastObjective *float64
	Result                              *Result
	History                             *[]Progress
	Rate                                *float64
	Latest, Mean                        *[]float64 // of an average
	Engine                              []byte
}

// progress points into r and m. It is nil for a method that keeps no checkpoint.
func (r *run) progress(m method) *progress {
	p := &progress{
		Params: &r.params, Best: &r.best, BestScore: &r.bestScore, LastLoss: &r.lastLoss, LeastObjective: &r.leastObjective,
		Result: &r.result, History: &r.history,
	}
	if a, ok := m.(*averaged); ok {
		p.Latest, p.Mean, m = &a.latest, &a.mean, a.steps
	}
	steps, ok := m.(*firstOrder)
	if !ok || r.Checkpoints == nil {
		return nil
	}
	p.Rate = &steps.rate
	return p
}

// fingerprint covers all that decides the steps, but for the network and its rows, of which it has only the starting loss.
// It is no gob, whose bytes depend on the types that a process has met before.
func (r *run) fingerprint() []byte {
	hash, options, problem := sha256.New(), r.Options, r.Problem
	options.Progress, options.Checkpoints, problem.Weights, problem.Free = nil, nil, nil, nil
	out := bufio.NewWriter(hash)
	fmt.Fprint(out, options, problem, r.startLoss, len(r.Weights))
	for _, w := range r.Weights { // which are too many to print
		_, _ = out.Write(binary.LittleEndian.AppendUint64(out.AvailableBuffer(), math.Float64bits(w)))
	}
	for _, i := range r.Free {
		_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(i)))
	}
	_ = out.Flush() // a hash takes everything
	return hash.Sum(nil)
}

// resume goes on from a checkpoint, if there is one.
func (r *run) resume(m method) error {
	p := r.progress(m)
	if p == nil {
		return nil
	}
	state := r.Checkpoints.Load(r.fingerprint)
	if state == nil {
		return nil
	}
	r.result, r.bestScore, r.lastLoss, r.leastObjective = Result{}, 0, 0, 0 // gob leaves out what is zero
	if err := gob.NewDecoder(bytes.NewReader(state)).Decode(p); err != nil {
		return fmt.Errorf("reading the checkpoint: %w", err)
	}
	if r.Progress != nil {
		for _, then := range r.history {
			r.Progress(then)
		}
	}
	if err := r.engine.Restore(p.Engine); err != nil {
		return err
	}
	return r.engine.SetParams(r.params)
}

// checkpoint notes an epoch that is not the last.
func (r *run) checkpoint(m method, now Progress) (err error) {
	if r.Checkpoints == nil || r.monotone() {
		return nil
	}
	r.history = append(r.history, now)
	if !r.Checkpoints.Due() {
		return nil
	}
	p := r.progress(m)
	p.Engine, err = r.engine.Memory()
	if err != nil {
		return err
	}
	var state bytes.Buffer
	if err := gob.NewEncoder(&state).Encode(p); err != nil {
		return err
	}
	r.Checkpoints.Save(r.fingerprint(), state.Bytes())
	return nil
}
