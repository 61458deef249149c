package emit_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func TestGODEBUGTurnsInstructionsOff(t *testing.T) {
	d, err := desc.Parse("net.toml", []byte(`generate = ["forward"]
		input = [{ name = "x", size = 8 }]
		node.y = { from = "x", units = 8 }`))
	if err != nil {
		t.Fatal(err)
	}
	files, err := generate.Files(d, nil, "main")
	if err != nil {
		t.Fatal(err)
	}
	files["main.go"] = []byte("package main\nfunc main() { print(Backend()) }")
	program, err := worker.Build(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	backEnd := func(setting string) string {
		cmd := exec.Command(program)
		cmd.Env = append(os.Environ(), "GODEBUG="+setting)
		name, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatal(err)
		}
		return string(name)
	}
	best := backEnd("")
	if best != "avx2" && best != "avx512" {
		t.Skip("needs AVX2")
	}
	for setting, want := range map[string]string{
		"cpu.avx2=off":     "go",
		"cpu.fma=off":      "go",
		"cpu.all=off":      "go",
		"cpu.avx512vl=off": "avx2",
		"cpu.all=off,cpu.avx=on,cpu.avx2=on,cpu.fma=on": "avx2",
		"cpu.avx2=off,gctrace=0,cpu.avx2=on":            best,
	} {
		if got := backEnd(setting); got != want {
			t.Errorf("GODEBUG=%s gives %s, want %s", setting, got, want)
		}
	}
}
