// Package hubtest is a hub on the loopback address, for tests.
package hubtest

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The hub's one model, and its only commit.
const (
	Name   = "owner/tiny"
	Commit = "0123456789abcdef0123456789abcdef01234567"
)

// Hub serves files as the real one does: small ones itself, and those of weights by a redirect to a store.
// Its fields may be changed between requests.
type Hub struct {
	Files  map[string]string
	Token  string                   // if it is set, the model is gated
	Damage func(data string) string // if it is set, it changes what is sent

	Front, Store *httptest.Server

	mutex    sync.Mutex
	requests []Request
}

// Request is one that a Hub has had.
type Request struct {
	Method, File, Authorization string
	AtStore                     bool
}

// Start runs a hub until the test ends. The environment names it, and has an empty cache and no token.
func Start(t *testing.T, files map[string]string) *Hub {
	h := &Hub{Files: files}
	h.Front, h.Store = httptest.NewServer(http.HandlerFunc(h.front)), httptest.NewServer(http.HandlerFunc(h.store))
	t.Cleanup(h.Front.Close)
	t.Cleanup(h.Store.Close)
	t.Setenv("HF_ENDPOINT", h.Front.URL)
	t.Setenv("HF_TOKEN", "")
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, cache)
	}
	return h
}

// Requests gives those since it was last called.
func (h *Hub) Requests() (requests []Request) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	requests, h.requests = h.requests, nil
	return requests
}

func (h *Hub) record(r *http.Request, file string, atStore bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.requests = append(h.requests, Request{r.Method, file, r.Header.Get("Authorization"), atStore})
}

func (h *Hub) front(w http.ResponseWriter, r *http.Request) {
	rest, isKnown := strings.CutPrefix(r.URL.EscapedPath(), "/"+Name+"/resolve/")
	revision, file, _ := strings.Cut(rest, "/")
	h.record(r, file, false)
	refuse := func(status int, code string) {
		w.Header().Set("X-Error-Code", code)
		w.WriteHeader(status)
	}
	w.Header().Set("X-Repo-Commit", Commit)
	switch data, exists := h.Files[file]; {
	case !isKnown:
		refuse(http.StatusUnauthorized, "RepoNotFound")
	case h.Token != "" && r.Header.Get("Authorization") != "Bearer "+h.Token:
		refuse(http.StatusUnauthorized, "GatedRepo")
	case revision != "main" && revision != "refs%2Fpr%2F1" && revision != Commit:
		refuse(http.StatusNotFound, "RevisionNotFound")
	case !exists:
		refuse(http.StatusNotFound, "EntryNotFound")
	case path.Ext(file) == ".json":
		if r.Method == http.MethodHead { // as some mirrors do
			w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data))))
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		h.send(w, data)
	default:
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(data))))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(data)))
		http.Redirect(w, r, h.Store.URL+"/"+file, http.StatusFound)
	}
}

func (h *Hub) store(w http.ResponseWriter, r *http.Request) {
	file := strings.TrimPrefix(r.URL.Path, "/")
	h.record(r, file, true)
	w.Header().Set("Etag", `"`+strings.Repeat("5", 64)+`"`) // the store's own, which is no SHA-256
	h.send(w, h.Files[file])
}

func (h *Hub) send(w http.ResponseWriter, data string) {
	if h.Damage != nil {
		data = h.Damage(data)
	}
	_, _ = io.WriteString(w, data) // the client may have gone
}
