package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
)

// interruption is the signal that has ended a command's context.
type interruption syscall.Signal

const ctrlC = interruption(syscall.SIGINT)

func (i interruption) Error() string {
	if i == ctrlC {
		return "interrupted"
	}
	return syscall.Signal(i).String()
}

// status is what a shell reports for a process that the signal has ended.
func (i interruption) status() int { return 128 + int(i) }

// terminated reports whether SIGTERM or SIGHUP has ended ctx. Unlike Ctrl-C, neither says that the work so far will do.
func terminated(ctx context.Context) bool {
	i, ok := errors.AsType[interruption](context.Cause(ctx))
	return ok && i != ctrlC
}

// savesOnInterrupt is set by a command that answers an interrupt by saving what it has reached.
// It is then left to end by itself, so all that it goes on to do must heed its context.
var savesOnInterrupt atomic.Bool

// interruptible returns a context that ends with the first Ctrl-C, SIGTERM or SIGHUP. A command that does not
// notice, being deep in the compiler or waiting for input, is ended soon after, though never in the middle
// of a write. A second signal ends it at once.
func interruptible() context.Context {
	const grace = 500 * time.Millisecond
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		cancel(interruption((<-signals).(syscall.Signal)))
		signal.Stop(signals)
		time.Sleep(grace)
		if !savesOnInterrupt.Load() {
			atomicfile.Halt()
			exit(ctx, context.Cause(ctx))
		}
	}()
	return ctx
}

// exit ends the process after a command has returned err. One that was terminated has failed, whatever it saved.
func exit(ctx context.Context, err error) {
	i, interrupted := errors.AsType[interruption](context.Cause(ctx))
	switch {
	case interrupted && err != nil, terminated(ctx):
		fmt.Fprintln(os.Stderr, i)
		os.Exit(i.status())
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
