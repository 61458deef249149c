package weightfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// maxHeader bounds the memory that a header may claim. A description at its limits needs less.
const maxHeader = 32 << 20

// header is a file's table of contents, checked against the file's size.
type header struct {
	metadata map[string]string
	entries  map[string]entry
	start    int64 // of the values, from which entries count their offsets
}

func readHeader(r io.ReaderAt, size int64) (*header, error) {
	lead := make([]byte, min(size, 64))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), lead); err != nil {
		return nil, err
	}
	if size <= lengthBytes {
		return nil, fmt.Errorf("the file is cut short: it has only %d bytes", size)
	}
	if lead[lengthBytes] != '{' {
		return nil, errors.New("not a safetensors file" + formatHint(lead))
	}
	length := binary.LittleEndian.Uint64(lead)
	if length > uint64(size-lengthBytes) {
		return nil, fmt.Errorf("the file is cut short or damaged: it has %d bytes, but claims a header of %d", size, length)
	}
	if length > maxHeader {
		return nil, fmt.Errorf("the header has %d bytes, over the limit of %d", length, maxHeader)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(io.NewSectionReader(r, lengthBytes, size), text); err != nil {
		return nil, err
	}
	h, err := parseHeader(text)
	if err != nil {
		return nil, fmt.Errorf("the header is damaged: %w", err)
	}
	return h, h.checkOffsets(size - h.start)
}

// formatHint names the files that people most often have in place of safetensors.
func formatHint(lead []byte) string {
	switch {
	case bytes.HasPrefix(lead, []byte("version https://git-lfs")):
		return `, but a Git LFS pointer; run "git lfs pull"`
	case bytes.HasPrefix(lead, []byte("PK")), lead[0] == 0x80:
		return "; if torch.save wrote it, use safetensors.torch.save_file(model.state_dict(), path) instead"
	}
	return ""
}

func parseHeader(text []byte) (*header, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, err
	}
	h := &header{entries: map[string]entry{}, start: lengthBytes + int64(len(text))}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name == metadataKey {
			if json.Unmarshal(fields[name], &h.metadata) != nil {
				return nil, errors.New("its metadata must map text to text")
			}
			continue
		}
		var e entry
		if json.Unmarshal(fields[name], &e) != nil || len(e.Offsets) != 2 {
			return nil, fmt.Errorf("tensor %q needs a dtype, a shape and two data_offsets", name)
		}
		h.entries[name] = e
	}
	return h, nil
}

// checkOffsets holds the tensors to the format's rule that they fill the size bytes after
// the header with no gap or overlap. So no file yields more values than it has bytes.
func (h *header) checkOffsets(size int64) error {
	names := slices.SortedFunc(maps.Keys(h.entries), func(a, b string) int {
		return cmp.Or(slices.Compare(h.entries[a].Offsets, h.entries[b].Offsets), cmp.Compare(a, b))
	})
	var next int64
	for _, name := range names {
		begin, end := h.entries[name].Offsets[0], h.entries[name].Offsets[1]
		if begin != next || end < begin {
			return fmt.Errorf("the header is damaged: tensor %q lies at bytes %d to %d, but should begin at %d", name, begin, end, next)
		}
		if end > size {
			return fmt.Errorf("the file is cut short: tensor %q ends at byte %d of the values, but there are only %d", name, end, size)
		}
		next = end
	}
	if next != size {
		return fmt.Errorf("the file is damaged: %d bytes follow the last tensor", size-next)
	}
	return nil
}
