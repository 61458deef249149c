package cells

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Categories finds a text among a column's categories, or among labels.
type Categories struct {
	exact, loose map[string]int
	longest      int // of the loose keys
	folding      Folding
}

// NewCategories indexes names. Where a spelling fits several, the first wins.
func NewCategories(names []string, folding Folding) *Categories {
	c := &Categories{exact: map[string]int{}, loose: map[string]int{}, folding: folding}
	add := func(spelling string, i int) {
		key := string(c.appendKey(nil, spelling, math.MaxInt32))
		if _, taken := c.loose[key]; !taken {
			c.loose[key], c.longest = i, max(c.longest, len(key))
		}
	}
	for i, name := range names {
		c.exact[name] = i
		add(name, i)
	}
	for i, name := range names { // a code that passes through a program as a number loses its zeros, or becomes 1e+05
		if IsDigits(name) {
			add(cmp.Or(strings.TrimLeft(name, "0"), "0"), i)
		}
		if whole, err := strconv.ParseUint(name, 10, 53); err == nil {
			add(strconv.FormatFloat(float64(whole), 'e', -1, 64), i)
		}
	}
	return c
}

// appendKey is equal for "Male" and "male.", and for what programs make of one number: "5" and "5.0", "1.5" and "1,5".
// But codes are text, so "1.1" is not "1.10".
func (c *Categories) appendKey(dst []byte, text string, limit int) []byte {
	key := bytes.TrimSuffix(c.folding.appendFolded(dst, text, limit), []byte("."))
	if at := bytes.IndexByte(key, ','); at >= 0 && MarkOf(text) == Comma {
		key[at] = '.'
	}
	whole, fraction, _ := bytes.Cut(key, []byte("."))
	isEmpty := len(bytes.Trim(fraction, "0")) == 0 && len(fraction) != 3 // 5.000 may be five thousand
	if isEmpty && len(whole) > 0 && !slices.ContainsFunc(bytes.TrimLeft(whole, "+-"), func(c byte) bool { return c < '0' || c > '9' }) {
		return whole
	}
	return key
}

// Lacks reports whether text stands for a missing value. A category may be spelled as one is.
func (c *Categories) Lacks(text string) bool {
	if text = Trim(text); !IsMissing(text) {
		return false
	}
	_, known := c.exact[text]
	return !known
}

// Index is that of text's category, or -1 if it is missing or unknown.
func (c *Categories) Index(text string) int {
	if i, ok := c.exact[text]; ok {
		return i
	} else if c.Lacks(text) {
		return -1
	}
	text = Trim(text)
	for _, spelling := range [...]string{text, strings.TrimSuffix(text, ".")} { // these still tell "a" from "A"
		if i, ok := c.exact[spelling]; ok {
			return i
		}
	}
	const dropped = 32 // the most that a key is shorter than its text, by a full stop or an empty fraction
	var room [512]byte
	if i, ok := c.loose[string(c.appendKey(room[:0], text, c.longest+dropped))]; ok {
		return i
	}
	return -1
}

// Check names a text that is neither missing nor known.
func (c *Categories) Check(column, text string) error {
	if c.Index(text) >= 0 || c.Lacks(text) {
		return nil
	}
	return fmt.Errorf("column %q has no category %q", column, text)
}
