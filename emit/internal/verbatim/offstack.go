package verbatim

// nnOffStack does nothing, but the compiler cannot know that, and so puts the variable that w
// points to on the heap. There it begins a cache line; on the stack, loading it takes half as long again.
func nnOffStack(w *Weights) {
	if nnNowhere != nil {
		*nnNowhere = w
	}
}

var nnNowhere **Weights
