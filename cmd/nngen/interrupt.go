package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
)

// statusInterrupted is what a shell reports for a process that Ctrl-C has ended.
const statusInterrupted = 130

// savesOnInterrupt is set by a command that answers an interrupt by saving what it has reached.
// It is then left to end by itself, so all that it goes on to do must heed its context.
var savesOnInterrupt atomic.Bool

// interruptible returns a context that ends with the first Ctrl-C. A command that does not notice,
// being deep in the compiler or waiting for input, is ended soon after, though never in the middle
// of a write. A second Ctrl-C ends it at once.
func interruptible() context.Context {
	const grace = 500 * time.Millisecond
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(grace)
		if savesOnInterrupt.Load() {
			return
		}
		atomicfile.Halt()
		fmt.Fprintln(os.Stderr, "interrupted")
		os.Exit(statusInterrupted)
	})
	return ctx
}
