// Package seal heads the descriptions that commands write with a checksum. A command that is
// repeated can then replace its own earlier output, and leave alone whatever has changed since.
package seal

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"github.com/nngen-go/nngen/internal/files/origin"
)

// Text seals a description in the name of a command, such as "init".
func Text(command string, body []byte) []byte {
	return fmt.Appendf(nil, "# Written by nngen %s, which will not replace it once it is edited (checksum %08x).\n%s",
		command, crc32.ChecksumIEEE(body), body)
}

// IsIntact reports whether a description is still as the command sealed it.
func IsIntact(command string, source []byte) bool {
	source = origin.PlainText(source)
	_, body, _ := bytes.Cut(source, []byte("\n"))
	return bytes.Equal(source, Text(command, body))
}
