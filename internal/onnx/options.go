package onnx

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Options are the flags of the import command, as they are written.
type Options struct {
	Outputs []string // the values to compute; by default, the model's floating-point outputs
	Shapes  []string // INPUT=1,576
	Sizes   []string // NAME=1..256
	Sets    []string // INPUT=16000
	States  []string // INPUT=OUTPUT
	Ranges  []string // INPUT=0..999

	// The description's keys of these names, or nil for what suits the model.
	Generate, Backends []string

	// These two are for an importer that builds on this one, and are no flags.
	Origin string // where the description says that it is from, in place of the file's name
	// Extend adds to the description before that is checked.
	Extend func(*desc.Description, draft.Weights) (notes []string, err error)
}

// setKeys gives d the keys that the user has chosen.
func (o Options) setKeys(d *desc.Description) (err error) {
	if o.Generate != nil {
		d.Generate, err = chosen("--generate", o.Generate, desc.Products)
	}
	if o.Backends != nil && err == nil {
		d.Backends, err = chosen("--backends", o.Backends, desc.Backends)
	}
	return err
}

func chosen[T ~string](flag string, names []string, known []T) ([]T, error) {
	list := make([]T, len(names))
	for i, name := range names {
		list[i] = T(name)
		if !slices.Contains(known, list[i]) {
			return nil, fmt.Errorf("%s: there is no %q; use %s", flag, name, diag.Join(known, "or"))
		}
	}
	return list, nil
}

// input is an input of the model, with what the flags say of it.
type input struct {
	onnxfile.Port
	shape draft.Shape        // Dims, with what the flags add
	given bool               // --shape has set some of it
	set   []float64          // one value for all places, or one for each
	next  string             // the value that it has at the next step, if it is a state
	span  *interval.Interval // that its values lie in, if --range has said
}

func (in *input) place() string { return "input " + strconv.Quote(in.Name) }

// inputsOf lists the graph's true inputs. Old exporters list the weights among them.
func inputsOf(g *onnxfile.Graph) (inputs []*input) {
	stored := map[string]bool{}
	for _, t := range g.Initializers {
		stored[t.Name] = true
	}
	for _, p := range g.Inputs {
		if !stored[p.Name] {
			inputs = append(inputs, &input{Port: p, shape: shapes.Fixed(p.Dims...)})
		}
	}
	return inputs
}

// apply gives the inputs what the flags say, and reports every flag that is wrong.
func (o Options) apply(inputs []*input) ([]shapes.Size, *refusal) {
	r, names := &refusal{}, &axisNames{flagged: map[string]draft.Extent{}, inFile: map[string]draft.Extent{}}
	for _, text := range o.Sizes {
		if f := try(func() { names.addSize(text) }); f != nil {
			return nil, refusalf("--size %s: %s", shellWord(text), f.Message)
		}
	}
	for _, flag := range []struct {
		name, example string
		given         []string
		apply         func(*input, string)
	}{
		{"--shape", "INPUT=1,576", o.Shapes, names.setShape},
		{"--set", "INPUT=16000", o.Sets, (*input).setValues},
		{"--state", "INPUT=OUTPUT", o.States, (*input).setNext},
		{"--range", "INPUT=0..999", o.Ranges, (*input).setRange},
	} {
		for _, text := range flag.given {
			if f := try(func() { flag.apply(splitAtInput(text, flag.example, inputs)) }); f != nil {
				r.lines = append(r.lines, fmt.Sprintf("%s %s: %s", flag.name, shellWord(text), f.Message))
			}
		}
	}
	if len(r.lines) > 0 {
		return nil, r
	}
	if unused := names.fill(inputs); unused != nil {
		return nil, refusalf("--size %s: no input has an axis of that name; put it into a shape, as with --shape INPUT=1,%[1]s", unused[0])
	}
	return names.sizes, nil
}

// splitAtInput reads INPUT=REST. An input's name may hold an equals sign itself.
func splitAtInput(text, example string, inputs []*input) (*input, string) {
	var names []string
	for _, in := range inputs {
		if rest, ok := strings.CutPrefix(text, in.Name+"="); ok && rest != "" {
			return in, rest
		}
		names = append(names, in.Name)
	}
	name, rest, _ := strings.Cut(text, "=")
	if rest == "" {
		refuse("write it as %s", example)
	}
	refuse("the model has no input %q; %s", name, diag.Suggest(name, names))
	return nil, ""
}

func items(list string) []string {
	return strings.FieldsFunc(strings.Trim(list, "[]()"), func(r rune) bool { return r == ',' || r == ' ' })
}

func (in *input) setValues(text string) {
	if in.set != nil {
		refuse("the input is set already; set it once")
	}
	if !in.Type.IsNumber() {
		refuse("the input is not a tensor of numbers")
	}
	for _, item := range items(strings.NewReplacer("true", "1", "false", "0").Replace(strings.ToLower(text))) {
		x, err := strconv.ParseFloat(item, 64)
		if err != nil {
			refuse("%q is not a number; give one number, or one for each place with commas between", item)
		}
		if integerOf(in.Type).Bits > 0 {
			x = in.wholeNumber(item)
		}
		in.set = append(in.set, in.Type.Round(x))
	}
	if in.set == nil {
		refuse("give one number, or one for each place with commas between")
	}
	switch {
	case !in.Shaped && len(in.set) > 1, slices.Equal(in.shape, draft.Shape{open}):
		in.shape = shapes.Fixed(len(in.set))
	case len(in.set) > 1 && !slices.Contains(in.shape, open) && !draft.Count(in.shape).Is(len(in.set)):
		refuse("the input has %v values; give one number, or one for each", draft.Count(in.shape))
	}
	in.Shaped = true
}

// wholeNumber reads a value of an input of whole numbers.
func (in *input) wholeNumber(text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || x != math.Trunc(x) || !integerOf(in.Type).Range().Holds(interval.Point(x)):
		refuse("the input is %v, which cannot hold %s", in.Type, text)
	case math.Abs(x) >= 0x1p53:
		refuse("nngen carries whole numbers as float64, which is exact only below 2⁵³, and %s is not", text)
	}
	return x
}

func (in *input) setRange(text string) {
	low, high, ok := strings.Cut(text, "..")
	switch {
	case integerOf(in.Type).Bits == 0:
		refuse("the input is %v, and only whole numbers need a range", in.Type)
	case in.span != nil || in.set != nil:
		refuse("the input is named by another --range or --set; keep one of them")
	case !ok || low == "" || high == "" || in.wholeNumber(low) > in.wholeNumber(high):
		refuse("give the least and the greatest value, as in 0..999")
	}
	in.span = new(interval.Of(in.wholeNumber(low), in.wholeNumber(high)))
	if in.next != "" && !in.span.Holds(interval.Point(0)) {
		refuse("a state starts at 0, so its range must hold that")
	}
}

func (in *input) setNext(name string) {
	if in.next != "" || in.set != nil {
		refuse("the input is named by another --state or --set; keep one of them")
	}
	in.next = name
}

// shellWord spells text for a command line.
func shellWord(text string) string {
	switch quoted := strconv.Quote(text); {
	case quoted[1:len(quoted)-1] != text && !strings.ContainsAny(text, `"\`):
		return quoted
	case strings.ContainsAny(text, "\\ '\"`$&|;<>()*?[]{}#!~"):
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}
