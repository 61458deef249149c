package weightfile

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const uncertaintyKey = "nngen.uncertainty"

// Uncertainty is what a least-squares fit knows of its errors. All its numbers are finite.
type Uncertainty struct {
	Parameters []string `json:"parameters"`
	// Factor is F of the parameters' covariance FFᵀ, with a row for each of them.
	Factor []float64 `json:"factor"`
	// SlopesAt, unless it is nil, is the parameters at which to take the Jacobian in place of the fitted ones.
	SlopesAt []float64 `json:"slopes_at,omitempty"`
	// Noise is the variance of a new measurement of each output or, with error bars, what multiplies their squares.
	Noise   []float64 `json:"noise"`
	Freedom []float64 `json:"freedom"`          // the degrees of freedom of each output's noise
	Sigma   []string  `json:"sigmas,omitempty"` // the column of the error bars of all outputs, or of each

	// Pooled tells that the file held the covariance itself, from one noise for all outputs.
	// Factor then has only half the digits of a float64.
	Pooled bool `json:"-"`
}

// UnmarshalJSON also reads the forms with a covariance or a lone sigma, which earlier releases wrote.
func (u *Uncertainty) UnmarshalJSON(text []byte) error {
	type fields Uncertainty
	stored := struct {
		*fields
		Covariance       []float64 `json:"covariance"`
		DegreesOfFreedom float64   `json:"degrees_of_freedom"`
		LoneSigma        string    `json:"sigma"`
	}{fields: (*fields)(u)}
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if stored.LoneSigma != "" {
		u.Sigma = []string{stored.LoneSigma}
	}
	const mostStored = 100 // by any release; more would take long to factorise
	n := len(u.Parameters)
	if n > 0 && n <= mostStored && len(stored.Covariance) == n*n {
		u.Factor, u.Pooled = factorize(mat.NewSymDense(n, stored.Covariance)), true
		u.Freedom = slices.Repeat([]float64{stored.DegreesOfFreedom}, len(u.Noise))
	}
	if n == 0 || len(u.Factor) != n*n || u.SlopesAt != nil && len(u.SlopesAt) != n || len(u.Freedom) != len(u.Noise) ||
		slices.ContainsFunc(u.Freedom, func(freedom float64) bool { return freedom <= 0 }) || floats.HasNaN(u.Factor) {
		return errors.New("its parts do not fit together")
	}
	return nil
}

// factorize gives F with FFᵀ = covariance, or nil. Rounding may have left that slightly indefinite, which
// Cholesky's method would refuse, so this takes the eigenvectors of the correlations.
func factorize(covariance *mat.SymDense) []float64 {
	n := covariance.SymmetricDim()
	stdErr := func(i int) float64 { return math.Sqrt(covariance.At(i, i)) }
	correlation := mat.NewSymDense(n, nil)
	for i := range n {
		for k := range i + 1 {
			if c := covariance.At(i, k) / stdErr(i) / stdErr(k); math.Abs(c) < 2 { // not NaN, as in an exact fit
				correlation.SetSym(i, k, c)
			}
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, true) {
		return nil
	}
	values, factor := eigen.Values(nil), new(mat.Dense)
	eigen.VectorsTo(factor)
	factor.Apply(func(i, k int, v float64) float64 { return stdErr(i) * v * math.Sqrt(max(0, values[k])) }, factor)
	return factor.RawMatrix().Data
}

// WriteFit is Write for a file that also keeps u, unless that is nil.
func WriteFit(path string, d *desc.Description, weights map[string][]float64, u *Uncertainty) error {
	metadata := writtenMetadata(d)
	if u != nil {
		text, err := json.Marshal(u)
		if err != nil {
			return err
		}
		metadata[uncertaintyKey] = string(text)
	}
	return atomicfile.WriteAll(atomicfile.File{Path: path, Write: func(w io.Writer) error { return encode(w, d, metadata, byName(weights)) }})
}
