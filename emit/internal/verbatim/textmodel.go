package verbatim

import "github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"

// These stand for what emit prints for a network with [text].

// MaxTokens is the most tokens that the network reads at once.
const MaxTokens = 26

const nnPrompt = ""

// Embedding is the vector of a text.
type Embedding = [2]nnScalar

// Input is what the network reads.
type Input struct{ IDs, Types []int32 }

// Output is what the network gives.
type Output struct{ Y []nnScalar }

func nnTextRow(y []nnScalar, ids, types []int32) (Output, Input) { return Output{y}, Input{ids, types} }

// The tests choose the network, and what its outputs stand for.
var (
	PredictInto  func(y *Output, x *Input) error
	PredictBatch func(ys []Output, xs []Input) error
	Labels       []string
	Tags         []string
	nnTokenizer  tokens.Tokenizer
)
