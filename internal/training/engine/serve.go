package engine

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
)

// method is what a request asks for.
type method int

const (
	callAddRows method = iota
	callReserve
	callForward
	callPredict
	callSetWeights
	callBegin
	callParams
	callSetParams
	callDescend
	callLoss
	callGradient
	callResiduals
	callJacobian
	callOutputs
)

// request holds the arguments of any method. Length is that of the slice which the method fills.
type request struct {
	Method          method
	Values, Targets []float64
	Length          int
	Rows            []int
	Count           int
	Setup           Setup
	Rate            float64
	Part            Part
}

// reply holds the results of any method.
type reply struct {
	Values  []float64
	Descent Descent
	Loss    float64
	Outputs int
	Error   string
}

// Served is an Engine that takes its rows, and gives its outputs, as plain numbers.
type Served interface {
	Engine
	Reserve(rows int) error
	AddRows(xs, targets []float64) error
	Forward(xs []float64) ([]float64, error)
	Predict(rows []int) ([]float64, error)
}

// Serve answers a Client's requests until they end.
func Serve(e Served, requests io.Reader, replies io.Writer) error {
	in, out := gob.NewDecoder(requests), gob.NewEncoder(replies)
	for {
		var q request
		if err := in.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r, err := answer(e, &q)
		if err != nil {
			r = reply{Error: err.Error()}
		}
		if err := out.Encode(&r); err != nil {
			return err
		}
	}
}

func answer(e Served, q *request) (r reply, err error) {
	r.Values = make([]float64, q.Length)
	switch q.Method {
	case callAddRows:
		err = e.AddRows(q.Values, q.Targets)
	case callReserve:
		err = e.Reserve(q.Count)
	case callPredict:
		r.Values, err = e.Predict(q.Rows)
	case callForward:
		r.Values, err = e.Forward(q.Values)
	case callSetWeights:
		err = e.SetWeights(q.Values)
	case callBegin:
		err = e.Begin(q.Setup)
	case callParams:
		err = e.Params(r.Values)
	case callSetParams:
		err = e.SetParams(q.Values)
	case callDescend:
		r.Descent, err = e.Descend(q.Rate)
	case callLoss:
		r.Loss, err = e.Loss(q.Part)
	case callGradient:
		r.Loss, err = e.Gradient(r.Values)
	case callResiduals:
		err = e.Residuals(r.Values)
	case callJacobian:
		err = e.Jacobian(r.Values)
	case callOutputs:
		r.Outputs, err = e.Outputs()
	default:
		err = fmt.Errorf("unknown method %d", q.Method)
	}
	return r, err
}
