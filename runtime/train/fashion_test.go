package train_test

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/nngen-go/nngen/runtime/internal/models/fashion"
	"github.com/nngen-go/nngen/runtime/train"
)

// fashionFolder is where Debian's dataset-fashion-mnist puts Zalando Research's images.
const fashionFolder = "/usr/share/datasets/fashion-mnist"

// BenchmarkFashionMNIST trains 784-128-10 by Adam, in batches of 256. Its memory is all that the
// process has taken from the system, as a multiple of the training images in float32.
//
//	go test ./runtime/train -run '^$' -bench FashionMNIST -benchtime 1x -cpu 1,2
func BenchmarkFashionMNIST(b *testing.B) {
	xs, targets := loadFashion(b, "train")
	testXs, testTargets := loadFashion(b, "t10k")
	for _, rows := range []int{len(xs) / 10, len(xs)} {
		b.Run(fmt.Sprintf("rows=%d", rows), func(b *testing.B) {
			var w *fashion.Weights
			epochs := 0
			for range b.N {
				w = fashion.New(1)
				result, err := train.Fit(b.Context(), w, fashion.Tensors, xs[:rows], targets[:rows], train.Options{Epochs: 30, Batch: 256})
				if err != nil {
					b.Fatal(err)
				}
				epochs += result.Epochs
			}
			b.StopTimer()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(b.Elapsed().Seconds()/float64(epochs), "s/epoch")
			b.ReportMetric(100*accuracy(w, testXs, testTargets), "%correct")
			b.ReportMetric(float64(memory.Sys)/float64(len(xs))/float64(unsafe.Sizeof(xs[0])), "memory/data")
		})
	}
}

func accuracy(w *fashion.Weights, xs []fashion.Input, targets []fashion.Output) (share float64) {
	ys := make([]fashion.Output, len(xs))
	w.ForwardBatch(ys, xs)
	for i, y := range ys {
		best := 0
		for k := range y {
			if y[k] > y[best] {
				best = k
			}
		}
		share += float64(targets[i][best]) / float64(len(ys))
	}
	return share
}

func loadFashion(b *testing.B, set string) ([]fashion.Input, []fashion.Output) {
	b.Helper()
	images, count := openIDX(b, set+"-images-idx3-ubyte.gz", 3)
	labels, _ := openIDX(b, set+"-labels-idx1-ubyte.gz", 1)
	xs, targets := make([]fashion.Input, count), make([]fashion.Output, count)
	var pixels [fashion.NumInputs]byte
	for i := range xs {
		_, imageErr := io.ReadFull(images, pixels[:])
		label, labelErr := labels.ReadByte()
		if err := errors.Join(imageErr, labelErr); err != nil {
			b.Fatal(err)
		}
		for k, pixel := range pixels {
			xs[i][k] = float32(pixel) / 255
		}
		targets[i][label] = 1
	}
	return xs, targets
}

// openIDX returns the values of an IDX file, and the length of its first axis.
func openIDX(b *testing.B, name string, axes int) (*bufio.Reader, int) {
	b.Helper()
	file, err := os.Open(filepath.Join(fashionFolder, name))
	if errors.Is(err, fs.ErrNotExist) {
		b.Skip("needs Debian's dataset-fashion-mnist")
	} else if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = file.Close() })
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		b.Fatal(err)
	}
	header := make([]uint32, 1+axes)
	if err := binary.Read(unzipped, binary.BigEndian, header); err != nil {
		b.Fatal(err)
	}
	return bufio.NewReader(unzipped), int(header[1])
}
