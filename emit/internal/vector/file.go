package vector

import (
	"bytes"
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/schedule/kernel"
)

const (
	wordBytes = 8
	lineBytes = 64
)

// A frame holds these, and after them spills and scratch.
var (
	gaveUp        = Address{Frame, 0} // one line
	samplesInTile = Address{Frame, lineBytes}
	samplesLeft   = samplesInTile.plus(wordBytes)
)

const fixedFrameBytes = 2 * lineBytes

func counterOf(c kernel.Counter) Address { return samplesLeft.plus(wordBytes * int(1+c)) }

// YieldFunction is a Go function that does nothing but let the scheduler interrupt.
const YieldFunction = "nnYield"

// GaveUpResult names the result of a routine that may give up. If it is not zero, the caller
// must run the portable code, since some argument was beyond a recipe's range.
const GaveUpResult = "gaveUp"

// File is the assembly of a package for one target.
type File struct {
	Facts
	Options
	target Target

	pool        pool
	names       routine.Names
	kernels     map[string]*coder
	mayGiveUp   map[string]bool // by routine
	routineText bytes.Buffer
	kernelText  bytes.Buffer
}

// Options are the same for all targets of a package.
type Options struct {
	EyeCenter int
	Compact   bool // keep small kernels short, as there are very many
}

// NewFile starts a file.
func NewFile(target Target, options Options) *File {
	return &File{
		Facts: target.Facts(), Options: options, target: target,
		pool: pool{offsets: map[string]int{}}, kernels: map[string]*coder{}, mayGiveUp: map[string]bool{},
	}
}

// Bytes is the finished file.
func (f *File) Bytes() []byte {
	var text bytes.Buffer
	text.WriteString("#include \"funcdata.h\"\n#include \"textflag.h\"\n\n")
	text.Write(f.routineText.Bytes())
	if f.kernelText.Len() > 0 {
		text.WriteString("// Kernels take their operands in registers, results first, and share the frame of their caller.\n\n")
	}
	text.Write(f.kernelText.Bytes())
	f.pool.print(&text)
	return text.Bytes()
}

// shared returns the name and the code of k, which it prints once.
func (f *File) shared(k *kernel.Kernel) (string, *coder) {
	name, isNew := f.names.Of(k)
	if isNew {
		c := f.code(k)
		fmt.Fprintf(&f.kernelText, "// %v\nTEXT %s<>(SB), NOSPLIT|NOFRAME, $0\n%s\tRET\n\n", k, name, c.text)
		f.kernels[name], c.text = c, nil
	}
	return name, f.kernels[name]
}
