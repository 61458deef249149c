package values

import "reflect"

// call calls a generated function on flat values, whatever its arrays' sizes and precision.
// What it writes to its arguments is copied back to them.
func call(f reflect.Value, args ...[]float64) (results []float64) {
	typed := make([]reflect.Value, len(args))
	for i, values := range args {
		if t := f.Type().In(i); t.Kind() == reflect.Slice {
			rows := len(values) / t.Elem().Len()
			typed[i] = reflect.MakeSlice(t, rows, rows)
		} else {
			typed[i] = reflect.New(t.Elem())
		}
		eachNumber(typed[i], func(v reflect.Value) {
			v.SetFloat(values[0])
			values = values[1:]
		})
	}
	for _, result := range f.Call(typed) {
		results = append(results, flatten(result)...)
	}
	for i := range args {
		copy(args[i], flatten(typed[i]))
	}
	return results
}

func flatten(v reflect.Value) (values []float64) {
	eachNumber(v, func(v reflect.Value) { values = append(values, v.Float()) })
	return values
}

func eachNumber(v reflect.Value, visit func(reflect.Value)) {
	if v = reflect.Indirect(v); v.CanFloat() {
		visit(v)
		return
	}
	for i := range v.Len() {
		eachNumber(v.Index(i), visit)
	}
}
