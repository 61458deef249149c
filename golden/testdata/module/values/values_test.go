// Package values holds each generated package to the values of its archive.
package values

import (
	"bytes"
	"encoding"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// generated is a package's name, New, Tensors and, where it has them, Trained and Predict.
type generated struct {
	name                           string
	new, tensors, trained, predict any
}

var packages []generated

// A sample maps the first word of a line to its numbers.
type sample map[string][]float64

func TestValues(t *testing.T) {
	if len(packages) == 0 {
		t.Fatal("no package has been registered")
	}
	for _, p := range packages {
		t.Run(p.name, func(t *testing.T) {
			n, samples := load(t, p)
			n.checkCodec(p)
			if p.trained != nil {
				trained := reflect.ValueOf(p.trained).Call(nil)[0]
				n.sameBits("Trained", trained)
				trained.Elem().SetZero() // which must not reach Predict
			}
			for _, s := range samples {
				n.check(s)
				if p.predict != nil {
					n.agree(s, "Predict", call(reflect.ValueOf(p.predict), s["x"]), "y")
				}
			}
			n.checkBatch(samples)
		})
	}
}

// A network is a *Weights of any package.
type network struct {
	*testing.T
	w      reflect.Value
	places []int // in Weights, of the archive's weights in their order
}

func load(t *testing.T, p generated) (n network, samples []sample) {
	text, err := os.ReadFile("../" + p.name + "/values")
	if err != nil {
		t.Fatal(err)
	}
	n = network{T: t, w: reflect.New(reflect.TypeOf(p.new).Out(0).Elem())}
	for _, line := range strings.Split(string(text), "\n") {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "weights":
			for i, v := range numbers(t, words[2:]) {
				n.places = append(n.places, place(reflect.ValueOf(p.tensors), words[1], i))
				n.w.Elem().Index(n.places[len(n.places)-1]).SetFloat(v)
			}
		case words[0] == "x":
			samples = append(samples, sample{"x": numbers(t, words[1:])})
		default:
			samples[len(samples)-1][words[0]] = numbers(t, words[1:])
		}
	}
	return n, samples
}

func numbers(t *testing.T, words []string) (values []float64) {
	for _, word := range words {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	return values
}

// place is the index in Weights of the named tensor's i-th element in row-major order.
func place(tensors reflect.Value, name string, i int) int {
	for k := range tensors.Len() {
		if t := tensors.Index(k); t.FieldByName("Name").String() == name {
			shape, strides := t.FieldByName("Shape").Interface().([]int), t.FieldByName("Strides").Interface().([]int)
			at := int(t.FieldByName("Offset").Int())
			for axis := len(shape) - 1; axis >= 0; axis-- {
				at, i = at+i%shape[axis]*strides[axis], i/shape[axis]
			}
			return at
		}
	}
	panic("there is no tensor " + name)
}

func (n network) check(s sample) {
	x, target, length := s["x"], s["target"], n.w.Elem().Len()
	y := poisoned(len(s["y"]))
	n.call("Forward", y, x)
	n.agree(s, "Forward", y, "y")
	if s["loss"] != nil {
		n.agree(s, "Loss", n.call("Loss", x, target), "loss")
	}
	if s["gradient"] != nil {
		g := poisoned(length)
		n.agree(s, "Gradient", n.call("Gradient", g, x, target), "loss")
		n.agree(s, "Gradient", n.gather(g), "gradient")
	}
	if s["jacobian_x"] != nil {
		j, y := poisoned(len(y)*len(x)), poisoned(len(y))
		n.call("JacobianX", j, y, x)
		n.agree(s, "JacobianX", j, "jacobian_x")
		n.agree(s, "JacobianX", y, "y")
	}
	if s["jacobian_w"] != nil {
		j, y := poisoned(len(y)*length), poisoned(len(y))
		n.call("JacobianW", j, y, x)
		n.agree(s, "JacobianW", n.gather(j), "jacobian_w")
		n.agree(s, "JacobianW", y, "y")
	}
}

// checkBatch repeats the samples into a batch that no tile divides.
func (n network) checkBatch(samples []sample) {
	all := sample{"loss": {0}, "gradient": make([]float64, len(n.places))}
	const size = 37
	for i := range size {
		s := samples[i%len(samples)]
		for _, key := range []string{"x", "target", "y"} {
			all[key] = append(all[key], s[key]...)
		}
		for _, key := range []string{"loss", "gradient"} {
			for k, v := range s[key] {
				all[key][k] += v / size
			}
		}
	}
	xs, ys := all["x"], poisoned(len(all["y"]))
	delete(all, "x") // too long for a message
	n.call("ForwardBatch", ys, xs)
	n.agree(all, "ForwardBatch", ys, "y")
	if !slices.ContainsFunc(samples, func(s sample) bool { return s["gradient"] == nil }) {
		g := poisoned(n.w.Elem().Len())
		loss := n.call("GradientBatch", g, xs, all["target"])
		for i := range g {
			g[i] /= size
		}
		n.agree(all, "GradientBatch", []float64{loss[0] / size}, "loss")
		n.agree(all, "GradientBatch", n.gather(g), "gradient")
	}
}

// checkCodec holds the package's codec to the file that nngen itself writes for these weights.
func (n network) checkCodec(p generated) {
	want, err := os.ReadFile("../" + p.name + "/weights.safetensors")
	if err != nil {
		n.Fatal(err)
	}
	if got, err := n.w.Interface().(encoding.BinaryMarshaler).MarshalBinary(); !bytes.Equal(got, want) {
		n.Errorf("MarshalBinary gives %q, %v; want %q", got, err, want)
	}
	read := reflect.ValueOf(p.new).Call([]reflect.Value{reflect.ValueOf(uint64(1))})[0]
	if err := read.Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(want); err != nil {
		n.Error(err)
	}
	n.sameBits("UnmarshalBinary", read)
}

func (n network) sameBits(what string, w reflect.Value) {
	if got, want := flatten(w), flatten(n.w); !slices.EqualFunc(got, want, func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b)
	}) {
		n.Errorf("%s gives %v, want %v", what, got, want)
	}
}

// gather takes rows of the form of Weights to the archive's order. Their padding must be zero.
func (n network) gather(rows []float64) (values []float64) {
	for at := 0; at < len(rows); at += n.w.Elem().Len() {
		for _, place := range n.places {
			values, rows[at+place] = append(values, rows[at+place]), 0
		}
	}
	if slices.ContainsFunc(rows, func(v float64) bool { return v != 0 }) {
		n.Errorf("a derivative has the padding %v", rows)
	}
	return values
}

func (n network) agree(s sample, function string, got []float64, key string) {
	tolerance := 1e-10
	if n.w.Type().Elem().Elem().Kind() == reflect.Float32 {
		tolerance = 1e-4
	}
	if len(got) != len(s[key]) {
		n.Fatalf("%s gives %d values of %s, want %d", function, len(got), key, len(s[key]))
	}
	for i, want := range s[key] {
		same := got[i] == want || math.IsNaN(got[i]) && math.IsNaN(want)
		if !same && (math.IsInf(want, 0) || !(math.Abs(got[i]-want) <= tolerance*max(1, math.Abs(want)))) {
			n.Errorf("%s at %v: %s[%d] is %v, want %v", function, s["x"], key, i, got[i], want)
		}
	}
}

func (n network) call(method string, args ...[]float64) []float64 {
	return call(n.w.MethodByName(method), args...)
}

// poisoned is a destination in which anything left unwritten shows.
func poisoned(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.NaN()
	}
	return values
}
