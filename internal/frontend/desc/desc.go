// Package desc reads, checks and writes network descriptions.
package desc

import (
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Description is a checked description, with every default filled in.
type Description struct {
	Path   string // as the user spelled it
	Source []byte

	Package   string // empty if the description leaves it open
	Precision Precision
	Mode      Mode
	Generate  []Product
	Backends  []Backend // nil for all
	Window    int       // the steps that one gradient spans; 0 if there is no such key
	Weights   string    // as written, relative to the description; empty if there is none

	Sizes   []shapes.Size
	Inputs  []*Node // in the order of the Input array
	States  []*Node // the [[state]] tables; a streaming cell has none
	Nodes   []*Node // without the inputs and states; each comes after all that it reads
	Outputs []*Node // in the order of the Output array
	Loss    Loss

	Labels  []string
	Columns []Column // they fill the Input array in this order

	Forecast  *Forecast  // nil unless the network continues a series
	Threshold *Threshold // nil if the largest output decides
	Text      *Text      // nil unless the network reads text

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
	Mixed   Mode = "mixed"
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

	GenHessianX        Product = "hessian_x"
	GenHVP             Product = "hvp"
	GenJacobianXBatch  Product = "jacobian_x_batch"
	GenVJPBatch        Product = "vjp_batch"
	GenJacobianXSparse Product = "jacobian_x_sparse"
	GenHessianXSparse  Product = "hessian_x_sparse"
	GenFields          Product = "fields"
	GenTest            Product = "test"
	GenTeam            Product = "team"

	// GenAdam is for the description from which training gets its update, and so is none of Products.
	GenAdam Product = "adam"

	GenStepBatch     Product = "step_batch"
	GenJacobianStep  Product = "jacobian_step"
	GenJacobianStepW Product = "jacobian_step_w"
	GenGradientStep  Product = "gradient_step"
)

// Backend is a family of processors for which assembly can be written.
type Backend string

// The back ends.
const (
	AVX2   Backend = "avx2"
	AVX512 Backend = "avx512"
	NEON   Backend = "neon"
)

// Tensor is a named block of weights.
type Tensor struct {
	Node, Param string
	Shape       []int
	Frozen      bool
	Start       Start
	Bounds      *Bounds // nil unless a formula's parameter has a min or a max

	Type      Type          // in which it is stored; empty for the precision
	Quantized *Quantization // nil unless it stands for its whole numbers times a scale
	DynamicIf string        // names a tensor that, where it is not 0, has this one act as a dynamic one; no key sets this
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

	Shared []Tensor // FormulaLoss: those that it names

	ChoseSSE bool  // the description names that loss, so labels do not change it
	Squashes bool  // outputs that are logits are given as probabilities; no key sets this
	Weights  *Node // the input that multiplies the loss, or each output's square; only Weighted sets this
}

// The choices of each key that has some. The first is the default.
var (
	Precisions = []Precision{Float32, Float64}
	Modes      = []Mode{Auto, Forward, Reverse, Mixed}
	Backends   = []Backend{AVX2, AVX512, NEON}
	Kinds      = []Kind{Dense, RBF, Wavelet, LayerNorm, Formula, Conv, Pool, RNN, GRU, LSTM, Embedding, Attention}
	Wavelets   = []MotherWavelet{MexicanHat, Morlet, GaussianDerivative}
	Losses     = []LossKind{SSE, Huber, CrossEntropy, BinaryCrossEntropy, FormulaLoss}
)

// What a description may generate, and what it does by default.
var (
	Products = []Product{
		GenForward, GenGradient, GenJacobianX, GenJacobianW, GenJVP, GenVJP, GenCodec,
		GenHessianX, GenHVP, GenJacobianXBatch, GenVJPBatch, GenJacobianXSparse, GenHessianXSparse, GenFields, GenTest, GenTeam,
		GenStepBatch, GenJacobianStep, GenJacobianStepW, GenGradientStep,
	}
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
	MaxCount   = 1 << 24           // of units, ids or the places of a size: float32 holds each of those
	MaxValues  = formula.MaxValues // in a node or input
	MaxWeights = 400_000_000
	// MaxResultBytes is the largest array that a function fills. A 32-bit program can have one.
	MaxResultBytes = 1 << 30
)
