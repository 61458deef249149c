//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestCtrlCEndsACommandThatWaitsForInput(t *testing.T) {
	const asCommand = "NNGEN_TEST_AS_COMMAND"
	if os.Getenv(asCommand) != "" {
		os.Args = []string{"nngen", "explain", "/dev/stdin"}
		main()
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	cmd.Env = append(cmd.Environ(), asCommand+"=1")
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil { // More than a pipe holds, so the command is reading when this returns.
		_, err = io.WriteString(stdin, strings.Repeat("#\n", 1<<20))
	}
	if err == nil {
		err = cmd.Process.Signal(os.Interrupt)
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
}
