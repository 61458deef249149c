package oom

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// watcherKey in the environment makes a process the watcher of another.
const watcherKey = "NNGEN_WATCHER"

func init() {
	if os.Getenv(watcherKey) != "" {
		signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // it ends with its input
		relay(os.Stderr, os.Stdin)
		os.Exit(0)
	}
}

// Watch is for the start of main. A Go program cannot recover from a lack of memory, nor keep the runtime
// from printing every stack. So Watch has the runtime print to a second copy of the program, which passes
// on any other report. [os.Stderr] stays where it was. If that cannot be set up, traces appear as usual.
func Watch() {
	self, errSelf := os.Executable()
	reports, in, errPipe := os.Pipe()
	if errors.Join(errSelf, errPipe) != nil {
		return
	}
	defer reports.Close()
	watcher := exec.Command(self)
	watcher.Env, watcher.Stdin, watcher.Stderr = append(os.Environ(), watcherKey+"=1"), reports, os.Stderr
	if watcher.Start() == nil {
		divertRuntime(in)
	}
}

// relay copies what the runtime prints, up to a report of a lack of memory.
func relay(w io.Writer, r io.Reader) {
	for lines, before := bufio.NewReader(r), ""; ; {
		line, err := lines.ReadString('\n')
		if IsReportedIn(before + line) {
			fmt.Fprintln(w, "nngen:", Err)
			_, _ = io.Copy(io.Discard, lines)
			return
		}
		if fmt.Fprint(w, line); err != nil {
			return
		}
		before = line
	}
}
