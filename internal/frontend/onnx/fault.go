package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// fault is the reason why a value cannot be imported. An operator has many checks and nothing to
// undo, so it raises its fault by panic; try turns that back into a value.
type fault struct {
	kind    faultKind
	message string
}

type faultKind int

const (
	invalid     faultKind = iota // the node cannot be imported as it is used
	unsupported                  // nor can any node of its operator
	mixing
	exhausted
)

var mixesSamples = fault{mixing, "it mixes the samples of a batch or treats them differently, and nngen computes each alone"}

func refuse(format string, args ...any) { panic(fault{invalid, fmt.Sprintf(format, args...)}) }

// try runs f, and returns the fault that it raises.
func try(f func()) (raised *fault) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			raised = &r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// failure is a value that cannot be imported, by a fault of its own or through what it reads.
type failure struct {
	fault *fault // nil if the fault is only that of what it reads
	op    string // empty if it is not a node's
	place string
	reads []*value
}

// upstream visits each failure behind values once, causes first, and each sound value that one reads.
func upstream(values []*value, failed func(*failure), sound func(*value)) {
	seen := map[*failure]bool{}
	var visit func(*value)
	visit = func(v *value) {
		switch {
		case v == nil || seen[v.failure]:
		case v.failure == nil:
			sound(v)
		default:
			seen[v.failure] = true
			for _, read := range v.failure.reads {
				visit(read)
			}
			failed(v.failure)
		}
	}
	for _, v := range values {
		visit(v)
	}
}

// refusal is the error of a model that cannot be imported.
type refusal struct {
	lines []string
	mixes bool // some node mixes the samples of a batch
}

// refusalOf tells all that is wrong behind values, with one line for each unsupported operator.
func refusalOf(values []*value) *refusal {
	r := &refusal{}
	var operators, others []string
	places := map[string][]string{}
	var spent bool // said once, of the first node
	upstream(values, func(f *failure) {
		switch {
		case f.fault == nil, f.fault.kind == exhausted && spent:
		case f.fault.kind == unsupported:
			if places[f.op] == nil {
				operators = append(operators, f.op)
			}
			places[f.op] = append(places[f.op], f.place)
		default:
			others = append(others, strings.TrimSpace(f.op+" "+f.place)+": "+f.fault.message)
			r.mixes = r.mixes || f.fault.kind == mixing
			spent = spent || f.fault.kind == exhausted
		}
	}, func(*value) {})
	for _, op := range operators {
		r.lines = append(r.lines, fmt.Sprintf("the operator %s is not supported: %s", op, strings.Join(places[op], ", ")))
	}
	r.lines = append(r.lines, slices.Compact(others)...)
	return r
}

func refusalf(format string, args ...any) *refusal {
	return &refusal{lines: []string{fmt.Sprintf(format, args...)}}
}

func (r *refusal) in(path string) error {
	return errors.New(path + ": " + strings.Join(r.lines, "\n"+path+": "))
}
