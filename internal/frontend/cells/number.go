package cells

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode"
)

// Mark parts a number's whole from its fraction. The other of the two may group thousands. It is empty if it is not known.
type Mark string

// The decimal marks.
const (
	Point Mark = "."
	Comma Mark = ","
)

// Why a text is not read as a number. Each goes on a sentence that begins with the text.
var (
	ErrNotNumber = errors.New("is not a number")
	ErrTooLarge  = errors.New("is too large, over float64's limit of 1.8e308")
	ErrOtherMark = errors.New("has another decimal mark than the other numbers")
	ErrOpenMark  = errors.New("may have a decimal comma or a thousands separator")
)

// Other is the mark that m is not.
func (m Mark) Other() Mark {
	if m == Point {
		return Comma
	}
	return Point
}

// Parse reads a number that is written with m.
func (m Mark) Parse(cell string) (float64, error) {
	var room [32]byte
	plain, ok := m.appendPlain(room[:0], cell)
	if !ok {
		if _, ok := m.Other().appendPlain(room[:0], cell); ok {
			return 0, ErrOtherMark
		}
		return 0, ErrNotNumber
	}
	v, err := strconv.ParseFloat(string(plain), 64)
	if err != nil {
		return 0, ErrTooLarge
	}
	return v, nil
}

// appendPlain respells a number for strconv, which on its own would also take "inf" and "0x1p2".
func (m Mark) appendPlain(dst []byte, cell string) (_ []byte, isNumber bool) {
	dst, cell = appendSign(dst, cell)
	whole, cell := cutDigits(cell)
	dst = append(dst, whole...)
	for grouped := 1 <= len(whole) && len(whole) <= 3 && whole[0] != '0'; grouped; {
		var group string
		if group, grouped = m.nextGroup(cell); grouped {
			dst, cell = append(dst, group[:3]...), group[3:]
		}
	}
	var fraction string
	if rest, marked := strings.CutPrefix(cell, string(m)); marked {
		if fraction, cell = cutDigits(rest); fraction == "" && m == Comma {
			return dst, false
		}
		dst = append(append(dst, '.'), fraction...)
	}
	if cell != "" && (cell[0] == 'e' || cell[0] == 'E') {
		dst, cell = appendSign(append(dst, 'e'), cell[1:])
		return append(dst, cell...), len(whole)+len(fraction) > 0 && IsDigits(cell)
	}
	return dst, len(whole)+len(fraction) > 0 && cell == ""
}

// nextGroup passes over the separator before a group of thousands.
func (m Mark) nextGroup(text string) (rest string, ok bool) {
	for _, c := range text {
		rest = strings.TrimPrefix(text, string(c))
		digits, _ := cutDigits(rest)
		return rest, len(digits) == 3 && (c == rune(m.Other()[0]) || c == '\'' || c == '’' || unicode.Is(unicode.Z, c))
	}
	return "", false
}

func appendSign(dst []byte, text string) (_ []byte, rest string) {
	for _, minus := range [...]string{"-", "−"} {
		if rest, ok := strings.CutPrefix(text, minus); ok {
			return append(dst, '-'), rest
		}
	}
	return dst, strings.TrimPrefix(text, "+")
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return text[:n], text[n:]
}

// IsNumber reports whether cell is a number by either mark.
func IsNumber(cell string) bool {
	_, err := Point.Parse(cell)
	return !errors.Is(err, ErrNotNumber)
}

// MarkOf is the only mark by which cell is a number, if there is such a one.
func MarkOf(cell string) Mark {
	if !strings.ContainsAny(cell, ".,") {
		return ""
	}
	var room [32]byte
	_, byPoint := Point.appendPlain(room[:0], cell)
	_, byComma := Comma.appendPlain(room[:0], cell)
	switch {
	case byPoint == byComma:
		return ""
	case byPoint:
		return Point
	}
	return Comma
}

// ShownMark is the mark that most of the cells show, if any shows one.
func ShownMark(cells []string) Mark {
	votes := map[Mark]int{}
	for _, cell := range cells {
		votes[MarkOf(cell)]++
	}
	switch {
	case votes[Comma] > votes[Point]:
		return Comma
	case votes[Point] > 0:
		return Point
	}
	return ""
}

// Numerals reads numbers that have one decimal mark, as those of a table do.
type Numerals struct {
	Shown Mark // by a number that has only one reading
	// Until then, a number such as 1.234 is read by the usual mark. Without one it is a fraction, and 1,234 is refused.
	Usual   Mark
	Assumed Mark // by which such a number has been read
}

// Read reads the next number.
func (n *Numerals) Read(cell string) (float64, error) {
	if len(cell) < 10 && IsDigits(cell) { // counts and pixels fill the largest tables, and strconv takes several times as long
		whole := 0
		for i := range len(cell) {
			whole = 10*whole + int(cell[i]-'0')
		}
		return float64(whole), nil
	}
	if n.Shown == "" {
		shown := MarkOf(cell)
		if shown != "" && n.Assumed != "" && shown != n.Assumed {
			return 0, ErrOtherMark
		}
		n.Shown = shown
	}
	switch {
	case n.Shown != "":
		return n.Shown.Parse(cell)
	case !strings.ContainsAny(cell, ".,") || !IsNumber(cell):
		return Point.Parse(cell)
	case n.Usual == "" && strings.Contains(cell, ","):
		return 0, ErrOpenMark
	}
	n.Assumed = cmp.Or(n.Usual, Point)
	return n.Assumed.Parse(cell)
}
