package engine

import (
	"bytes"
	"embed"
	"io/fs"
	"reflect"
	"strings"
)

//go:embed adam32 adam32.go adam64 adam64.go bounds.go dropout.go excerpt.go optimizer.go
//go:embed descent.go engine.go flat.go local.go predictor.go residuals.go sensitivity.go sequences.go serve.go shards.go store.go stream.go
var source embed.FS

// Source gives the files that a worker is compiled from, for this package to have another import path.
// It has Adam only in the precision of so many bits, or in none for 0, since each takes a while to compile.
func Source(importPath string, adamBits int) (map[string][]byte, error) {
	files, own := map[string][]byte{}, reflect.TypeFor[Setup]().PkgPath()
	wanted := map[int]string{32: "adam32", 64: "adam64"}[adamBits]
	return files, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, "adam") && (wanted == "" || !strings.HasPrefix(name, wanted)) {
			return err
		}
		text, err := source.ReadFile(name)
		files[name] = bytes.ReplaceAll(text, []byte(own), []byte(importPath))
		return err
	})
}
