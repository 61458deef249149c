package weights_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/examples/curvefit/spring"
	"github.com/nngen-go/nngen/runtime/internal/models/mixed"
	"github.com/nngen-go/nngen/runtime/weights"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "spring.safetensors")

	saved, loaded := spring.New(1), new(spring.Weights)
	if err := weights.Save(saved, path); err != nil {
		fmt.Println(err)
	}
	if err := weights.Load(loaded, path); err != nil {
		fmt.Println(err)
	}
	fmt.Println(*loaded == *saved)
	// Output: true
}

func TestFailuresChangeNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w.safetensors")
	w := mixed.New(1)
	if err := weights.Load(w, path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if err := weights.Save(spring.New(1), path); err != nil {
		t.Fatal(err)
	}
	if err := weights.Load(w, path); err == nil || !strings.HasPrefix(err.Error(), path) || *w != *mixed.New(1) {
		t.Errorf("another model's file: %v", err)
	}
	w[0] = float32(math.NaN())
	if err := weights.Save(w, path); err == nil {
		t.Error("NaN was saved")
	}
	if err := weights.Load(new(spring.Weights), path); err != nil {
		t.Errorf("after a failed save: %v", err)
	}
}
