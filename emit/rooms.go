package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file prints what turns the structs of a call into the slices that its program takes.

func roomOf(f *schedule.Function) string  { return entry(f) + "Room" }
func roomsOf(f *schedule.Function) string { return entry(f) + "Rooms" }

// argument is a field as a program takes it, with its place in Go.
type argument struct {
	schedule.Argument
	slice       string // the caller's
	destination bool
}

func (a argument) inPlace() bool { return a.Access == kernel.InPlace }

func (a argument) room() *jen.Statement { return jen.Id("r").Dot(a.Array).Index(jen.Op(":")) }

func structsOf(f *schedule.Function) []schedule.Param {
	return slices.DeleteFunc(slices.Clone(f.Params), func(param schedule.Param) bool { return !isStruct(param) })
}

// fieldArguments lists those that stand for some parameters of f.
func (p *printer) fieldArguments(f *schedule.Function, params ...schedule.Param) (all []argument) {
	for _, param := range params {
		names := p.record(param.Type).names
		for _, a := range p.plan.Staging.Arguments(f, param) {
			all = append(all, argument{a, param.Name + "." + names[a.Index], param.Destination})
		}
	}
	return all
}

func arraysOf(args []argument) (names []jen.Code) {
	for _, a := range args {
		names = append(names, jen.Id(a.Array))
	}
	return names
}

// stagedArguments are those of f's program that follow the weights, once callStage has run.
func (p *printer) stagedArguments(f *schedule.Function) (args []jen.Code) {
	for _, param := range f.Params {
		if isStruct(param) {
			args = append(args, arraysOf(p.fieldArguments(f, param))...)
		} else {
			args = append(args, jen.Id(param.Name))
		}
	}
	return args
}

func (p *printer) callStage(f *schedule.Function) jen.Code {
	var structs []jen.Code
	for _, param := range structsOf(f) {
		structs = append(structs, jen.Id(param.Name))
	}
	return jen.List(arraysOf(p.fieldArguments(f, structsOf(f)...))...).Op(":=").Id("room.stage").Call(append(structs, jen.Id("sizes"))...)
}

// destinationOf is the struct that f writes. It has at most one.
func destinationOf(f *schedule.Function) (_ schedule.Param, ok bool) {
	for _, param := range structsOf(f) {
		if param.Destination {
			return param, true
		}
	}
	return schedule.Param{}, false
}

func (p *printer) callUnstage(f *schedule.Function) jen.Code {
	if param, ok := destinationOf(f); ok {
		return jen.Id("room.unstage").Call(jen.Id(param.Name + ", sizes"))
	}
	return jen.Null()
}

// room prints the type that holds the copies of one call of f, and its two methods.
func (p *printer) room(file *jen.File, f *schedule.Function) {
	args := p.fieldArguments(f, structsOf(f)...)
	var read, written []argument // in place
	for _, a := range args {
		if a.inPlace() && a.destination {
			written = append(written, a)
		} else if a.inPlace() {
			read = append(read, a)
		}
	}
	if read == nil {
		written = nil // nothing can overlap
	}
	declare(file, fmt.Sprintf("%s holds the fields that %s cannot use where they lie.", roomOf(f), entry(f)),
		jen.Type().Id(roomOf(f)).StructFunc(func(fields *jen.Group) {
			for _, a := range args {
				if !a.inPlace() || a.destination && written != nil {
					fields.Id(a.Array).Id(p.arrayType(a.Room)).Comment(a.slice)
				}
			}
			if written != nil {
				fields.Id("overlaps").Bool().Comment("a result would overwrite a source, and so waits here")
			}
		}))
	p.declarePool(file, roomsOf(f), jen.Id(roomOf(f)))
	receiver := jen.Func().Params(pointer("r", roomOf(f)))
	file.Add(receiver.Clone()).Id("stage").Params(append(parameters(structsOf(f)), jen.Id("sizes Sizes"))...).
		Params(jen.List(arraysOf(args)...).Index().Add(p.float())).
		Block(slices.Concat(p.stage(args), p.divert(written, read), []jen.Code{jen.Return(arraysOf(args)...)})...).Line()
	if param, ok := destinationOf(f); ok {
		file.Add(receiver.Clone()).Id("unstage").Params(pointer(param.Name, string(param.Type)), jen.Id("sizes Sizes")).
			Block(p.unstage(f, param, written)...).Line()
	}
}

// stage takes the sources first, since a destination may be the same struct.
func (p *printer) stage(args []argument) []jen.Code {
	var sources, destinations []jen.Code
	for _, a := range args {
		switch assign := jen.Id(a.Array).Op("="); {
		case a.destination && a.inPlace():
			destinations = append(destinations, assign.Add(p.resized(a)))
		case a.destination:
			destinations = append(destinations, assign.Add(a.room()))
		case a.inPlace():
			sources = append(sources, assign.Id(a.slice))
		default:
			sources = append(sources, assign.Id("nnStage").Call(append([]jen.Code{a.room(), jen.Id(a.slice)}, p.outerAxes(a)...)...))
		}
	}
	return append(sources, destinations...)
}

// divert has results go to the room after all, in a call where they share memory with a source.
func (p *printer) divert(written, read []argument) []jen.Code {
	if written == nil {
		return nil
	}
	listOf := func(args []argument) jen.Code { return jen.Index().Index().Add(p.float()).Values(arraysOf(args)...) }
	return []jen.Code{jen.If(jen.Id("r.overlaps = nnAnyOverlap").Call(listOf(written), listOf(read)), jen.Id("r.overlaps")).BlockFunc(func(body *jen.Group) {
		for _, a := range written {
			body.Id(a.Array).Op("=").Add(a.room())
		}
	})}
}

func (p *printer) unstage(f *schedule.Function, param schedule.Param, diverted []argument) (code []jen.Code) {
	if diverted != nil {
		code = append(code, jen.If(jen.Id("r.overlaps")).BlockFunc(func(body *jen.Group) {
			for _, a := range diverted {
				body.Copy(jen.Id(a.slice), a.room())
			}
		}))
	}
	for _, a := range p.fieldArguments(f, param) {
		if !a.inPlace() {
			code = append(code, jen.Id("nnUnstage").Call(append([]jen.Code{p.resized(a), a.room()}, p.outerAxes(a)...)...))
		}
	}
	if param.Type != schedule.Input {
		return code
	}
	r := p.record(param.Type)
	for i, field := range r.fields {
		if slice := param.Name + "." + r.names[i]; field.Type != "" {
			code = append(code, jen.Id(slice+" = "+slice+"[:0]").Comment("whole numbers have no derivative"))
		}
	}
	return append(code, jen.Id(param.Name+".Sizes = sizes"))
}

func (p *printer) resized(a argument) jen.Code {
	return jen.Id("nnResize").Call(jen.Id("&"+a.slice), p.extent(a.Shape.Count()))
}

// outerAxes lists those along which a field has gaps in its room. Within those, it lies there as in its slice.
func (p *printer) outerAxes(a argument) (axes []jen.Code) {
	for axis, length := range a.Shape {
		if stride := a.Stride(axis); stride != a.Shape[axis+1:].Count() && !length.Is(1) {
			axes = append(axes, jen.Id("nnAxis").Values(p.extent(length), p.extent(stride)))
		}
	}
	return axes
}
