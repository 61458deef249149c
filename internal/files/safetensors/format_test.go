package safetensors

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"github.com/x448/float16"
)

func TestEveryHalfPrecisionNumber(t *testing.T) {
	for bits := range 1 << 16 {
		got, want := FromHalf(uint16(bits)), float64(float16.Frombits(uint16(bits)).Float32())
		if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Fatalf("%#04x gives %v, want %v", bits, got, want)
		}
	}
}

func TestOnlyCountersAndMasksMayBeLeftOver(t *testing.T) {
	for dtype, skipped := range map[string]bool{"U8": true, "BOOL": true, "F8_E4M3": false, "C64": false, "": false} {
		header := fmt.Sprintf(`{"extra":{"dtype":%q,"shape":[1],"data_offsets":[0,1]}}`, dtype)
		data := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+"\x00"...)
		f, err := OpenTensors(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		if err := f.Read(nil, 4, nil); (err == nil) != skipped {
			t.Errorf("type %q: %v", dtype, err)
		}
	}
}
