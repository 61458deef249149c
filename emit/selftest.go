package emit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// selfTest prints a test that compares each back end with portable Go, on the user's own processor.
func (p *printer) selfTest() {
	if !p.desc.Generates(desc.GenTest) {
		return
	}
	weights := jen.Id("nnSomeWeights").Call(jen.Lit(1))
	if p.plan.Trained != nil {
		weights = jen.Id("Trained").Call()
	}
	f := p.goFile("nn_model_test.go", "")
	declare(f, "TestBackendsAgree compares each back end that this processor has with portable Go.",
		jen.Func().Id("TestBackendsAgree").Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(
			jen.Id("functions :=").Index().Id("nnFunction").Add(rows(p.testedFunctions())),
			jen.Id("nnCompare").Call(jen.Id("t"), weights, jen.Id("functions"), jen.Index().Index().Int().Values(p.testedSizes()...))))
	p.testedFields(f)
	p.copyParts("nn_support_test.go", verbatim.Compare, verbatim.Trial)
	if len(p.plan.Routines()) == 0 {
		return
	}
	for _, a := range p.architectures() {
		p.goFile("nn_"+a.name+"_test.go", a.constraint()).Func().Id("init").Params().Block(
			jen.Id("nnSwitches =").Index().Id("nnSwitch").ValuesFunc(func(list *jen.Group) {
				for _, b := range a.backEnds {
					list.Values(jen.Lit(string(b.name)), jen.Op("&").Id(b.usable))
				}
			}))
	}
}

// testedFunctions are the methods, and then the functions that use the trained weights.
func (p *printer) testedFunctions() (items []jen.Code) {
	add := func(name, call string, like *schedule.Function, params []schedule.Param) {
		items = append(items, jen.Values(jen.Lit(name), jen.Id(call), jen.Index().Int().Values(literals(p.testedRows(like))...),
			jen.Index().Id("nnParam").ValuesFunc(func(list *jen.Group) {
				for _, param := range params {
					fixed := jen.Lit(0)
					if param.Slice && param.Rows != "len("+schedule.Samples+")" {
						fixed = jen.Id(param.Rows)
					}
					list.Values(jen.Lit(param.Name), jen.Lit(string(param.Type)), jen.Lit(param.Destination), fixed)
				}
			})))
	}
	for _, f := range p.plan.Functions {
		add("Weights."+f.Name, "(*Weights)."+f.Name, f, withWeights(f.Params))
	}
	for _, f := range p.plan.Functions {
		switch name := withTrained[f.Name]; {
		case p.plan.Trained == nil || name == "":
		case !p.desc.TakesSlices() && f.OneRow == "": // it returns its output
			name = strings.TrimSuffix(name, "Into")
			add(name, name, f, f.Params[1:])
		case !slices.Contains(p.taken, name):
			add(name, name, f, f.Params)
		}
	}
	return items
}

// testedRows are lengths of a batch: one row, and enough for whole tiles and a remainder, if portable Go can bear that.
func (p *printer) testedRows(f *schedule.Function) []int {
	const mostRows, mostOperations = 131, 1_000_000_000
	switch {
	case !slices.ContainsFunc(f.Params, func(param schedule.Param) bool { return param.Slice && param.Name == schedule.Samples }):
		return []int{1}
	case f.Program == nil:
		return []int{2}
	}
	affordable := mostOperations / max(1, f.Program.Operations())
	return []int{1, max(f.Run+1, 3, min(mostRows, affordable)) | 1}
}

// testedSizes go from the least to the greatest. Those between are no round numbers, and differ from size to size.
func (p *printer) testedSizes() (items []jen.Code) {
	var seen [][]int
	for _, percent := range []int{0, 13, 43, 100} {
		sizes := []int{}
		for i, s := range p.desc.Sizes {
			steps := (s.Max - s.Min) / s.Multiple
			taken := min(steps, steps*percent/100+min(percent, 1+i))
			sizes = append(sizes, s.Min+taken*s.Multiple)
		}
		if !slices.ContainsFunc(seen, func(other []int) bool { return slices.Equal(other, sizes) }) {
			seen, items = append(seen, sizes), append(items, jen.Values(literals(sizes)...))
		}
	}
	return items
}

func (p *printer) testedFields(f *jen.File) {
	list := func(nodes []*desc.Node, ids func(i int) []jen.Code) jen.Code {
		var items []jen.Code
		for i, n := range nodes {
			runs := jen.Nil()
			if ids != nil && ids(i) != nil {
				runs = jen.Index().Id("nnIDs").Values(ids(i)...)
			}
			items = append(items, jen.Values(jen.Lit(n.Name), p.extent(n.Shape.Count()), runs))
		}
		return jen.Index().Id("nnField").Add(rows(items))
	}
	declare(f, "nnFields describes an Input and an Output, for the values of any sizes.",
		jen.Func().Id("nnFields").Params(jen.Id("values []int")).Params(jen.Id("inputs, outputs []nnField")).BlockFunc(func(body *jen.Group) {
			if len(p.desc.Sizes) > 0 {
				body.Var().Id("sizes Sizes")
			}
			for i, size := range p.sizeList() {
				body.Add(size).Op("=").Id("values").Index(jen.Lit(i))
			}
			body.Id("inputs =").Add(list(p.desc.Inputs, p.idsIn))
			body.Id("outputs =").Add(list(p.desc.Outputs, nil))
			body.Return(jen.Id("inputs, outputs"))
		}))
}

// idsIn lists the runs of the i-th input that are known to be looked up in a table. Of two that overlap, the later counts.
func (p *printer) idsIn(i int) (runs []jen.Code) {
	input := p.desc.Inputs[i]
	if p.plan.Staging != nil {
		ids := p.plan.Staging.Input[i].IDs
		if ids == nil {
			return nil
		}
		least, end := p.extent(ids.Least), p.extent(ids.End)
		if input.Type == desc.Uint8 {
			least, end = jen.Max(least, jen.Lit(0)), jen.Min(end, jen.Lit(256))
		}
		return []jen.Code{jen.Values(jen.Lit(0), p.extent(input.Shape.Count()), least, end)}
	}
	largestFirst := func(a, b *desc.Node) int { return cmp.Compare(b.Count, a.Count) }
	for _, n := range slices.SortedStableFunc(slices.Values(p.desc.Nodes), largestFirst) {
		for _, from := range n.From {
			if n.Kind == desc.Embedding && from.Node == input && from.Value == nil {
				runs = append(runs, jen.Values(literals([]int{from.Start, from.End, 0, n.Count})...))
			}
		}
	}
	return runs
}
