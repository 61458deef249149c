package golden

import (
	"os"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/nngen-go/nngen/internal/driver/generate"
)

func TestErrors(t *testing.T) {
	for _, a := range readArchives(t, "errors") {
		t.Run(a.name, func(t *testing.T) {
			files, err := txtar.FS(a.Archive)
			must(t, err)
			t.Chdir(t.TempDir())
			must(t, os.CopyFS(".", files))
			if _, err = generate.Prepare(generate.Request{Path: "net.toml"}); err == nil {
				t.Fatal("the description was accepted")
			}
			a.expect(t, "errors", []byte(err.Error()+"\n"))
		})
	}
}
