package onnxfile

import (
	"fmt"
	"math"
	"strconv"
)

// MaxRank is the most axes that a tensor may have.
const MaxRank = 16

// Tensor is a constant of the model. It holds exactly as many elements as Dims says.
type Tensor struct {
	Name    string
	Type    Type
	Dims    []int
	Strings []string // the elements, if Type is String

	data []byte   // little-endian
	side sideData // where data will come from
}

// Len is the number of elements.
func (t *Tensor) Len() int {
	n := 1
	for _, size := range t.Dims {
		n *= size
	}
	return n
}

// held is the number of elements that have been read.
func (t *Tensor) held() int {
	if t.Type == String {
		return len(t.Strings)
	}
	return int(int64(len(t.data)) * 8 / int64(types[t.Type].bits))
}

// Load returns a function that gives each element by its place in row-major order.
func (t *Tensor) Load() (func(int) float64, error) {
	if !t.Type.IsNumber() {
		return nil, fmt.Errorf("tensor %q holds %v, which nngen cannot compute with", t.Name, t.Type)
	}
	if t.side != nil {
		data, err := t.side()
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		t.data, t.side = data, nil
	}
	return func(i int) float64 { return t.Type.element(t.data, i) }, nil
}

// Excess gives, for a loaded tensor with whole numbers that float64 rounds, what each exceeds its float64 by.
// It is nil for any other.
func (t *Tensor) Excess() func(int) float64 {
	excess := func(i int) float64 {
		word := little.Uint64(t.data[8*i:])
		low := word % (1 << 32)
		return t.Type.decode(word-low) - t.Type.decode(word) + float64(low)
	}
	for i := 0; (t.Type == Int64 || t.Type == Uint64) && i < t.Len(); i++ {
		if excess(i) != 0 {
			return excess
		}
	}
	return nil
}

// Texts spells the elements of a tensor of class labels. Large integers keep all their digits.
func (t *Tensor) Texts() ([]string, error) {
	if t.Type == String {
		return t.Strings, nil
	}
	at, err := t.Load()
	if err != nil {
		return nil, err
	}
	texts := make([]string, t.Len())
	for i := range texts {
		if t.Type == Int64 {
			texts[i] = strconv.FormatInt(int64(little.Uint64(t.data[8*i:])), 10)
		} else {
			texts[i] = strconv.FormatFloat(at(i), 'f', -1, 64)
		}
	}
	return texts, nil
}

func (d *decoder) tensor(message field) *Tensor {
	t := &Tensor{}
	var external bool
	where := map[string]string{}
	for f := range d.message(message) {
		switch f.number {
		case 1:
			for size := range d.varints(f) {
				d.count()
				t.Dims = append(t.Dims, d.size(int64(size)))
			}
		case 2:
			t.Type = Type(d.size(d.integer(f)))
		case 8:
			t.Name = d.text(f)
		case 13:
			d.entry(f, where)
		case 14:
			external = d.integer(f) == 1
		}
	}
	if d.err != nil || !t.Type.IsNumber() && t.Type != String {
		return t // Load refuses it, should the model need it
	}
	err := t.checkDims()
	switch {
	case err != nil:
	case external && t.Type != String:
		t.side, err = d.sides.locate(where, t.Type.bytes(t.Len()))
	default:
		err = d.elements(message, t)
	}
	if err != nil {
		d.fail(fmt.Errorf("tensor %q: %w", t.Name, err))
	}
	return t
}

func (t *Tensor) checkDims() error {
	if len(t.Dims) > MaxRank {
		return fmt.Errorf("it has %d axes, and nngen reads at most %d", len(t.Dims), MaxRank)
	}
	total := 1.0
	for _, size := range t.Dims {
		if total *= float64(max(size, 1)); size < 0 || total >= math.MaxInt32 {
			return fmt.Errorf("its shape is negative or impossibly large: %w", errDamagedEntry)
		}
	}
	return nil
}

// elements reads the data of t, raw or typed, and holds it to the shape.
func (d *decoder) elements(message field, t *Tensor) error {
	width := t.Type.width()
	for f := range d.message(message) {
		switch n := f.number; {
		case t.Type == String:
			if n == 6 {
				t.Strings = append(t.Strings, d.text(f))
			}
		case n == 9:
			t.data = d.appendFixed(nil, f, 1)
		case n == 4 && t.Type == Float32, n == 10 && t.Type == Float64:
			t.data = d.appendFixed(t.data, f, width)
		case (n == 5 || n == 7 || n == 11) && t.Type != Float32 && t.Type != Float64:
			t.data = d.appendVarints(t.data, f, width) // narrow floats are stored as their bits
		}
	}
	if t.held() < t.Len() || int64(len(t.data)) != t.Type.bytes(t.Len()) || len(t.Strings) > t.Len() {
		return fmt.Errorf("its shape %v needs %d values but it holds %d; the file is damaged, so export it again", t.Dims, t.Len(), t.held())
	}
	return nil
}

func (d *decoder) entry(f field, into map[string]string) {
	var key, value string
	for f := range d.message(f) {
		switch f.number {
		case 1:
			key = d.text(f)
		case 2:
			value = d.text(f)
		}
	}
	into[key] = value
}
