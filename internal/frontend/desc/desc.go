// Package desc reads, checks and writes network descriptions.
package desc

import "github.com/nngen-go/nngen/internal/frontend/formula"

// Description is a checked description, with every default filled in.
type Description struct {
	Path   string // as the user spelled it
	Source []byte

	Package   string // empty if the description leaves it open
	Precision Precision
	Mode      Mode
	Generate  []Product
	Weights   string // as written, relative to the description; empty if there is none

	Inputs  []*Node // in the order of the Input array
	Nodes   []*Node // without the inputs; each comes after all that it reads
	Outputs []*Node // in the order of the Output array
	Loss    Loss

	Labels  []string
	Columns []Column // they fill the Input array in this order

	Threshold *Threshold // nil if the largest output decides

	WeightNames map[string]string // from a name or prefix in a state dict to a tensor or node
	Train       Train

	places places
}

// Precision is the Go type of every value and weight.
type Precision string

// The precisions.
const (
	Float32 Precision = "float32"
	Float64 Precision = "float64"
)

// Bytes is the size of one value.
func (p Precision) Bytes() int {
	if p == Float32 {
		return 4
	}
	return 8
}

// Mode is a way to differentiate.
type Mode string

// The modes.
const (
	Auto    Mode = "auto"
	Forward Mode = "forward"
	Reverse Mode = "reverse"
)

// Product is a part of the generated API that a description may ask for.
type Product string

// The products.
const (
	GenForward   Product = "forward"
	GenGradient  Product = "gradient"
	GenJacobianX Product = "jacobian_x"
	GenJacobianW Product = "jacobian_w"
	GenJVP       Product = "jvp"
	GenVJP       Product = "vjp"
	GenCodec     Product = "codec"
)

// Kind says what a node computes.
type Kind string

// The kinds. Input is that of an [[input]] table.
const (
	Input     Kind = "input"
	Dense     Kind = "dense"
	RBF       Kind = "rbf"
	Wavelet   Kind = "wavelet"
	LayerNorm Kind = "layernorm"
	Formula   Kind = "formula"
)

// Activation is a dense node's activation, spelled as the formula function of the same meaning.
type Activation string

// The activations that other code treats specially.
const (
	Identity Activation = "identity"
	Sigmoid  Activation = "sigmoid"
	Softmax  Activation = "softmax"
)

// Activations lists every activation.
var Activations = []Activation{
	Identity, Sigmoid, "tanh", "relu", "leaky_relu", "elu", "gelu", "silu", "softplus", "sin", Softmax,
}

// MotherWavelet is the ψ of a wavelet node.
type MotherWavelet string

// The mother wavelets.
const (
	MexicanHat         MotherWavelet = "mexican_hat"
	Morlet             MotherWavelet = "morlet"
	GaussianDerivative MotherWavelet = "gaussian_derivative"
)

// Node is an input or a node.
type Node struct {
	Name string
	Kind Kind
	Size int     // the number of values that it gives
	From []Slice // for a formula, the whole of each input or node that it names, once

	Activation Activation    // Dense
	Bias       bool          // Dense
	Sparse     bool          // Dense
	Wavelet    MotherWavelet // Wavelet
	Epsilon    float64       // LayerNorm
	Text       string        // Formula: as written
	Value      *formula.Expr // Formula

	// ElementWise is set on a formula each of whose values depends on just the matching value of
	// every node and parameter in it.
	ElementWise bool

	Frozen      bool
	Standardize bool

	Tensors []Tensor // with "mean" and "scale" last, where the node has them
}

// Slice is the values [Start, End) of a node.
type Slice struct {
	Node       *Node
	Start, End int
}

// Tensor is a named block of weights.
type Tensor struct {
	Node, Param string
	Shape       []int // one axis or two
	Frozen      bool
	Start       Start
	Bounds      *Bounds // nil unless a formula's parameter has a min or a max
}

// Name is the tensor's name in Tensors and in weights files.
func (t Tensor) Name() string { return t.Node + "." + t.Param }

// Start gives a tensor's starting weights: Values in row-major order if there are any,
// else uniform in Center ± Spread.
type Start struct {
	Values         []float64
	Center, Spread float64
}

// LossKind names a loss.
type LossKind string

// The losses.
const (
	SSE                LossKind = "sse"
	Huber              LossKind = "huber"
	CrossEntropy       LossKind = "cross_entropy"
	BinaryCrossEntropy LossKind = "binary_cross_entropy"
	FormulaLoss        LossKind = "formula"
)

// Loss is the [loss] table.
type Loss struct {
	Kind  LossKind
	Delta float64       // Huber
	Text  string        // FormulaLoss: as written
	Value *formula.Expr // FormulaLoss: a scalar of "output" and "target", all outputs concatenated
}

// The choices of each key that has some. The first is the default.
var (
	Precisions = []Precision{Float32, Float64}
	Modes      = []Mode{Auto, Forward, Reverse}
	Kinds      = []Kind{Dense, RBF, Wavelet, LayerNorm, Formula}
	Wavelets   = []MotherWavelet{MexicanHat, Morlet, GaussianDerivative}
	Losses     = []LossKind{SSE, Huber, CrossEntropy, BinaryCrossEntropy, FormulaLoss}
)

// What a description may generate, and what it does by default.
var (
	Products        = []Product{GenForward, GenGradient, GenJacobianX, GenJacobianW, GenJVP, GenVJP, GenCodec}
	DefaultProducts = []Product{GenForward, GenGradient, GenJacobianX, GenJacobianW, GenCodec}
)

const (
	version        = 1
	defaultEpsilon = 1e-5
	defaultDelta   = 1
)

// The limits of a description.
const (
	MaxBytes   = 8 << 20
	MaxNodes   = 10_000
	MaxSize    = 16_384 // values in a node or input
	MaxValues  = 1_000_000
	MaxWeights = 50_000_000
)
