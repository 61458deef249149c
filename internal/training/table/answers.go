package table

import (
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

var answers = map[string]float64{"yes": 1, "y": 1, "true": 1, "t": 1, "no": 0, "n": 0, "false": 0, "f": 0}

const answerMend = "write 1 and 0, yes and no, or true and false"

// answerOf reads yes or no as 1 or 0.
func answerOf(cell string) (float64, bool) {
	if v, ok := valueOf(cell); ok {
		return v, v == 0 || v == 1
	}
	v, ok := answers[strings.ToLower(cell)]
	return v, ok
}

// target reads a target that is no label. One of yes or no may also be a probability.
func (rows *Rows) target(column int) float64 {
	if !rows.schema.YesOrNo {
		return rows.number(column)
	}
	cell := rows.r.cells[column]
	v, ok := answerOf(cell)
	if !ok && cells.IsNumber(cell) {
		v = rows.number(column)
		ok = v >= 0 && v <= 1
	}
	if !ok {
		rows.r.faultf("%s: %s is neither yes nor no; %s", rows.r.column(column), diag.Quote(cell), answerMend)
	}
	return v
}

// judgeAnswers checks one of several targets that hold labels.
func (e *examination) judgeAnswers(t *tally) {
	var rows [2]int
	names, _ := t.categories()
	byKey := t.rowsByKey()
	for _, name := range names {
		v, ok := answerOf(name)
		if !ok {
			e.faultf(t, "holds labels such as %s, so it must be the only target; for several labels of a row, %s", diag.Quote(name), answerMend)
			return
		}
		rows[int(v)] += byKey[categoryKey(name)]
	}
	switch {
	case e.roles.LogTarget:
		e.faultf(t, "holds labels, which have no log scale; leave out --log-target")
	case min(rows[0], rows[1]) == 0:
		e.notef(t, "has the same answer in every row, so nothing is learnt of it")
	}
	e.YesOrNo = true
}
