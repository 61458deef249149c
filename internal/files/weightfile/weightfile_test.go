package weightfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// network has the tensors y.weight [2, 3] and y.bias [2].
const network = `
[[input]]
name = "x"
size = 3
[node.y]
from = "x"
units = 2
`

func parse(t testing.TB, text string) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func encoded(t testing.TB, d *desc.Description, weights map[string][]float64) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := Encode(&file, d, weights); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func decode(file []byte, d *desc.Description) (map[string][]float64, error) {
	return Decode("w.safetensors", bytes.NewReader(file), int64(len(file)), d)
}

// fileOf is a file as another program might write it. values is a slice of fixed-size numbers.
func fileOf(header string, values any) []byte {
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	file, err := binary.Append(file, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return file
}

func expectWeights(t *testing.T, file []byte, d *desc.Description, want map[string][]float64) {
	t.Helper()
	got, err := decode(file, d)
	if err != nil {
		t.Fatal(err)
	}
	sameBits := cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })
	if diff := cmp.Diff(want, got, sameBits); diff != "" {
		t.Errorf("weights (-want +got):\n%s", diff)
	}
}

var sample = map[string][]float64{"y.weight": {1, 2, 3, 4, 5, 6}, "y.bias": {-1, 0.5}}

func TestRoundTripIsExact(t *testing.T) {
	for precision, weight := range map[string][]float64{
		"float32": {math.Copysign(0, -1), float64(float32(1e-9)), float64(float32(1e-42)), math.MaxFloat32, -1, 3},
		"float64": {math.Copysign(0, -1), 1e-9, 5e-324, math.MaxFloat64, math.Pi, -0.1},
	} {
		d := parse(t, `precision = "`+precision+`"`+network)
		weights := map[string][]float64{"y.weight": weight, "y.bias": {0, 1}}
		expectWeights(t, encoded(t, d, weights), d, weights)
	}
}

func TestTensorsLongerThanAChunk(t *testing.T) {
	d := parse(t, strings.NewReplacer("size = 3", "size = 211", "units = 2", "units = 199").Replace(network))
	weights := map[string][]float64{}
	for _, tensor := range d.Tensors() {
		for i := range tensor.Len() {
			weights[tensor.Name()] = append(weights[tensor.Name()], float64(i))
		}
	}
	expectWeights(t, encoded(t, d, weights), d, weights)
}

func TestStateDicts(t *testing.T) {
	d := parse(t, network+"[weight_names]\n\"net.0\" = \"y\"\n")
	const header = `{"__metadata__":{"format":"pt"},"steps":{"dtype":"I16","shape":[],"data_offsets":[16,18]},
		"net.0.bias":{"dtype":"TYPE","shape":[2],"data_offsets":[0,4]},
		"net.0.weight":{"dtype":"TYPE","shape":[2,3],"data_offsets":[4,16]}}`
	expectWeights(t, fileOf(strings.ReplaceAll(header, "TYPE", "F16"),
		[]uint16{0xbc00, 0x3800, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 7}), d, sample)
	expectWeights(t, fileOf(strings.ReplaceAll(header, "TYPE", "BF16"),
		[]uint16{0xbf80, 0x3f00, 0x3f80, 0x4000, 0x4040, 0x4080, 0x40a0, 0x40c0, 7}), d, sample)

	t.Run("own names still load", func(t *testing.T) {
		expectWeights(t, encoded(t, parse(t, network), sample), d, sample)
	})
	t.Run("written under the state dict's names", func(t *testing.T) {
		if file := encoded(t, d, sample); !bytes.Contains(file, []byte(`"net.0.weight"`)) {
			t.Errorf("the file is %q", file)
		}
	})
	t.Run("two tensors are never stored as one", func(t *testing.T) {
		d := parse(t, network+"[weight_names]\n\"y.bias\" = \"y.weight\"\n")
		expectWeights(t, encoded(t, d, sample), d, sample)
	})
	t.Run("a scalar has no axes", func(t *testing.T) {
		d := parse(t, "[[input]]\nname = \"x\"\nsize = 1\n[node.y]\nkind = \"formula\"\nvalue = \"a*x\"\nparams = {a = 1}")
		expectWeights(t, fileOf(`{"y.a":{"dtype":"F64","shape":[],"data_offsets":[0,8]}}`, []float64{0.1}),
			d, map[string][]float64{"y.a": {float64(float32(0.1))}})
	})
}

// badFiles maps a part of the error to a file that network must refuse with it.
func badFiles() map[string][]byte {
	const header = `{"y.bias":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},"y.weight":{"dtype":"F32","shape":[2,3],"data_offsets":[8,32]}}`
	edited := func(from, to string) []byte { return fileOf(strings.Replace(header, from, to, 1), make([]float32, 8)) }
	return map[string][]byte{
		"it has only 0 bytes":                   nil,
		"claims a header of 184467440737095516": []byte("\xff\xff\xff\xff\xff\xff\xff\xff{}"),
		"git lfs pull":                          []byte("version https://git-lfs.github.com/spec/v1\n"),
		"if torch.save wrote it":                []byte("PK\x03\x04\x00\x00\x08\x08\x00\x00"),
		"the header is damaged: invalid":        edited(`:`, `;`),
		"needs a dtype":                         edited(`[0,8]`, `[0]`),
		"ends at byte 4000000000000":            edited(`[8,32]`, `[8,4000000000000]`),
		"should begin at 8":                     edited(`[8,32]`, `[4,28]`),
		"should begin at 0":                     edited(`[0,8]`, `[-8,8]`),
		"4 bytes follow the last tensor":        fileOf(header, make([]float32, 9)),
		"has shape [3 2], but":                  edited(`[2,3]`, `[3,2]`),
		"has shape [4294967296 4294967296]":     edited(`[2,3]`, `[4294967296,4294967296]`),
		"its shape and type need 16":            edited(`F32`, `F64`),
		`has type "I32"`:                        edited(`F32`, `I32`),
		`"y.bias" of shape [2] is missing`:      edited(`y.bias`, `z.bias`),
		`"z.bias" of shape [2] belongs to no`:   edited(`y.bias`, `z.bias`),
		"upgrade nngen":                         edited(`{`, `{"__metadata__":{"nngen.version":"2"},`),
		`"y.weight" holds NaN at index 1`:       fileOf(header, []float32{3: float32(math.NaN()), 7: 0}),
		`"y.bias" holds -Inf at index 0`:        fileOf(header, []float32{0: float32(math.Inf(-1)), 7: 0}),
		"too large for float32": fileOf(strings.NewReplacer("F32", "F64", "8]", "16]", "[8,32", "[16,64").Replace(header),
			[]float64{7: 1e39}),
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	d := parse(t, network)
	for want, file := range badFiles() {
		if _, err := decode(file, d); err == nil || !strings.HasPrefix(err.Error(), "w.safetensors: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want the file's name and %q", err, want)
		}
	}
	whole := encoded(t, d, sample)
	for n := range whole {
		if _, err := decode(whole[:n], d); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("the first %d bytes: got the error %v", n, err)
		}
	}
}

func TestRefusalTakesNoMemoryForValues(t *testing.T) {
	d := parse(t, strings.NewReplacer("size = 3", "size = 4000", "units = 2", "units = 4000").Replace(network))
	header := `{"y.weight":{"dtype":"F32","shape":[4000,4000],"data_offsets":[0,64000000]}}`
	file := append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), make([]byte, 1000)...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := decode(file, d)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > 1<<20 {
		t.Errorf("took %d bytes, and gave the error %v", taken, err)
	}
}

func TestLabelsAndColumnsMustMatchWhenPresent(t *testing.T) {
	const pinned = `labels = ["a", "<b>"]` + network + "[[column]]\nname = \"c\"\ncategories = [\"p\", \"q\", \"r\"]\n"
	d := parse(t, pinned)
	path := filepath.Join(t.TempDir(), "w.safetensors")
	if err := Write(path, d, sample); err != nil {
		t.Fatal(err)
	}
	pins, err := Pins(path)
	if err != nil || !slices.Equal(pins.Labels, d.Labels) || !cmp.Equal(pins.Columns, d.Columns) {
		t.Errorf("Pins gives %+v, %v", pins, err)
	}
	for text, want := range map[string]string{
		pinned:  "",
		network: "",
		strings.Replace(pinned, `"a", "<b>"`, `"<b>", "a"`, 1): `other labels: number 1 is "a" in the file`,
		strings.Replace(pinned, `"p", "q"`, `"q", "p"`, 1):     `other columns: number 1 is {"name":"c","categories":["p",`,
	} {
		_, err := Read(path, parse(t, text))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q, for\n%s", err, want, text)
		}
	}
	expectWeights(t, encoded(t, parse(t, network), sample), d, sample)
}

func TestWriteRefusesBadWeightsAndKeepsTheOldFile(t *testing.T) {
	d, path := parse(t, network), filepath.Join(t.TempDir(), "w.safetensors")
	if _, err := Read(path, d); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if err := Write(path, d, sample); err != nil {
		t.Fatal(err)
	}
	for _, bias := range [][]float64{{0, math.NaN()}, {math.Inf(1), 0}, {1e39, 0}, {1}, nil} {
		err := Write(path, d, map[string][]float64{"y.weight": sample["y.weight"], "y.bias": bias})
		if err == nil || !strings.Contains(err.Error(), `"y.bias"`) {
			t.Errorf("the bias %v gives the error %v", bias, err)
		}
	}
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	expectWeights(t, file, d, sample)
}

func FuzzDecode(f *testing.F) {
	d := parse(f, `labels = ["a", "b"]`+network)
	f.Add(encoded(f, d, sample))
	for _, file := range badFiles() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if weights, err := decode(file, d); err == nil {
			expectWeights(t, encoded(t, d, weights), d, weights)
		}
	})
}

func BenchmarkTenMillionWeights(b *testing.B) {
	d := parse(b, strings.NewReplacer("size = 3", "size = 4000", "units = 2", "units = 2500").Replace(network))
	weights := map[string][]float64{"y.weight": make([]float64, 1e7), "y.bias": make([]float64, 2500)}
	path := filepath.Join(b.TempDir(), "w.safetensors")
	b.Run("write", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := Write(path, d, weights); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("read", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := Read(path, d); err != nil {
				b.Fatal(err)
			}
		}
	})
}
