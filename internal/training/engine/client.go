package engine

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
)

// Client is an engine in another process, which runs Serve. Its methods are those of Local.
type Client struct {
	requests *gob.Encoder
	replies  *gob.Decoder
	hello    greeting
}

var _ Served = (*Client)(nil)

// Dial returns the client of a worker, given the worker's output and input.
func Dial(replies io.Reader, requests io.Writer) (*Client, error) {
	c := &Client{requests: gob.NewEncoder(requests), replies: gob.NewDecoder(replies)}
	if err := c.replies.Decode(&c.hello); err != nil {
		return nil, stopped(err)
	}
	return c, nil
}

func stopped(err error) error {
	return fmt.Errorf("the program that runs the network has stopped: %w", err)
}

// call makes a request, and decodes the reply's values into fill if that is not nil.
func (c *Client) call(q request, fill []float64) (reply, error) {
	q.Length = len(fill)
	r := reply{Values: fill}
	err := c.requests.Encode(&q)
	if err == nil {
		err = c.replies.Decode(&r)
	}
	if err != nil {
		return r, stopped(err)
	}
	if r.Error != "" {
		return r, errors.New(r.Error)
	}
	return r, nil
}

func (c *Client) do(q request, fill []float64) error {
	_, err := c.call(q, fill)
	return err
}

// Tensors is the Tensors of the worker's package.
func (c *Client) Tensors() []Tensor { return c.hello.Tensors }

// Traits implements Engine.
func (c *Client) Traits() Traits { return c.hello.Traits }

// New returns the starting weights that the worker's package draws from a seed.
func (c *Client) New(seed uint64) ([]float64, error) {
	r, err := c.call(request{Method: callNew, Seed: seed}, nil)
	return r.Values, err
}

// Inputs implements Served.
func (c *Client) Inputs(rows []int) ([]float64, error) {
	r, err := c.call(request{Method: callInputs, Rows: rows}, nil)
	return r.Values, err
}

// Slopes implements Served.
func (c *Client) Slopes(j, xs []float64) error {
	return c.do(request{Method: callSlopes, Values: xs}, j)
}

// Uses is that of Excerpting, and nil for any other engine.
func (c *Client) Uses(rows []int) (map[string][]int32, error) {
	r, err := c.call(request{Method: callUses, Rows: rows}, nil)
	return r.Uses, err
}

// Reserve implements Served.
func (c *Client) Reserve(rows int) error { return c.do(request{Method: callReserve, Count: rows}, nil) }

// Predict implements Served.
func (c *Client) Predict(rows []int) ([]float64, error) {
	r, err := c.call(request{Method: callPredict, Rows: rows}, nil)
	return r.Values, err
}

// AddRows implements Served.
func (c *Client) AddRows(xs, targets []float64) error {
	return c.do(request{Method: callAddRows, Values: xs, Targets: targets}, nil)
}

// Rewind implements Served.
func (c *Client) Rewind() error { return c.do(request{Method: callRewind}, nil) }

// Forward implements Served.
func (c *Client) Forward(xs []float64) ([]float64, error) {
	r, err := c.call(request{Method: callForward, Values: xs}, nil)
	return r.Values, err
}

// Shuffled is that of Predictor.
func (c *Client) Shuffled(s Shuffle) ([]float64, error) {
	r, err := c.call(request{Method: callShuffled, Shuffle: s}, nil)
	return r.Values, err
}

// SetWeights implements Engine.
func (c *Client) SetWeights(w []float64) error {
	return c.do(request{Method: callSetWeights, Values: w}, nil)
}

// Begin implements Engine.
func (c *Client) Begin(setup Setup) error { return c.do(request{Method: callBegin, Setup: setup}, nil) }

// Params implements Engine.
func (c *Client) Params(p []float64) error { return c.do(request{Method: callParams}, p) }

// SetParams implements Engine.
func (c *Client) SetParams(p []float64) error {
	return c.do(request{Method: callSetParams, Values: p}, nil)
}

// Descend implements Engine.
func (c *Client) Descend(rate float64) (Descent, error) {
	r, err := c.call(request{Method: callDescend, Rate: rate}, nil)
	return r.Descent, err
}

// Memory implements Engine.
func (c *Client) Memory() ([]byte, error) {
	r, err := c.call(request{Method: callMemory}, nil)
	return r.Memory, err
}

// Restore implements Engine.
func (c *Client) Restore(memory []byte) error {
	return c.do(request{Method: callRestore, Memory: memory}, nil)
}

// Loss implements Engine.
func (c *Client) Loss(part Part) (float64, error) {
	r, err := c.call(request{Method: callLoss, Part: part}, nil)
	return r.Loss, err
}

// Gradient implements Engine.
func (c *Client) Gradient(g []float64) (float64, error) {
	r, err := c.call(request{Method: callGradient}, g)
	return r.Loss, err
}

// Residuals implements Engine.
func (c *Client) Residuals(r []float64) error { return c.do(request{Method: callResiduals}, r) }

// Jacobian implements Engine.
func (c *Client) Jacobian(j []float64, first int) error {
	return c.do(request{Method: callJacobian, Count: first}, j)
}
