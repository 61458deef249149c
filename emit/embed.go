package emit

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// This file writes the data files that nnEmbedded, in verbatim/embedded.go, reads.

var (
	maxFileBytes   = 48 << 20 // Git hosts warn of more
	maxCopiedBytes = 2 << 20  // about a millisecond's work at start
)

const (
	maxEmbeddedBytes = 1_900_000_000 // Go's linker takes 2e9 in all
	cacheLineBytes   = 64
	markBytes        = len(origin.DataMagic) + 8
)

// embed builds a value of a type into the package, and returns an expression that points to it, for a variable of f.
// The type is of scalars alone and has so many bytes, which fill must set in little-endian order.
func (p *printer) embed(f *jen.File, typeName string, bytes int, fill func(data []byte)) (jen.Code, error) {
	if bytes > maxEmbeddedBytes {
		return nil, p.tooLargeToEmbed(bytes)
	}
	count, head, size := cutIntoFiles(bytes)
	all := make([]byte, count*size)
	data := all[head:][:bytes]
	fill(data)
	checksum := crc32.ChecksumIEEE(data)

	f.Anon("embed")
	p.need(verbatim.Embedded)
	var variables []jen.Code
	for i := range count {
		file, name, variable := all[i*size:][:size:size], p.dataFile(""), "nnTrainedData"
		if count > 1 {
			name, variable = p.dataFile(fmt.Sprint(".", i+1)), fmt.Sprint(variable, i+1)
		}
		copy(all[i*markBytes:], file[:markBytes])
		copy(file, binary.LittleEndian.AppendUint64([]byte(origin.DataMagic), uint64(i)<<32|uint64(checksum)))
		p.files[name], variables = file, append(variables, jen.Id(variable))
		f.Comment("//go:embed " + name).Line().Var().Id(variable).Index().Byte().Line()
	}
	name := p.dataFile("")
	if count > 1 {
		name = "one of " + p.dataFile(".*")
	}
	embedding := jen.Id("nnEmbedding").Add(rows([]jen.Code{
		jen.Id("name:").Lit(p.pkg + ": " + name),
		jen.Id("head:").Lit(head),
		jen.Id("size:").Lit(size),
		jen.Id("checksum:").Id(fmt.Sprintf("%#08x", checksum)),
		jen.Id("copied:").Lit(bytes <= maxCopiedBytes),
	}))
	return jen.Id("nnEmbedded").Types(jen.Id(typeName)).Call(embedding, jen.List(variables...)), nil
}

func (p *printer) dataFile(number string) string {
	return fmt.Sprintf("nn_trained%s.f%d", number, 8*p.desc.Precision.Bytes())
}

// cutIntoFiles finds the fewest files of one size that hold a head and so many bytes.
// Both are whole cache lines, so that the linker leaves no gap and the bytes are as aligned as the files.
func cutIntoFiles(bytes int) (count, head, size int) {
	wholeLines := func(n int) int { return n + -n&(cacheLineBytes-1) }
	for count = 1; ; count++ {
		head = wholeLines(count * markBytes)
		if size = wholeLines((head + bytes + count - 1) / count); size <= maxFileBytes {
			return count, head, size
		}
	}
}

func (p *printer) tooLargeToEmbed(bytes int) error {
	mend := "remove this key, and load the file at run time with UnmarshalBinary"
	if p.desc.Precision == desc.Float64 {
		mend = `use precision = "float32", or ` + mend
	}
	return diag.Errorf(p.desc.Path, p.desc.Line("weights"), "the weights take %d bytes, and Go can embed only %d; %s", bytes, maxEmbeddedBytes, mend)
}
