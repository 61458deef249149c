package onnx

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/interval"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// Options are the flags of the import command, as they are written.
type Options struct {
	Outputs []string // the values to compute; by default, the model's floating-point outputs
	Shapes  []string // INPUT=1,576
	Sets    []string // INPUT=16000
	States  []string // INPUT=OUTPUT
	Ranges  []string // INPUT=0..999

	// The description's keys of these names, or nil for what suits the model.
	Generate, Backends []string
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
		if list[i] = T(name); !slices.Contains(known, list[i]) {
			return nil, fmt.Errorf("%s: there is no %q; use %s", flag, name, diag.Join(known, "or"))
		}
	}
	return list, nil
}

// input is an input of the model, with what the flags say of it.
type input struct {
	onnxfile.Port
	given bool               // --shape has set Dims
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
			p.Dims = slices.Clone(p.Dims)
			inputs = append(inputs, &input{Port: p})
		}
	}
	return inputs
}

// apply gives the inputs what the flags say, and reports every flag that is wrong.
func (o Options) apply(inputs []*input) *refusal {
	r := &refusal{}
	named := map[string]int{}
	for _, flag := range []struct {
		name, example string
		given         []string
		apply         func(*input, string)
	}{
		{"--shape", "INPUT=1,576", o.Shapes, func(in *input, text string) { in.setShape(text, named) }},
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
		return r
	}
	for _, in := range inputs {
		for a, size := range in.Dims {
			if size == onnxfile.Dynamic && named[in.Sizes[a]] > 0 {
				in.Dims[a], in.given = named[in.Sizes[a]], true
			}
		}
	}
	return nil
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

// isTelling reports whether the name of an open size says that all sizes of that name are equal.
func isTelling(name string) bool {
	return !slices.Contains([]string{"", "?", "*", "-1", "None", onnxfile.Zero}, name)
}

// setShape also notes, in named, the size that each name of an open one stands for.
func (in *input) setShape(text string, named map[string]int) {
	var dims []int
	for _, item := range items(text) {
		size, err := strconv.Atoi(item)
		if err != nil || size < 1 {
			refuse("a size is a whole number from 1, and %q is not; write the sizes with commas, as in 1,3,48,192", item)
		}
		dims = append(dims, size)
	}
	if draft.Size(dims); in.given {
		refuse("the input has a shape already; give it one")
	}
	if in.Shaped && !slices.EqualFunc(dims, in.Dims, func(size, fixed int) bool { return fixed == onnxfile.Dynamic || fixed == size }) {
		refuse("the file has the shape %s for it; give every axis, and choose only the sizes that are open", in.shapeText(func(int) string { return "?" }))
	}
	for a, size := range in.Dims {
		switch name := in.Sizes[a]; {
		case size != onnxfile.Dynamic || !isTelling(name):
		case named[name] == 0 || named[name] == dims[a]:
			named[name] = dims[a]
		default:
			named[name] = -1 // the exporter has given one name to several sizes
		}
	}
	in.Dims, in.Shaped, in.given = dims, true, true
}

// shapeText spells the shape as --shape takes it, with open(a) for an open axis a.
func (in *input) shapeText(open func(a int) string) string {
	sizes := make([]string, len(in.Dims))
	for a, size := range in.Dims {
		if sizes[a] = strconv.Itoa(size); size == onnxfile.Dynamic {
			sizes[a] = open(a)
		}
	}
	return strings.Join(sizes, ",")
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
	open := slices.Index(in.Dims, onnxfile.Dynamic)
	switch {
	case !in.Shaped && len(in.set) > 1, len(in.Dims) == 1 && open == 0:
		in.Dims = []int{len(in.set)}
	case len(in.set) > 1 && open < 0 && len(in.set) != draft.Size(in.Dims):
		refuse("the input has %d values; give one number, or one for each", draft.Size(in.Dims))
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
