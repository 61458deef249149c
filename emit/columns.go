package emit

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dave/jennifer/jen"
	"golang.org/x/text/unicode/norm"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/calendar"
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
	if len(p.desc.Columns) == 0 {
		return
	}
	p.support = append(p.support, verbatim.Columns)
	means := p.inputMeans()
	var fields, steps []jen.Code
	for _, c := range p.columns() {
		fieldType, step := c.encoding(means)
		fields, steps = append(fields, jen.Id(c.field).Add(fieldType).Comment(columnComment(c.Column))), append(steps, step)
	}
	doc := "Encode fills x from r as training did. A NaN is a missing number, and becomes the column's mean, which w holds. " +
		"Text is matched to a category exactly, or else without regard to case and outer spaces; unknown text is no category."
	if p.hasDates() {
		doc += " The zero Time is a missing date."
		p.textFile("nn_calendar.go", "", []byte(calendar.Source(p.pkg)))
	}
	declare(p.api, "Row is a row of the table that the network was made for, with a field for each column.",
		jen.Type().Id("Row").Struct(fields...))
	declare(p.api, doc, method("Encode").Params(pointer("x", "Input"), pointer("r", "Row")).Block(steps...))
	p.checkRow()
	p.decodeRow()
}

func (p *printer) hasDates() bool {
	return slices.ContainsFunc(p.desc.Columns, func(c desc.Column) bool { return c.Date != nil })
}

// encoding gives the type of c's field, and the statement that fills c's part of x from it.
func (c column) encoding(means map[int]int) (fieldType, statement jen.Code) {
	part := jen.Id("x").Index(jen.Lit(c.start), jen.Lit(c.start+c.Width()))
	if len(c.Categories) > 0 {
		return jen.String(), jen.Id("nnOneHot").Call(part, c.value(), c.table())
	}
	var standIns []jen.Code
	for i := range c.Width() {
		standIns = append(standIns, jen.Id("w").Index(jen.Lit(means[c.start+i])))
	}
	if c.Date == nil {
		return jen.Float64(), jen.Id("x").Index(jen.Lit(c.start)).Op("=").Id("nnNumberOr").Call(c.value(), standIns[0])
	}
	return jen.Qual("time", "Time"), jen.If(c.value().Dot("IsZero").Call()).
		Block(jen.Copy(part, jen.Index().Id("nnScalar").Values(standIns...))).
		Else().Block(jen.Id("nnEncodeTime").Call(part, c.value(), jen.Op("&").Add(c.table())))
}

func (p *printer) checkRow() {
	var checks []jen.Code
	for _, c := range p.columns() {
		if len(c.Categories) > 0 {
			checks = append(checks, jen.Id("nnCheckCategory").Call(jen.Lit(c.Name), c.value(), c.table()))
		}
	}
	if checks == nil || slices.Contains(p.taken, "CheckRow") {
		return
	}
	declare(p.api, "CheckRow names each text of r that is of no known category, and that Encode would so take for a missing one. It gives nil if there is none.",
		jen.Func().Id("CheckRow").Params(pointer("r", "Row")).Error().Block(
			jen.Return(jen.Qual("errors", "Join").Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, checks...))))
}

func (p *printer) decodeRow() {
	const name = "UnmarshalJSON"
	if slices.Contains(p.taken, "Row."+name) || slices.Contains(fieldNames(p.desc.Columns, func(c desc.Column) string { return c.Name }), name) {
		return
	}
	if p.support = append(p.support, verbatim.RowJSON); p.hasDates() {
		p.support = append(p.support, verbatim.TimeJSON)
	}
	var fields []jen.Code
	for _, c := range p.columns() {
		field := jen.Op("&").Add(c.value())
		decode := jen.Id("nnNumberField").Call(field)
		if c.Date != nil {
			decode = jen.Id("nnTimeField").Call(field, c.table().Dot("zone"))
		} else if len(c.Categories) > 0 {
			decode = jen.Id("nnTextField").Call(field)
		}
		fields = append(fields, jen.Values(jen.Lit(c.Name), jen.Lit(c.field), decode))
	}
	declare(p.api, name+" fills r from an object whose keys are the names of the columns or of the fields. "+
		"A value that is absent or null is missing. A struct that embeds Row is decoded by this method alone, so give Row a field's name there.",
		jen.Func().Params(pointer("r", "Row")).Id(name).Params(jen.Id("data").Index().Byte()).Error().Block(
			jen.Return(jen.Id("nnDecodeRow").Call(jen.Id("data"), jen.Index().Id("nnField").Add(rows(fields))))))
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
	for _, c := range p.columns() {
		if c.Date != nil {
			p.api.Var().Add(c.table()).Op("=").Add(calendarOf(c.Date)).Line()
		} else if len(c.Categories) > 0 {
			p.api.Var().Add(c.table()).Op("=").Index().String().Add(textList(c.Categories)).Line()
		}
	}
}

func calendarOf(e *calendar.Encoding) jen.Code {
	return jen.Id("nnCalendar").ValuesFunc(func(fields *jen.Group) {
		for _, f := range e.Features {
			fields.Id(string(f)).Op(":").True()
		}
		fields.Id("origin").Op(":").Id(strconv.FormatInt(e.OriginSeconds(), 10))
		if e.Horizon > 0 {
			fields.Id("horizon").Op(":").Lit(e.Horizon)
		}
		if zone := e.Location(); zone != nil {
			_, offset := time.Time{}.In(zone).Zone()
			fields.Id("zone").Op(":").Qual("time", "FixedZone").Call(jen.Lit(""), jen.Lit(offset))
		}
	})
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
