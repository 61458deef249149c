package golden

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
)

var install = flag.Bool("install", false, "test installation from a git URL, which takes a minute or so")

// TestInstall uses the committed state of this repository as a stranger's module would.
// It needs no network: other modules come from this machine's module cache.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("run with -install")
	}
	const path = "github.com/nngen-go/nngen"
	repository := strings.TrimSpace(run(t, exec.Command("git", "rev-parse", "--show-toplevel")))
	commit := strings.TrimSpace(run(t, exec.Command("git", "rev-parse", "HEAD")))
	cache := strings.TrimSpace(runGo(t, ".", nil, "env", "GOMODCACHE"))
	runGo(t, ".", nil, "mod", "download")
	env := []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + fileURL(repository) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + path,
		"GOPROXY=" + fileURL(cache) + "/cache/download", "GONOPROXY=" + path, "GOSUMDB=off",
		"GOMODCACHE=" + t.TempDir(), ownFlags("-modcacherw", "'-gcflags="+path+"/...=-N -l'"), // which compiles faster
	}

	dir := t.TempDir()
	user, err := txtar.ParseFile("testdata/install.txtar")
	must(t, err)
	files, err := txtar.FS(user)
	must(t, err)
	must(t, os.CopyFS(dir, files))
	runGo(t, dir, env, "get", "-tool", path+"/cmd/nngen@"+commit)
	if tools := runGo(t, dir, env, "tool"); !strings.Contains(tools, path+"/cmd/nngen") {
		t.Errorf("nngen is not among the tools:\n%s", tools)
	}
	runGo(t, dir, env, "generate", "./...")
	runGo(t, dir, env, "mod", "vendor")
	const want = "7 [1 2]\n"
	if got := runGo(t, dir, env, "run", "."); got != want {
		t.Errorf("the vendored program printed %q, want %q", got, want)
	}

	// The generated packages stand on their own.
	must(t, os.RemoveAll(filepath.Join(dir, "vendor")))
	must(t, atomicfile.Write(filepath.Join(dir, "go.mod"), []byte("module user\n\ngo 1.22\n")))
	if got := runGo(t, dir, []string{"GOPROXY=off"}, "run", "."); got != want {
		t.Errorf("without nngen the program printed %q, want %q", got, want)
	}
}

func fileURL(path string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}
