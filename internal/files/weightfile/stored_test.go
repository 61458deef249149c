package weightfile

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStoredTypes(t *testing.T) {
	for _, c := range []struct {
		kind, header string
		values       []float64
		data         []byte
		beyond       float64
	}{
		{"int8", `"I8","shape":[2,3]`, []float64{-128, 127, 0, -1, 1, 2}, []byte{0x80, 0x7f, 0, 0xff, 1, 2}, 128},
		{"uint8", `"U8","shape":[2,3]`, []float64{255, 128, 0, 3, 1, 2}, []byte{0xff, 0x80, 0, 3, 1, 2}, 0.5},
		{"int4", `"I8","shape":[2,2]`, []float64{-8, 7, -1, 1, -2, 3}, []byte{0x78, 0x0f, 0xe1, 0x03}, -9},
		{"uint4", `"U8","shape":[2,2]`, []float64{15, 8, 1, 0, 2, 9}, []byte{0x8f, 0x01, 0x20, 0x09}, 16},
		{"float16", `"F16","shape":[2,3]`, []float64{1, -2, 65504, 0x1p-24, 0, 0.5}, []byte{0, 0x3c, 0, 0xc0, 0xff, 0x7b, 1, 0, 0, 0, 0, 0x38}, 65520},
	} {
		t.Run(c.kind, func(t *testing.T) {
			d := parse(t, fmt.Sprintf("%sstored.weight = %q", network, c.kind))
			weights := map[string][]float64{"y.weight": c.values, "y.bias": {1, 2}}
			if c.kind != "float16" {
				weights["y.weight_scale"] = []float64{0.5, 4}
			}
			file := encoded(t, d, weights)
			if !bytes.Contains(file, []byte(c.header)) || !bytes.Contains(file, c.data) {
				t.Errorf("the file is %q", file)
			}
			got, err := Decode("f", bytes.NewReader(file), int64(len(file)), d)
			if diff := cmp.Diff(weights, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
			if _, err := Decode("f", bytes.NewReader(file), int64(len(file)), parse(t, network)); (err == nil) != (c.kind == "float16") {
				t.Errorf("a description in floats reads it with the error %v", err)
			}
			c.values[4] = c.beyond
			if err := Encode(new(bytes.Buffer), d, weights); !strings.Contains(fmt.Sprint(err), "has no such number") {
				t.Errorf("%v is written with the error %v", c.beyond, err)
			}
		})
	}
}
