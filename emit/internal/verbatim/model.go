package verbatim

// These stand for what emit prints for each network.

type nnScalar = float32

// Weights holds a network's weights.
type Weights [8]nnScalar

// Trainable returns the part of w that learns.
func (w *Weights) Trainable() []float32 { return w[:] }

func nnBackend() string { return "go" }

// Tensor is a named block of Weights.
type Tensor struct {
	Name           string
	Shape, Strides []int
	Offset         int
	Frozen         bool
}

// Tensors lists a network's tensors.
var Tensors []Tensor

var (
	nnStarts       map[string]nnStart
	nnMetadata     map[string]string
	nnTrainedOrder map[string][]string
	nnStoredNames  map[string][]string
	nnStoredTypes  map[string]string
	nnSizes        []nnSize
	nnShapes       []nnShape
)
