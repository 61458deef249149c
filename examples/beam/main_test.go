package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/ptest"
)

func TestMain(m *testing.M) { ptest.Main(m) }

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestPipeline(t *testing.T) {
	in, out := t.TempDir(), t.TempDir()
	var want [12][]float64
	for f := range want {
		var table string
		table, want[f] = madeTable(f)
		save(t, filepath.Join(in, fmt.Sprint("day", f), "part.csv"), table)
	}
	if err := run(t.Context(), filepath.Join(in, "*", "*.csv"), out); err != nil {
		t.Fatal(err)
	}
	for f := range want {
		text, err := os.ReadFile(filepath.Join(out, fmt.Sprint("day", f), "part.predicted"))
		if err != nil {
			t.Fatal(err)
		}
		checkPredictions(t, string(text), want[f])
	}
}

func TestABadRowFailsThePipeline(t *testing.T) {
	in, out := t.TempDir(), t.TempDir()
	save(t, filepath.Join(in, "a.csv"), "time,temperature,weather\n2024-04-29 08:00,,dry\n2024-04-29 09:00,3,snow\n")
	err := run(t.Context(), filepath.Join(in, "*.csv"), out)
	if left, _ := os.ReadDir(out); !strings.Contains(fmt.Sprint(err), "a.csv: line 3") || len(left) > 0 {
		t.Errorf("got the error %v, and the files %v", err, left)
	}
}

func TestResultsThatWouldClashFailThePipeline(t *testing.T) {
	in, out := t.TempDir(), t.TempDir()
	table, _ := madeTable(0)
	save(t, filepath.Join(in, "a"), table)
	save(t, filepath.Join(in, "a.csv"), table)
	if err := run(t.Context(), filepath.Join(in, "*"), out); !strings.Contains(fmt.Sprint(err), "would both give a.predicted") {
		t.Errorf("got the error %v", err)
	}
}
