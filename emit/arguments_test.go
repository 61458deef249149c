package emit_test

import (
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
)

// ownTests adds a trained network, with tests in its own package, and runs those.
func (s *suite) ownTests(source, tests string) {
	d := s.parse("net", source)
	s.add(d, randnet.Weights(d, 1))
	s.write("model0/own_test.go", "package model0\n"+tests)
	s.must(s.goCommand(nil, "test", "./model0"))
}

func TestOverlapGivesTheRightResultOrAPanic(t *testing.T) {
	newSuite(t).ownTests(`
		generate = ["forward", "gradient", "jvp"]
		input = [{ name = "x", size = 40 }]
		node.h = { from = "x", units = 9, activation = "tanh" }
		node.y = { from = "h", units = 40 }`, `
		import "testing"

		func TestOverlap(t *testing.T) {
			w, rows := Trained(), make([]Input, 5)
			rows[0][3] = 1
			want := Predict(&rows[0])
			if PredictInto(&rows[0], &rows[0]); rows[0] != want {
				t.Errorf("in place it gives %v, want %v", rows[0], want)
			}
			PredictBatch(rows[:2], rows[2:4]) // these only touch
			PredictBatch(rows[2:4], rows[:2])
			PredictBatch(rows[:0], rows[:0])
			for message, call := range map[string]func(){
				"model0.ForwardBatch: ys and xs must not overlap": func() { w.ForwardBatch(rows[1:], rows[:4]) },
				"model0.Gradient: w and g must not overlap":       func() { w.Gradient(w, &rows[0], &rows[1]) },
				"model0.JVP: dy and y must not overlap":           func() { w.JVP(&rows[0], &rows[0], &rows[1], &rows[2]) },
			} {
				func() {
					defer func() {
						if got := recover(); got != message {
							t.Errorf("got %v, want the panic %s", got, message)
						}
					}()
					call()
				}()
			}
		}`)
}

func TestAStepInPlacePanicsBeforeItChangesTheState(t *testing.T) {
	newSuite(t).ownTests(`
		input = [{ name = "x", size = 8 }]
		state = [{ name = "past", size = 8, next = "x" }]
		node.y = { kind = "formula", value = "x + past" }`, `
		import "testing"

		func TestInPlace(t *testing.T) {
			var s State
			defer func() {
				if recover() == nil || s != (State{}) {
					t.Errorf("no panic, or the state became %v", s)
				}
			}()
			v := Input{1, 2}
			Trained().Step(&v, &s, &v)
		}`)
}

func TestNaNHasNoLabel(t *testing.T) {
	newSuite(t).ownTests(`
		generate = ["codec"]
		labels = ["no", "yes"]
		input = [{ name = "id", size = 1 }]
		node.row = { kind = "embedding", from = "id", count = 3, units = 4 }
		node.y = { from = "row", units = 2, activation = "softmax" }`, `
		import "testing"

		func TestClassify(t *testing.T) {
			if known, stray := Classify(&Input{2}), Trained().Classify(&Input{3}); known == "" || stray != "" {
				t.Errorf("the labels are %q and %q", known, stray)
			}
			xs, ys := []Input{{0}, {2}}, make([]Output, 2)
			if PredictBatch(ys, xs); ys[0] != Predict(&xs[0]) || ys[1] != Predict(&xs[1]) {
				t.Errorf("a batch without ForwardBatch gives %v", ys)
			}
		}`)
}
