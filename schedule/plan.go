// Package schedule turns a lowered network into a plan that a back end can print:
// it chooses the modes, differentiates, fuses steps and assigns their storage.
package schedule

import "github.com/nngen-go/nngen/internal/desc"

// Plan is everything that emit needs to print a package.
type Plan struct {
	Description *desc.Description
	Layout      Layout
	// Trained holds the row-major weights of each tensor by name, or is nil without a weights file.
	Trained map[string][]float64
}

// Build plans the functions that d asks for. trained may be nil.
func Build(d *desc.Description, trained map[string][]float64) (*Plan, error) {
	return &Plan{Description: d, Layout: layOut(d), Trained: trained}, nil
}
