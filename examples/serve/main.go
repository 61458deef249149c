// Serve answers HTTP requests with a network that was trained in PyTorch, and takes new weights
// while it runs. The network tells where and when a thrown ball lands; train.py made it.
//
//	go run ./examples/serve &
//	curl 127.0.0.1:8080/predict -d '{"speed": 30, "angle": 40, "wind": 2}'
//	curl 127.0.0.1:8080/weights -T examples/serve/thin-air.safetensors
//
// Whoever reaches the port may replace the weights, so it listens on loopback unless told otherwise.
package main

//go:generate go tool nngen import flight.onnx -o flight.toml
//go:generate go tool nngen import thin-air.onnx -o thin-air.toml
//go:generate go tool nngen gen flight.toml

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/nngen-go/nngen/examples/serve/flight"
)

const maxBody = 1 << 20

type throw struct {
	Speed float32 `json:"speed"` // m/s
	Angle float32 `json:"angle"` // degrees
	Wind  float32 `json:"wind"`  // m/s, from behind
}

type landing struct {
	Distance        float32 `json:"distance"` // m
	Time            float32 `json:"time"`     // s
	MetresPerDegree float32 `json:"metres_per_degree"`
}

// service needs no lock: requests only read the weights, and new ones replace them whole.
type service struct {
	weights atomic.Pointer[flight.Weights]
}

func newHandler() http.Handler {
	s := new(service)
	s.weights.Store(flight.Trained())
	mux := http.NewServeMux()
	mux.HandleFunc("POST /predict", s.predict)
	mux.HandleFunc("PUT /weights", s.swap)
	return http.MaxBytesHandler(mux, maxBody)
}

func (s *service) predict(w http.ResponseWriter, r *http.Request) {
	var t throw
	if err := json.NewDecoder(r.Body).Decode(&t); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var y flight.Output
	var slopes [flight.NumOutputs]flight.Input
	s.weights.Load().JacobianX(&slopes, &y, &flight.Input{t.Speed, t.Angle, t.Wind})

	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(landing{Distance: y[0], Time: y[1], MetresPerDegree: slopes[0][1]}); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// swap takes a weights file. One that is damaged or of another network leaves the old weights serving.
func (s *service) swap(w http.ResponseWriter, r *http.Request) {
	fresh := new(flight.Weights)
	data, err := io.ReadAll(r.Body)
	if err == nil {
		err = fresh.UnmarshalBinary(data)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.weights.Store(fresh)
	w.WriteHeader(http.StatusNoContent)
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	flag.Parse()
	log.Printf("serving on http://%s with the %s back end", *address, flight.Backend())
	server := &http.Server{Addr: *address, Handler: newHandler(), ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
