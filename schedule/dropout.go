package schedule

import "github.com/nngen-go/nngen/internal/frontend/desc"

// Noise is the type of what decides which values a row drops.
const Noise Type = "Noise"

// dropoutProducts are the gradients that a description with dropout has beside the exact ones.
var dropoutProducts = []product{
	{key: desc.GenGradient, drops: true, mode: gradientMode, build: (*builder).gradient, passes: 2.5, Signature: Signature{
		Name: "DropoutGradient", Params: []Param{out(one("g", Weights)), x, target, one("noise", Noise)}, ReturnsLoss: true,
		Doc: "is [Weights.Gradient] for a step of training: the nodes with dropout drop the values that the noise picks.",
	}},
	{key: desc.GenGradient, drops: true, rows: batch, mode: gradientMode, build: (*builder).gradient, Signature: Signature{
		Name: "DropoutGradientBatch", OneRow: "DropoutGradient", ReturnsLoss: true,
		Params: []Param{summed("g"), xs, each("targets", Output), each("noises", Noise)},
		Doc:    "is [Weights.DropoutGradient] summed over the rows of xs, targets and noises. It panics if their lengths differ.",
	}},
	{key: desc.GenGradient, drops: true, stateful: true, rows: window, mode: gradientMode, build: (*builder).dropoutWindow, passes: 2.5, Signature: Signature{
		Name: "DropoutGradientWindow", ReturnsLoss: true,
		Params: []Param{
			out(one("g", Weights)), out(array("ys", "Window", Output)), state,
			array(Samples, "Window", Input), array("targets", "Window", Output), {Name: "noises", Type: Noise, Rows: "Window", Slice: true},
		},
		Doc: "is [Weights.GradientWindow] for a step of training: the nodes with dropout drop the values that each step's noise picks. " +
			"It sets ys to the outputs that this leads to, and panics unless noises has Window rows.",
	}},
}

// Drops reports whether f takes Noise.
func (f *Function) Drops() bool { return f.drops }

func (b *builder) dropoutWindow() {
	b.forward()
	b.gradientWindow()
}
