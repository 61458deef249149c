package cells

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Member is a column, as a JSON object has it.
type Member struct {
	Keys []string // the column's name, and others that it goes by
	// One of these takes its value.
	Number *float64
	Text   *string
	Time   *time.Time
	Parse  func(string) (time.Time, error) // for Time
}

// DecodeRow reads an object as a table of one row. Numbers in quotes that do not show their decimal mark have the
// usual one, and none may be larger than limit.
func DecodeRow(data []byte, usual Mark, limit float64, members []Member) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil || object == nil {
		return err
	}
	values, row := valuesOf(object, members), make([]string, len(members))
	var quotedNumbers []string
	for i, m := range members {
		switch value := values[i]; {
		case value == "" || value == "null":
		case value[0] == '[' || value[0] == '{':
			return fmt.Errorf("column %q: a list or an object is no cell", m.Keys[0])
		case value[0] != '"':
			row[i] = value
		case json.Unmarshal([]byte(value), &row[i]) == nil && m.Number != nil:
			quotedNumbers = append(quotedNumbers, Trim(row[i]))
		}
	}
	quoted := &Numerals{Shown: ShownMark(quotedNumbers), Usual: usual}
	for i, m := range members {
		numbers := &Numerals{Shown: Point}
		if strings.HasPrefix(values[i], `"`) {
			numbers = quoted
		}
		if err := m.fill(row[i], numbers, limit); err != nil {
			return fmt.Errorf("column %q: %s %w", m.Keys[0], strconv.Quote(row[i]), err)
		}
	}
	return nil
}

func (m Member) fill(cell string, numbers *Numerals, limit float64) (err error) {
	switch trimmed := Trim(cell); {
	case m.Text != nil:
		*m.Text = cell
	case m.Time != nil:
		*m.Time, err = m.Parse(trimmed)
	case IsMissing(trimmed):
		*m.Number = math.NaN()
	default:
		*m.Number, err = numbers.Read(trimmed)
		if math.Abs(*m.Number) > limit {
			return fmt.Errorf("is over the network's limit of %.2g", limit)
		}
	}
	return err
}

// valuesOf finds each member by one of its keys: as it is spelled, or else by its letters and digits.
func valuesOf(object map[string]json.RawMessage, members []Member) []string {
	values := make([]string, len(members))
	take := func(form func(string) string) {
		for rank, more := 0, true; more; rank++ { // a column's own name comes before another's alias
			more = false
			for i, m := range members {
				if values[i] == "" && rank < len(m.Keys) {
					key := form(m.Keys[rank])
					values[i], more = string(object[key]), true
					delete(object, key)
				}
			}
		}
	}
	if take(func(key string) string { return key }); len(object) > 0 {
		object = byLetters(object)
		take(lettersOf)
	}
	return values
}

// lettersOf keeps a name's letters and digits, in lower case.
func lettersOf(name string) string {
	isOther := func(c rune) bool { return !unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, isOther), ""))
}

func byLetters(object map[string]json.RawMessage) map[string]json.RawMessage {
	var keys []string
	for key := range object {
		keys = append(keys, key)
	}
	slices.Sort(keys) // so that the same one always wins
	respelled := map[string]json.RawMessage{}
	for _, key := range keys {
		respelled[lettersOf(key)] = object[key]
	}
	return respelled
}
