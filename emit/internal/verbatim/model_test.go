package verbatim

// nnFields stands for what emit prints for the test of each network.
var nnFields func(sizes []int) (inputs, outputs []nnField)
