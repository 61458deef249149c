package generate

import (
	"bufio"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/module"
	"golang.org/x/text/unicode/norm"

	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// filePrefix begins the name of every generated file.
const filePrefix = "nn_"

// A folder is what stands in the output folder, which need not exist.
type folder struct {
	dir       string
	generated map[string][]byte // of a data file, only its mark
	others    []string          // the names of all else

	positions *token.FileSet
	sources   []source // the user's Go files
}

type source struct {
	*ast.File
	// active is false for a file that only other build tags select. It may be of another
	// package, as a generator under "//go:build ignore" is.
	active bool
}

var notInImportPath = regexp.MustCompile(`[^\w.~+-]+`)

// defaultFolder is beside the description and named after it, less what an import path cannot hold.
func defaultFolder(description string) string {
	dir, file := filepath.Split(description)
	name := norm.NFD.String(strings.TrimSuffix(file, filepath.Ext(file))) // so that é leaves an e
	name = strings.Trim(notInImportPath.ReplaceAllString(name, ""), ".")
	if module.CheckImportPath("m/"+name) != nil || name == "vendor" { // such as aux, which Windows reserves
		name = "net" + strings.ReplaceAll(name, "~", "")
	}
	return filepath.Join(dir, name)
}

func readFolder(dir string) (*folder, error) {
	dir = filepath.Clean(dir)
	f := &folder{dir: dir, generated: map[string][]byte{}, positions: token.NewFileSet()}
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s: a file is in the place of the package's folder; choose another with -o", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if err := f.add(entry); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *folder) add(entry fs.DirEntry) error {
	name := entry.Name()
	isGo := filepath.Ext(name) == ".go" && name[0] != '.' && name[0] != '_'
	if entry.IsDir() || !isGo && !strings.HasPrefix(name, filePrefix) {
		f.others = append(f.others, name)
		return nil
	}
	path := filepath.Join(f.dir, name)
	content, err := readUnlessData(path)
	if errors.Is(err, fs.ErrNotExist) && entry.Type().IsRegular() {
		return nil // another gen has just removed it
	} else if err != nil {
		return err
	}
	if _, ours := origin.Of(content); ours && strings.HasPrefix(name, filePrefix) {
		f.generated[name] = content
		return nil
	}
	f.others = append(f.others, name)
	if isGo {
		// A file that is being edited may not parse. What does parse of it still counts.
		if file, _ := parser.ParseFile(f.positions, path, content, parser.SkipObjectResolution); file.Name.Name != "" {
			active, _ := build.Default.MatchFile(f.dir, name)
			f.sources = append(f.sources, source{file, active})
		}
	}
	return nil
}

// readUnlessData reads a file, but only the mark of a generated data file, since those may hold gigabytes.
func readUnlessData(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := bufio.NewReader(file)
	if mark, _ := r.Peek(len(origin.DataMagic)); origin.IsData(mark) { // an error comes again below
		return mark, nil
	}
	return io.ReadAll(r)
}

// packageOf is the package that s is part of, or that it tests from outside.
func (f *folder) packageOf(s source) string {
	if strings.HasSuffix(f.positions.File(s.FileStart).Name(), "_test.go") {
		return strings.TrimSuffix(s.Name.Name, "_test")
	}
	return s.Name.Name
}

// packageName is wanted, else the name of the package that is in the folder, else the folder's.
func (f *folder) packageName(wanted string) (string, error) {
	for _, s := range f.sources {
		if !s.active {
			continue
		}
		if name := f.packageOf(s); wanted == "" {
			wanted = name
		} else if name != wanted {
			at := f.positions.Position(s.Package)
			return "", diag.Errorf(at.Filename, at.Line,
				"this folder holds package %s, not %s; generate that package, or choose another folder with -o", name, wanted)
		}
	}
	if wanted != "" {
		return wanted, nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.generated)) {
		if file, err := parser.ParseFile(f.positions, name, f.generated[name], parser.PackageClauseOnly); err == nil {
			return file.Name.Name, nil
		}
	}
	dir, err := filepath.Abs(f.dir)
	return toPackageName(filepath.Base(dir)), err
}

// toPackageName makes the name of a package that can be imported: my-net gives mynet.
func toPackageName(text string) string {
	name := strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
	if !desc.IsPackageName(name) || name == "main" {
		return "net" + name
	}
	return name
}

// admit refuses files, the package pkg of the description at path, if they would replace
// anything but their own earlier selves, or would not compile beside the user's.
func (f *folder) admit(path, pkg string, files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(f.generated)) {
		if from, _ := origin.Of(f.generated[name]); from != "" && from != origin.Name(path) {
			return fmt.Errorf("%s: this folder holds the network of %s, and a package has room for one; choose another folder with -o, or delete its %s* files",
				f.dir, from, filePrefix)
		}
	}
	var faults diag.List
	for _, name := range f.others {
		// Some file systems ignore case, and the go command refuses names that differ only in it.
		if files[strings.ToLower(name)] != nil {
			faults.Addf(filepath.Join(f.dir, name), 0, "nngen did not write this, and will not replace it; move it, or choose another folder with -o")
		}
	}
	if err := f.findClashes(&faults, pkg, files); err != nil {
		return err
	}
	return faults.Err()
}
