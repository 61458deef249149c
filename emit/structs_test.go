package emit_test

import (
	"os"
	"path/filepath"
	"testing"
)

// TestInputAndOutputAsStructs runs each test in testdata/structs in the package of the description beside it.
func TestInputAndOutputAsStructs(t *testing.T) {
	m := newModule(t)
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join("testdata/structs", name))
		m.must(err)
		return data
	}
	for _, pkg := range []string{"text", "image", "stream", "large", "mirror"} {
		m.generateTrained(pkg, string(read(pkg+".toml")))
		m.write(pkg+"/"+pkg+"_test.go", read(pkg+"_test.go"))
	}
	m.write("check/check.go", read("check.go"))
	m.run(nil, "test", "./...")
}
