// Package models holds the descriptions of the generated packages that the tests and benchmarks train.
package models

//go:generate go tool nngen gen mixed.toml
//go:generate go tool nngen gen plane.toml
//go:generate go tool nngen gen fashion.toml
