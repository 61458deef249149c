package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Point is a row of a time series.
type Point struct {
	Line   int
	Value  float64   // NaN if it is missing
	Time   time.Time // if the times are dates
	Number float64   // if they are numbers
}

// Track is the points of one group, in the file's order.
type Track struct {
	Name   string
	Points []Point
}

// Tracks is a table of time series.
type Tracks struct {
	Path    string
	Tracks  []Track
	Grouped bool // the table has the schema's Group
	Notes   []string
}

// Tracks reads the one target by Group and Time, of which the schema may name neither. Time holds dates if the schema has a column.
// A table without the column of groups is one series.
func (s Schema) Tracks(ctx context.Context, path string) (*Tracks, error) {
	r, err := open(path, hints{roles: without(slices.Concat(s.Targets, []string{s.Time, s.Group}), []string{""})})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	columns, rows := newDirectory(r.Names), &Rows{r: r, schema: s}
	target, errTarget := columns.find(s.Targets[0])
	group, errGroup := columns.find(s.Group)
	clock, errClock := columns.find(cmp.Or(s.Time, s.Targets[0]))
	if err := cmp.Or(errTarget, errClock); err != nil {
		return nil, inFile(r.headerPlace(), err)
	}
	values, times, numeric := r.field(target, desc.Column{Placeholder: s.Placeholder}), field{index: clock}, []int{target}
	if len(s.Columns) > 0 {
		times = r.field(clock, s.Columns[0])
	} else if s.Time != "" {
		numeric = append(numeric, clock)
	}
	r.settleMark(numeric, s.Decimal)
	all, numbers := &Tracks{Path: path, Grouped: s.Group != "" && errGroup == nil}, map[string]int{}
	r.givesEmpty = s.Time == "" && !all.Grouped // nothing else would show the gap
	for ctx.Err() == nil && r.Next() {
		p := Point{Line: r.line, Value: math.NaN()}
		if r.extent() > 0 && !rows.lacks(values) {
			p.Value = rows.number(target)
		}
		if s.Time != "" {
			rows.readTime(&p, &times)
		}
		var key, name string
		if all.Grouped {
			key, name = r.group(group), r.cells[group]
		}
		if _, known := numbers[key]; !known {
			numbers[strings.Clone(key)], all.Tracks = len(all.Tracks), append(all.Tracks, Track{Name: strings.Clone(name)})
		}
		track := &all.Tracks[numbers[key]]
		track.Points = append(track.Points, p)
	}
	if err := cmp.Or(context.Cause(ctx), r.Err()); err != nil || len(all.Tracks) == 0 {
		return nil, cmp.Or(err, rows.gaps.noRows(path))
	}
	all.Notes = r.Notes()
	if s.Group != "" && !all.Grouped {
		all.Notes = append(all.Notes, fmt.Sprintf("%s: there is no column %s, so the rows are one series", path, diag.Quote(s.Group)))
	}
	return all, nil
}

func (rows *Rows) readTime(p *Point, f *field) {
	r, faults := rows.r, len(rows.r.faults)
	missing := cells.IsMissing(r.cells[f.index])
	if f.Date != nil {
		p.Time = rows.date(f)
		missing = len(r.faults) == faults && !f.calendar.Dated(p.Time)
		p.Time = p.Time.In(cmp.Or(f.calendar.Zone, p.Time.Location()))
	} else if !missing {
		p.Number = rows.number(f.index)
	}
	if missing {
		r.faultf("%s has no time, but it orders the rows; fill it in, or remove the row", r.column(f.index))
	}
}

// ExamineSeries is Examine for a forecast. The survey's one input is its dates, if it has any.
func ExamineSeries(ctx context.Context, path string, roles Roles) (*Survey, error) {
	r, err := open(path, hints{roles: without(slices.Concat(roles.Targets, roles.Ignore, []string{roles.Time, roles.Group}), []string{""})})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	e := newExamination(r, roles)
	if err := e.assignSeries(); err != nil {
		return nil, inFile(path, err)
	}
	if err := e.read(ctx); err != nil {
		return nil, err
	}
	e.Notes = nil // Tracks tells of the file, and a row without a value is a gap
	if target := e.targets[0]; target.words > target.numbers {
		e.faultf(target, "holds text such as %s, but a forecast is of numbers; name another target", diag.Quote(target.strays[0].cell))
	} else {
		target.keptNumeric = true
		e.judgeTargets()
	}
	for _, t := range e.inputs {
		if !t.holdsDates() && !t.countsDates() {
			continue
		}
		if date, _ := e.judgeDates(t, ""); date != nil {
			e.Inputs = []desc.Column{{Name: t.name, Date: date}}
		}
	}
	return &e.Survey, r.Err()
}

func (e *examination) assignSeries() error {
	r, columns := e.r, newDirectory(e.r.Names)
	target, errTarget := columns.find(e.roles.Targets[0])
	ignored, errIgnored := columns.findAll(e.roles.Ignore)
	numeric, errNumeric := columns.findAll(e.roles.Numeric)
	if err := errors.Join(errTarget, errIgnored, errNumeric, e.assignAids(columns, []int{target})); err != nil {
		return err
	}
	e.targets, e.Targets = []*tally{newTally(target, r.Names[target], false, "")}, []string{r.Names[target]}
	clock := r.finestClock(append(ignored, target, e.group))
	if e.roles.Time != "" {
		var err error
		clock, err = columns.find(e.roles.Time)
		if err != nil {
			return err
		} else if clock == target || clock == e.group {
			return fmt.Errorf("%s is named by --time, so it can be neither the target nor the group; name it once", r.column(clock))
		}
	}
	if clock != absent {
		e.inputs, e.Time = []*tally{newTally(clock, r.Names[clock], false, e.roles.DateOrder)}, r.Names[clock]
		e.inputs[0].keptNumeric = slices.Contains(numeric, clock)
	}
	return nil
}

// finestClock is the column of dates with the most different values or, without any, that of numbers which is named as a time.
func (r *Reader) finestClock(excluded []int) int {
	for _, kind := range []ClueKind{Dates, Clock} {
		best, most := absent, 1
		for i, name := range r.Names {
			if slices.Contains(excluded, i) || r.clueKind(i, name, nil) != kind {
				continue
			}
			values := map[string]bool{}
			for _, row := range r.sample {
				values[row.cells[i]] = true
			}
			if best == absent || len(values) > most {
				best, most = i, len(values)
			}
		}
		if best != absent {
			return best
		}
	}
	return absent
}
