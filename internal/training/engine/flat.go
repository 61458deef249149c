package engine

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Values views an array of T, such as a generated Input, as a slice. No constraint can say
// "an array of any length", so it panics if A is anything else.
func Values[T Float, A any](array *A) []T {
	return flat[T](unsafe.Slice(array, 1))
}

// flat views arrays of T as one slice.
func flat[T Float, A any](arrays []A) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(arrays))), len(arrays)*length[T, A]())
}

func length[T Float, A any]() int {
	array := reflect.TypeFor[A]()
	if array.Kind() != reflect.Array || array.Elem() != reflect.TypeFor[T]() {
		panic(fmt.Sprintf("%v is not an array of %v", array, reflect.TypeFor[T]()))
	}
	return array.Len()
}

func convert[To, From Float](to []To, from []From) {
	for i, v := range from {
		to[i] = To(v)
	}
}

// widen converts arrays of T to plain numbers.
func widen[T Float, A any](arrays []A) []float64 {
	values := make([]float64, len(arrays)*length[T, A]())
	convert(values, flat[T](arrays))
	return values
}

// narrow converts plain numbers to arrays of T.
func narrow[T Float, A any](values []float64) ([]A, error) {
	if len(values)%length[T, A]() != 0 {
		return nil, fmt.Errorf("%d values are not whole rows", len(values))
	}
	arrays := make([]A, len(values)/length[T, A]())
	convert(flat[T](arrays), values)
	return arrays, nil
}

// pick copies the values at some indices.
func pick[T Float](to []float64, from []T, indices []int) {
	for k, i := range indices {
		to[k] = float64(from[i])
	}
}

// gather copies the listed rows to the start of buffer.
func gather[A any](buffer, all []A, rows []int) []A {
	for i, row := range rows {
		buffer[i] = all[row]
	}
	return buffer[:len(rows)]
}
