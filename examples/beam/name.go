package main

import (
	"path/filepath"
	"strings"
)

// resultName is where the predictions for a file go within the output folder. It keeps the file's path
// from the pattern's first wildcard on, so that day1/part.csv and day2/part.csv stay apart.
func resultName(pattern, file string) (string, error) {
	if wildcard := strings.IndexAny(pattern, "*?["); wildcard >= 0 {
		pattern = pattern[:wildcard]
	}
	name, err := filepath.Rel(filepath.Dir(pattern), file)
	return strings.TrimSuffix(filepath.ToSlash(name), ".csv") + ".predicted", err
}
