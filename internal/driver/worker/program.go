package worker

import (
	"cmp"
	"context"
	"io"
	"sync"
)

// Program is a running one, with pipes that lead to it and back. They break only as it ends, and then tell why it did.
type Program struct {
	process  *process
	requests io.Writer
	replies  io.Reader
	wait     func() error
}

// Launch builds a program as Build does, and starts it. It ends with ctx, and must be closed.
func Launch(ctx context.Context, files map[string][]byte) (*Program, error) {
	path, err := Build(ctx, files)
	if err != nil {
		return nil, err
	}
	p := newProcess(ctx, path)
	requests, err := p.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := p.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.Start(); err != nil {
		return nil, err
	}
	return &Program{p, requests, replies, sync.OnceValue(func() error { return p.explain(p.Wait()) })}, nil
}

func (p *Program) Read(data []byte) (int, error)  { return p.explained(p.replies.Read(data)) }
func (p *Program) Write(data []byte) (int, error) { return p.explained(p.requests.Write(data)) }

func (p *Program) explained(n int, err error) (int, error) {
	if err != nil {
		err = cmp.Or(p.wait(), err)
	}
	return n, err
}

// Close ends the program.
func (p *Program) Close() {
	_ = p.process.Process.Kill()
	_ = p.wait()
}
