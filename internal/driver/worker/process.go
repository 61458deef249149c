package worker

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/nngen-go/nngen/internal/driver/oom"
)

// Run builds a program as Build does, runs it to its end, and returns its output.
func Run(ctx context.Context, files map[string][]byte, input []byte, args ...string) ([]byte, error) {
	program, err := Build(ctx, files)
	if err != nil {
		return nil, err
	}
	return Execute(ctx, program, input, args...)
}

// Execute runs a program that Build has made to its end, and returns its output.
func Execute(ctx context.Context, program string, input []byte, args ...string) ([]byte, error) {
	p := newProcess(ctx, program, args...)
	p.Stdin = bytes.NewReader(input)
	output, err := p.Output()
	return output, p.explain(err)
}

// process is a Go program that is silent on standard error unless it fails.
type process struct {
	*exec.Cmd
	ctx       context.Context
	lastWords strings.Builder
}

func newProcess(ctx context.Context, name string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(ctx, name, args...), ctx: ctx}
	p.Stderr = &p.lastWords
	return p
}

// explain turns the error with which p has ended, if any, into its cause.
func (p *process) explain(err error) error {
	if err == nil {
		return nil
	}
	switch report := fmt.Sprint(err, "\n", p.lastWords.String()); {
	case p.ctx.Err() != nil:
		return context.Cause(p.ctx)
	case oom.IsReportedIn(report):
		return oom.Err
	case strings.Contains(report, "signal: killed"): // as Linux ends a process at a container's limit
		return fmt.Errorf("it was killed, most likely as %w", oom.Err)
	case p.lastWords.Len() == 0:
		return err
	}
	return fmt.Errorf("%w\n%s", err, &p.lastWords)
}
