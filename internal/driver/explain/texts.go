package explain

import (
	"fmt"
	"io"

	"github.com/nngen-go/nngen/internal/driver/texts"
)

// WriteTextBenchmark writes b for people.
func WriteTextBenchmark(w io.Writer, b *texts.Benchmark) error {
	var p page
	fmt.Fprintf(&p, "%s: %s, %s, %s", b.Path, b.Backend, b.Precision, counted(b.Texts, "text"))
	if b.Tokens > 0 {
		fmt.Fprintf(&p, " of %.1f tokens on average", float64(b.Tokens)/float64(b.Texts))
	}
	fmt.Fprintln(&p)
	rows := [][]string{{"function", "for each text", "texts a second"}}
	for _, f := range b.Functions {
		rows = append(rows, []string{f.Name, duration(f.Nanoseconds), number(int(1e9 / max(f.Nanoseconds, 1)))})
	}
	p.table("Functions (the best time over all texts; only a batch uses more than one core)", rows)
	_, err := p.WriteTo(w)
	return err
}
