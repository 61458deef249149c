// Package quantize stores the large matrices and tables of a trained network in 8 bits.
package quantize

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Options say what may be lost. All may be left out.
type Options struct {
	Data     string       // a table, or lines of text for a network with [text]
	MaxError *float64     // with Data, the greatest [Loss.Error]; nil for the default
	Floats   []string     // nodes that stay as they are
	Reduce   *bool        // whether products get weights within ±64; nil if Data is to decide
	Progress func(string) // tells what is being done
}

// Result is a network with some tensors in 8 bits.
type Result struct {
	Quantized []desc.Tensor // as they were
	Spared    []Spared      // the one that would lose most is first
	Reduced   bool          // the weights of products are within ±64
	Loss      *Loss         // nil without data
	Notes     []string

	source    *desc.Description
	chosen    []matrix
	weights   session.Weights
	tokenizer []byte
}

// Spared is a tensor that stays in floats because of what it would lose.
type Spared struct {
	desc.Tensor
	Error float64 // with it alone in 8 bits
}

// Run chooses which of d's tensors to store in 8 bits.
func Run(ctx context.Context, d *desc.Description, o Options) (*Result, error) {
	for _, name := range o.Floats {
		if d.Node(name) == nil {
			return nil, fmt.Errorf("%s: there is no node %s to keep in floats; name one that stands as [node.NAME]", d.Path, diag.Quote(name))
		}
	}
	weights, err := session.ReadWeights(d)
	if err != nil {
		return nil, err
	}
	r := &Result{source: d, weights: weights}
	r.tokenizer, err = generate.ReadTokenizer(d)
	if err != nil {
		return nil, err
	}
	r.chosen = slices.DeleteFunc(matricesOf(d), func(m matrix) bool {
		return slices.Contains(o.Floats, m.Node) || areWhole(weights[m.Name()])
	})
	if len(r.chosen) == 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: it has no matrix or table in floats of %d weights or more, so nothing changes", d.Path, leastWeights))
	}
	if o.Reduce != nil && *o.Reduce {
		r.chosen = reduce(r.chosen)
	}
	if o.Data != "" {
		if err := r.measure(ctx, o); err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
	for _, m := range r.chosen {
		r.Quantized, r.Reduced = append(r.Quantized, m.Tensor), r.Reduced || m.reduced
	}
	return r, nil
}

// measure finds what is lost on the data, and takes the fastest choice that loses little enough.
func (r *Result) measure(ctx context.Context, o Options) error {
	show := func(string) {}
	if o.Progress != nil {
		show = o.Progress
	}
	s, err := readSample(ctx, r.source, o.Data)
	if err != nil {
		return err
	}
	r.Notes = append(r.Notes, s.notes...)
	show("compiling the network")
	p, err := startProbe(ctx, s, r.weights, r.chosen)
	if err != nil {
		return err
	}
	defer p.Close()

	limit := defaultMaxError(r.source)
	if o.MaxError != nil {
		limit = *o.MaxError
	}
	show("comparing 8 bits with floats")
	choices := [][]matrix{r.chosen}
	if o.Reduce == nil {
		choices = [][]matrix{reduce(r.chosen), r.chosen}
	}
	for _, chosen := range choices {
		r.chosen = chosen
		r.Loss, err = p.try(chosen, len(s.rows))
		if err != nil || r.Loss.Error <= limit {
			return err
		}
	}
	return r.spare(p, limit, show)
}

// spare keeps in floats the fewest of the worst matrices that leave an error within the limit.
func (r *Result) spare(p *probe, limit float64, show func(string)) (err error) {
	s, alone := p.sample, map[string]float64{}
	for i, m := range r.chosen {
		show(fmt.Sprintf("trying %s alone, %d of %d", m.Name(), i+1, len(r.chosen)))
		loss, err := p.try([]matrix{m}, s.few())
		if err != nil {
			return err
		}
		alone[m.Name()] = loss.Error
	}
	slices.SortStableFunc(r.chosen, func(a, b matrix) int { return cmp.Compare(alone[b.Name()], alone[a.Name()]) })

	tooFew, enough := 0, len(r.chosen)
	for enough-tooFew > 1 {
		middle := (tooFew + enough) / 2
		show(fmt.Sprintf("trying %s in floats", table.Count(middle, "tensor")))
		switch loss, err := p.try(r.chosen[middle:], len(s.rows)); {
		case err != nil:
			return err
		case loss.Error <= limit:
			enough = middle
		default:
			tooFew = middle
		}
	}
	for _, m := range r.chosen[:enough] {
		r.Spared = append(r.Spared, Spared{m.Tensor, alone[m.Name()]})
	}
	r.chosen = r.chosen[enough:]
	if len(r.chosen) == 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: every tensor would lose more than %.3g%%, so nothing changes; raise --max-error to allow more", r.source.Path, 100*limit))
	}
	r.Loss, err = p.try(r.chosen, len(s.rows))
	return err
}

// Write saves the network, with its tokenizer if it has one: all files, or none.
func (r *Result) Write(to seal.Network) error {
	d, err := reread(r.source)
	if err != nil {
		return err
	}
	weights := maps.Clone(r.weights)
	for _, m := range r.chosen {
		m.replace(d, m.stored())
		weights[m.Name()], weights[m.Name()+desc.ScaleSuffix] = m.round(r.weights[m.Name()], d.Precision)
	}
	if d.Text != nil {
		to.TokenizerPath, to.Tokenizer = TokenizerBeside(to.Path), r.tokenizer
		d.Text.Tokenizer = filepath.Base(to.TokenizerPath)
	}
	d, err = session.Rewrite(d, to.Path)
	if err != nil {
		return err
	}
	to.Source = append([]byte("# Quantised from "+strconv.Quote(filepath.Base(r.source.Path))+".\n\n"), d.Source...)
	to.Weights, err = weightfile.Derive(to.Weights.Path, session.WeightsPath(r.source), d, weights)
	if err != nil {
		return err
	}
	return to.Write()
}

// TokenizerBeside is NET.tokenizer.json for NET.toml.
func TokenizerBeside(description string) string {
	return strings.TrimSuffix(description, filepath.Ext(description)) + ".tokenizer.json"
}

// reread gives a copy of d whose nodes may be changed.
func reread(d *desc.Description) (*desc.Description, error) { return desc.Parse(d.Path, d.Source) }
