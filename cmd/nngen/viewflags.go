package main

import (
	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// viewFlags say which form of a network explain and bench look at.
type viewFlags struct {
	precision, mode string
	sizes           map[string]int
}

func newViewFlags(cmd *cobra.Command) *viewFlags {
	f := &viewFlags{}
	addOverrideFlags(cmd, &f.precision, &f.mode)
	cmd.Flags().StringToIntVar(&f.sizes, "size", nil, "the value of a size, as in tokens=16, in place of its max")
	return f
}

func addOverrideFlags(cmd *cobra.Command, precision, mode *string) {
	cmd.Flags().StringVar(precision, "precision", "", "float32 or float64, in place of the description's")
	cmd.Flags().StringVar(mode, "mode", "", "auto, forward, reverse or mixed, in place of the description's")
}

// load gives the network at one value of each size.
func (f *viewFlags) load(path string) (*desc.Description, error) {
	d, err := desc.Load(path)
	if err != nil {
		return nil, err
	}
	if err := d.Override(desc.Precision(f.precision), desc.Mode(f.mode)); err != nil {
		return nil, err
	}
	return d.At(f.sizes)
}
