package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
)

func (d desk) remove(name string) {
	d.Helper()
	if err := os.Remove(name); err != nil {
		d.Fatal(err)
	}
}

func TestImportReplacesOnlyItsOwnWork(t *testing.T) {
	d := newDesk(t)
	exportWith := func(v float64) { d.write("net.onnx", string(spring().Vector("v", v).Encode())) }
	exportWith(2)
	d.run("import net.onnx")
	description, weights := d.read("net.toml"), d.read("net.safetensors")

	// Another model, a checkout on Windows and a file that is not kept in version control are no edits.
	exportWith(3)
	d.write("net.toml", strings.ReplaceAll(description, "\n", "\r\n"))
	d.run("import net.onnx")
	trained := d.read("net.safetensors")
	exportWith(2)
	d.remove("net.safetensors")
	d.run("import net.onnx")
	d.remove("net.toml")
	d.run("import net.onnx")
	d.write("net.toml", strings.SplitN(description, "\n", 3)[2]) // as a release without checksums left it
	d.run("import net.onnx")

	d.write("net.toml", description+"# mine\n")
	d.refuses("import net.onnx", "net.toml exists, and is not as import wrote it", "--force")
	d.write("net.toml", description)
	d.write("net.safetensors", trained)
	d.refuses("import net.onnx", "net.safetensors exists", "trained weights")
	d.remove("net.toml")
	d.refuses("import net.onnx", "net.safetensors exists")
	if _, err := os.Stat("net.toml"); err == nil || d.read("net.safetensors") != trained {
		t.Error("a refused import wrote a file")
	}
	d.refuses("import net.onnx -o . --force", "not a regular file")
	d.run("import net.onnx --force")
	if d.read("net.toml") != description || d.read("net.safetensors") != weights {
		t.Error("the same import gave other files")
	}
}

// terminating is a context that SIGTERM ends as soon as its command has something that it could save.
type terminating struct {
	context.Context
	cancel context.CancelCauseFunc
}

func (c terminating) Err() error {
	if savesOnInterrupt.Load() {
		c.cancel(interruption(syscall.SIGTERM))
	}
	return c.Context.Err()
}

func TestPruneAndGrowReplaceOnlyTheirOwnWork(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("a,b,constant,y", 50, plane))
	d.run("init t.csv --target y --hidden 0")
	d.run("train t.toml")
	const grow, prune = "grow t.toml -o new.toml --max-units 1 --validation 0", "prune t.toml -o new.toml --sparsity 0.2"
	for _, line := range []string{grow, prune} {
		if line == prune {
			d.refuses(prune, "new.toml exists, and is not as prune wrote it")
		}
		d.run(line + " --force")
		d.run(line + " --seed 2")
		description, weights := d.read("new.toml"), d.read("new.safetensors")

		savesOnInterrupt.Store(false)
		ctx, cancel := context.WithCancelCause(t.Context())
		if _, _, err := d.try(terminating{ctx, cancel}, line+" --goal 0"); !errors.Is(err, interruption(syscall.SIGTERM)) {
			t.Errorf("%s was terminated, and gave %v", line, err)
		}
		if d.read("new.toml") != description || d.read("new.safetensors") != weights {
			t.Errorf("%s was terminated, and replaced its files", line)
		}

		d.write("new.toml", description+"# mine\n")
		d.refuses(line, "new.toml exists", "--force")
		d.write("new.toml", description)
		d.write("new.safetensors", d.read("t.safetensors"))
		d.refuses(line, "new.safetensors exists")
	}
}
