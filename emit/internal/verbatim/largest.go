package verbatim

// nnLargest is the index of the first of the largest values.
func nnLargest(values []nnScalar) (best int) {
	for i, v := range values {
		if v > values[best] {
			best = i
		}
	}
	return best
}
