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

// Sizes are those of a call.
type Sizes struct{ N int }

type (
	nnScratch = [1]nnScalar
	nnOwn     = [1]nnScalar
)

type nnPredictRoom struct{ y0 [1]nnScalar }

func (r *nnPredictRoom) unstage(y *Output, _ Sizes) { nnUnstage(nnResize(&y.Y, 1), r.y0[:]) }

type nnCall struct {
	rounds [4]int
	run    func(scratch *nnScratch, own *nnOwn, task, round int)
}

var (
	nnStages = [...]int{0, 1, 3, 4}

	nnCheckInput func(x *Input) (Sizes, error)
	nnStageRow   func(room *nnPredictRoom, y *Output, x *Input, sizes Sizes) nnCall
	nnVolume     func(sizes Sizes) int64
)

const nnGroupRows, nnGroupVolume = 4, 10
