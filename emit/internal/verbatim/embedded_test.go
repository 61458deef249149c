package verbatim

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/files/origin"
)

// apart gives the array 1, 2, … as two files that do not lie end to end.
func apart() (want [24]nnScalar, e nnEmbedding, files [][]byte) {
	for i := range want {
		want[i] = nnScalar(i + 1)
	}
	all, _ := binary.Append(make([]byte, 32), binary.LittleEndian, want)
	e = nnEmbedding{name: "data", head: 32, size: 64, checksum: crc32.ChecksumIEEE(all[32:])}
	copy(all[16:32], all[64:])
	for i, file := range [][]byte{all[:64], all[64:]} {
		copy(file, binary.LittleEndian.AppendUint64([]byte(origin.DataMagic), uint64(i)<<32|uint64(e.checksum)))
		files = append(files, slices.Concat(file, make([]byte, 8))[:64])
	}
	return want, e, files
}

func TestFilesThatLieApartAreJoined(t *testing.T) {
	want, e, files := apart()
	if got := nnEmbedded[[24]nnScalar](e, files...); *got != want {
		t.Errorf("got %v", *got)
	}
}

func TestAChangedByteIsFoundInWhatIsCopied(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it was accepted")
		}
	}()
	_, e, files := apart()
	files[1][40]++
	nnEmbedded[[24]nnScalar](e, files...)
}
