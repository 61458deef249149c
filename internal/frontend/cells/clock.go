package cells

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// piece is a run of digits, a run of letters, one space for a run of them, or another character.
type piece string

func (t piece) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(string(t), word) })
}

func piecesOf(text string) (pieces []piece) {
	for text = strings.Join(strings.Fields(text), " "); text != ""; {
		run, _ := cutDigits(text)
		if run == "" {
			run = text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsLetter))]
		}
		if run == "" {
			run = strings.SplitN(text, "", 2)[0]
		}
		pieces, text = append(pieces, piece(run)), text[len(run):]
	}
	return pieces
}

// cursor is the pieces that are still to be read.
type cursor []piece

func (c *cursor) take(words ...string) bool {
	if len(*c) == 0 || !(*c)[0].is(words...) {
		return false
	}
	*c = (*c)[1:]
	return true
}

// digitsAfter takes a run of digits, after one of the marks if any are given.
func (c *cursor) digitsAfter(marks ...string) string {
	rest := *c
	if len(marks) > 0 && !rest.take(marks...) || len(rest) == 0 || !IsDigits(string(rest[0])) {
		return ""
	}
	*c = rest[1:]
	return string(rest[0])
}

// half takes AM or PM, and gives the hours that it adds.
func (c *cursor) half() (hours int, ok bool) {
	for i, letter := range [...]string{"a", "p"} {
		rest := *c
		if rest.take(" "); rest.take(letter+"m") || rest.take(letter) && rest.take(".") && rest.take("m") {
			rest.take(".")
			*c = rest
			return 12 * i, true
		}
	}
	return 0, false
}

// clockStart finds the hour of a time of day, or gives -1.
func clockStart(pieces []piece) int {
	for i, t := range pieces {
		if !IsDigits(string(t)) || i > 0 && !pieces[i-1].is(" ", "t", ":", "_") {
			continue
		}
		rest := cursor(pieces[i+1:])
		if _, hasHalf := rest.half(); len(t) <= 2 && (hasHalf || rest.take(":")) || i > 1 && pieces[i-1] == "T" && IsDigits(string(pieces[i-2])) {
			return i
		}
	}
	return -1
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// scanClock reads a time of day and its zone. It passes on a year that comes last, as in "Mon Jan 8 01:00:00 EST 2024".
func (s *Stamp) scanClock(c cursor) (year []piece, ok bool) {
	hour, minute, second := c.digitsAfter(), c.digitsAfter(":"), c.digitsAfter(":")
	if n := len(hour); minute == "" && (n == 4 || n == 6) {
		hour, minute, second = hour[:2], hour[2:4], hour[4:]
	}
	var fraction string
	if second != "" {
		fraction = c.digitsAfter(".", ",")
	}
	hours := number(hour)
	if added, ok := c.half(); ok && hours > 12 {
		return nil, false
	} else if ok {
		hours = hours%12 + added
	}
	s.Clock = time.Duration(3600*hours+60*number(minute)+number(second))*time.Second + time.Duration(number((fraction + "000000000")[:9]))
	isSexagesimal := func(digits string, most int) bool { return digits == "" || len(digits) == 2 && number(digits) <= most }
	if len(hour) > 2 || !isSexagesimal(minute, 59) || !isSexagesimal(second, 60) || s.Clock > 24*time.Hour { // 60 is a leap second
		return nil, false
	}
	if n := len(c); n >= 2 && c[n-2] == " " && len(c[n-1]) == 4 && IsDigits(string(c[n-1])) {
		c, year = c[:n-2], c[n-2:]
	}
	return year, s.scanZone(c)
}

// scanZone reads an offset or a name. A name after an offset adds nothing: "-0500 EST", "GMT-0500 (Eastern Standard Time)".
func (s *Stamp) scanZone(c cursor) bool {
	c.take(" ")
	s.HasOffset = c.take("z", "utc", "gmt")
	if west := len(c) > 0 && c[0].is("-", "−"); c.take("+", "-", "−") {
		hours, minutes := c.digitsAfter(), c.digitsAfter(":")
		if n := len(hours); minutes == "" && (n == 3 || n == 4) {
			hours, minutes = hours[:n-2], hours[n-2:]
		}
		seconds := c.digitsAfter(":")
		if hours == "" || len(hours) > 2 || number(hours) > 24 || len(minutes) > 2 || number(minutes) > 59 || len(seconds) > 2 {
			return false
		}
		s.HasOffset, s.Offset = true, 3600*number(hours)+60*number(minutes)+number(seconds)
		if west {
			s.Offset = -s.Offset
		}
	}
	var rest strings.Builder
	for _, t := range c {
		rest.WriteString(string(t))
	}
	name := strings.TrimSpace(rest.String())
	bracketed := strings.Trim(name, "([])")
	if s.HasOffset {
		isNumbered := len(name) > 2 && strings.ContainsAny(name[:1], "+-") && IsDigits(name[1:]) // Go prints "-0300 -03"
		return name == "" || len(bracketed) == len(name)-2 || isAbbreviation(name) || isPlace(name) || isNumbered
	}
	s.ZoneName = bracketed
	return name == "" || isAbbreviation(bracketed) || isPlace(bracketed) || strings.HasSuffix(bracketed, " Time")
}

func isAbbreviation(name string) bool {
	return 2 <= len(name) && len(name) <= 5 && !strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) })
}

// isPlace recognises a name such as Europe/Berlin.
func isPlace(name string) bool {
	return strings.Index(name, "/") > 1 && !strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsLetter(c) && !strings.ContainsRune("/_-", c) })
}
