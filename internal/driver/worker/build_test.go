package worker

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func greeter(word string) map[string][]byte {
	return map[string][]byte{
		"main.go":      []byte(`package main; import ("os"; "` + Module + `/word"); func main() { os.Stdout.WriteString(word.Word) }`),
		"word/word.go": []byte(`package word; const Word = "` + word + `"`),
	}
}

// emptyCache moves nngen's cache, but not Go's.
func emptyCache(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	dir := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, dir)
	}
}

func TestBuildIgnoresTheUsersSettingsAndCaches(t *testing.T) {
	emptyCache(t)
	for name, value := range map[string]string{
		"GOOS": "plan9", "GOARCH": "386", "GOFLAGS": "-mod=vendor", "GO111MODULE": "off",
		"GOWORK": filepath.Join(t.TempDir(), "go.work"), "GOTOOLCHAIN": "go1.99.0",
	} {
		t.Setenv(name, value)
	}
	program, err := Build(t.Context(), greeter("hello"))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := exec.Command(program).Output(); string(got) != "hello" {
		t.Errorf("got %q, %v", got, err)
	}

	t.Setenv("PATH", t.TempDir())
	if again, err := Build(t.Context(), greeter("hello")); again != program {
		t.Errorf("got %q, %v; want the cached program", again, err)
	}
	long := time.Now().Add(-2 * unusedLife)
	if err := os.Chtimes(program, long, long); err != nil {
		t.Fatal(err)
	}
	if _, err := Build(t.Context(), greeter("other")); err == nil || !strings.Contains(err.Error(), "install Go") {
		t.Errorf("without a go command: got %v", err)
	}
	if left, _ := os.ReadDir(filepath.Dir(program)); len(left) != 0 {
		t.Errorf("the cache keeps %v", left)
	}
}

func TestADamagedProgramIsBuiltAgain(t *testing.T) {
	emptyCache(t)
	rewrite := func(change func([]byte) []byte) func(string) error {
		return func(program string) error {
			data, err := os.ReadFile(program)
			return errors.Join(err, os.WriteFile(program, change(data), 0o700))
		}
	}
	for name, damage := range map[string]func(program string) error{
		"cut short":      rewrite(func(data []byte) []byte { return data[:len(data)/3] }),
		"altered":        rewrite(func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("howdy"), []byte("rowdy")) }),
		"not executable": func(program string) error { return os.Chmod(program, 0o600) },
		"a folder":       func(program string) error { return errors.Join(os.Remove(program), os.Mkdir(program, 0o700)) },
	} {
		program, err := Build(t.Context(), greeter("howdy"))
		if err := errors.Join(err, damage(program)); err != nil {
			t.Fatal(err)
		}
		var racers sync.WaitGroup
		for range 2 {
			racers.Go(func() {
				if got, err := Run(t.Context(), greeter("howdy"), nil); string(got) != "howdy" {
					t.Errorf("%s: got %q, %v", name, got, err)
				}
			})
		}
		racers.Wait()
		if err := os.RemoveAll(filepath.Dir(program)); err != nil {
			t.Fatal(err)
		}
	}
}
