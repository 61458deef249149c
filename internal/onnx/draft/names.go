package draft

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const maxNameLength = 40

var (
	// boilerplate matches the parts of a path that exporters make up, and that name no layer.
	boilerplate = regexp.MustCompile(`(?i)^(onnx|node_.*|.*_output_\d+|.*__\d+|const_?fold.*|` +
		`(weights?|bias(es)?|kernel|gamma|beta|coefficients?|intercepts?|running_mean|running_var|` +
		`val|const|constant|initializer|resource|readvariableop|read|cast|identity|transpose|permute|tensordot|` +
		`matmul|gemm|biasadd|add|sub|mul|div|truediv|batchnorm|batchnormalization|layernormalization|` +
		`convolution|depthwise|maxpool|averagepool|fusedbatchnormv3|parameter|dequantized|quantized|` +
		`linearclassifier|linearregressor|statefulpartitionedcall|partitionedcall|variable|getitem|` +
		`(?-i:Conv|ConvTranspose(2d)?|Conv[12]D|LSTM|GRU|RNN|Gather|Relu6?|Sigmoid|Reshape|Squeeze|ExpandDims|AvgPool|MaxPool2d|[wb]))[_\d]*)$`)
	// quantization matches what a quantiser adds to the name of a tensor.
	quantization = regexp.MustCompile(`(:\d+)?_(de)?quantized$`)
	// ending matches what follows a layer's name in that of its tensor or operation, as in MATLAB's "fc_1_W".
	ending      = regexp.MustCompile(`(?i)(^|[_./])(MatMul_W|Add_B|MatMul|Gemm|weights?|weight_[vg]|(weight|bias)_[ih]h(_l\d)?(_reverse)?|bias|[wbrn])\d*$|/(Conv|Conv[12]D|ConvTranspose|LSTM|GRU|RNN|Gather)(_\d+)?$`)
	tensorIndex = regexp.MustCompile(`:\d+$`)
)

// layerName finds a layer's name in paths such as "net.0.weight" and "model/dense_1/MatMul:0".
func layerName(paths []string) string {
	for _, path := range paths {
		if strings.Contains(path, "::") {
			continue
		}
		path, _, _ = strings.Cut(path, ";") // TensorFlow Lite lists all that it has fused
		for _, suffix := range []*regexp.Regexp{quantization, tensorIndex, ending} {
			path = suffix.ReplaceAllString(path, "")
		}
		parts := strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '/' })
		parts = slices.DeleteFunc(parts, boilerplate.MatchString)
		// A number tells nothing without the name before it.
		for last := len(parts) - 1; last >= 0; last-- {
			if Identifier(parts[last]) != "" {
				return Identifier(strings.Join(parts[last:], "_"))
			}
		}
	}
	return ""
}

// portName makes a name of an input's or output's, or gives "" if that tells nothing.
func portName(name string) string {
	if strings.Contains(name, "::") {
		return ""
	}
	if name = Identifier(strings.TrimSuffix(name, ":0")); name == "variable" || name == "Identity" {
		return ""
	}
	return name
}

// Identifier keeps the letters and digits of text, from its first letter on.
func Identifier(text string) string {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "_"))
	return string(name[:min(len(name), maxNameLength)])
}

// namer hands out names that differ.
type namer struct {
	taken map[string]bool
	next  map[string]int
}

func newNamer() *namer {
	return &namer{taken: maps.Clone(reserved), next: map[string]int{}}
}

// reserved has the words of the formula language that a name would hide.
var reserved = map[string]bool{"pi": true, "inf": true, "nan": true, "None": true, "true": true, "false": true}

// IsReserved reports whether nothing in a description may have a name.
func IsReserved(name string) bool { return reserved[name] }

// unique takes name, or name with a number if that is taken.
func (n *namer) unique(name string) string {
	free := name
	for n.taken[free] {
		n.next[name] = max(n.next[name], 1) + 1
		free = name + "_" + strconv.Itoa(n.next[name])
	}
	n.taken[free] = true
	return free
}

// numbered takes stem with the next number: hidden1, hidden2.
func (n *namer) numbered(stem string) string {
	n.next[stem+"#"]++
	return n.unique(stem + strconv.Itoa(n.next[stem+"#"]))
}

// operationWords name a formula by its last operation, where the operation's own name reads badly.
var operationWords = map[string]string{
	"Add": "sum", "Sub": "difference", "Mul": "product", "Div": "ratio", "Clip": "clipped", "Pow": "power",
	"BatchNormalization": "norm", "LayerNormalization": "norm", "RMSNormalization": "norm", "Normalizer": "normalized",
	"InstanceNormalization": "norm", "GroupNormalization": "norm", "DequantizeLinear": "quantized",
	"GlobalAveragePool": "mean", "GlobalMaxPool": "max", "MatMul": "product", "Where": "chosen", "Gather": "ids", "AveragePool": "mean", "MaxPool": "max",
	"QuantizeLinear": "quantized", "DynamicQuantizeLinear": "quantized",
}

// movementWords name a formula that ends by moving values.
var movementWords = map[operation]string{
	transpose: "transposed", slice: "part", concat: "joined", pad: "padded", repeat: "repeated",
	unfold: "windows", resize: "resized", take: "picked", scatter: "updated", view: "reshaped", carried: "state", row: "row", scan: "steps",
}

func operationWord(t *term) string {
	word := cmp.Or(movementWords[t.op], operationWords[t.origin.Operation], strings.TrimPrefix(t.origin.Operation, "Reduce"))
	return strings.ToLower(Identifier(word))
}

// layerWords name a layer whose model gives it no name.
var layerWords = map[desc.Kind]string{desc.Dense: "hidden", desc.LayerNorm: "norm"}

func (t *term) givenName() string {
	var paths []string
	for _, v := range []Value{t.layer.mainTensor(), t.layer.tensors["bias"]} {
		if v.Exists() {
			paths = append(paths, v.term.source)
		}
	}
	return layerName(append(paths, t.origin.Path))
}

func (w *writer) name(t *term) {
	n := w.nodes[t]
	if n.Name != "" {
		return
	}
	if t.op != layered {
		w.nameFormula(t)
		return
	}
	switch given := t.givenName(); {
	case given == "":
		n.Name = w.names.numbered(cmp.Or(layerWords[t.layer.Kind], string(t.layer.Kind)))
	case slices.ContainsFunc(w.description.Outputs, func(out *desc.Node) bool { return out.Name == given }):
		n.Name = w.names.unique(given + "_layer")
	default:
		n.Name = w.names.unique(given)
	}
	w.stems[t] = n.Name
}

// nameFormula names a formula after what it follows and what it does: obs_scaled, fc1_selu.
func (w *writer) nameFormula(t *term) {
	sources, word := w.named(t), operationWord(t)
	if len(sources) == 0 {
		w.nodes[t].Name = w.names.unique("constant")
		w.stems[t] = w.nodes[t].Name
		return
	}
	if len(sources) == 1 && w.isScaling(t) {
		word = "scaled"
	}
	latest := slices.MaxFunc(sources, func(a, b *term) int { return cmp.Compare(w.places[a], w.places[b]) })
	w.stems[t] = w.stems[latest]
	w.nodes[t].Name = w.names.unique(strings.Trim(w.stems[t]+"_"+word, "_"))
}

// isScaling reports whether t is arithmetic with fixed constants, and nothing else.
func (w *writer) isScaling(t *term) bool {
	if t.op != call || precedence[t.function] <= comparison || len(t.args) != 2 {
		return false
	}
	x, by := t.args[0].term, t.args[1].term
	if x.elements != nil {
		x, by = by, x
	}
	return by.elements != nil && !by.learns && (w.nodes[x] != nil || x.op == slice || x.op == concat || w.isScaling(x))
}

// named lists the nodes that the formula of t names.
func (w *writer) named(t *term) (sources []*term) {
	for _, read := range t.reads() {
		if w.nodes[read.term] != nil {
			sources = append(sources, read.term)
		} else {
			sources = append(sources, w.named(read.term)...)
		}
	}
	return slices.Compact(sources)
}
