package onnxfile_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

func firstTensor(t *testing.T, path string) []float64 {
	t.Helper()
	model, err := onnxfile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	tensor := model.Graph.Initializers[0]
	at, err := tensor.Load()
	if err != nil {
		t.Fatal(err)
	}
	values := make([]float64, tensor.Len())
	for i := range values {
		values[i] = at(i)
	}
	return values
}

func wantRefusal(t *testing.T, path, want string) {
	t.Helper()
	if _, err := onnxfile.Read(path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
		t.Errorf("got error %v, want one that names the file and says %q", err, want)
	}
}

func littleEndian(t *testing.T, values any) []byte {
	t.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTensorForms(t *testing.T) {
	pair := func(dtype onnxfile.Type) onnxtest.Message { return onnxtest.Tensor("w", dtype, 2) }
	for name, tensor := range map[string]onnxtest.Message{
		"raw float32":      pair(onnxfile.Float32).Raw([]float32{3, -2}),
		"raw float64":      pair(onnxfile.Float64).Raw([]float64{3, -2}),
		"raw float16":      pair(onnxfile.Float16).Raw([]uint16{0x4200, 0xc000}),
		"raw bfloat16":     pair(onnxfile.BFloat16).Raw([]uint16{0x4040, 0xc000}),
		"raw int8":         pair(onnxfile.Int8).Raw([]int8{3, -2}),
		"packed float32":   pair(onnxfile.Float32).Bytes(4, littleEndian(t, []float32{3, -2})),
		"packed float64":   pair(onnxfile.Float64).Bytes(10, littleEndian(t, []float64{3, -2})),
		"packed float16":   pair(onnxfile.Float16).Bytes(5, binary.AppendUvarint(binary.AppendUvarint(nil, 0x4200), 0xc000)),
		"unpacked float32": pair(onnxfile.Float32).Float(4, 3).Float(4, -2),
		"unpacked int32":   pair(onnxfile.Int32).Int(5, 3).Int(5, -2),
		"unpacked int64":   pair(onnxfile.Int64).Int(7, 3).Int(7, -2),
		"type comes last":  onnxtest.Message{}.Float(4, 3).Float(4, -2).Int(1, 2).Int(2, int(onnxfile.Float32)),
	} {
		if got := firstTensor(t, onnxtest.New(13).Initializer(tensor).Save(t)); !slices.Equal(got, []float64{3, -2}) {
			t.Errorf("%s: got %v, want [3 -2]", name, got)
		}
	}
}

func TestRound(t *testing.T) {
	for _, c := range []struct {
		dtype   onnxfile.Type
		x, want float64
	}{
		{onnxfile.Float16, 1 + 1.0/2048, 1}, {onnxfile.Float16, 1 + 3.0/2048, 1 + 4.0/2048},
		{onnxfile.BFloat16, 1 + 1.0/256, 1}, {onnxfile.BFloat16, 1 + 3.0/256, 1 + 4.0/256},
	} {
		if got := c.dtype.Round(c.x); got != c.want {
			t.Errorf("%v as %v is %v, want %v", c.x, c.dtype, got, c.want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	data := onnxtest.New(13).Input("x", 1, 2).Vector("w", 1, 2).Node("y = Elu(x)", "alpha", 0.5).Output("y").Encode()
	for size := range data {
		if _, err := onnxfile.Decode(data[:size], ""); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("the first %d of %d bytes: got error %v", size, len(data), err)
		}
	}
}

func TestFalseSizes(t *testing.T) {
	for want, dims := range map[string][]int{
		"needs 1000000000 values but it holds 2": {1000, 1000, 1000},
		"needs 1 values but it holds 2":          {1},
		"impossibly large":                       {1 << 30, 1 << 30, 16},
		"negative":                               {-1, -2},
		"17 axes":                                slices.Repeat([]int{1}, 17),
	} {
		wantRefusal(t, onnxtest.New(13).Weight("w", dims, 1, 2).Save(t), want)
	}
}

func TestOtherFiles(t *testing.T) {
	nested := onnxtest.New(13)
	for range 40 {
		nested = onnxtest.New(13).Node("y = If(c)", "then_branch", nested)
	}
	for want, data := range map[string][]byte{
		"git lfs pull":      []byte("version https://git-lfs.github.com/spec/v1\noid sha256:0\n"),
		"export the model":  []byte("PK\x03\x04model/data.pkl"),
		"not an ONNX model": []byte("<!DOCTYPE html><html>"),
		"nested":            nested.Encode(),
		"more than nngen":   onnxtest.Message{}.Bytes(7, slices.Repeat([]byte{0x0a, 0}, 600_000)),
	} {
		if _, err := onnxfile.Decode(data, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one that says %q", err, want)
		}
	}
}

func TestSideFiles(t *testing.T) {
	// withSide saves a model beside w.data, and gives it a neighbour folder with a copy of that.
	withSide := func(tensors ...onnxtest.Message) (path string) {
		m := onnxtest.New(13)
		for _, tensor := range tensors {
			m.Initializer(tensor)
		}
		path = m.Save(t)
		for _, name := range []string{"w.data", "../w.data"} {
			if err := os.WriteFile(filepath.Join(filepath.Dir(path), name), littleEndian(t, []float32{7, 3, -2}), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		return path
	}
	w := onnxtest.Tensor("w", onnxfile.Float32, 2)

	last := w.External("location", "w.data", "offset", "4", "length", "8")
	if got := firstTensor(t, withSide(last, last)); !slices.Equal(got, []float64{3, -2}) {
		t.Errorf("got %v, want [3 -2]", got)
	}
	wantRefusal(t, withSide(last, w.External("location", "./w.data")), "overlaps")
	wantRefusal(t, withSide(w.External("location", "other.data")), `"other.data" is missing`)
	wantRefusal(t, withSide(w.External("location", "../w.data")), "outside the model's folder")
	wantRefusal(t, withSide(w.External("location", filepath.Join(t.TempDir(), "w.data"))), "outside the model's folder")
	wantRefusal(t, withSide(w.External("location", ".")), "not an ordinary file")
	wantRefusal(t, withSide(w.External("location", "w.data", "offset", "8")), "cut short")
	wantRefusal(t, withSide(w.External("location", "w.data", "offset", "9223372036854775807")), "cut short")
	wantRefusal(t, withSide(w.External("location", "w.data", "offset", "-4")), "damaged")
	wantRefusal(t, withSide(w.External("location", "w.data", "length", "12")), "needs 8 bytes")

	for location, target := range map[string]string{"link": "../w.data", "link/w.data": ".."} {
		path := withSide(w.External("location", location))
		if err := os.Symlink(target, filepath.Join(filepath.Dir(path), "link")); err != nil {
			t.Skip(err)
		}
		wantRefusal(t, path, "link to outside")
	}
}
