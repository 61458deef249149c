package tokenizer

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

const (
	maxInstructions = 500
	maxStates       = 500
	maxColumns      = 256

	endOfPiece = -1 // in place of a character
)

// A determinizer makes a tokens.Pattern of a program. A state is the instructions at which
// threads stand, in the order in which a backtracking matcher would try them.
type determinizer struct {
	program *syntax.Prog
	looks   map[uint32]look // by the argument of the instruction that opens a look's group
}

// look is a condition on the next character.
type look struct {
	at     syntax.Inst
	wanted bool
}

// automaton compiles an expression that inGoSyntax gave.
func automaton(expression string) (tokens.Pattern, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return tokens.Pattern{}, err
	}
	d := determinizer{looks: map[uint32]look{}}
	if !d.takeLooks(tree) {
		return tokens.Pattern{}, errors.New("looks ahead by more than a character")
	}
	d.program, _ = syntax.Compile(tree.Simplify()) // it never fails
	if len(d.program.Inst) > maxInstructions {
		return tokens.Pattern{}, errTooLarge
	}
	columns, samples := d.columns()
	if len(samples) > maxColumns {
		return tokens.Pattern{}, errTooLarge
	}
	samples = append(samples, endOfPiece)
	moves, err := d.moves(samples)
	return tokens.Pattern{Columns: columns, Width: len(samples), Moves: tokens.NewTable(moves)}, err
}

// takeLooks empties the groups that look ahead, and keeps their conditions.
func (d *determinizer) takeLooks(tree *syntax.Regexp) bool {
	if tree.Op != syntax.OpCapture || tree.Name == "" {
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !d.takeLooks(sub) })
	}
	program, _ := syntax.Compile(tree.Sub[0].Simplify())
	first := program.Inst[program.Start]
	d.looks[uint32(2*tree.Cap)] = look{first, tree.Name == followedBy}
	tree.Sub[0] = &syntax.Regexp{Op: syntax.OpEmptyMatch}
	return len(first.Rune) > 0 && program.Inst[first.Out].Op == syntax.InstMatch
}

// columns puts together the characters that no instruction tells apart, and gives one of each column.
func (d *determinizer) columns() (_ tokens.Runes, samples []rune) {
	var tests []syntax.Inst
	starts := []rune{0}
	for _, inst := range d.program.Inst {
		if inst.Op == syntax.InstCapture {
			inst = d.looks[inst.Arg].at
		}
		isKnown := func(test syntax.Inst) bool { return test.Arg == inst.Arg && slices.Equal(test.Rune, inst.Rune) }
		if len(inst.Rune) > 0 && !slices.ContainsFunc(tests, isKnown) {
			tests, starts = append(tests, inst), appendBounds(starts, inst)
		}
	}
	slices.Sort(starts)
	var table tokens.RunesBuilder
	columns, results, end := map[string]int{}, make([]byte, len(tests)), rune(unicode.MaxRune+1)
	for _, start := range slices.Backward(starts) { // so that the highest characters get 0, which takes no room
		if start == end {
			continue
		}
		for i := range tests {
			results[i] = byte(min(0, tests[i].MatchRunePos(start)))
		}
		column, ok := columns[string(results)]
		if !ok {
			column, samples = len(samples), append(samples, start)
			columns[string(results)] = column
		}
		table.Add(start, end-1, column)
		end = start
	}
	return table.Runes(), samples
}

// appendBounds appends the characters at which an instruction's answer may change.
func appendBounds(starts []rune, inst syntax.Inst) []rune {
	if len(inst.Rune) > 1 {
		for ends := range slices.Chunk(inst.Rune, 2) {
			starts = append(starts, ends[0], ends[1]+1)
		}
		return starts
	}
	for r := inst.Rune[0]; ; { // it may ignore case
		starts = append(starts, r, r+1)
		r = unicode.SimpleFold(r)
		if r == inst.Rune[0] {
			return starts
		}
	}
}

func (d *determinizer) moves(samples []rune) (moves []int, err error) {
	states := [][]uint32{nil, {uint32(d.program.Start)}}
	numbers := map[string]int{fmt.Sprint(states[0]): 0}
	for i := 0; i < len(states); i++ {
		for _, r := range samples {
			next, matched := d.move(states[i], r)
			if matched && i == 1 {
				return nil, errors.New("can match an empty text")
			}
			key := fmt.Sprint(next)
			number, ok := numbers[key]
			if !ok {
				number, states = len(states), append(states, next)
				numbers[key] = number
			}
			move := 2 * number * len(samples)
			if matched {
				move++
			}
			moves = append(moves, move)
		}
		if len(states) > maxStates {
			return nil, errTooLarge
		}
	}
	return moves, nil
}

// move gives the state after a character, and whether a match ends before it. A match ends the threads that come later.
func (d *determinizer) move(state []uint32, r rune) (next []uint32, matched bool) {
	var (
		seen   [maxInstructions]bool
		follow func(at uint32)
	)
	follow = func(at uint32) {
		if matched || seen[at] {
			return
		}
		seen[at] = true
		switch inst := &d.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			follow(inst.Out)
			follow(inst.Arg)
		case syntax.InstNop:
			follow(inst.Out)
		case syntax.InstCapture:
			condition, isLook := d.looks[inst.Arg]
			if !isLook || condition.wanted == (r != endOfPiece && condition.at.MatchRune(r)) {
				follow(inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if r != endOfPiece && inst.MatchRune(r) && !slices.Contains(next, inst.Out) {
				next = append(next, inst.Out)
			}
		}
	}
	for _, at := range state {
		follow(at)
	}
	return next, matched
}
