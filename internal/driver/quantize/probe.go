package quantize

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/gob"
	"fmt"
	"math"
	"slices"
	"text/template"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

//go:embed main.go.tmpl
var mainSource string

var mainTemplate = template.Must(template.New("main").Parse(mainSource))

// switchSuffix follows the name of a matrix in that of its switch.
const switchSuffix = desc.ScaleSuffix // which is known to be free

// probe is a running network in which each matrix can be switched to 8 bits, so that one build serves all trials.
// It computes in floats what the integers will give.
type probe struct {
	*worker.Program
	requests *gob.Encoder
	replies  *gob.Decoder

	sample   *sample
	weights  session.Weights
	matrices []matrix
	states   map[string]state
	floats   [][]float64 // the outputs for each row, with none on
}

// state is how a matrix is rounded at present.
type state struct{ on, reduced bool }

// request sets a tensor, or runs the network on some rows.
type request struct {
	Tensor string
	Values []float64
	Rows   []input
}

type input struct {
	X       []float64
	Restart bool
	IDs     [2][]int32
}

func startProbe(ctx context.Context, s *sample, weights session.Weights, matrices []matrix) (*probe, error) {
	files, err := probeSource(*s.network, matrices)
	if err != nil {
		return nil, err
	}
	program, err := worker.Launch(ctx, files)
	if err != nil {
		return nil, err
	}
	p := &probe{program, gob.NewEncoder(program), gob.NewDecoder(program), s, weights, matrices, map[string]state{}, nil}
	if err := p.runFloats(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// probeSource adds the switches to the nodes of d.
func probeSource(d desc.Description, matrices []matrix) (map[string][]byte, error) {
	for _, m := range matrices {
		t, toggle := m.Tensor, desc.Tensor{Node: m.Node, Param: m.Param + switchSuffix, Shape: []int{1}, Frozen: true}
		t.Type = ""
		if m.multiplies {
			t.DynamicIf = toggle.Name()
		}
		m.replace(&d, t, toggle)
	}
	var main bytes.Buffer
	err := mainTemplate.Execute(&main, map[string]any{"Module": worker.Module, "Scalar": d.Precision, "Text": d.Text != nil, "State": d.HasState()})
	if err != nil {
		return nil, err
	}
	d.Package, d.Weights, d.Window = "", "", 0
	d.Text, d.Labels, d.Columns, d.Train.Target = nil, nil, nil, nil
	d.Generate, d.Backends = []desc.Product{desc.GenForward}, worker.Backends()
	model, err := generate.Files(&d, nil, "model")
	files := map[string][]byte{"main.go": main.Bytes()}
	for name, data := range model {
		files["model/"+name] = data
	}
	return files, err
}

func (p *probe) runFloats() (err error) {
	for name, values := range p.weights {
		if err := p.requests.Encode(request{Tensor: name, Values: values}); err != nil {
			return err
		}
	}
	p.floats, err = p.run(len(p.sample.rows))
	for i, y := range p.floats {
		if slices.ContainsFunc(y, math.IsNaN) {
			return diag.Errorf(p.sample.path, p.sample.rows[i].Line, "the network gives NaN for this row; look for a value that is huge, or outside a formula's domain")
		}
	}
	return err
}

// try measures what the first rows lose with some matrices in 8 bits, and the others in floats.
func (p *probe) try(quantized []matrix, rows int) (*Loss, error) {
	for _, m := range p.matrices {
		i := slices.IndexFunc(quantized, func(q matrix) bool { return q.Name() == m.Name() })
		m.reduced = i >= 0 && quantized[i].reduced
		if err := p.turn(m, i >= 0); err != nil {
			return nil, err
		}
	}
	outputs, err := p.run(rows)
	if err != nil {
		return nil, err
	}
	return p.sample.compare(p.floats[:rows], outputs), nil
}

func (p *probe) turn(m matrix, on bool) error {
	wanted := state{on, m.reduced}
	if p.states[m.Name()] == wanted {
		return nil
	}
	p.states[m.Name()] = wanted
	values, toggle := p.weights[m.Name()], 0.0
	if on {
		values, toggle = m.rounded(values, p.sample.network.Precision), 1
	}
	if err := p.requests.Encode(request{Tensor: m.Name(), Values: values}); err != nil {
		return err
	}
	return p.requests.Encode(request{Tensor: m.Name() + switchSuffix, Values: []float64{toggle}})
}

// run gives the outputs for the first rows.
func (p *probe) run(rows int) (outputs [][]float64, err error) {
	var r request
	for _, row := range p.sample.rows[:rows] {
		r.Rows = append(r.Rows, input{row.X, row.Restart, row.ids})
	}
	if err = p.requests.Encode(r); err == nil {
		err = p.replies.Decode(&outputs)
	}
	if err != nil {
		return nil, fmt.Errorf("running the network: %w", err)
	}
	return outputs, nil
}
