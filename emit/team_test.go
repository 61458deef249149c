package emit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestTeams runs each test in testdata/team in the package of the description beside it.
func TestTeams(t *testing.T) {
	m := newModule(t)
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join("testdata/team", name))
		m.must(err)
		return data
	}
	for _, pkg := range []string{"sized", "image"} {
		m.generateTrained(pkg, string(read(pkg+".toml")))
		m.write(pkg+"/"+pkg+"_test.go", read(pkg+"_test.go"))
	}
	m.generateTrained("tiny", "generate = ['team']\ninput = [{ name = 'x', size = 2 }]\nnode.y = { from = 'x', units = 2 }")
	m.run(nil, "test", "./...")
	m.run([]string{"GOARCH=arm64"}, "build", "./image")
	if _, err := exec.LookPath("gcc"); err == nil { // the race detector sees only Go
		m.run([]string{"CGO_ENABLED=1"}, "test", "-vet=off", "-tags=purego", "-race", "./image")
	}
}

func TestATeamWithNothingToFold(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("unfolded", `
		generate = ["forward", "team"]
		input = [{ name = "x", shape = [500, 64] }]
		node.y = { from = "x", units = 256, rowwise = true, activation = "tanh" }`))
	if plan.Prediction == nil {
		t.Fatal("there are no tasks")
	}
	s.compare(plan, plan.Description, "Predict")
	s.run()
}
