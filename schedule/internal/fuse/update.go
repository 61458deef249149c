package fuse

import "github.com/nngen-go/nngen/ir/graph"

// updateOf takes apart a value that is another with some elements added to. It is lowered as the other and then the
// additions alone. That spares an array that is mostly zeros and, for a state as scatter_add changes it, the copy.
func updateOf(v *graph.Value) (base, additions *graph.Value, ok bool) {
	for i := 0; v.Op == graph.Add && i < 2; i++ {
		base, additions = v.Args[i], v.Args[1-i]
		if additions.Op == graph.Scatter && (base.Op == graph.Read || isUpdate(base)) || isMostlyZeros(additions) && additions.Shape.Covers(v.Shape) {
			return base, additions, true
		}
	}
	return nil, nil, false
}

func isUpdate(v *graph.Value) bool {
	_, _, ok := updateOf(v)
	return ok
}

func isMostlyZeros(v *graph.Value) bool {
	const least = 512 // a smaller one costs less than the calls
	return v.Op == graph.Place && v.Number == 0 && v.Over.Len() >= least && 2*v.Written() <= v.Over.Len()
}

// scatters reports whether v writes values at ids.
func scatters(v *graph.Value) bool { return v.Op == graph.Scatter || v.Op == graph.Overwrite }

// scattered gives those two.
func scattered(v *graph.Value) (values, ids *graph.Value) {
	return v.Args[len(v.Args)-2], v.Args[len(v.Args)-1]
}
