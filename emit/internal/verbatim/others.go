package verbatim

// nnLargestBut is the index of the first of the largest values, leaving one out.
func nnLargestBut(values []nnScalar, left int) int {
	best := -1
	for i, v := range values {
		if i != left && (best < 0 || v > values[best]) {
			best = i
		}
	}
	return best
}
