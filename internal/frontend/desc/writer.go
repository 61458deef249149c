package desc

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// lineWidth is the length beyond which a value goes over several lines.
const lineWidth = 88

func (w *writer) blankLine() { w.WriteByte('\n') }

func (w *writer) comment(name string) {
	for line := range strings.Lines(w.comments[name]) {
		w.WriteString(strings.TrimSpace("# "+strings.Map(visible, line)) + "\n")
	}
}

func (w *writer) table(header, name string) {
	w.blankLine()
	w.head(header, name)
}

func (w *writer) head(header, name string) {
	w.comment(name)
	w.WriteString(header + "\n")
	w.prefix = name + "."
}

func (w *writer) key(key, value string) {
	line := key + " = " + value
	if comment := w.comments[w.prefix+key]; comment != "" {
		line = fmt.Sprintf("%-24s # %s", line, strings.Map(visible, comment))
	}
	w.WriteString(line + "\n")
}

func (w *writer) text(key, value string) {
	if value != "" {
		w.key(key, quote(value))
	}
}

func (w *writer) flag(key string, set bool) {
	if set {
		w.key(key, "true")
	}
}

func (w *writer) list(key string, texts []string) {
	if len(texts) > 0 {
		w.key(key, formatList(spell(texts, quote)))
	}
}

func (w *writer) textOrList(key string, texts []string) {
	if len(texts) == 1 {
		w.key(key, quote(texts[0]))
		return
	}
	w.list(key, texts)
}

func writeChoice[S ~string](w *writer, key string, value S, choices []S) {
	if value != choices[0] {
		w.text(key, string(value))
	}
}

func writeOptional[T any](w *writer, key string, value *T, format func(T) string) {
	if value != nil {
		w.key(key, format(*value))
	}
}

func spell[T any](items []T, format func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return texts
}

// formatList fills lines with the items.
func formatList(items []string) string {
	if line := strings.Join(items, ", "); len(line) <= lineWidth {
		return "[" + line + "]"
	}
	var b strings.Builder
	b.WriteByte('[')
	column := lineWidth
	for _, item := range items {
		if column+len(item) > lineWidth {
			b.WriteString("\n ")
			column = 0
		}
		b.WriteString(" " + item + ",")
		column += len(item) + len(", ")
	}
	return b.String() + "\n]"
}

func formatNumber(x float64) string {
	if x == 0 && math.Signbit(x) {
		return "-0.0" // -0 is an integer in TOML, and loses its sign
	}
	return strings.Replace(strconv.FormatFloat(x, 'g', -1, 64), "e-0", "e-", 1)
}

var bare = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func bareKey(key string) string {
	if bare.MatchString(key) {
		return key
	}
	return quote(key)
}

func quote(text string) string { return `"` + escape(text) + `"` }

// escape differs from strconv.Quote, some of whose escapes TOML lacks.
func escape(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune("\"\\\n\t", r):
			quoted := strconv.Quote(string(r))
			b.WriteString(quoted[1 : len(quoted)-1])
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// setting is a key of a layer with its value and its default, as they are spelled.
type setting struct{ key, value, usual string }

func flagSetting(key string, value, usual bool) setting {
	return setting{key, strconv.FormatBool(value), strconv.FormatBool(usual)}
}

// countSetting takes a value of 0 for the default.
func countSetting(key string, value, usual int) setting {
	return setting{key, strconv.Itoa(cmp.Or(value, usual)), strconv.Itoa(usual)}
}

// textSetting takes an empty value for the default.
func textSetting[S ~string](key string, value, usual S) setting {
	return setting{key, quote(string(cmp.Or(value, usual))), quote(string(usual))}
}
