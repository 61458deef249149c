package emit_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/dev/interpret"
)

var interpretAll = flag.Bool("interpret", false, "interpret every x86 path in every call, and hold it to the processor's bits where that has it")

const interpreted = " interpreted"

// everyPath lets the driver take each path of a package on amd64. It interprets those that the processor lacks.
const everyPath = `
func BackEnds(each func(string)) {
	for _, path := range %#v {
		has := nnHas(path)
		if has {
			undo := nnTake(path, false)
			each(path)
			undo()
		}
		if path != "go" && (!has || %t) {
			undo := nnTake(path, true)
			each(path + %q)
			undo()
		}
	}
}`

// bothDots is for products of bytes on arm64.
const bothDots = `
func BackEnds(each func(string)) {
	if nnUseSDOT {
		each("neon+sdot")
		nnUseSDOT = false
		defer func() { nnUseSDOT = true }()
	}
	each(Backend())
}`

const onePath = "func BackEnds(each func(string)) { each(Backend()) }"

// addPaths gives a package its BackEnds, on each architecture.
func (s *suite) addPaths(pkg string, files map[string][]byte) {
	arm64 := onePath
	if files["nn_dot_arm64.go"] != nil {
		arm64 = bothDots
	}
	s.write(pkg+"/paths_amd64.go", "package "+pkg+"\n"+s.instrument(pkg, files))
	s.write(pkg+"/paths_arm64.go", "package "+pkg+"\n"+arm64)
	s.write(pkg+"/paths_other.go", "//go:build !amd64 && !arm64\n\npackage "+pkg+"\n"+onePath)
}

// instrument lets a package's amd64 assembly be interpreted, and returns its BackEnds.
func (s *suite) instrument(pkg string, files map[string][]byte) string {
	var names []string
	for _, path := range interpret.Paths(files) {
		names = append(names, path.Name)
	}
	if names == nil {
		return onePath
	}
	changed, err := interpret.Instrument(files, "driver/x86")
	s.must(err)
	for name, text := range changed {
		s.write(pkg+"/"+name, string(text))
	}
	return fmt.Sprintf(everyPath, append(names, "go"), s.interpretAll || *interpretAll, interpreted)
}

// checkInterpreter holds an interpreted outcome to the bits of the processor's, if there is one.
func checkInterpreter(o outcome, all []outcome) error {
	path, isInterpreted := strings.CutSuffix(o.BackEnd, interpreted)
	native := slices.IndexFunc(all, func(other outcome) bool { return other.BackEnd == path })
	if !isInterpreted || native < 0 {
		return nil
	}
	for i, array := range all[native].Arrays {
		for k, want := range array {
			if got := o.Arrays[i][k]; !isSame(got, want) {
				return fmt.Errorf("element %d of argument %d is %v, but the processor gives %v", k, i, got, want)
			}
		}
	}
	return nil
}
