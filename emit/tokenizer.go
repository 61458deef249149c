package emit

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"reflect"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

const tokenTablesFile = "nn_tokenizer.bin"

// tokenizer declares nnTokenizer, with its tables and the code that its steps need.
func (p *printer) tokenizer(compiled *tokenizer.Compiled) error {
	const headBytes = len(origin.DataMagic) + 8
	spelling := tokenizerLiteral{data: make([]byte, headBytes), starts: map[tokens.Table]int{}}
	literal, data := spelling.of(reflect.ValueOf(*compiled.Tokenizer)), spelling.data
	if len(data) > maxFileBytes {
		return fmt.Errorf("the tokenizer's tables take %d bytes, and a generated file may have %d; give the package ids instead", len(data), maxFileBytes)
	}
	head := binary.LittleEndian.AppendUint64([]byte(origin.DataMagic), uint64(crc32.ChecksumIEEE(data)))
	copy(data, head)
	p.files[tokenTablesFile] = data

	f := p.goFile("nn_tokenizer.go", "")
	f.Anon("embed")
	declare(f, "nnTokenizer is the model's "+compiled.Kind+" tokenizer. Its code is in nn_tokens.go.", jen.Var().Id("nnTokenizer").Op("=").Add(literal))
	f.Comment("//go:embed " + tokenTablesFile).Line().Var().Id("nnTokenizerFile").String().Line()
	f.Var().Id("nnTokenizerTables").Op("=").Id(tokens.Prefix+"Checked").
		Call(jen.Lit(p.pkg+": "+tokenTablesFile), jen.Id("nnTokenizerFile"), jen.Id(fmt.Sprintf("%+q", head)), jen.Lit(len(data)))
	p.textFile("nn_tokens.go", "", tokens.Source(p.pkg, spelling.types))
	return nil
}

// tokenizerLiteral spells the values of package tokens, and collects their tables and the names of their types.
type tokenizerLiteral struct {
	data   []byte
	starts map[tokens.Table]int // in data
	types  []string
}

func (l *tokenizerLiteral) of(v reflect.Value) *jen.Statement {
	switch v.Kind() {
	case reflect.Interface:
		return l.of(v.Elem())
	case reflect.Pointer:
		return jen.Op("&").Add(l.of(v.Elem()))
	case reflect.Struct:
		return jen.Id(tokens.Prefix + v.Type().Name()).Add(l.fields(v))
	case reflect.Slice:
		var items []jen.Code
		for i := range v.Len() {
			if v.Index(i).Kind() == reflect.Struct {
				items = append(items, l.fields(v.Index(i)))
			} else {
				items = append(items, l.of(v.Index(i)))
			}
		}
		return jen.Index().Id(tokens.Prefix + v.Type().Elem().Name()).Add(rows(items))
	}
	table, isTable := v.Interface().(tokens.Table)
	if !isTable {
		return jen.Id(fmt.Sprintf("%#v", v.Interface()))
	}
	start, ok := l.starts[table]
	if !ok {
		start = len(l.data) + -len(l.data)&7 // so that no entry lies across cache lines
		l.data = append(append(l.data, make([]byte, start-len(l.data))...), table...)
		l.starts[table] = start
	}
	return jen.Id("nnTokenizerTables").Index(jen.Lit(start), jen.Lit(start+len(table)))
}

// fields is the body of a struct's literal, which has a line for each field if any is a struct or a list.
func (l *tokenizerLiteral) fields(v reflect.Value) *jen.Statement {
	l.types = append(l.types, v.Type().Name())
	var items []jen.Code
	isFlat := true
	for field, value := range v.Fields() {
		item := jen.Id(field.Name).Op(":").Add(l.of(value)) // even if it is left out, its type's code is needed
		if !value.IsZero() {
			items = append(items, item)
		}
		isFlat = isFlat && value.Kind() != reflect.Struct && value.Kind() != reflect.Slice
	}
	if isFlat {
		return jen.Values(items...)
	}
	return rows(items)
}
