package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

const positionalPrefix = "column"

func positionalName(i int) string { return positionalPrefix + strconv.Itoa(i+1) }

func positionalNames(width int) []string {
	names := make([]string, width)
	for i := range names {
		names[i] = positionalName(i)
	}
	return names
}

// position reads "3" or "column3" as the index 2.
func position(name string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(name, positionalPrefix))
	return n - 1, err == nil && n > 0
}

var errNoColumn = errors.New("there is no column")

// forms are the ways to compare names, from the strictest. The first that matches decides.
var forms = [...]func(string) string{func(name string) string { return name }, cells.Fold, wordsOf}

// directory finds columns by name.
type directory struct {
	names []string
	by    [len(forms)]map[string][]int
}

func newDirectory(names []string) directory {
	d := directory{names: names}
	for f, form := range forms {
		d.by[f] = map[string][]int{}
		for i, name := range names {
			d.by[f][form(name)] = append(d.by[f][form(name)], i)
		}
	}
	return d
}

func (d directory) named(name string) (int, error) {
	for f, form := range forms {
		switch found := d.by[f][form(name)]; len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return 0, fmt.Errorf("columns %d and %d are both named %s; rename one", found[0]+1, found[1]+1, diag.Quote(name))
		}
	}
	return 0, fmt.Errorf("%w %s; %s", errNoColumn, diag.Quote(name), d.mend(name))
}

// find takes a name, or else a number from 1.
func (d directory) find(name string) (int, error) {
	i, err := d.named(name)
	if at, ok := position(name); ok && errors.Is(err, errNoColumn) && at < len(d.names) {
		return at, nil
	}
	return i, err
}

func (d directory) findAll(names []string) ([]int, error) {
	found, errs := make([]int, len(names)), make([]error, len(names))
	for i, name := range names {
		found[i], errs[i] = d.find(name)
	}
	return found, errors.Join(errs...)
}

func (d directory) mend(name string) string {
	switch {
	case len(d.names) == 1:
		return "the table has only one column; commas, semicolons or tabs must part its cells"
	case slices.Equal(d.names, positionalNames(len(d.names))):
		return fmt.Sprintf("the table has no header, so give a number from 1 to %d", len(d.names))
	}
	return diag.Suggest(name, d.names)
}

// inFile puts a file's name before each of the errors joined in err.
func inFile(path string, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var errs []error
		for _, err := range joined.Unwrap()[:min(len(joined.Unwrap()), maxFaults)] {
			errs = append(errs, inFile(path, err))
		}
		return errors.Join(errs...)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// SameNames reports whether two lists name the same columns in the same order, however they spell them.
func SameNames(a, b []string) bool {
	return slices.EqualFunc(a, b, func(a, b string) bool { return wordsOf(a) == wordsOf(b) })
}
