package emit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file prints the numbers that follow from the sizes of a call.

// extent is one in Go, where the variable sizes holds those of the call.
func (p *printer) extent(e shapes.Extent) *jen.Statement { return jen.Id(p.spell(e, nil)) }

// spell may use variables that hold some quotients. What might overflow a 32-bit int on the way, it works out in 64 bits.
func (p *printer) spell(e shapes.Extent, quotients map[shapes.Extent]string) string {
	size, whole := "sizes.%s", "%s"
	if isWide(e) {
		size, whole, quotients = "int64(sizes.%s)", "int(%s)", nil
	}
	return fmt.Sprintf(whole, e.Go(func(s shapes.Size) string {
		if i := slices.Index(p.desc.Sizes, s); i >= 0 {
			return fmt.Sprintf(size, p.sizeNames()[i])
		}
		return "len(" + schedule.Samples + ")"
	}, quotients))
}

func isWide(e shapes.Extent) bool {
	return e.Magnitude() > math.MaxInt32 && e.Varies() && !slices.Contains(e.Sizes(), kernel.Samples)
}

// extentTable is a parameter in which a program gets such numbers.
type extentTable struct {
	param, element string
	extents        []shapes.Extent
	use            string // what the program does with them
}

func (p *printer) tablesOf(f *schedule.Function) []extentTable {
	return slices.DeleteFunc([]extentTable{
		{schedule.Lengths, string(p.desc.Precision), f.Lengths, "the numbers that %s computes with"},
		{routine.Extents, "int", kernel.Extents(f.Program.Steps), "the lengths of the loops in %s, and the offsets of its buffers"},
	}, func(t extentTable) bool { return len(t.extents) == 0 })
}

func (t extentTable) arrayType() string { return fmt.Sprintf("[%d]%s", len(t.extents), t.element) }

// function names that which works out t for f, in a package with sizes.
func (t extentTable) function(f *schedule.Function) string {
	return entry(f) + strings.ToUpper(t.param[:1]) + t.param[1:]
}

func (p *printer) declareTable(file *jen.File, f *schedule.Function, t extentTable) {
	var body []jen.Code
	quotients := map[shapes.Extent]string{}
	for _, e := range slices.DeleteFunc(slices.Clone(t.extents), isWide) {
		for _, q := range e.Quotients() {
			if quotients[q] == "" {
				name := fmt.Sprint("q", len(body)+1)
				body = append(body, jen.Id(name+" := "+strings.TrimSuffix(strings.TrimPrefix(p.spell(q, quotients), "("), ")")))
				quotients[q] = name
			}
		}
	}
	declare(file, t.function(f)+" works out "+fmt.Sprintf(t.use, entry(f))+".",
		jen.Func().Id(t.function(f)).Params(jen.Id("sizes Sizes")).Id(t.arrayType()).Block(append(body, jen.Return(p.tableLiteral(t, quotients)))...))
}

func (p *printer) tableLiteral(t extentTable, quotients map[shapes.Extent]string) *jen.Statement {
	var items []jen.Code
	for _, e := range t.extents {
		item := jen.Id(p.spell(e, quotients))
		if t.element != "int" {
			item = jen.Id(t.element).Call(item)
		}
		items = append(items, item)
	}
	return jen.Index(jen.Op("...")).Id(t.element).Add(list(items))
}
