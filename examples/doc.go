// Package examples holds only what the programs in its folders cannot.
package examples

// The example beam is a module of its own, which "go generate ./..." does not enter.
//go:generate go tool nngen gen beam/rentals.toml
