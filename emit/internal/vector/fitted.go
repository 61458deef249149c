package vector

// The polynomials of erf in float64, constant term first. They are minimax fits of atanh(erf x)/x as a
// ratio in x², by Lawson's reweighted least squares, weighted for the relative error of erf.
var (
	erfP64 = []float64{
		1.1283791670955126, 0.6446221199351412, 0.21687779250892258, 0.04796534483682081,
		0.00769322825428102, 0.0009115048164825003, 8.106316537965818e-05, 5.380698806496331e-06,
		2.5955652976738e-07, 8.05754368346264e-09, 1.1002495027745373e-10, 3.3968503576866554e-13,
	}
	erfQ64 = []float64{
		1, 0.48020163118390496, 0.14865164148181287, 0.02958102054133121,
		0.004345229641349437, 0.0004647149281978455, 3.729230722031508e-05, 2.1948542280591897e-06,
		9.123001266149936e-08, 2.0940651910285808e-09, 1.5570214637699498e-11, 1.3369156853011785e-14,
	}
)

// oddRatio is a function in float32 that goes from −1 to 1, as x·p(x²)/q(x²). It is fitted in the same way.
type oddRatio struct {
	p, q []float64
	// reach is the least float32 for which it gives 1, as rounded. None below it gives more.
	reach float64
}

var (
	tanh32 = oddRatio{
		p:     []float64{69768910, 9360099, 246778.14, 1486.0353, 1},
		q:     []float64{69768910, 32616398, 1816398.1, 23398.908, 57.014397},
		reach: 8.036376,
	}
	erf32 = oddRatio{
		p:     []float64{29622.512, 4998.565, 1384.7693, 98.85459, 7.478813, 0.05382004},
		q:     []float64{26252.268, 13180.604, 2995.6084, 392.97302, 30.51891, 1},
		reach: 3.6409988,
	}
)
