package measure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/schedule"
)

// Benchmark is the time of each generated function. Its JSON form is promised to users.
type Benchmark struct {
	Path      string         `json:"path"`
	Precision desc.Precision `json:"precision"`
	Backend   string         `json:"backend"`
	Trained   bool           `json:"trained"` // the weights are those of the weights file
	Functions []*Function    `json:"functions"`
}

// Function is the work and the time of one call.
type Function struct {
	Name        string    `json:"name"`
	Mode        desc.Mode `json:"mode,omitempty"`
	Rows        int       `json:"rows"` // of a batch, a stream or a window
	Operations  int       `json:"operations"`
	Nanoseconds float64   `json:"nanoseconds,omitzero"` // 0 if it is too costly to try
	Samples     int       `json:"samples,omitzero"`     // of the profile
	Nodes       []Node    `json:"nodes,omitempty"`      // the slowest first

	timed, profiled *subject
}

// Node is the part of a call that is spent on one node, derivatives included.
type Node struct {
	Name        string  `json:"name"`
	Operations  int     `json:"operations"`
	Nanoseconds float64 `json:"nanoseconds"`
}

// Elsewhere is the name of the Node that stands for loops, calls and clearing.
const Elsewhere = "(other)"

// Settings say what Bench does.
type Settings struct {
	Only    []string      // the functions to time; nil for all
	Rows    int           // of a batch, unless that many would take too long
	Profile time.Duration // for each function; 0 for none
}

// Bench times each function of d. trained holds the row-major weights of each tensor, or is nil.
func Bench(ctx context.Context, d *desc.Description, trained map[string][]float64, settings Settings) (*Benchmark, error) {
	plan, err := schedule.Build(bare(d, d.Mode, d.Generate), trained)
	if err != nil {
		return nil, err
	}
	b, t := &Benchmark{Path: d.Path, Precision: d.Precision, Trained: trained != nil}, newTimer(d)
	weights := map[bool]string{false: "timed.New(1)", true: "timed.Trained()"}[b.Trained]
	functions, err := choose(plan, settings.Only)
	if err != nil {
		return nil, err
	}
	for _, f := range functions {
		measured := count(plan, f, settings.Rows)
		b.Functions = append(b.Functions, measured)
		if measured.Operations > 10*maxCost || resultBytes(d, f.Product()) > maxResultBytes {
			continue
		}
		measured.timed = t.addCall("timed", weights, f.Signature, measured.Rows)
		if settings.Profile > 0 {
			measured.profiled = t.addCall("profiled", weights, f.Signature, measured.Rows)
			measured.profiled.Profiled = true
		}
	}
	if len(t.Subjects) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to time; generate must list a function that computes, and whose result is under 256 MiB", d.Path)
	}
	if err := t.addPackage(plan, emit.Options{Package: "timed"}); err != nil {
		return nil, err
	}
	plan.Trained, plan.Prediction = nil, nil
	if settings.Profile > 0 { // it borrows the other package's weights
		if err := t.addPackage(plan, emit.Options{Package: "profiled", Profiled: true}); err != nil {
			return nil, err
		}
	}
	b.Backend, err = t.run(ctx, settings.Profile)
	if err != nil {
		return nil, err
	}
	for _, f := range b.Functions {
		if err := f.collect(); err != nil {
			return nil, fmt.Errorf("%s: reading the profile of %s: %w", d.Path, f.Name, err)
		}
	}
	return b, nil
}

// choose lists the functions to time, and takes those that none of them may call out of the plan.
func choose(plan *schedule.Plan, only []string) ([]*schedule.Function, error) {
	if only == nil {
		return plan.Functions, nil
	}
	var names []string
	for _, f := range plan.Functions {
		names = append(names, f.Name)
	}
	for _, name := range only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--only: %s generates no function %s; %s", plan.Description.Path, diag.Quote(name), diag.Suggest(name, names))
		}
	}
	isIdle := func(f *schedule.Function) bool { return !slices.Contains(only, f.Name) }
	plan.Functions = append(plan.Functions[:1], slices.DeleteFunc(plan.Functions[1:], isIdle)...) // Predict and Process call the first
	return slices.DeleteFunc(slices.Clone(plan.Functions), isIdle), nil
}

// count chooses the rows of a call, and counts its operations.
func count(plan *schedule.Plan, f *schedule.Function, rows int) *Function {
	d, program := plan.Description, plan.ProgramOf(f)
	measured, scale := &Function{Name: f.Name, Mode: f.Mode, Rows: 1}, 1.0
	if isBatch(f) {
		perRow := max(program.Operations()/max(f.Run, 1), 1)
		bytes := resultBytes(d, f.Product()) + int64((d.NumInputs()+d.NumOutputs())*d.Precision.Bytes())
		measured.Rows = max(min(rows, int(maxCost/int64(perRow)), int(maxResultBytes/bytes)), 1)
		scale = float64(measured.Rows) / float64(max(f.Run, 1))
	} else if d.HasState() && f.Product() == desc.GenGradient {
		measured.Rows = d.Window
	}
	byNode := map[string]int{}
	for label, operations := range program.OperationsByNode() {
		name, _, _ := strings.Cut(label, ".") // a tensor counts as its node
		byNode[cmp.Or(name, Elsewhere)] += int(scale * float64(operations))
	}
	for _, name := range slices.Sorted(maps.Keys(byNode)) {
		measured.Nodes, measured.Operations = append(measured.Nodes, Node{Name: name, Operations: byNode[name]}), measured.Operations+byNode[name]
	}
	return measured
}

// collect shares the time of the ordinary package out as the profile of the other says.
func (f *Function) collect() error {
	if f.timed != nil {
		f.Nanoseconds = f.timed.Nanoseconds
	}
	if f.profiled == nil {
		f.Nodes = nil
		return nil
	}
	p, err := profile.ParseData(f.profiled.Profile)
	if err != nil {
		return err
	}
	samples := map[string]int{}
	for _, s := range p.Sample {
		if node, inCall := nodeOf(s); inCall {
			samples[node] += int(s.Value[0])
			f.Samples += int(s.Value[0])
		}
	}
	for i, n := range f.Nodes {
		f.Nodes[i].Nanoseconds = f.share(samples[n.Name])
		delete(samples, n.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(samples)) { // those that only move values
		f.Nodes = append(f.Nodes, Node{Name: name, Nanoseconds: f.share(samples[name])})
	}
	slices.SortStableFunc(f.Nodes, func(a, b Node) int { return cmp.Compare(b.Nanoseconds, a.Nanoseconds) })
	return nil
}

func (f *Function) share(samples int) float64 {
	return math.Round(10*f.Nanoseconds*float64(samples)/float64(max(f.Samples, 1))) / 10
}

// nodeOf finds the innermost kernel of a sample's stack, unless it was taken in the wait between calls.
func nodeOf(s *profile.Sample) (node string, inCall bool) {
	for _, location := range s.Location {
		for _, line := range location.Line {
			if node, ok := emit.ProfiledNode(line.Function.Name); ok {
				return node, true
			} else if line.Function.Name == "main.stagger" {
				return "", false
			}
		}
	}
	return Elsewhere, true
}
