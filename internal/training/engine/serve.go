package engine

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"unsafe"
)

// Served is an Engine that takes its rows, and gives its outputs, as plain numbers.
type Served interface {
	Engine
	Predicting
	Reserve(rows int) error
	AddRows(xs, targets []float64) error
	Inputs(rows []int) ([]float64, error)
	Predict(rows []int) ([]float64, error)
	Slopes(j, xs []float64) error
}

// method is what a request asks for.
type method int

const (
	callNew method = iota
	callReserve
	callAddRows
	callInputs
	callRewind
	callForward
	callShuffled
	callPredict
	callSlopes
	callUses
	callSetWeights
	callBegin
	callParams
	callSetParams
	callDescend
	callMemory
	callRestore
	callLoss
	callGradient
	callResiduals
	callJacobian
)

// greeting is what a server says first.
type greeting struct {
	Traits  Traits
	Tensors []Tensor
}

// request holds the arguments of any method. Length is that of the slice which the method fills.
type request struct {
	Method          method
	Values, Targets numbers
	Length          int
	Rows            []int
	Count           int
	Seed            uint64
	Setup           Setup
	Rate            float64
	Part            Part
	Shuffle         Shuffle
	Memory          []byte
}

// reply holds the results of any method.
type reply struct {
	Values  numbers
	Descent Descent
	Loss    float64
	Memory  []byte
	Uses    map[string][]int32
	Error   string
}

// numbers travel as they lie in memory, which both ends share. That is many times faster than gob's own form.
type numbers []float64

// GobEncode implements gob.GobEncoder.
func (n numbers) GobEncode() ([]byte, error) {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(n))), 8*len(n)), nil
}

// GobDecode implements gob.GobDecoder. It reuses n if that is long enough.
func (n *numbers) GobDecode(data []byte) error {
	*n = slices.Grow((*n)[:0], len(data)/8)[:len(data)/8]
	memory, err := n.GobEncode()
	copy(memory, data)
	return err
}

// tensorType is the Tensor of any generated package.
type tensorType interface {
	~struct {
		Name           string
		Shape, Strides []int
		Offset         int
		Frozen, Sparse bool
	}
}

// Serve answers a Client's requests until they end. tensors and fresh are the Tensors and the New of e's package.
// Only an e that is Served can be trained.
func Serve[T Float, W any, N tensorType](e Predicting, tensors []N, fresh func(seed uint64) *W, requests io.Reader, replies io.Writer) error {
	in, out := gob.NewDecoder(requests), gob.NewEncoder(replies)
	hello := greeting{Traits: e.Traits()}
	for _, t := range tensors {
		hello.Tensors = append(hello.Tensors, Tensor(t))
	}
	if err := out.Encode(&hello); err != nil {
		return err
	}
	draw := func(seed uint64) []float64 { return widen[T](unsafe.Slice(fresh(seed), 1)) }
	for {
		var q request
		if err := in.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r, err := answer(e, draw, &q)
		if err != nil {
			r = reply{Error: err.Error()}
		}
		if err := out.Encode(&r); err != nil {
			return err
		}
	}
}

func answer(e Predicting, draw func(seed uint64) []float64, q *request) (r reply, err error) {
	rows, shuffles := e.(shuffler)
	switch served, trains := e.(Served); {
	case q.Method == callNew:
		r.Values = draw(q.Seed)
	case q.Method == callSetWeights:
		err = e.SetWeights(q.Values)
	case q.Method == callRewind:
		err = e.Rewind()
	case q.Method == callForward:
		r.Values, err = e.Forward(q.Values)
	case q.Method == callAddRows && shuffles:
		err = rows.AddRows(q.Values, q.Targets)
	case q.Method == callShuffled && shuffles:
		r.Values, err = rows.Shuffled(q.Shuffle)
	case trains:
		return answerTrainer(served, q)
	default:
		err = errOnlyPredicts
	}
	return r, err
}

func answerTrainer(e Served, q *request) (r reply, err error) {
	r.Values = make([]float64, q.Length)
	switch q.Method {
	case callReserve:
		err = e.Reserve(q.Count)
	case callAddRows:
		err = e.AddRows(q.Values, q.Targets)
	case callInputs:
		r.Values, err = e.Inputs(q.Rows)
	case callPredict:
		r.Values, err = e.Predict(q.Rows)
	case callSlopes:
		err = e.Slopes(r.Values, q.Values)
	case callUses:
		if counter, ok := e.(interface {
			Uses(rows []int) map[string][]int32
		}); ok {
			r.Uses = counter.Uses(q.Rows)
		}
	case callBegin:
		err = e.Begin(q.Setup)
	case callParams:
		err = e.Params(r.Values)
	case callSetParams:
		err = e.SetParams(q.Values)
	case callDescend:
		r.Descent, err = e.Descend(q.Rate)
	case callMemory:
		r.Memory, err = e.Memory()
	case callRestore:
		err = e.Restore(q.Memory)
	case callLoss:
		r.Loss, err = e.Loss(q.Part)
	case callGradient:
		r.Loss, err = e.Gradient(r.Values)
	case callResiduals:
		err = e.Residuals(r.Values)
	case callJacobian:
		err = e.Jacobian(r.Values, q.Count)
	default:
		err = fmt.Errorf("unknown method %d", q.Method)
	}
	return r, err
}
