// Package texts runs a network with [text] for the commands. It compiles the very package that gen writes into a
// program, as package worker does for tables, so that the commands and a user's code cannot differ.
package texts

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/gob"
	"fmt"
	"text/template"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

//go:embed main.go.tmpl
var mainSource string

var mainTemplate = template.Must(template.New("main").Parse(mainSource))

// Program is a compiled network with its weights and its tokenizer.
type Program struct{ path string }

// Answer is what a network gives for a row.
type Answer struct {
	Values   []float64 // an embedding, a score, or the probability of Label
	Label    string
	Entities []Entity
}

// Entity is that of a generated package.
type Entity struct {
	Label      string
	Start, End int
	Score      float32
}

// Timing is how long a function takes for one text, on average.
type Timing struct {
	Name        string  `json:"name"`
	Nanoseconds float64 `json:"nanoseconds"`
}

// Reply is what a Program says of some rows.
type Reply struct {
	Answers   []Answer
	Truncated int
	Backend   string

	// These are only of use if the rows were timed.
	Tokens    int // 0 for the tasks that do not read what Tokenize gives
	Functions []Timing
}

// Compile builds the program of a description, with the row-major weights of each tensor.
func Compile(ctx context.Context, d *desc.Description, trained map[string][]float64) (*Program, error) {
	if trained == nil {
		return nil, diag.Errorf(d.Path, d.Line("weights"), "the functions on text need trained weights; name their file in the key weights")
	}
	bare := *d
	bare.Generate, bare.Backends = []desc.Product{desc.GenForward}, worker.Backends()
	model, err := generate.TextFiles(&bare, trained, "model")
	if err != nil {
		return nil, err
	}
	var main bytes.Buffer
	if err := mainTemplate.Execute(&main, map[string]any{"Module": worker.Module, "Task": d.Text.Task}); err != nil {
		return nil, err
	}
	files := map[string][]byte{"main.go": main.Bytes()}
	for name, data := range model {
		files["model/"+name] = data
	}
	path, err := worker.Build(ctx, files)
	return &Program{path}, err
}

// Answer runs the network on some rows.
func (p *Program) Answer(ctx context.Context, rows []table.TextRow) (*Reply, error) {
	return p.run(ctx, rows, false)
}

// Time runs each function on some rows, several times over.
func (p *Program) Time(ctx context.Context, rows []table.TextRow) (*Reply, error) {
	return p.run(ctx, rows, true)
}

func (p *Program) run(ctx context.Context, rows []table.TextRow, timed bool) (*Reply, error) {
	request := struct {
		Firsts, Seconds []string
		Timed           bool
	}{Timed: timed}
	for _, row := range rows {
		request.Firsts, request.Seconds = append(request.Firsts, row.Texts[0]), append(request.Seconds, row.Texts[1])
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(request); err != nil {
		return nil, err
	}
	output, err := worker.Execute(ctx, p.path, input.Bytes())
	if err != nil {
		return nil, fmt.Errorf("running the network: %w", err)
	}
	reply := &Reply{}
	return reply, gob.NewDecoder(bytes.NewReader(output)).Decode(reply)
}
