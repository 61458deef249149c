package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/nngen-go/nngen/examples/beam/rentals"
)

const batchRows = 1024

// weights are built into the program, so workers load no model. Goroutines may share them.
var weights = rentals.Trained()

// score copies a table with one more column, the predicted riders. It holds one batch of rows at a time.
func score(w io.Writer, r io.Reader) error {
	in, out := csv.NewReader(r), csv.NewWriter(w)
	header, err := in.Read()
	if err != nil {
		return fmt.Errorf("reading the header: %w", err)
	}
	parse, err := parserFor(header)
	if err != nil {
		return err
	}
	if err := out.Write(append(header, "predicted_riders")); err != nil {
		return err
	}
	xs, ys := make([]rentals.Input, batchRows), make([]rentals.Output, batchRows)
	for {
		batch, err := readBatch(in, parse, xs)
		if err != nil || len(batch) == 0 {
			return errors.Join(err, out.WriteAll(nil))
		}
		weights.ForwardBatch(ys[:len(batch)], xs[:len(batch)])
		for i := range batch {
			batch[i] = append(batch[i], strconv.FormatFloat(float64(ys[i][0]), 'g', -1, 32))
		}
		if err := out.WriteAll(batch); err != nil {
			return err
		}
	}
}

// readBatch returns as many records as xs has room for, and encodes them in xs.
func readBatch(in *csv.Reader, parse parser, xs []rentals.Input) (batch [][]string, err error) {
	for i := range xs {
		record, err := in.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		row, err := parse(record)
		if err != nil {
			line, _ := in.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		weights.Encode(&xs[i], &row)
		batch = append(batch, record)
	}
	return batch, nil
}

type parser func(record []string) (rentals.Row, error)

// parserFor finds the columns by name. An empty temperature or weather is a missing one.
func parserFor(header []string) (parser, error) {
	when, temperature, weather := slices.Index(header, "time"), slices.Index(header, "temperature"), slices.Index(header, "weather")
	if min(when, temperature, weather) < 0 {
		return nil, fmt.Errorf("the header %q must name time, temperature and weather", header)
	}
	return func(record []string) (rentals.Row, error) {
		row := rentals.Row{Temperature: math.NaN(), Weather: record[weather]}
		var errTime, errTemperature error
		row.Time, errTime = time.Parse("2006-01-02 15:04", record[when])
		if record[temperature] != "" {
			row.Temperature, errTemperature = strconv.ParseFloat(record[temperature], 64)
		}
		return row, errors.Join(errTime, errTemperature, rentals.CheckRow(&row))
	}, nil
}
