// Package bench holds the networks of docs/performance.md, and their benchmarks:
//
//	go test -bench . ./internal/dev/bench
//
// Add -tags noavx512 or -tags purego for another back end.
package bench

//go:generate go tool nngen gen tiny.toml
//go:generate go tool nngen gen control.toml
//go:generate go tool nngen gen mnist.toml
//go:generate go tool nngen gen classifier.toml
//go:generate go tool nngen gen fanout.toml
//go:generate go tool nngen gen fanin.toml
//go:generate go tool nngen gen fit.toml
