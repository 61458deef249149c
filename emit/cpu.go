package emit

import (
	_ "embed"
	"strings"
)

var (
	//go:embed cpu_amd64.go.txt
	detectionGo string
	//go:embed cpu_amd64.s.txt
	detectionAssembly string
)

// detection finds out at start what an x86 processor can do. The standard library keeps that to itself.
func (p *printer) detection() {
	constraint := architecture{name: "amd64"}.constraint()
	unix := strings.NewReplacer("\r\n", "\n") // from a checkout on Windows
	p.textFile("nn_cpu_amd64.go", constraint, []byte("package "+p.pkg+"\n\n"+unix.Replace(detectionGo)))
	p.textFile("nn_cpu_amd64.s", constraint, []byte(unix.Replace(detectionAssembly)))
	p.goFile("nn_avx512_on.go", "!noavx512").Const().Id("nnAllowAVX512").Op("=").True()
	p.goFile("nn_avx512_off.go", "noavx512").Const().Id("nnAllowAVX512").Op("=").False()
}
