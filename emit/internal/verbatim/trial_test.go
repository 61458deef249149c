package verbatim

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"
)

// nnFunction is a function of the package, or a method with its receiver as the first parameter.
type nnFunction struct {
	name   string
	call   any
	rows   []int // the lengths of xs to try
	params []nnParam
}

// nnParam is a pointer to an array or a struct, or a slice of those.
type nnParam struct {
	name, of    string // of is Input, Output, Weights or State, unless it is a destination
	destination bool
	rows        int // of a slice that is not as long as xs
}

// nnField is an input or an output.
type nnField struct {
	name   string
	length int
	ids    []nnIDs
}

// nnIDs says that the values [start, end) of a field are whole numbers from least to just below limit.
type nnIDs struct{ start, end, least, limit int }

// nnResult is what a call has written.
type nnResult struct {
	name   string
	values []nnScalar
}

// nnTrial is a call whose arguments follow from a seed.
type nnTrial struct {
	nnFunction
	t         *testing.T
	w         *Weights
	sizes     []int
	batch     int
	seed      uint64
	low, high float64 // of inputs, before any standardising is undone
	shake     float64 // the relative change to make to inputs and weights

	random, noise *rand.Rand
}

// nnSomeWeights varies the starting weights that are all alike, since a bias of 0 would hide a fault.
func nnSomeWeights(seed uint64) *Weights {
	w, random := nnStartingWeights(seed), rand.New(rand.NewPCG(seed, 1))
	for _, t := range Tensors {
		if start := nnStarts[t.Name]; !t.Frozen && start.values == nil && start.spread == 0 {
			for i := range nnLen(t) {
				w[nnIndex(t, i)] += nnScalar(random.Float64() / 10)
			}
		}
	}
	return w
}

// run calls the function on a back end. With a state, whose padding may differ, it takes several steps.
func (c nnTrial) run(backEnd string) (results []nnResult) {
	for _, s := range nnSwitches {
		*s.on = s.backEnd == backEnd
	}
	if got := nnBackend(); got != backEnd {
		c.t.Fatalf("%s runs in place of %s", got, backEnd)
	}
	c.random, c.noise = rand.New(rand.NewPCG(c.seed, 2)), rand.New(rand.NewPCG(c.seed, 3))
	call, steps := reflect.ValueOf(c.call), 1
	if slices.ContainsFunc(c.params, func(p nnParam) bool { return p.of == "State" }) {
		steps = 3
	}
	args := make([]reflect.Value, len(c.params))
	for step := range steps {
		for i, p := range c.params {
			if step == 0 || p.of != "State" {
				args[i] = c.argument(p, call.Type().In(i))
			}
		}
		for _, v := range call.Call(args) {
			if err, failed := v.Interface().(error); failed {
				c.t.Fatal(err)
			} else if v.Kind() != reflect.Interface {
				kept := reflect.New(v.Type())
				kept.Elem().Set(v)
				results = append(results, nnResult{"the result", nnScalars(kept)})
			}
		}
		for i, p := range c.params {
			if p.destination {
				results = append(results, nnResults(p.name, args[i])...)
			}
		}
	}
	return results
}

func (c nnTrial) argument(p nnParam, of reflect.Type) reflect.Value {
	if p.name == "w" {
		return reflect.ValueOf(c.weights())
	}
	if p.of == "Weights" && !p.destination {
		return reflect.ValueOf(nnSomeWeights(c.random.Uint64()))
	}
	v := reflect.New(of.Elem())
	if of.Kind() == reflect.Slice {
		if p.rows == 0 {
			p.rows = c.batch
		}
		v = reflect.MakeSlice(of, p.rows, p.rows)
	}
	inputs, outputs := nnFields(c.sizes)
	fields := map[string][]nnField{"Input": inputs, "Output": outputs}[p.of]
	for _, row := range nnStructs(v) {
		if !p.destination {
			c.fillStruct(row, p, fields)
		}
	}
	values := nnScalars(v)
	for i := 0; p.destination && i < len(values); i++ {
		values[i] = nnScalar(math.NaN())
	}
	for !p.destination && fields != nil && len(values) > 0 {
		for _, f := range fields {
			values = values[copy(values, c.draw(p, f)):]
		}
	}
	return v
}

func (c nnTrial) weights() *Weights {
	if c.shake == 0 {
		return c.w
	}
	w := new(Weights)
	*w = *c.w
	for i, v := range w.Trainable() {
		w[i] = c.shaken(float64(v))
	}
	return w
}

func (c nnTrial) shaken(v float64) nnScalar {
	return nnScalar(v * (1 + c.shake*(2*c.noise.Float64()-1)))
}

// draw gives the values of an input, or those from 0 to 1 of a target.
func (c nnTrial) draw(p nnParam, f nnField) []nnScalar {
	low, high := c.low, c.high
	if p.of == "Output" {
		low, high = 0, 1
	}
	mean, scale := c.statistic(f.name+".mean", 0), c.statistic(f.name+".scale", 1)
	values := make([]nnScalar, f.length)
	for i := range values {
		values[i] = c.shaken(mean(i) + scale(i)*(low+(high-low)*c.random.Float64()))
	}
	for _, ids := range f.ids {
		for i := ids.start; i < ids.end; i++ {
			values[i] = nnScalar(ids.least + c.random.IntN(ids.limit-ids.least))
		}
	}
	return values
}

// statistic reads a tensor by which a field is standardised, if there is one. With sizes, it may be that of another place.
func (c nnTrial) statistic(name string, otherwise float64) func(i int) float64 {
	for _, t := range Tensors {
		if t.Name == name && t.Frozen {
			return func(i int) float64 { return float64(c.w[nnIndex(t, i%nnLen(t))]) }
		}
	}
	return func(int) float64 { return otherwise }
}

// fillStruct sets an Input or Output of slices. Whole numbers that are no ids may be a mask, or the bytes of an image.
func (c nnTrial) fillStruct(row reflect.Value, p nnParam, fields []nnField) {
	for i := 0; p.of == "Input" && i < len(c.sizes); i++ {
		row.Field(0).Field(i).SetInt(int64(c.sizes[i]))
	}
	for k, f := range fields {
		values := c.draw(p, f)
		whole := func(i int, scale float64) float64 {
			if f.ids != nil {
				return float64(values[i])
			}
			return math.Round(scale * math.Abs(float64(values[i])))
		}
		switch field := row.Field(row.NumField() - len(fields) + k).Addr().Interface().(type) {
		case *[]nnScalar:
			*field = values
		case *[]int32:
			for i := range values {
				*field = append(*field, int32(whole(i, 1)))
			}
		case *[]uint8:
			for i := range values {
				*field = append(*field, uint8(min(255, whole(i, max(1, -255*c.low)))))
			}
		}
	}
}

// nnStructs lists the structs that a pointer or a slice refers to, if it is not to arrays.
func nnStructs(v reflect.Value) (rows []reflect.Value) {
	switch {
	case v.Type().Elem().Kind() != reflect.Struct:
	case v.Kind() == reflect.Pointer:
		rows = append(rows, v.Elem())
	default:
		for i := range v.Len() {
			rows = append(rows, v.Index(i))
		}
	}
	return rows
}

// nnScalars views the arrays that a pointer or a slice refers to, if it is not to structs.
func nnScalars(v reflect.Value) []nnScalar {
	if v.Type().Elem().Kind() == reflect.Struct {
		return nil
	}
	length := int(v.Type().Elem().Size() / unsafe.Sizeof(nnScalar(0)))
	if v.Kind() == reflect.Slice {
		length *= v.Len()
	}
	return unsafe.Slice((*nnScalar)(v.UnsafePointer()), length)
}

func nnResults(name string, v reflect.Value) []nnResult {
	results := []nnResult{{name, nnScalars(v)}}
	for _, row := range nnStructs(v) {
		for i := range row.NumField() {
			if values, ok := row.Field(i).Interface().([]nnScalar); ok {
				results = append(results, nnResult{name + "." + row.Type().Field(i).Name, values})
			}
		}
	}
	return results
}
