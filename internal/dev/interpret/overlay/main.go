// Overlay has the go command build generated packages so that one path of their amd64 assembly is interpreted.
// It changes none of their files. It prints the name of a file in a new temporary folder, for the flag -overlay:
//
//	go test -overlay "$(go run ./internal/dev/interpret/overlay -path avx512 examples/iris/iris)" ./examples/iris
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/dev/interpret"
)

func main() {
	path := flag.String("path", "avx512+vnni", "avx512, avx2, or either with +vnni, which matters only to products of bytes")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 {
		log.Fatal("usage: overlay [-path PATH] PACKAGE_FOLDER...")
	}
	o := overlay{}
	for _, dir := range flag.Args() {
		if err := o.add(dir, *path); err != nil {
			log.Fatalf("%s: %v", dir, err)
		}
	}
	name, err := o.write()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
}

// overlay has files by their absolute paths.
type overlay map[string][]byte

func (o overlay) add(dir, path string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	list := exec.Command("go", "list", "-find", "-f", "{{.Name}} {{.ImportPath}}")
	list.Dir, list.Stderr = dir, os.Stderr
	names, err := list.Output()
	if err != nil {
		return err
	}
	pkg, importPath, _ := strings.Cut(strings.TrimSpace(string(names)), " ")
	files, err := read(os.DirFS(dir), "nn_*amd64.*")
	if err != nil {
		return err
	}
	has := func(p interpret.Path) bool { return p.Name == path }
	if !slices.ContainsFunc(interpret.Paths(files), has) {
		path = strings.TrimSuffix(path, "+vnni")
	}
	if !slices.ContainsFunc(interpret.Paths(files), has) {
		return fmt.Errorf("the package has no assembly for %s", path)
	}
	changed, err := interpret.Instrument(files, importPath+"/x86")
	if err != nil {
		return err
	}
	changed["nn_take_amd64.go"] = fmt.Appendf(nil, "//go:build gc && !purego\n\npackage %s\n\nfunc init() { nnTake(%q, true) }\n", pkg, path)
	sources, err := read(interpret.Sources(), "x86/*")
	for _, group := range []map[string][]byte{changed, sources} {
		for name, data := range group {
			o[filepath.Join(dir, name)] = data
		}
	}
	return err
}

func read(dir fs.FS, pattern string) (map[string][]byte, error) {
	names, err := fs.Glob(dir, pattern)
	files := map[string][]byte{}
	for _, name := range names {
		if files[name], err = fs.ReadFile(dir, name); err != nil {
			break
		}
	}
	return files, err
}

func (o overlay) write() (string, error) {
	dir, err := os.MkdirTemp("", "nngen-overlay-")
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for name, data := range o {
		replace[name] = filepath.Join(dir, fmt.Sprint(len(replace), "_", filepath.Base(name)))
		if err := os.WriteFile(replace[name], data, 0o600); err != nil {
			return "", err
		}
	}
	index, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "overlay.json")
	return name, os.WriteFile(name, index, 0o600)
}
