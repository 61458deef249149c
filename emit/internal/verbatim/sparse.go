package verbatim

// nnLink is a weight that is not zero, and the source that it multiplies.
type nnLink struct {
	source uint32
	weight nnScalar
}

// nnSparse is a matrix as the links of each unit.
type nnSparse [][]nnLink

// nnSparseOf finds the links in a matrix of w.
func nnSparseOf(w *Weights, matrix Tensor) nnSparse {
	var links []nnLink
	ends := make([]int, matrix.Shape[0])
	for unit := range ends {
		for source := range matrix.Shape[1] {
			if weight := w[matrix.Offset+unit*matrix.Strides[0]+source*matrix.Strides[1]]; weight != 0 {
				links = append(links, nnLink{uint32(source), weight})
			}
		}
		ends[unit] = len(links)
	}
	m, start := make(nnSparse, len(ends)), 0
	for unit, end := range ends {
		m[unit], start = links[start:end], end
	}
	return m
}

// multiply keeps two sums going, so that one addition need not wait for the other.
func (m nnSparse) multiply(product, sources []nnScalar) {
	for unit, links := range m {
		var even, odd nnScalar
		for i := 1; i < len(links); i += 2 {
			even += links[i-1].weight * sources[links[i-1].source]
			odd += links[i].weight * sources[links[i].source]
		}
		if last := len(links) - 1; last%2 == 0 {
			even += links[last].weight * sources[links[last].source]
		}
		product[unit] = even + odd
	}
}
