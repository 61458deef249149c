package main

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
)

// What PyTorch gives for the throw below, as train.py prints it.
var (
	atSeaLevel = landing{Distance: 67.710587, Time: 3.594824}
	inThinAir  = landing{Distance: 72.136543, Time: 3.670052}
)

const aThrow = `{"speed": 30, "angle": 40, "wind": 2}`

func (l landing) near(want landing) bool {
	return math.Abs(float64(l.Distance-want.Distance)) < 1e-3 && math.Abs(float64(l.Time-want.Time)) < 1e-4
}

type client struct {
	*testing.T
	server *httptest.Server
}

func start(t *testing.T) client {
	server := httptest.NewServer(newHandler())
	t.Cleanup(server.Close)
	return client{t, server}
}

func (c client) predict(throw string) (l landing) {
	response, err := c.server.Client().Post(c.server.URL+"/predict", "application/json", strings.NewReader(throw))
	if err != nil {
		c.Error(err)
		return l
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&l); err != nil {
		c.Errorf("%s: %v", response.Status, err)
	}
	return l
}

func (c client) put(weights []byte, wantStatus int) {
	request, err := http.NewRequest(http.MethodPut, c.server.URL+"/weights", bytes.NewReader(weights))
	if err != nil {
		c.Fatal(err)
	}
	response, err := c.server.Client().Do(request)
	if err != nil {
		c.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != wantStatus {
		c.Errorf("got %s, want %d", response.Status, wantStatus)
	}
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAgreesWithPyTorch(t *testing.T) {
	c := start(t)
	got := c.predict(aThrow)
	if !got.near(atSeaLevel) {
		t.Errorf("got %+v, want %+v", got, atSeaLevel)
	}
	steeper, flatter := c.predict(`{"speed": 30, "angle": 40.5, "wind": 2}`), c.predict(`{"speed": 30, "angle": 39.5, "wind": 2}`)
	if want := steeper.Distance - flatter.Distance; math.Abs(float64(got.MetresPerDegree-want)) > 1e-3 {
		t.Errorf("got %v metres a degree, want %v", got.MetresPerDegree, want)
	}
}

func TestWeightsAreSwappedUnderLoad(t *testing.T) {
	c := start(t)
	first, second := read(t, "flight.safetensors"), read(t, "thin-air.safetensors")
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			for range 100 {
				if got := c.predict(aThrow); !got.near(atSeaLevel) && !got.near(inThinAir) {
					t.Errorf("got %+v, which neither network gives", got)
				}
			}
		})
	}
	for range 50 {
		c.put(first, http.StatusNoContent)
		c.put(second, http.StatusNoContent)
	}
	users.Wait()

	c.put(first[:len(first)-1], http.StatusBadRequest)
	if got := c.predict(aThrow); !got.near(inThinAir) {
		t.Errorf("got %+v, want the last good weights' %+v", got, inThinAir)
	}
}
