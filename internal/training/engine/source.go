package engine

import "embed"

// Source holds the files of this package that a worker is compiled from.
//
//go:embed descent.go engine.go flat.go local.go predictor.go residuals.go serve.go shards.go store.go stream.go
var Source embed.FS
