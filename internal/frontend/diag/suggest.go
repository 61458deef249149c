package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	maxListed = 24 // choices
	maxQuoted = 60 // characters
)

// Suggest is the mend for an unknown word: the choice that was probably meant, or else a list of them.
func Suggest[S ~string](word string, choices []S) string {
	if best, ok := Closest(word, choices); ok {
		return fmt.Sprintf("did you mean %s?", Quote(string(best)))
	}
	if len(choices) == 0 {
		return "there is none to choose from"
	}
	return "use " + Join(choices, "or")
}

// Closest returns the choice of which word is most likely a misspelling.
func Closest[S ~string](word string, choices []S) (best S, found bool) {
	length := utf8.RuneCountInString(word)
	if length > maxQuoted {
		return best, false
	}
	word = strings.ToLower(word)
	bound := min(length, length/4+2) // a distance must be below this
	for _, choice := range choices {
		if utf8.RuneCountInString(string(choice)) >= length+bound {
			continue
		}
		if d := distance(word, strings.ToLower(string(choice))); d < bound {
			best, bound, found = choice, d, true
		}
	}
	return best, found
}

// distance counts the slips between two words. Swapping two neighbouring letters is one.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	for i := 0; d == 2 && i+1 < len(a); i++ {
		if b == a[:i]+a[i+1:i+2]+a[i:i+1]+a[i+2:] {
			return 1
		}
	}
	return d
}

// Join quotes words and lists them as prose does: "a", "b" or "c". A long list is cut short.
func Join[S ~string](words []S, conjunction string) string {
	var quoted []string
	for _, word := range words[:min(len(words), maxListed)] {
		quoted = append(quoted, Quote(string(word)))
	}
	if more := len(words) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("%d more", more))
	}
	last := len(quoted) - 1
	if last < 1 {
		return strings.Join(quoted, "")
	}
	return strings.Join(quoted[:last], ", ") + " " + conjunction + " " + quoted[last]
}

// Quote makes a user's text safe for a terminal, and short enough for a message.
func Quote(text string) string {
	if runes := []rune(text[:min(len(text), 4*maxQuoted+1)]); len(runes) > maxQuoted {
		text = string(runes[:maxQuoted]) + "…"
	}
	return strconv.Quote(text)
}

// Mistyped is a stricter Closest, for words such as the names of functions, where one a letter away
// most often means something else. It forgives case, underscores, two letters swapped and, in a
// long word, one slip that is not a letter put before or behind it.
func Mistyped[S ~string](word string, choices []S) (meant S, found bool) {
	const long = 6
	plain := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "_", "") }
	if word = plain(word); len(word) > maxQuoted {
		return meant, false
	}
	for _, choice := range choices {
		other := plain(string(choice))
		if other == word {
			return choice, true
		}
		if found || distance(word, other) != 1 {
			continue
		}
		swapped := levenshtein.ComputeDistance(word, other) == 2
		if swapped || len(word) >= long && !strings.HasPrefix(word, other) && !strings.HasSuffix(word, other) {
			meant, found = choice, true
		}
	}
	return meant, found
}
