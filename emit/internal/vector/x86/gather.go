package x86

import (
	"fmt"

	"github.com/nngen-go/nngen/emit/internal/vector"
)

// indices names a register with an index for each lane of a width. Those have 32 bits in either precision.
func (t Target) indices(n, width int) string { return register(n, width*4/t.ElementBytes) }

func (t Target) index(in vector.Instruction) string {
	double := "VCVTTPD2DQ" + map[int]string{16: "X", 32: "Y"}[in.Width]
	return line(t.pick("VCVTTPS2DQ", double), in.Width, t.indices(in.Result, in.Width), in.Args[0])
}

// gather fills a mask, which the instruction uses up. It clears the result, so as not to wait for what that held.
func (t Target) gather(in vector.Instruction) []string {
	result, mnemonic := vector.Operand{Register: in.Result}, t.pick("VGATHERDPS", "VGATHERDPD")
	from := fmt.Sprintf("%s(%s*%d)", address(in.At), t.indices(in.Args[0].Register, in.Width), t.ElementBytes)
	zero := line("VXORPS", 16, result, result, result)
	if t.Wide {
		return []string{zero, "KXNORW K0, K0, K1", line(mnemonic, in.Width, result, "K1", from)}
	}
	all := vector.Operand{Register: in.Spare}
	return []string{zero, line("VPCMPEQD", in.Width, all, all, all), line(mnemonic, in.Width, result, from, all)}
}
