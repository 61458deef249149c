package score

import (
	"encoding/json"
	"testing"
)

func wantJSON(t *testing.T, s *Score, want string) {
	t.Helper()
	if got, err := json.Marshal(s); string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestLabels(t *testing.T) {
	s := ForLabels([]string{"a", "b"})
	s.Add([]float64{0.5, 0.5}, []float64{1, 0})
	s.Add([]float64{0.9, 0.1}, []float64{0, 1})
	s.Add([]float64{0.6}, []float64{1})
	s.Add([]float64{0.4}, []float64{0})
	wantJSON(t, s, `{"rows":4,"accuracy":0.75,"labels":["a","b"],"confusion":[[2,0],[1,1]]}`)
}

func TestNumbers(t *testing.T) {
	s := ForNumbers([]string{"y", "constant"})
	s.Add([]float64{1, 6}, []float64{0, 5})
	s.Add([]float64{3, 4}, []float64{4, 5})
	wantJSON(t, s, `{"rows":2,"rmse":1,"r2":null,"targets":[{"name":"y","rmse":1,"r2":0.75},{"name":"constant","rmse":1,"r2":null}]}`)
}
