// Package interpret lets a generated package run its amd64 assembly through the interpreter in the folder x86.
package interpret

import (
	"bytes"
	"embed"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed x86/float.go x86/machine.go x86/ops.go x86/parse.go x86/scalar.go x86/vector.go
var sources embed.FS

// Sources has the interpreter as the folder x86, to be copied into the module that needs it.
func Sources() fs.FS { return sources }

// A Path is a way through the assembly, with the package's variables that are true on it.
type Path struct {
	Name      string
	Variables []string
}

// Paths lists those that a package's files have, the best first.
func Paths(files map[string][]byte) (paths []Path) {
	for _, b := range []struct {
		Path
		vnni string
	}{
		{Path{"avx512", []string{"nnUseAVX2", "nnUseAVX512"}}, "nnUseAVX512VNNI"},
		{Path{"avx2", []string{"nnUseAVX2"}}, "nnUseAVXVNNI"},
	} {
		source := files[assemblyFile(b.Name)]
		if bytes.Contains(source, []byte(b.vnni)) {
			paths = append(paths, Path{b.Name + "+vnni", append(slices.Clone(b.Variables), b.vnni)})
		}
		if source != nil {
			paths = append(paths, b.Path)
		}
	}
	return paths
}

func assemblyFile(backEnd string) string { return "nn_" + backEnd + "_amd64.s" }

const (
	dispatchFile = "nn_amd64.go"
	addedFile    = "nn_interpreter_amd64.go"
)

var (
	routineHead = regexp.MustCompile(`(?m)^(TEXT ·\w+\(SB\), \S+ \$)(\d+)(-\d+\n\tNO_LOCAL_POINTERS\n)`)
	variableUse = regexp.MustCompile(`(?m)^\t(\w+) .*·(\w+)`)
)

// detour goes at the start of each routine. What follows it is still assembled, and runs if nothing is interpreted.
const detour = `	CMPB ·nnInterpreting(SB), $0
	JEQ native
	MOVQ $%d, 0(SP)
	MOVQ $%d, 8(SP)
	LEAQ arguments+0(FP), AX
	MOVQ AX, 16(SP)
	CALL ·nnInterpret(SB)
	RET
native:
`

const detourFrameBytes = 24

const added = `//go:build gc && !purego

package %s

import (
	"sync"
	"unsafe"

	%q
)

var nnInterpreting bool

var nnPrograms = [...]func() *x86.Program{
%s}

func nnInterpret(file, routine int, arguments unsafe.Pointer) { nnPrograms[file]().Call(routine, arguments) }

var nnVariables = [...]*bool{%s}

// nnPaths has a value for each of nnVariables.
var nnPaths = map[string][len(nnVariables)]bool{
%s}

// nnTake turns on one path and no other, and returns a function that undoes it. "go" is a path too.
func nnTake(path string, interpreted bool) (undo func()) {
	var before [len(nnVariables)]bool
	for i, v := range nnVariables {
		before[i], *v = *v, nnPaths[path][i]
	}
	nnInterpreting = interpreted
	return func() {
		for i, v := range nnVariables {
			*v = before[i]
		}
		nnInterpreting = false
	}
}

// nnHas reports whether the processor can take a path.
func nnHas(path string) bool {
	for i, v := range nnVariables {
		if nnPaths[path][i] && !*v {
			return false
		}
	}
	return true
}
`

// Instrument returns the files to replace or add in a generated package that has some Paths. The package runs as
// before, until its new function nnTake is called. interpreter is the import path of the copy of Sources.
//
// The arguments of routines now escape to the heap, since the interpreter could not follow a stack that moves.
func Instrument(files map[string][]byte, interpreter string) (map[string][]byte, error) {
	dispatch, err := parser.ParseFile(token.NewFileSet(), dispatchFile, string(files[dispatchFile]), parser.PackageClauseOnly)
	if err != nil {
		return nil, err
	}
	changed := map[string][]byte{dispatchFile: bytes.ReplaceAll(files[dispatchFile], []byte("//go:noescape"), nil)}
	var programs, table strings.Builder
	for i, backEnd := range []string{"avx512", "avx2"} {
		source := string(files[assemblyFile(backEnd)])
		fmt.Fprintf(&programs, "sync.OnceValue(func() *x86.Program { return x86.Parse(%q, %s) }),\n", source, addresses(source))
		if source != "" {
			changed[assemblyFile(backEnd)] = []byte(withDetours(source, i))
		}
	}

	var variables []string
	for _, path := range Paths(files) {
		variables = append(variables, path.Variables...)
	}
	slices.Sort(variables)
	variables = slices.Compact(variables)
	for _, path := range Paths(files) {
		fmt.Fprintf(&table, "%q: {", path.Name)
		for _, v := range variables {
			fmt.Fprint(&table, slices.Contains(path.Variables, v), ",")
		}
		table.WriteString("},\n")
	}
	changed[addedFile] = fmt.Appendf(nil, added, dispatch.Name, interpreter, &programs, "&"+strings.Join(variables, ", &"), &table)
	return changed, nil
}

func withDetours(source string, file int) string {
	routine := -1
	return routineHead.ReplaceAllStringFunc(source, func(head string) string {
		parts := routineHead.FindStringSubmatch(head)
		frame, _ := strconv.Atoi(parts[2])
		routine++
		return parts[1] + strconv.Itoa(max(frame, detourFrameBytes)) + parts[3] + fmt.Sprintf(detour, file, routine)
	})
}

// addresses is a Go expression for those of the variables that some assembly names.
func addresses(source string) string {
	entries := map[string]bool{}
	for _, use := range variableUse.FindAllStringSubmatch(source, -1) {
		if use[1] != "CALL" {
			entries[fmt.Sprintf("%q: unsafe.Pointer(&%[1]s),", use[2])] = true
		}
	}
	return "map[string]unsafe.Pointer{" + strings.Join(slices.Sorted(maps.Keys(entries)), " ") + "}"
}
