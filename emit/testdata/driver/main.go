// The driver calls methods of generated packages on every back end that the machine has.
// It reads calls from standard input, and writes what they left in their arguments.
package main

import (
	"bufio"
	"encoding/gob"
	"log"
	"os"
	"reflect"
)

// model is a generated package. The test lists them in models.go.
type model struct {
	weights  reflect.Type // a pointer
	backEnds func(each func(name string))
}

type call struct {
	Model  int
	Method string
	Args   [][]float64 // the weights first
}

type outcome struct {
	BackEnd string
	Arrays  [][]float64 // the arguments, and then the result if there is one
}

func main() {
	var calls []call
	if err := gob.NewDecoder(bufio.NewReader(os.Stdin)).Decode(&calls); err != nil {
		log.Fatal(err)
	}
	out := gob.NewEncoder(os.Stdout)
	for _, c := range calls {
		var outcomes []outcome
		models[c.Model].backEnds(func(name string) { outcomes = append(outcomes, outcome{name, c.run()}) })
		if err := out.Encode(outcomes); err != nil {
			log.Fatal(err)
		}
	}
}

func (c call) run() (arrays [][]float64) {
	method, _ := models[c.Model].weights.MethodByName(c.Method)
	var args, flats []reflect.Value
	for i, values := range c.Args {
		param := method.Type.In(i)
		element := param
		for element.Kind() != reflect.Float32 && element.Kind() != reflect.Float64 {
			element = element.Elem()
		}
		size := len(values) * int(element.Size())
		memory, free := guarded(size)
		defer free()
		flat := reflect.SliceAt(element, memory, len(values))
		for k, v := range values {
			flat.Index(k).SetFloat(v)
		}
		arg := reflect.NewAt(param.Elem(), memory)
		if param.Kind() == reflect.Slice && param.Elem().Size() > 0 {
			arg = reflect.SliceAt(param.Elem(), memory, size/int(param.Elem().Size()))
		} else if param.Kind() == reflect.Slice { // a Jacobian without weights, and then the output
			arg = reflect.MakeSlice(param, len(c.Args[i+1]), len(c.Args[i+1]))
		}
		args, flats = append(args, arg), append(flats, flat)
	}
	results := method.Func.Call(args)
	for _, flat := range flats {
		values := make([]float64, flat.Len())
		for k := range values {
			values[k] = flat.Index(k).Float()
		}
		arrays = append(arrays, values)
	}
	for _, result := range results {
		arrays = append(arrays, []float64{result.Float()})
	}
	return arrays
}
