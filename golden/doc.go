// Package golden tests nngen from the outside, on the archives in testdata.
//
// An archive in testdata/errors holds a description, net.toml, and the message that it must be
// refused with, errors.
//
// An archive in testdata/networks holds net.toml and any of these:
//
//	values       weights and the results that they must give, in both modes and precisions
//	api_test.go  tests of the package as described, which is imported as golden/NAME
//	net/FILE     the source that is expected for that file of the package
//
// A line of values is a word and some numbers. "weights TENSOR" gives a tensor in row-major
// order, "x" begins a sample, and "target", "y", "loss", "gradient", "jacobian_x" and
// "jacobian_w" belong to the last sample. Derivatives follow the order of the weights lines.
// The archives named dense_* and model_* hold results that PyTorch computed in float64.
//
// The packages are generated into a copy of testdata/module, where they are vetted, built for
// several targets, and run on each back end that this machine has or can emulate.
//
// After an intended change to messages or source, rewrite the archives and read the diff:
//
//	go test ./golden -update
//
// To test installation from a git URL as well, which compiles nngen anew:
//
//	go test ./golden -install
//
// The archives from PyTorch take turns at the modes and precisions. With -all, each gets both.
package golden
