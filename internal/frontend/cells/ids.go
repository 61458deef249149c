package cells

import "strings"

// FirstID is that of a vocabulary's first category. 0 is unknown text, and 1 a missing value.
const FirstID = 2

// IDOf is the id of a category, given its Index.
func IDOf(category int, missing bool) int {
	switch {
	case missing:
		return 1
	case category < 0:
		return 0
	}
	return FirstID + category
}

// Separator lies between the categories of an embedded vocabulary. UTF-8 has no such byte.
const Separator = "\xff"

// Vocabulary lists the categories in some files, which each begin with a head, and have so many bytes besides.
func Vocabulary(name, head string, size int, files ...string) []string {
	for i := range files {
		files[i] = strings.TrimPrefix(files[i], head)
	}
	text := strings.Join(files, "")
	if len(text) != size {
		panic(name + " is not the file that nngen wrote; generate the package again")
	}
	return strings.Split(text, Separator)
}
