// Package oom puts a message in the place of the trace that Go prints when a program runs out of memory.
package oom

import (
	"errors"
	"regexp"
)

// Err is the message.
var Err = errors.New("there is not enough memory; allow the command more, or use a smaller network or fewer rows")

// report matches what the runtime and the linker say. A thread cannot start when there is no room for its stack.
// Go 1.26's collector does not check that it got the memory for its queue, and faults there instead.
var report = regexp.MustCompile(`(?m)^(fatal error|runtime|runtime/cgo|.*\blink): .*` +
	`(out of memory|cannot allocate memory|failed to reserve|failed to create new OS thread|pthread_create failed)` +
	`|^goroutine 0 .*\nruntime\.\(\*spanQueue\)`)

// IsReportedIn reports whether a Go program that printed text on standard error has run out of memory.
func IsReportedIn(text string) bool { return report.MatchString(text) }
