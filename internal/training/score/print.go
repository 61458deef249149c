package score

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// WriteConfusion prints the confusion matrix.
func (s *Score) WriteConfusion(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "actual \\ predicted\t")
	for _, label := range s.Labels {
		fmt.Fprint(table, printable(label), "\t")
	}
	for i, row := range s.Confusion {
		fmt.Fprint(table, "\n", printable(s.Labels[i]), "\t")
		for _, n := range row {
			fmt.Fprint(table, n, "\t")
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// printable quotes a label that would break the table or steer the terminal.
func printable(label string) string {
	if strings.ContainsFunc(label, unicode.IsControl) {
		return strconv.Quote(label)
	}
	return label
}

// MarshalJSON gives null for a figure that is not finite.
func (s *Score) MarshalJSON() ([]byte, error) {
	if s.Labels != nil {
		return json.Marshal(struct {
			Rows      int      `json:"rows"`
			Accuracy  float64  `json:"accuracy"`
			Labels    []string `json:"labels"`
			Confusion [][]int  `json:"confusion"`
		}{s.Rows, s.Accuracy(), s.Labels, s.Confusion})
	}
	type figures struct {
		Name    string    `json:"name,omitempty"`
		Rows    int       `json:"rows,omitempty"`
		RMSE    *float64  `json:"rmse"`
		R2      *float64  `json:"r2"`
		Targets []figures `json:"targets,omitempty"`
	}
	all := figures{Rows: s.Rows, RMSE: finite(s.RMSE()), R2: finite(s.R2())}
	for _, t := range s.Targets {
		all.Targets = append(all.Targets, figures{Name: t.Name, RMSE: finite(t.RMSE()), R2: finite(t.R2())})
	}
	return json.Marshal(all)
}

func finite(v float64) *float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return &v
}
