package emit

import (
	"strings"

	"github.com/nngen-go/nngen/emit/internal/routine"
)

// ProfiledNode gives the node that a function of a [Options.Profiled] package works for, if it is a kernel.
func ProfiledNode(symbol string) (node string, ok bool) {
	_, name, isKernel := strings.Cut(symbol, routine.KernelPrefix)
	end := strings.LastIndex(name, "__")
	if !isKernel || end < 0 {
		return "", false
	}
	return name[:end], true
}
