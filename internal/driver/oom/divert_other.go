//go:build !unix && !windows

package oom

import "os"

func divertRuntime(to *os.File) { _ = to.Close() }
