package draft

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const maxNameLength = 40

var (
	// boilerplate matches the parts of a path that exporters make up, and that name no layer.
	boilerplate = regexp.MustCompile(`(?i)^(onnx|node_.*|.*_output_\d+|.*__\d+|const_?fold.*|` +
		`(weights?|bias(es)?|kernel|gamma|beta|coefficients?|intercepts?|running_mean|running_var|` +
		`val|const|constant|initializer|resource|readvariableop|read|cast|identity|transpose|permute|tensordot|` +
		`matmul|gemm|biasadd|add|sub|mul|div|truediv|batchnorm|batchnormalization|layernormalization|` +
		`linearclassifier|linearregressor|statefulpartitionedcall|partitionedcall|variable|getitem)[_\d]*)$`)
	// ending matches what follows a layer's name in that of its tensor or operation, as in MATLAB's "fc_1_W".
	ending      = regexp.MustCompile(`(?i)(^|[_./])(MatMul_W|Add_B|MatMul|Gemm|weights?|bias|[wbn])\d*$`)
	tensorIndex = regexp.MustCompile(`:\d+$`)
)

// layerName finds a layer's name in paths such as "net.0.weight" and "model/dense_1/MatMul:0".
func layerName(paths []string) string {
	for _, path := range paths {
		if strings.Contains(path, "::") {
			continue
		}
		path = ending.ReplaceAllString(tensorIndex.ReplaceAllString(path, ""), "")
		parts := strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '/' })
		parts = slices.DeleteFunc(parts, boilerplate.MatchString)
		// A number tells nothing without the name before it.
		for last := len(parts) - 1; last >= 0; last-- {
			if identifier(parts[last]) != "" {
				return identifier(strings.Join(parts[last:], "_"))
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
	name = tensorIndex.ReplaceAllString(name, "")
	if name = identifier(name); name == "variable" || name == "Identity" {
		return ""
	}
	return name
}

// identifier keeps the letters and digits of text, from its first letter on.
func identifier(text string) string {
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
	// A node of this name would hide the built-in constant.
	return &namer{taken: map[string]bool{"pi": true}, next: map[string]int{}}
}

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
	"Add": "sum", "Sub": "difference", "Mul": "product", "Div": "ratio", "Clip": "clipped",
	"BatchNormalization": "norm", "LayerNormalization": "norm", "RMSNormalization": "norm", "Normalizer": "normalized",
	"ReduceSum": "sum", "ReduceMean": "mean", "": "joined",
}

func operationWord(t *Term) string {
	if word, ok := operationWords[t.Origin.Operation]; ok {
		return word
	}
	return strings.ToLower(identifier(t.Origin.Operation))
}
