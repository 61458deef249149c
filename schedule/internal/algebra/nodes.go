package algebra

// nodes are the finite points at which polynomials are evaluated. One more lies at infinity.
type nodes []float64

// nodesOf gives n points in all. These are the ones known to round best, and they make every product here exact.
func nodesOf(n int) nodes { return nodes{0, 1, -1, 0.5, -2, 2, -0.5}[:n-1] }

// power is what the i-th of n coefficients counts for at a point.
func (p nodes) power(point, i, n int) float64 {
	if point == len(p) {
		return float64(i / (n - 1))
	}
	power := 1.0
	for range i {
		power *= p[point]
	}
	return power
}

// basis is the i-th coefficient of the polynomial that is zero at every finite point but one.
func (p nodes) basis(i, point int) float64 {
	coefficients := make([]float64, len(p)+2) // from the constant on, after a zero
	coefficients[1] = 1
	for k, root := range p {
		for j := len(p) + 1; j > 0 && k != point; j-- {
			coefficients[j] = coefficients[j-1] - root*coefficients[j]
		}
	}
	return coefficients[1+i]
}

// scale is the value of that polynomial at its own point.
func (p nodes) scale(point int) float64 {
	scale := 1.0
	for k, root := range p {
		if k != point && point < len(p) {
			scale *= p[point] - root
		}
	}
	return scale
}
