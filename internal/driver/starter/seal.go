package starter

import (
	"bytes"
	"fmt"
	"hash/crc32"
)

// seal heads a description with its checksum, so that a second init can tell whether it would destroy any edits.
func seal(body []byte) []byte {
	return fmt.Appendf(nil, "# Written by nngen init, which will not replace it once it is edited (checksum %08x).\n%s", crc32.ChecksumIEEE(body), body)
}

// IsUnedited reports whether a description is still as Describe wrote it.
func IsUnedited(source []byte) bool {
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	_, body, _ := bytes.Cut(source, []byte("\n"))
	return bytes.Equal(source, seal(body))
}
