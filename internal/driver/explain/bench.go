package explain

import (
	"fmt"
	"io"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/measure"
)

// WriteBenchmark writes b for people, with at most so many of the slowest nodes of each function.
func WriteBenchmark(w io.Writer, b *measure.Benchmark, nodes int) error {
	var p page
	weights := "starting"
	if b.Trained {
		weights = "trained"
	}
	fmt.Fprintf(&p, "%s: %s, %s, %s weights, one thread\n", b.Path, b.Backend, b.Precision, weights)
	rows := [][]string{{"function", "mode", "rows", "time", "for each row", "operations", "for each ns"}}
	for _, f := range b.Functions {
		perRow := ""
		if f.Rows > 1 && f.Nanoseconds > 0 {
			perRow = duration(f.Nanoseconds / float64(f.Rows))
		}
		rows = append(rows, []string{f.Name, string(f.Mode), number(f.Rows), duration(f.Nanoseconds), perRow, number(f.Operations), rate(f.Operations, f.Nanoseconds)})
	}
	p.table("Functions (the best time of one call)", rows)
	for _, f := range b.Functions {
		if f.Samples > 0 {
			p.table(fmt.Sprintf("%s by node (from %s; a fused step goes by one of its nodes)", f.Name, counted(f.Samples, "sample")), timeRows(f, nodes))
		}
	}
	_, err := p.WriteTo(w)
	return err
}

func timeRows(f *measure.Function, limit int) [][]string {
	rows, nodes := [][]string{{"node", "share", "time", "operations", "for each ns"}}, f.Nodes
	if len(nodes) > limit+1 {
		rest := measure.Node{Name: fmt.Sprintf("(%d more)", len(nodes)-limit)}
		for _, n := range nodes[limit:] {
			rest.Operations, rest.Nanoseconds = rest.Operations+n.Operations, rest.Nanoseconds+n.Nanoseconds
		}
		nodes = append(slices.Clone(nodes[:limit]), rest)
	}
	for _, n := range nodes {
		time := ""
		if n.Nanoseconds > 0 {
			time = duration(n.Nanoseconds)
		}
		rows = append(rows, []string{n.Name, fmt.Sprintf("%.1f%%", 100*n.Nanoseconds/f.Nanoseconds), time, number(n.Operations), rate(n.Operations, n.Nanoseconds)})
	}
	return rows
}

func rate(operations int, nanoseconds float64) string {
	if operations == 0 || nanoseconds == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f", float64(operations)/nanoseconds)
}
