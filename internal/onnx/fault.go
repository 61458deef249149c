package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/onnx/draft"
)

// fault is the reason why a value cannot be imported.
type fault = draft.Fault

// unsupported is the fault of every node of an operator that nngen does not know.
var unsupported = fault{Message: "unsupported"}

func refuse(format string, args ...any) { draft.Refuse(format, args...) }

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
type refusal struct{ lines []string }

// refusalOf tells all that is wrong behind values, with one line for each unsupported operator.
func refusalOf(values []*value) *refusal {
	r := &refusal{}
	var operators, others []string
	places := map[string][]string{}
	var spent bool // said once, of the first node
	upstream(values, func(f *failure) {
		switch {
		case f.fault == nil, f.fault.Exhausted && spent:
		case *f.fault == unsupported:
			if places[f.op] == nil {
				operators = append(operators, f.op)
			}
			places[f.op] = append(places[f.op], f.place)
		default:
			others = append(others, strings.TrimSpace(f.op+" "+f.place)+": "+f.fault.Message)
			spent = spent || f.fault.Exhausted
		}
	}, func(*value) {})
	for _, op := range operators {
		r.lines = append(r.lines, fmt.Sprintf("the operator %s is not supported%s: %s", op, whyNot(op), some(places[op])))
	}
	r.lines = append(r.lines, slices.Compact(others)...)
	return r
}

func refusalf(format string, args ...any) *refusal {
	return &refusal{lines: []string{fmt.Sprintf(format, args...)}}
}

// isMendedByFlags reports whether each obstacle comes with a flag that removes it.
func (r *refusal) isMendedByFlags() bool {
	return !slices.ContainsFunc(r.lines, func(line string) bool {
		return !strings.Contains(line, "--shape ") && !strings.Contains(line, "--set ")
	})
}

func (r *refusal) in(path string) error {
	return errors.New(path + ": " + strings.Join(r.lines, "\n"+path+": "))
}

// whyNot tells why an operator is of a kind that nngen will not import.
func whyNot(op string) string {
	switch {
	case strings.HasPrefix(op, "Random"), op == "Bernoulli", op == "Multinomial":
		return ", as it draws random numbers"
	case op == "Unique", op == "NonMaxSuppression":
		return ", as the size of its result depends on the values"
	case strings.HasPrefix(op, "String"), op == "RegexFullMatch", op == "TfIdfVectorizer":
		return ", as it works on text"
	}
	return ""
}

// some lists the first few of many places.
func some(places []string) string {
	const most = 20
	if len(places) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(places[:most], ", "), len(places)-most)
	}
	return strings.Join(places, ", ")
}
