package kernel

// The budget for the size of a package, which "nngen gen" and "go build" should get through in a minute and 1.5 GB.
// The nearer a network comes to it, the more speed it gives up for shorter code.
const (
	// CallsPerFunction is the most in one Go function, since the compiler's time grows faster than that.
	CallsPerFunction = 100
	// Beyond ManyCostly exponentials, sines and the like, a function gives each a kernel of its own, which its uses share.
	ManyCostly = 300
	// With each ManyKernels that a package has, those of another SmallWork are printed short rather than fast.
	ManyKernels = 1000
	// Beyond ManySteps in a prediction, batches use the code for one row.
	ManySteps = 2000
	// Beyond MaxSteps in all its functions, a package is refused.
	MaxSteps = 100_000
)
