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
	Model   int
	Method  string
	Args    [][]float64 // the weights first
	Structs structs
}

// structs says how to cut up the arguments of a package that takes structs of slices.
type structs struct {
	Sizes   []int
	Lengths map[string][]int // of the slices of each type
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
	var args []reflect.Value
	flats := make([][]reflect.Value, len(c.Args))
	for i, values := range c.Args {
		// take moves the next values to memory of their own, for an array or slice of the given type.
		take := func(element reflect.Type, count int) (flat reflect.Value, free func()) {
			for element.Kind() != reflect.Float32 && element.Kind() != reflect.Float64 {
				element = element.Elem()
			}
			memory, free := guarded(count * int(element.Size()))
			flat = reflect.SliceAt(element, memory, count)
			for k, v := range values[:count] {
				flat.Index(k).SetFloat(v)
			}
			values, flats[i] = values[count:], append(flats[i], flat)
			return flat, free
		}
		param := method.Type.In(i)
		if param.Elem().Kind() == reflect.Struct {
			arg, lengths := reflect.New(param.Elem()), c.Structs.Lengths[param.Elem().Name()]
			first := param.Elem().NumField() - len(lengths)
			for k, size := range c.Structs.Sizes[:first*len(c.Structs.Sizes)] {
				arg.Elem().Field(0).Field(k).SetInt(int64(size))
			}
			for k, length := range lengths {
				flat, free := take(param.Elem().Field(first+k).Type, length)
				defer free()
				arg.Elem().Field(first + k).Set(flat)
			}
			args = append(args, arg)
			continue
		}
		flat, free := take(param, len(values))
		defer free()
		arg := reflect.NewAt(param.Elem(), flat.UnsafePointer())
		if param.Kind() == reflect.Slice && param.Elem().Size() > 0 {
			arg = reflect.SliceAt(param.Elem(), flat.UnsafePointer(), flat.Len()*int(flat.Type().Elem().Size())/int(param.Elem().Size()))
		} else if param.Kind() == reflect.Slice { // a Jacobian without weights, and then the output
			arg = reflect.MakeSlice(param, len(c.Args[i+1]), len(c.Args[i+1]))
		}
		args = append(args, arg)
	}
	results := method.Func.Call(args)
	for _, parts := range flats {
		var values []float64
		for _, flat := range parts {
			for k := range flat.Len() {
				values = append(values, flat.Index(k).Float())
			}
		}
		arrays = append(arrays, values)
	}
	for _, result := range results {
		if result.CanFloat() {
			arrays = append(arrays, []float64{result.Float()})
		} else if !result.IsNil() {
			log.Fatal(result)
		}
	}
	return arrays
}
