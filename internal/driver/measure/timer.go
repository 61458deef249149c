// Package measure times generated code on this machine. It builds it with the user's Go toolchain.
package measure

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"text/template"
	"time"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

//go:embed timer.go.tmpl
var timerSource string

var timerTemplate = template.Must(template.New("timer").Parse(timerSource))

// timer is a program that times calls to generated packages. Its exported fields fill its template.
type timer struct {
	Module   string
	Float    desc.Precision
	Packages []string
	Subjects []*subject

	path  string // of the description
	files map[string][]byte
}

// subject is a call in Go, and what the program finds out about it.
type subject struct {
	Setup    []string
	Call     string
	Profiled bool

	Nanoseconds float64
	Profile     []byte
}

func newTimer(d *desc.Description) *timer {
	return &timer{Module: worker.Module, Float: d.Precision, path: d.Path, files: map[string][]byte{}}
}

func (t *timer) addPackage(plan *schedule.Plan, options emit.Options) error {
	files, err := emit.Package(plan, options)
	for name, data := range files {
		t.files[path.Join(options.Package, name)] = data
	}
	t.Packages = append(t.Packages, options.Package)
	return err
}

// addCall calls a method of a package on the weights that an expression gives. A batch has so many rows.
func (t *timer) addCall(pkg, weights string, f schedule.Signature, rows int) *subject {
	s := &subject{Setup: []string{fmt.Sprintf("w := (*%s.Weights)(%s)", pkg, weights)}}
	qualify := strings.NewReplacer("len(xs)", fmt.Sprint(rows), "Num", pkg+".Num", "Window", pkg+".Window", "]", "]"+pkg+".")
	var args []string
	for _, p := range f.Params {
		row, count := qualify.Replace(string(p.Type)), qualify.Replace(p.Rows)
		if p.Type.IsNumber() { // only a destination is such an array
			s.Setup, args = append(s.Setup, fmt.Sprintf("%s := new([%s.%s]%s)", p.Name, pkg, p.Rows, p.Type)), append(args, p.Name)
			continue
		}
		if p.Type != schedule.Jacobian {
			row = pkg + "." + row
		}
		made, filled := "new("+row+")", "fill("+p.Name+"[:])"
		if p.Rows != "" {
			made, filled = fmt.Sprintf("new([%s]%s)", count, row), fmt.Sprintf("for i := range %s { fill(%[1]s[i][:]) }", p.Name)
		}
		if p.Slice {
			made += "[:]"
		}
		s.Setup, args = append(s.Setup, p.Name+" := "+made), append(args, p.Name)
		if p.Type != schedule.Jacobian && p.Type != schedule.State {
			s.Setup = append(s.Setup, filled)
		}
	}
	s.Call, t.Subjects = fmt.Sprintf("w.%s(%s)", f.Name, strings.Join(args, ", ")), append(t.Subjects, s)
	return s
}

// run fills in the subjects' findings, and names the back end that ran them.
func (t *timer) run(ctx context.Context, profileLength time.Duration) (backend string, err error) {
	var main bytes.Buffer
	if err := timerTemplate.Execute(&main, t); err != nil {
		return "", err
	}
	t.files["main.go"] = main.Bytes()
	output, err := worker.Run(ctx, t.files, nil, profileLength.String())
	if err != nil {
		return "", fmt.Errorf("timing %s: %w", t.path, err)
	}
	findings := struct {
		Backend  string
		Subjects []*subject
	}{Subjects: t.Subjects}
	err = json.Unmarshal(output, &findings)
	return findings.Backend, err
}
