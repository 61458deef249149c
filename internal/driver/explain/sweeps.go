package explain

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/nngen-go/nngen/ir/sparse"
	"github.com/nngen-go/nngen/schedule"
)

// sweeps is how a Jacobian or a Hessian is taken, where each way was counted.
type sweeps struct {
	Ways    []sparse.Way `json:"ways"` // the first is taken
	Pattern *pattern     `json:"pattern,omitempty"`
}

type pattern struct {
	Rows     int `json:"rows"`
	Columns  int `json:"columns"`
	Nonzeros int `json:"nonzeros"`

	places *sparse.Pattern
}

func describeSweeps(s *schedule.Sweeps) *sweeps {
	if s == nil {
		return nil
	}
	described := &sweeps{Ways: s.Ways}
	if p := s.Pattern; p != nil {
		described.Pattern = &pattern{p.Height(), p.Width, p.Len(), p}
	}
	return described
}

func (p *page) sweeps(function string, s *sweeps) {
	if s.Pattern != nil {
		title, lines := s.Pattern.drawing()
		p.table(function+"'s pattern ("+title+")", lines)
	}
	rows := [][]string{{"mode", "colours forward", "in reverse", "sweeps through", "work", ""}}
	for _, way := range s.Ways {
		through := "the whole"
		if way.InPieces {
			through = "each piece"
		}
		rows = append(rows, []string{string(way.Mode), number(way.Colours.Forward), number(way.Colours.Reverse), through, number(way.Work), ""})
	}
	rows[1][len(rows[1])-1] = "taken"
	p.table(function+"'s ways (with the operations and moves of each)", rows)
}

// drawing has a character for each place or, in a large matrix, for each block of them.
func (p *pattern) drawing() (title string, lines [][]string) {
	const mostLines, mostMarks = 24, 64
	high, wide := (p.Rows+mostLines-1)/mostLines, (p.Columns+mostMarks-1)/mostMarks
	counts := make([][]int, (p.Rows+high-1)/high)
	for i := range counts {
		counts[i] = make([]int, (p.Columns+wide-1)/wide)
	}
	for i, k := range p.places.All() {
		counts[int(i)/high][int(k)/wide]++
	}
	for i, row := range counts {
		var line strings.Builder
		for k, count := range row {
			switch count {
			case 0:
				line.WriteByte('.')
			case min(high, p.Rows-i*high) * min(wide, p.Columns-k*wide):
				line.WriteByte('#')
			default:
				line.WriteByte('+')
			}
		}
		lines = append(lines, []string{line.String()})
	}
	title = fmt.Sprintf("%s %s of %s by %s", number(p.Nonzeros), english.PluralWord(p.Nonzeros, "entry", "entries"), number(p.Rows), number(p.Columns))
	if high*wide > 1 {
		title += fmt.Sprintf("; a mark is a block of %s by %s, # if it is full", number(high), number(wide))
	}
	return title, lines
}
