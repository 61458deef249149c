package emit

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
	"golang.org/x/text/unicode/norm"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// column is a table column as the package has it.
type column struct {
	desc.Column
	field string // of Row
	start int    // in Input
}

func (p *printer) columns() (columns []column) {
	start := 0
	for i, field := range fieldNames(p.desc.Columns, func(c desc.Column) string { return c.Name }) {
		columns = append(columns, column{p.desc.Columns[i], field, start})
		start += p.desc.Columns[i].Width()
	}
	return columns
}

func (c column) value() *jen.Statement { return jen.Id("r").Dot(c.field) }

// table names the variable that holds c's categories or its calendar.
func (c column) table() *jen.Statement {
	if c.Date != nil {
		return jen.Id("nnCalendarOf" + c.field)
	}
	return jen.Id("nnCategoriesOf" + c.field)
}

func (p *printer) row() {
	if p.desc.Forecast != nil {
		p.forecast()
		return
	}
	if len(p.desc.Columns) == 0 {
		return
	}
	p.support = append(p.support, verbatim.Columns)
	means := p.inputMeans()
	var fields, steps []jen.Code
	for _, c := range p.columns() {
		fieldType, step, isMissing := c.encoding(means)
		fields, steps = append(fields, jen.Id(c.field).Add(fieldType).Comment(columnComment(c.Column))), append(steps, step)
		if c.MissingFlag {
			steps = append(steps, jen.Id("x").Index(jen.Lit(c.start+c.Width()-1)).Op("=").Id("nnCellFlag").Types(jen.Id("nnScalar")).Call(isMissing))
		}
	}
	needs := cells.Needs{Categories: p.categoryNames() != nil, Dates: p.hasDates(), JSON: p.mayDecode(), IDs: slices.ContainsFunc(p.desc.Columns, desc.Column.HoldsIDs)}
	doc := "Encode fills x from r as training did. A NaN is a missing number, and becomes the column's mean, which w holds."
	if needs.Categories {
		doc += " Text is matched to a category as nngen predict matches it, whatever its case and spacing; unknown text is no category."
	}
	if needs.Dates {
		doc += " The zero Time is a missing date."
	}
	declare(p.api, "Row is a row of the table that the network was made for, with a field for each column.",
		jen.Type().Id("Row").Struct(fields...))
	declare(p.api, doc, method("Encode").Params(pointer("x", "Input"), pointer("r", "Row")).Block(steps...))
	if p.checkRow(); needs.JSON {
		p.decodeRow()
	}
	p.textFile("nn_cells.go", "", cells.Source(p.pkg, needs))
}

func (p *printer) hasDates() bool {
	return slices.ContainsFunc(p.desc.Columns, func(c desc.Column) bool { return c.Date != nil })
}

func (p *printer) categoryNames() (names []string) {
	for _, c := range p.desc.Columns {
		names = append(names, c.Categories...)
	}
	return names
}

// encoding gives the type of c's field, the statement that fills c's part of x from it, and the test for a missing value.
func (c column) encoding(means map[int]int) (fieldType, statement, isMissing jen.Code) {
	part := func(width int) jen.Code { return jen.Id("x").Index(jen.Lit(c.start), jen.Lit(c.start+width)) }
	mean := func(i int) jen.Code { return jen.Id("w").Index(jen.Lit(means[c.start+i])) }
	switch {
	case c.HoldsIDs():
		lacks := c.table().Dot("Lacks").Call(c.value())
		id := jen.Id("nnCellIDOf").Call(c.table().Dot("Index").Call(c.value()), lacks)
		return jen.String(), jen.Id("x").Index(jen.Lit(c.start)).Op("=").Id("nnScalar").Call(id), lacks
	case len(c.Categories) > 0:
		return jen.String(), jen.Id("nnOneHot").Call(part(len(c.Categories)), c.table().Dot("Index").Call(c.value())), c.table().Dot("Lacks").Call(c.value())
	case c.Date != nil:
		var standIns []jen.Code
		for i := range c.Date.FeatureWidth() {
			standIns = append(standIns, mean(i))
		}
		return jen.Qual("time", "Time"), jen.If(jen.Op("!").Id("nnCellEncodeTime").Call(part(c.Date.Width()), c.value(), jen.Op("&").Add(c.table()))).
			Block(jen.Copy(part(len(standIns)), jen.Index().Id("nnScalar").Values(standIns...))), c.value().Dot("IsZero").Call()
	}
	number := c.value()
	if c.Placeholder != nil {
		number = jen.Id("nnUnless").Call(number, jen.Lit(*c.Placeholder))
	}
	return jen.Float64(), jen.Id("x").Index(jen.Lit(c.start)).Op("=").Id("nnNumberOr").Call(number, mean(0)), jen.Qual("math", "IsNaN").Call(number)
}

func (p *printer) checkRow() {
	var checks []jen.Code
	for _, c := range p.columns() {
		if len(c.Categories) > 0 {
			checks = append(checks, c.table().Dot("Check").Call(jen.Lit(c.Name), c.value()))
		}
	}
	if checks == nil || slices.Contains(p.taken, "CheckRow") {
		return
	}
	declare(p.api, "CheckRow names each text of r that is neither missing nor of a known category. It gives nil if there is none.",
		jen.Func().Id("CheckRow").Params(pointer("r", "Row")).Error().Block(
			jen.Return(jen.Qual("errors", "Join").Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, checks...))))
}

const decodeMethod = "UnmarshalJSON"

func (p *printer) mayDecode() bool {
	return !slices.Contains(p.taken, "Row."+decodeMethod) && !slices.ContainsFunc(p.columns(), func(c column) bool { return c.field == decodeMethod })
}

func (p *printer) decodeRow() {
	var members []jen.Code
	for _, c := range p.columns() {
		keys := []string{c.Name, c.field}
		for _, spelling := range []string{norm.NFC.String(c.Name), norm.NFD.String(c.Name)} {
			if !slices.Contains(keys, spelling) {
				keys = append(keys, spelling)
			}
		}
		members = append(members, jen.ValuesFunc(func(member *jen.Group) {
			member.Id("Keys").Op(":").Index().String().Values(literals(keys)...)
			switch field := jen.Op(":").Op("&").Add(c.value()); {
			case c.Date != nil:
				member.Id("Time").Add(field)
				member.Id("Parse").Op(":").Add(c.table()).Dot("Parse")
			case len(c.Categories) > 0:
				member.Id("Text").Add(field)
			default:
				member.Id("Number").Add(field)
			}
		}))
	}
	limit := jen.Qual("math", fmt.Sprint("MaxFloat", 8*p.desc.Precision.Bytes()))
	declare(p.api, decodeMethod+" fills r from an object whose keys are the names of the columns or of the fields, and reads each value "+
		"as nngen predict reads a cell. One that is absent or null is missing. "+
		"A struct that embeds Row is decoded by this method alone, so give Row a field's name there.",
		jen.Func().Params(pointer("r", "Row")).Id(decodeMethod).Params(jen.Id("data").Index().Byte()).Error().Block(
			jen.Return(jen.Id("nnCellDecodeRow").Call(jen.Id("data"), jen.Lit(p.desc.Train.Decimal), limit, jen.Index().Id("nnCellMember").Add(rows(members))))))
}

// inputMeans maps an index in Input to the index in Weights of that value's mean.
func (p *printer) inputMeans() map[int]int {
	starts, at := map[string]int{}, 0
	for _, n := range p.desc.Inputs {
		starts[n.Name+".mean"] = at
		at += n.Size
	}
	means := map[int]int{}
	for _, t := range p.plan.Layout.Tensors {
		if start, ok := starts[t.Name()]; ok {
			for i := range t.Len() {
				means[start+i] = t.Index(i)
			}
		}
	}
	return means
}

func columnComment(c desc.Column) string {
	const most = 5
	text := "// " + strconv.Quote(c.Name)
	for i, category := range c.Categories {
		switch i {
		case 0:
			text += ": " + strconv.Quote(category)
		case most:
			return fmt.Sprintf("%s and %d more", text, len(c.Categories)-most)
		default:
			text += ", " + strconv.Quote(category)
		}
	}
	return text
}

func (p *printer) categories() {
	for i, c := range p.columns() {
		var names jen.Code
		switch {
		case c.Date != nil:
			p.api.Var().Add(c.table()).Op("=").Add(calendarOf(c.Date)).Line()
		case c.HoldsIDs():
			names = p.vocabulary(i+1, c.Categories)
		case len(c.Categories) > 0:
			names = jen.Index().String().Add(textList(c.Categories))
		}
		if names != nil {
			p.api.Var().Add(c.table()).Op("=").Id("nnCellNewCategories").Call(names, jen.Id("nnPlainForms")).Line()
		}
	}
	if names := p.categoryNames(); names != nil {
		forms := jen.Dict{}
		for plain, characters := range cells.FoldingFor(names) {
			forms[jen.Lit(plain)] = jen.Lit(characters)
		}
		declare(p.api, "nnPlainForms holds Unicode's other ways to write the characters of the categories.",
			jen.Var().Id("nnPlainForms").Op("=").Id("nnCellFoldingOf").Call(jen.Map(jen.String()).String().Values(forms)))
	}
}

func calendarOf(e *calendar.Encoding) jen.Code {
	c, fields := e.Calendar(), jen.Dict{}
	for name, value := range map[string]any{
		"DayOrder": string(c.DayOrder), "Century": c.Century, "Numbers": string(c.Numbers), "ZoneName": c.ZoneName,
		"Trend": c.Trend, "Hour": c.Hour, "Weekday": c.Weekday, "Year": c.Year,
		"Origin": c.Origin, "Horizon": e.Horizon, "NoStart": c.NoStart, "NoEnd": c.NoEnd,
	} {
		if !reflect.ValueOf(value).IsZero() {
			fields[jen.Id(name)] = jen.Id(fmt.Sprintf("%#v", value))
		}
	}
	if c.Zone != nil {
		fields[jen.Id("Zone")] = jen.Id("nnCellNewZone").CallFunc(func(args *jen.Group) {
			args.Lit(e.Rule())
			for _, era := range e.Eras() {
				args.Line().Id("nnCellEra").Values(jen.Id(fmt.Sprint(era.End)), jen.Lit(era.Offset))
			}
		})
	}
	return jen.Id("nnCellCalendar").Values(fields)
}

// fieldNames gives each column an exported Go name of its own. Where several columns would
// have one name, the first keeps it and the others get the suffixes _2, _3 and so on.
func fieldNames[T any](columns []T, name func(T) string) []string {
	names := make([]string, len(columns))
	uses := map[string]int{}
	for i, c := range columns {
		names[i] = camelCase(name(c))
		uses[names[i]]++
		if n := uses[names[i]]; n > 1 {
			names[i] += "_" + strconv.Itoa(n) // camelCase makes no underscores
		}
	}
	return names
}

func camelCase(text string) string {
	var name strings.Builder
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(norm.NFC.String(text), isBreak) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name.WriteString(string(letters))
	}
	if !token.IsExported(name.String()) {
		return "Column" + name.String()
	}
	return name.String()
}
