package hub

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nngen-go/nngen/internal/files/hub/hubtest"
)

const (
	tiny    = Scheme + hubtest.Name
	config  = "config.json"
	weights = "onnx/model.onnx"
)

func start(t *testing.T) *hubtest.Hub {
	return hubtest.Start(t, map[string]string{config: `{"a": "b"}`, weights: strings.Repeat("weights ", 20_000)})
}

type log struct {
	done, size int64
	notes      string
}

func (l *log) Progress(_ string, done, size int64) { l.done, l.size = done, size }
func (l *log) Note(text string)                    { l.notes += text }

// fetch gets both files of the model and misses a third.
func fetch(t *testing.T, h *hubtest.Hub, name string) (*Model, error) {
	t.Helper()
	m, err := Open(name, &log{})
	if err != nil {
		return nil, err
	}
	for _, file := range []string{config, weights} {
		path, err := m.Fetch(t.Context(), file)
		if err != nil {
			return m, err
		}
		if got, _ := os.ReadFile(path); string(got) != h.Files[file] {
			t.Fatalf("%s is not as the hub has it", file)
		}
	}
	if _, err := m.Fetch(t.Context(), "modules.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("a file that is not there: %v", err)
	}
	return m, nil
}

func mustFetch(t *testing.T, h *hubtest.Hub, name string) *Model {
	t.Helper()
	m, err := fetch(t, h, name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func requireFault(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestFilesAreFetchedOnce(t *testing.T) {
	h := start(t)
	m := mustFetch(t, h, tiny)
	if got := *m.reporter.(*log); got != (log{done: 160_000, size: 160_000}) || m.String() != tiny+"@"+hubtest.Commit {
		t.Errorf("%s, with the report %+v", m, got)
	}
	h.Requests()
	mustFetch(t, h, tiny+"@refs/pr/1")
	if got := h.Requests(); len(got) != 2 || got[0].Method != "HEAD" || got[1].File != "modules.json" {
		t.Errorf("a branch asks %v", got)
	}
	mustFetch(t, h, m.String())
	if got := h.Requests(); got != nil {
		t.Errorf("a commit asks %v", got)
	}
}

func TestADamagedCacheIsMended(t *testing.T) {
	h := start(t)
	if err := os.WriteFile(mustFetch(t, h, tiny).cache.entry(hubtest.Commit, weights).path, []byte("half"), 0o666); err != nil {
		t.Fatal(err)
	}
	mustFetch(t, h, tiny)
}

func TestWithoutANetwork(t *testing.T) {
	h := start(t)
	mustFetch(t, h, tiny)
	h.Front.Close()
	if notes := mustFetch(t, h, tiny).reporter.(*log).notes; !strings.Contains(notes, hubtest.Commit+" from the cache") {
		t.Errorf("the note is %q", notes)
	}
	_, err := fetch(t, h, tiny+"@other")
	requireFault(t, err, "cannot reach "+h.Front.Listener.Addr().String())
}

func TestTheTokenGoesOnlyToTheHub(t *testing.T) {
	h := start(t)
	h.Token = "secret"
	_, err := fetch(t, h, tiny)
	requireFault(t, err, "gated; accept its terms")
	h.Requests()
	t.Setenv("HF_TOKEN", "secret\n")
	mustFetch(t, h, tiny)
	redirects := 0
	for _, r := range h.Requests() {
		if r.AtStore {
			redirects++
		}
		if r.AtStore != (r.Authorization == "") {
			t.Errorf("%+v", r)
		}
	}
	if redirects != 2 {
		t.Errorf("the store was asked %d times", redirects)
	}
}

func TestNothingOfADamagedDownloadIsKept(t *testing.T) {
	for _, c := range []struct {
		file, want string
		damage     func(string) string
	}{
		{config, "has the hash", strings.ToUpper},
		{config, "broke off after 3 bytes", func(data string) string { return data[:3] }},
		{weights, "has the hash", strings.ToUpper},
		{weights, "the size that the hub states", func(data string) string { return data[1:] }},
		{weights, "the size that the hub states", func(data string) string { return strings.Repeat(data, 2) }},
	} {
		start(t).Damage = c.damage
		m, _ := Open(tiny+"@"+hubtest.Commit, &log{})
		_, err := m.Fetch(t.Context(), c.file)
		requireFault(t, err, c.want)
		if left, _ := filepath.Glob(filepath.Join(string(m.cache), "*")); left != nil {
			t.Errorf("%s: %v is left", c.want, left)
		}
	}
}

func TestASilentHubIsGivenUp(t *testing.T) {
	h, over := start(t), make(chan struct{})
	defer close(over)
	defer func(usual time.Duration) { patience = usual }(patience)
	patience, h.Damage = time.Millisecond, func(string) string { <-over; return "" }
	_, err := fetch(t, h, tiny)
	requireFault(t, err, "stopped answering")
}

func TestWrongNames(t *testing.T) {
	h := start(t)
	for name, want := range map[string]string{
		"hf://owner/other":    "no such model",
		tiny + "@v9":          `no revision "v9"`,
		tiny + "/" + weights:  "write a model's name as",
		"hf://../tiny":        "write a model's name as",
		tiny + "@a/../../../": "write a model's name as",
	} {
		_, err := fetch(t, h, name)
		requireFault(t, err, want)
	}
	_, err := mustFetch(t, h, tiny).Fetch(t.Context(), "../../x")
	requireFault(t, err, "leads outside")
	t.Setenv("HF_ENDPOINT", "mirror")
	_, err = Open(tiny, &log{})
	requireFault(t, err, "HF_ENDPOINT is not an address")
}
