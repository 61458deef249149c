package desc

import "github.com/nngen-go/nngen/internal/frontend/formula"

// Shape is the size of each axis of a value.
type Shape = formula.Shape

// Kind says what a node computes.
type Kind string

// The kinds. Input and State are those of the [[input]] and [[state]] tables.
const (
	Input     Kind = "input"
	State     Kind = "state"
	Dense     Kind = "dense"
	RBF       Kind = "rbf"
	Wavelet   Kind = "wavelet"
	LayerNorm Kind = "layernorm"
	Formula   Kind = "formula"
	Conv      Kind = "conv"
	Pool      Kind = "pool"
	RNN       Kind = "rnn"
	GRU       Kind = "gru"
	LSTM      Kind = "lstm"
	Embedding Kind = "embedding"
	Attention Kind = "attention"
)

// Recurrent reports whether a node of kind k has a Cell.
func (k Kind) Recurrent() bool { return k == RNN || k == GRU || k == LSTM }

// MotherWavelet is the ψ of a wavelet node.
type MotherWavelet string

// The mother wavelets.
const (
	MexicanHat         MotherWavelet = "mexican_hat"
	Morlet             MotherWavelet = "morlet"
	GaussianDerivative MotherWavelet = "gaussian_derivative"
)

// Node is an input, a state or a node.
type Node struct {
	Name  string
	Kind  Kind
	Shape Shape
	Size  int     // the number of values in Shape; the most, if that has a size
	Type  Type    // Input: empty for the precision
	From  []Slice // for a formula, the whole of each input, state or node that it names, once
	Next  Slice   // State: what it holds at the next step

	Units      int           // the key of that name, or the channels of a Conv
	Activation Activation    // Dense, Conv and the recurrent kinds
	Bias       bool          // the same
	Sparse     bool          // Dense
	Rowwise    bool          // Dense, LayerNorm
	Batched    bool          // Conv, Pool, Attention and the recurrent kinds
	Wavelet    MotherWavelet // Wavelet
	Epsilon    float64       // LayerNorm
	Sliding    Sliding       // Conv, Pool
	Cell       Cell          // the recurrent kinds
	Count      int           // Embedding
	Spread     *float64      // Embedding: of its starting weights, unless that is the usual one
	Heads      int           // Attention
	Causal     bool          // Attention
	Text       string        // Formula: as written
	Value      *formula.Expr // Formula

	// ElementWise is set on a formula each of whose values depends on just the matching value of
	// every node and parameter in it.
	ElementWise bool

	Frozen      bool
	Standardize bool
	Dropout     float64 // the share of its values that training drops
	Forecasts   bool    // it is the output of a forecast

	Like    *Node    // the node whose tensors it has
	Tensors []Tensor // those that it owns, with "mean" and "scale" last, where it has them
	Shared  []Tensor // those of other nodes that it reads, through Like or by their names
}

// layer is what the reader and the writer know of a kind that reads its from key.
type layer struct {
	read     func(*pending)        // its own keys
	resolve  func(*pending)        // its shape and tensors, from the shapes of its sources
	settings func(*Node) []setting // its own keys, spelled
}

var layers map[Kind]layer

// The table cannot be a variable's initial value: resolving a layer may resolve another.
func init() {
	recurrent := layer{(*pending).readCell, (*pending).resolveCell, cellSettings}
	layers = map[Kind]layer{
		Dense:     {(*pending).readDense, (*pending).resolveDense, denseSettings},
		RBF:       {(*pending).readUnits, (*pending).resolveRBF, rbfSettings},
		Wavelet:   {(*pending).readWavelet, (*pending).resolveWavelet, waveletSettings},
		LayerNorm: {(*pending).readLayerNorm, (*pending).resolveLayerNorm, layerNormSettings},
		Conv:      {(*pending).readConv, (*pending).resolveConv, convSettings},
		Pool:      {(*pending).readPool, (*pending).resolvePool, poolSettings},
		RNN:       recurrent,
		GRU:       recurrent,
		LSTM:      recurrent,
		Embedding: {(*pending).readEmbedding, (*pending).resolveEmbedding, embeddingSettings},
		Attention: {(*pending).readAttention, (*pending).resolveAttention, attentionSettings},
	}
}

// nodeKeys gives the kinds that have each key, where not all do.
var nodeKeys = map[string][]Kind{
	"from":       {Dense, RBF, Wavelet, LayerNorm, Conv, Pool, RNN, GRU, LSTM, Embedding, Attention},
	"units":      {Dense, RBF, Wavelet, RNN, GRU, LSTM, Embedding},
	"activation": {Dense, Conv, RNN, GRU, LSTM},
	"bias":       {Dense, Conv, RNN, GRU, LSTM},
	"batched":    {Conv, Pool, RNN, GRU, LSTM, Attention},
	"rowwise":    {Dense, LayerNorm},
	"sparse":     {Dense},
	"wavelet":    {Wavelet},
	"epsilon":    {LayerNorm},
	"value":      {Formula},
	"params":     {Formula},

	"kernel": {Conv, Pool}, "stride": {Conv, Pool}, "padding": {Conv, Pool}, "dilation": {Conv, Pool},
	"channels": {Conv}, "groups": {Conv}, "transposed": {Conv}, "output_padding": {Conv},
	"by": {Pool}, "ceil": {Pool}, "count_padding": {Pool},

	"bidirectional": {RNN, GRU, LSTM}, "reverse": {RNN, GRU, LSTM}, "last": {RNN, GRU, LSTM},
	"stream": {RNN, GRU, LSTM}, "initial": {RNN, GRU, LSTM}, "gate_activation": {GRU, LSTM},
	"reset": {GRU}, "cell_activation": {LSTM}, "peephole": {LSTM},

	"count": {Embedding}, "spread": {Embedding}, "heads": {Attention}, "causal": {Attention},
}
