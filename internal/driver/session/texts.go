package session

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/texts"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

// A run of the program gets so many texts, or so many bytes, at most. It starts at once.
const textsAtOnce, textBytesAtOnce = 2048, 16 << 20

// PredictTexts writes CSV for a network with [text]: a header, and a row for each text or, if it tags, for each entity.
// It returns the notes on the file.
func PredictTexts(ctx context.Context, d *desc.Description, file table.TextFile, w io.Writer) ([]string, error) {
	file.Pairs = d.Text.Task == desc.Score
	p := &textPredictor{d: d, file: file, out: csv.NewWriter(w)}
	var rows []table.TextRow
	size, invalid := 0, 0
	for row, err := range file.Rows() {
		if err != nil {
			return nil, err
		}
		if len(rows) == textsAtOnce || size > textBytesAtOnce {
			if err := p.predict(ctx, rows); err != nil {
				return nil, err
			}
			rows, size = rows[:0], 0
		}
		if !utf8.ValidString(row.Texts[0]) || !utf8.ValidString(row.Texts[1]) {
			invalid++
		}
		rows, size = append(rows, row), size+len(row.Texts[0])+len(row.Texts[1])
	}
	if err := p.predict(ctx, rows); err != nil {
		return nil, err
	}
	var notes []string
	if invalid > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s had bytes that are not UTF-8, which were read as U+FFFD; if they are letters, save the file as UTF-8", file.Path, table.Count(invalid, "text")))
	}
	if p.truncated > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s had more than the %d tokens that the network reads, and lost the rest", file.Path, table.Count(p.truncated, "text"), d.MaxTokens()))
	}
	return notes, nil
}

type textPredictor struct {
	d         *desc.Description
	file      table.TextFile
	out       *csv.Writer
	program   *texts.Program // compiled once the file has proved readable
	truncated int
}

func (p *textPredictor) start(ctx context.Context) error {
	trained, err := generate.ReadTrained(p.d)
	if err != nil {
		return err
	}
	p.program, err = texts.Compile(ctx, p.d, trained)
	if err != nil {
		return err
	}
	header := map[desc.Task][]string{
		desc.Score: {"score"}, desc.Classify: {"label", "probability"}, desc.Tag: {"line", "label", "start", "end", "score", "text"},
	}[p.d.Text.Task]
	for i := 0; p.d.Text.Task == desc.Embed && i < p.d.NumOutputs(); i++ {
		header = append(header, fmt.Sprint("e", i))
	}
	return p.out.Write(asText(withKept(header, p.file.Keep)))
}

func (p *textPredictor) predict(ctx context.Context, rows []table.TextRow) error {
	if p.program == nil {
		if err := p.start(ctx); err != nil {
			return err
		}
	}
	reply, err := p.program.Answer(ctx, rows)
	if err != nil {
		return err
	}
	p.truncated += reply.Truncated
	var records [][]string
	for i, row := range rows {
		for _, cells := range p.cells(row, reply.Answers[i]) {
			records = append(records, append(cells, row.Kept...))
		}
	}
	return p.out.WriteAll(records)
}

// cells gives the rows that stand for an answer.
func (p *textPredictor) cells(row table.TextRow, a texts.Answer) (records [][]string) {
	bits := 32
	var cells []string
	switch p.d.Text.Task {
	case desc.Tag:
		for _, e := range a.Entities {
			records = append(records, asText([]string{
				strconv.Itoa(row.Line), e.Label, strconv.Itoa(e.Start), strconv.Itoa(e.End), fmt.Sprint(e.Score), row.Texts[0][e.Start:e.End],
			}))
		}
		return records
	case desc.Classify:
		cells = asText([]string{a.Label})
	case desc.Embed:
		bits = 8 * p.d.Precision.Bytes()
	}
	for _, v := range a.Values {
		cells = append(cells, strconv.FormatFloat(v, 'g', -1, bits))
	}
	return [][]string{cells}
}
