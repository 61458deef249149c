// Package diag gathers faults in users' files, to report them all at once as
// "file:line: what is wrong, and the mend".
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Error is one fault.
type Error struct {
	File    string
	Line    int // from 1; 0 for a fault of the whole file
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Errorf returns one fault.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// maxShown is more faults than anyone reads. The rest are only counted.
const maxShown = 100

// List gathers faults. Its zero value is ready to use.
type List struct {
	shown []*Error
	count int
}

// Addf adds a fault.
func (l *List) Addf(file string, line int, format string, args ...any) {
	if !l.Full() {
		l.shown = append(l.shown, &Error{File: file, Line: line, Message: fmt.Sprintf(format, args...)})
	}
	l.count++
}

// Len is the number of faults added.
func (l *List) Len() int { return l.count }

// Full reports whether further faults are only counted, so that no work need go into their messages.
func (l *List) Full() bool { return l.count >= maxShown }

// Err joins the faults in the order of their lines. It is nil if there are none.
func (l *List) Err() error {
	slices.SortStableFunc(l.shown, func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	var all []error
	for _, e := range l.shown {
		all = append(all, e)
	}
	if more := l.count - len(l.shown); more > 0 {
		all = append(all, Errorf(l.shown[0].File, 0, "and %d more", more))
	}
	return errors.Join(all...)
}
