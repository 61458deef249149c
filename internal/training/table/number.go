package table

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// decimalMark is what parts a number's whole from its fraction. The other of the two may group thousands.
type decimalMark int

const (
	unknownMark decimalMark = iota
	point
	comma
)

var (
	errNotNumber = errors.New("is not a number")
	errTooLarge  = errors.New("is too large, over float64's limit of 1.8e308")
	errOtherMark = errors.New("has another decimal mark than the rest of the table")
	errAmbiguous = errors.New("may have a decimal comma or a thousands separator")
)

// spellings match the numbers of each mark, with or without groups of thousands.
var spellings = map[decimalMark]*regexp.Regexp{
	point: regexp.MustCompile(`^[+−-]?([1-9]\d{0,2}([,'’\pZ]\d{3})+(\.\d*)?|\d+(\.\d*)?|\.\d+)([eE][+−-]?\d+)?$`),
	comma: regexp.MustCompile(`^[+−-]?([1-9]\d{0,2}([.'’\pZ]\d{3})+(,\d+)?|\d+(,\d+)?|,\d+)([eE][+−-]?\d+)?$`),
}

func isMissing(cell string) bool {
	switch cell {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null":
		return true
	}
	return false
}

// isNumber reports whether cell is a number by either mark.
func isNumber(cell string) bool {
	_, err := point.parse(cell)
	return !errors.Is(err, errNotNumber)
}

// parse reads a number that is written with m.
func (m decimalMark) parse(cell string) (float64, error) {
	plain, ok := m.plain(cell)
	if !ok {
		if _, ok := (point + comma - m).plain(cell); ok {
			return 0, errOtherMark
		}
		return 0, errNotNumber
	}
	v, err := strconv.ParseFloat(plain, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, errTooLarge
	} else if err != nil {
		return 0, errNotNumber
	}
	return v, nil
}

// plain respells a number for strconv, which on its own would also take "inf" and "0x1p2".
func (m decimalMark) plain(cell string) (string, bool) {
	own := rune(" .,"[m])
	digits, marks, others := 0, 0, 0
	for _, c := range cell {
		switch {
		case '0' <= c && c <= '9':
			digits++
		case c == own:
			marks++
		case c != '-' && c != '+' && c != 'e' && c != 'E':
			others++
		}
	}
	switch {
	case digits == 0:
		return "", false
	case others == 0 && marks <= 1 && m == point:
		return cell, true
	case others == 0 && marks <= 1 && cell[len(cell)-1] != ',':
		return strings.Replace(cell, ",", ".", 1), true
	case !spellings[m].MatchString(cell):
		return "", false
	}
	return strings.Map(func(c rune) rune {
		switch {
		case c == own:
			return '.'
		case c == '−':
			return '-'
		case strings.ContainsRune("0123456789+-eE", c):
			return c
		}
		return -1
	}, cell), true
}

// markOf is the only mark by which cell is a number, if there is such a one.
func markOf(cell string) decimalMark {
	if !strings.ContainsAny(cell, ".,") {
		return unknownMark
	}
	_, byPoint := point.parse(cell)
	_, byComma := comma.parse(cell)
	switch {
	case byPoint == nil && byComma != nil:
		return point
	case byComma == nil && byPoint != nil:
		return comma
	}
	return unknownMark
}

// smallWhole reads the counts and pixels that fill the largest tables, several times as fast as strconv.
func smallWhole(cell string) (float64, bool) {
	n := 0
	for _, c := range []byte(cell) {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = 10*n + int(c-'0')
	}
	return float64(n), 0 < len(cell) && len(cell) < 10
}
