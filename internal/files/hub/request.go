package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// patience is how long the hub may be silent. A mirror may first have to fetch a file itself.
var patience = 5 * time.Minute

var (
	errUnreachable = errors.New("check the network, HTTPS_PROXY and HF_ENDPOINT, or import a folder that holds the model")
	errSilent      = errors.New("it has stopped answering")
)

// authorizer gives the token to the hub alone. Go's client would pass a header on to its subdomains and other ports.
type authorizer struct {
	hub   *url.URL
	token string
}

func (a authorizer) RoundTrip(r *http.Request) (*http.Response, error) {
	if a.token != "" && sameOrigin(r.URL, a.hub) {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+a.token)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// request gives the response that holds a file, after any redirects.
func (m *Model) request(ctx context.Context, method, revision, file string) (*http.Response, error) {
	parts := []string{m.Name, "resolve", url.PathEscape(revision)}
	for part := range strings.SplitSeq(file, "/") {
		parts = append(parts, url.PathEscape(part))
	}
	request, err := http.NewRequestWithContext(ctx, method, m.endpoint.JoinPath(parts...).String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "nngen")
	request.Header.Set("Accept-Encoding", "identity") // for the true size and hash
	response, err := m.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // its address may hold a signature
		if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errSilent) {
			return nil, context.Cause(ctx)
		}
		return nil, fmt.Errorf("cannot reach %s: %w; %w", m.endpoint.Host, failure.Err, errUnreachable)
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, m.refusal(response)
	}
	return response, nil
}

// refusal says why the hub has not given a file.
func (m *Model) refusal(r *http.Response) error {
	mend := "set HF_TOKEN to a token of an account that may read it"
	if m.hasToken {
		mend = "check that HF_TOKEN is valid, and that its account may read it"
	}
	switch code := r.Header.Get("X-Error-Code"); {
	case !sameOrigin(r.Request.URL, m.endpoint):
		return fmt.Errorf("the hub keeps it at %s, which answers with status %d; try again later", r.Request.URL.Host, r.StatusCode)
	case code == "GatedRepo":
		return fmt.Errorf("the model is gated; accept its terms at %s/%s, and %s", m.endpoint.Host, m.Name, mend)
	case code == "RevisionNotFound":
		return fmt.Errorf("the model has no revision %q; name a branch, a tag or a commit, or leave it out", m.revision)
	case code == "RepoNotFound", r.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("the hub has no such model, or it is private; check the name, or %s", mend)
	case r.StatusCode == http.StatusForbidden:
		return fmt.Errorf("the hub forbids access; check the name, accept the model's terms if it is gated, and %s", mend)
	case r.StatusCode == http.StatusNotFound:
		return fs.ErrNotExist
	}
	return fmt.Errorf("the hub answers %d %s; try again later", r.StatusCode, http.StatusText(r.StatusCode))
}

// headerOfHub is the last that the hub has said under a name, on the way to r. What other hosts say does not count.
func (m *Model) headerOfHub(r *http.Response, name string) string {
	for ; r != nil; r = r.Request.Response {
		if value := r.Header.Get(name); value != "" && sameOrigin(r.Request.URL, m.endpoint) {
			return value
		}
	}
	return ""
}

// stamp is what the hub says of the file in r. A large file lies on another host, to which the hub links.
func (m *Model) stamp(r *http.Response) stamp {
	s := stamp{size: r.ContentLength, hash: m.headerOfHub(r, "X-Linked-Etag")}
	if size, err := strconv.ParseInt(m.headerOfHub(r, "X-Linked-Size"), 10, 64); err == nil {
		s.size = size
	}
	if s.hash == "" {
		s.hash = m.headerOfHub(r, "Etag")
	}
	s.hash = strings.Trim(strings.TrimPrefix(s.hash, "W/"), `"`)
	return s
}

// withPatience gives a context that ends once renew has not been called for too long.
func withPatience(parent context.Context) (ctx context.Context, renew, release func()) {
	ctx, cancel := context.WithCancelCause(parent)
	timer := time.AfterFunc(patience, func() { cancel(errSilent) })
	return ctx, func() { timer.Reset(patience) }, func() { timer.Stop(); cancel(nil) }
}

func (m *Model) download(ctx context.Context, file string, e entry) error {
	ctx, renew, release := withPatience(ctx)
	defer release()
	head, err := m.request(ctx, http.MethodHead, m.Commit, file) // some mirrors give the hash only here
	if errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(e.markAbsent(), err)
	} else if err != nil {
		return err
	}
	defer head.Body.Close()
	response, err := m.request(ctx, http.MethodGet, m.Commit, file)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	s := m.stamp(head)
	if !s.hasHash() {
		m.reporter.Note(fmt.Sprintf("%s gives no hash of %s, so only its size is checked.", m.endpoint.Host, file))
	}
	return e.store(s, &meter{Reader: response.Body, report: func(done int64) {
		renew()
		m.reporter.Progress(file, done, s.size)
	}})
}

// meter reports how many bytes have been read.
type meter struct {
	io.Reader
	done   int64
	report func(done int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if n > 0 {
		m.done += int64(n)
		m.report(m.done)
	}
	return n, err
}
