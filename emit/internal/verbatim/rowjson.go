package verbatim

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// nnField is a field of Row, with the function that fills it from a JSON value.
type nnField struct {
	column, name string
	decode       func(value []byte) error
}

// nnDecodeRow fills the fields from a JSON object. One that the object lacks is filled as from null.
func nnDecodeRow(data []byte, fields []nnField) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil || object == nil {
		return err
	}
	values := make([]json.RawMessage, len(fields))
	take := func(key func(nnField) string) {
		for i, f := range fields {
			if values[i] == nil {
				values[i] = object[key(f)]
				delete(object, key(f))
			}
		}
	}
	take(func(f nnField) string { return f.column })
	take(func(f nnField) string { return f.name })
	if len(object) > 0 {
		object = nnByLetters(object)
		take(func(f nnField) string { return nnLetters(f.column) })
		take(func(f nnField) string { return nnLetters(f.name) })
	}
	for i, f := range fields {
		if values[i] == nil {
			values[i] = json.RawMessage("null")
		}
		if err := f.decode(values[i]); err != nil {
			return fmt.Errorf("column %q: %w", f.column, err)
		}
	}
	return nil
}

// nnLetters keeps a name's letters and digits, in lower case.
func nnLetters(name string) string {
	isOther := func(c rune) bool { return !unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, isOther), ""))
}

func nnByLetters(object map[string]json.RawMessage) map[string]json.RawMessage {
	var keys []string
	for key := range object {
		keys = append(keys, key)
	}
	slices.Sort(keys) // so that the same one always wins
	respelled := map[string]json.RawMessage{}
	for _, key := range keys {
		respelled[nnLetters(key)] = object[key]
	}
	return respelled
}

func nnNumberField(field *float64) func([]byte) error {
	return func(value []byte) error {
		*field = math.NaN() // which null leaves as it is
		return json.Unmarshal(value, field)
	}
}

// nnTextField also takes a code that JSON holds as a number or a truth value.
func nnTextField(field *string) func([]byte) error {
	return func(value []byte) error {
		if *field = ""; strings.ContainsRune(`"n[{`, rune(value[0])) {
			return json.Unmarshal(value, field)
		}
		*field = string(value)
		return nil
	}
}
