package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const forceUsage = "replace a description that has been edited, or weights that have been trained"

// outputFlags say where a command puts the network that it makes from another.
type outputFlags struct {
	cmd   *cobra.Command
	path  string
	force bool
}

func newOutputFlags(cmd *cobra.Command) *outputFlags {
	f := &outputFlags{cmd: cmd}
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "the description `file` to write")
	cmd.Flags().BoolVar(&f.force, "force", false, forceUsage)
	return f
}

func (f *outputFlags) weightsPath() string { return session.WeightsBeside(f.path) }

func (f *outputFlags) network() seal.Network {
	return seal.Network{Command: f.cmd.Name(), Force: f.force, Path: f.path, Weights: atomicfile.File{Path: f.weightsPath()}}
}

// check makes sure, before the long work, that a network made from d can be written.
func (f *outputFlags) check(d *desc.Description) error {
	if f.weightsPath() == f.path {
		return usageError(f.cmd, errors.New("-o names the description, such as new.toml; the weights go beside it"))
	}
	inputs := []string{d.Path, session.WeightsPath(d), d.Resolve(d.Train.Data)}
	if d.Train.Start != "" {
		inputs = append(inputs, d.Resolve(d.Train.Start))
	}
	if err := errors.Join(refuseToOverwrite(f.path, inputs...), refuseToOverwrite(f.weightsPath(), inputs...)); err != nil {
		return err
	}
	if err := checkWritable(f.path, f.weightsPath()); err != nil {
		return err
	}
	return f.network().Check()
}

// write saves the new network, unless the command was terminated before it was done.
func (f *outputFlags) write(data *session.Data, d *desc.Description, weights session.Weights) error {
	if ctx := f.cmd.Context(); terminated(ctx) {
		return context.Cause(ctx)
	}
	return data.WriteNetwork(f.network(), d, weights)
}
