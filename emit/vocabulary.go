package emit

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/frontend/cells"
)

// vocabulary embeds the categories of the column of some number, which Go would take minutes to compile as a literal.
// It returns an expression for them.
func (p *printer) vocabulary(number int, categories []string) jen.Code {
	data := []byte(strings.Join(categories, cells.Separator))
	head := binary.LittleEndian.AppendUint64([]byte(origin.DataMagic), uint64(crc32.ChecksumIEEE(data)))
	stem := fmt.Sprint("nn_vocabulary", number)
	args := []jen.Code{jen.Lit(p.pkg + ": " + stem + ".*.bin"), jen.Id(fmt.Sprintf("%+q", head)), jen.Lit(len(data))}
	p.api.Anon("embed")
	for i, part := range slices.Collect(slices.Chunk(data, maxFileBytes-len(head))) {
		name, variable := fmt.Sprintf("%s.%d.bin", stem, i+1), fmt.Sprintf("nnVocabulary%dPart%d", number, i+1)
		p.files[name], args = slices.Concat(head, part), append(args, jen.Id(variable))
		p.api.Comment("//go:embed " + name).Line().Var().Id(variable).String().Line()
	}
	return jen.Id("nnCellVocabulary").Call(args...)
}
