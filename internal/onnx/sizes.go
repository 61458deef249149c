package onnx

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// open stands in the shape of an input for an axis that neither the file nor a flag has given a length.
var open = shapes.Of(onnxfile.Dynamic)

// axisNames tells what the names of axes stand for.
type axisNames struct {
	sizes   []shapes.Size
	flagged map[string]draft.Extent // by --size
	inFile  map[string]draft.Extent // by --shape; open if the exporter has given one name to several lengths
}

var sizeFlag = regexp.MustCompile(`^(.+)=(\d{1,8})\.\.(\d{1,8})(?:/(\d{1,8}))?$`)

// addSize reads NAME=MIN..MAX/MULTIPLE.
func (names *axisNames) addSize(text string) {
	match := sizeFlag.FindStringSubmatch(text)
	if match == nil {
		refuse("write it as tokens=1..256, or with what it is a multiple of, as width=32..1600/8")
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(cmp.Or(match[i], "1"))
		if n < 1 || n > desc.MaxCount {
			refuse("its numbers must be from 1 to %d", desc.MaxCount)
		}
		return n
	}
	multiple := number(4)
	size := shapes.Size{Name: match[1], Min: (number(2) + multiple - 1) / multiple * multiple, Max: number(3) / multiple * multiple, Multiple: multiple}
	if !formula.IsName(size.Name) { // the file's own names need not be
		size.Name = draft.Identifier(size.Name)
	}
	switch {
	case size.Name == "" || draft.IsReserved(size.Name):
		refuse("a size cannot have that name; give it one such as tokens, in --shape too")
	case size.Min > size.Max:
		refuse("no length lies in that range; write the least first")
	case slices.ContainsFunc(names.sizes, func(other shapes.Size) bool { return other.Name == size.Name }):
		refuse("the size has a range already; give it one")
	case len(names.sizes) == desc.MaxSizes:
		refuse("there are more than the limit of %d sizes; give --shape numbers for some", desc.MaxSizes)
	}
	names.sizes, names.flagged[match[1]] = append(names.sizes, size), size.Extent()
}

// isTelling reports whether the name of an open axis says that all axes of that name are equal.
func isTelling(name string) bool {
	return !slices.Contains([]string{"", "?", "*", "-1", "None", onnxfile.Zero}, name)
}

// setShape reads the lengths of an input.
func (names *axisNames) setShape(in *input, text string) {
	var shape draft.Shape
	for _, item := range items(text) {
		length, isSize := names.flagged[item]
		switch n, err := strconv.Atoi(item); {
		case isSize:
		case err == nil && n > 0:
			length = shapes.Of(n)
		case formula.IsName(item) || slices.Contains(in.Sizes, item) && isTelling(item):
			refuse("%q is a name, and so needs a range; add --size %s, or write a number", item, shellWord(item+"=1..256"))
		default:
			refuse("a size is a whole number from 1 or a name, and %q is not; write the sizes with commas, as in 1,3,48,192", item)
		}
		shape = append(shape, length)
	}
	if draft.Count(shape); in.given {
		refuse("the input has a shape already; give it one")
	}
	if in.Shaped && !slices.EqualFunc(shape, in.shape, func(length, fixed draft.Extent) bool { return fixed == open || fixed == length }) {
		refuse("the file has the shape %s for it; give every axis, and choose only the sizes that are open", in.shapeText(func(int) string { return "?" }))
	}
	for a, length := range in.shape {
		switch earlier, known := names.inFile[in.Sizes[a]]; {
		case length != open || !isTelling(in.Sizes[a]):
		case !known || earlier == shape[a]:
			names.inFile[in.Sizes[a]] = shape[a]
		default:
			names.inFile[in.Sizes[a]] = open
		}
	}
	in.shape, in.Shaped, in.given = shape, true, true
}

// fill gives the open axes of the inputs what their names stand for. It lists the sizes that no input has.
func (names *axisNames) fill(inputs []*input) (unused []string) {
	var all draft.Shape
	for _, in := range inputs {
		for a, length := range in.shape {
			if length != open {
				continue
			}
			if size, ok := names.flagged[in.Sizes[a]]; ok {
				in.shape[a] = size
			} else if other, ok := names.inFile[in.Sizes[a]]; ok && other != open {
				in.shape[a], in.given = other, true
			}
		}
		all = append(all, in.shape...)
	}
	for _, size := range names.sizes {
		if !slices.Contains(all, size.Extent()) {
			unused = append(unused, size.Name)
		}
	}
	return unused
}

// shapeText spells the shape as --shape takes it, with unknown(a) for an open axis a.
func (in *input) shapeText(unknown func(a int) string) string {
	lengths := make([]string, len(in.shape))
	for a, length := range in.shape {
		lengths[a] = length.String()
		if length == open {
			lengths[a] = unknown(a)
		}
	}
	return strings.Join(lengths, ",")
}

// openAxis is the input's open axis if it has just one, and else -1.
func (in *input) openAxis() int {
	a := slices.Index(in.shape, open)
	if slices.Contains(in.shape[a+1:], open) {
		return -1
	}
	return a
}

// shapeOf fills in the open axes. A lone one is openSize if that is not 0. Else a first one is 1, and
// so is a state's lone one: a recurrence has its batch in the middle, and any other size would show in the next value.
func (e *evaluation) shapeOf(in *input, openSize int) draft.Shape {
	if !in.Shaped {
		refuse("the file does not tell its shape; add --shape %s with its sizes, as in 1,3,48,192", shellWord(in.Name+"=SIZES"))
	}
	shape := slices.Clone(in.shape)
	switch a := in.openAxis(); {
	case a >= 0 && (openSize > 0 || in.next != ""):
		shape[a] = shapes.Of(max(openSize, 1))
	case len(shape) > 0 && shape[0] == open:
		shape[0] = draft.One
	}
	switch {
	case slices.Contains(shape, open):
		refuse("its size is not fixed; add --shape %s", e.shapeHint(in))
	case in.next != "" && shape.Varies():
		draft.RefuseSize(draft.Count(shape), "it is a state, which keeps its shape from call to call")
	}
	return shape
}

// shapeHint offers both ways to give an input's open axes: as numbers, and as sizes.
func (e *evaluation) shapeHint(in *input) string {
	var unknown, ranges []string
	hint := shellWord(in.Name + "=" + in.shapeText(func(a int) string {
		if a == 0 || strings.Contains(strings.ToLower(in.Sizes[a]), "batch") {
			return "1"
		}
		e.unknownSizes++
		name := "N" + strconv.Itoa(e.unknownSizes)
		unknown, ranges = append(unknown, name), append(ranges, "--size "+name+"=MIN..MAX")
		if isTelling(in.Sizes[a]) {
			unknown[len(unknown)-1] += " (" + strconv.Quote(in.Sizes[a]) + " in the file)"
		}
		return name
	}))
	if unknown == nil {
		return hint
	}
	return hint + " with the size that you need for " + strings.Join(unknown, " and ") +
		"; for one that each call gives, write a name instead, the same for equal axes, and add " + strings.Join(ranges, " ")
}

// sliceType is the Go type of an input of a network with sizes.
func sliceType(dtype onnxfile.Type) desc.Type {
	switch integer := integerOf(dtype); {
	case integer.Bits == 0:
		return ""
	case integer.Bits <= 8 && !integer.Signed:
		return desc.Uint8
	}
	return desc.Int32
}
