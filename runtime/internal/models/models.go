// Package models holds the descriptions of the generated packages that the tests train.
package models

//go:generate go tool nngen gen mixed.toml
//go:generate go tool nngen gen plane.toml
//go:generate go tool nngen gen positive.toml
//go:generate go tool nngen gen dropping.toml
//go:generate go tool nngen gen echo.toml
