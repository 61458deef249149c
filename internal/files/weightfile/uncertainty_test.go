package weightfile

import (
	"encoding/json"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestAStoredCovarianceBecomesAFactor(t *testing.T) {
	for _, covariance := range [][]float64{{4e10, -3, -3, 9e-10}, {1, 2, 2, 4}, {0, 0, 0, 0}} {
		var u Uncertainty
		text := `{"parameters": ["a", "b"], "degrees_of_freedom": 7, "noise": [1, 2], "covariance": ` + string(toJSON(covariance)) + "}"
		if err := json.Unmarshal([]byte(text), &u); err != nil {
			t.Fatal(err)
		}
		var product mat.Dense
		factor := mat.NewDense(2, 2, u.Factor)
		product.Mul(factor, factor.T())
		if !mat.EqualApprox(&product, mat.NewDense(2, 2, covariance), 1e-14) || !u.Pooled || !slices.Equal(u.Freedom, []float64{7, 7}) {
			t.Errorf("%v gives %+v", covariance, u)
		}
	}
}

func TestADamagedUncertaintyIsRefused(t *testing.T) {
	for _, text := range []string{
		`{}`,
		`{"parameters": ["a"], "factor": [1, 2], "noise": [1], "freedom": [1]}`,
		`{"parameters": ["a"], "factor": [1], "noise": [1], "freedom": []}`,
		`{"parameters": ["a"], "factor": [1], "noise": [1], "freedom": [0]}`,
		`{"parameters": ["a"], "factor": [1], "noise": [1], "freedom": [1], "slopes_at": []}`,
		`{"parameters": ["a"], "covariance": [1], "noise": [1]}`,
		`{"parameters": ["a"], "covariance": [-1], "noise": [1], "degrees_of_freedom": 1}`,
	} {
		if err := json.Unmarshal([]byte(text), new(Uncertainty)); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}
