// Package hub fetches the files of a model from Hugging Face's hub, or from a mirror of it, into the user's cache.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Scheme begins the name of a model on the hub.
const Scheme = "hf://"

const defaultEndpoint = "https://huggingface.co"

// Reporter is told how the fetching goes.
type Reporter interface {
	Progress(file string, done, size int64) // size is -1 until it is known
	Note(text string)
}

// Model is one commit of a model's repository.
type Model struct {
	Name   string // OWNER/NAME
	Commit string // empty until a file has been fetched, unless the user has named it

	revision string
	endpoint *url.URL
	client   *http.Client
	hasToken bool
	cache    cache
	settled  bool // the cache is believed where it says that the commit lacks a file
	reporter Reporter
}

var (
	modelName = regexp.MustCompile(`^` + Scheme + `((?:\w[\w.-]*/)?\w[\w.-]*)(?:@(\w[\w./-]*))?$`)
	commitID  = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// Open prepares to fetch from hf://OWNER/NAME[@REVISION], as HF_ENDPOINT and HF_TOKEN say. It asks the hub nothing yet.
func Open(name string, reporter Reporter) (*Model, error) {
	match := modelName.FindStringSubmatch(name)
	if match == nil || strings.Contains(name, "..") {
		return nil, fmt.Errorf("%s: write a model's name as hf://OWNER/NAME or hf://OWNER/NAME@REVISION; --file chooses among its ONNX files", name)
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("HF_ENDPOINT is not an address such as %s; mend it, or unset it", defaultEndpoint)
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("%s: nngen needs a cache folder for what it downloads: %w", name, err)
	}
	token := strings.TrimSpace(os.Getenv("HF_TOKEN"))
	m := &Model{
		Name: match[1], revision: cmp.Or(match[2], "main"), endpoint: endpoint, reporter: reporter,
		client: &http.Client{Transport: authorizer{endpoint, token}}, hasToken: token != "",
		cache: cache(filepath.Join(base, "nngen-models", url.QueryEscape(endpoint.Host+endpoint.Path), url.QueryEscape(match[1]))),
	}
	if commitID.MatchString(m.revision) {
		m.Commit, m.settled = m.revision, true
	}
	return m, nil
}

// String names the model as Open takes it, with its commit once that is known.
func (m *Model) String() string {
	if m.Commit == "" && m.revision == "main" {
		return Scheme + m.Name
	}
	return Scheme + m.Name + "@" + cmp.Or(m.Commit, m.revision)
}

// Fetch gives the place in the cache of a file, whose name has slashes. The error is fs.ErrNotExist if the model lacks it.
// The first call settles the commit, and must be for a file that every model has.
func (m *Model) Fetch(ctx context.Context, file string) (path string, err error) {
	if !fs.ValidPath(file) || !filepath.IsLocal(file) {
		return "", fmt.Errorf("%s: the name %q leads outside the model", m, file)
	}
	if m.Commit == "" {
		if err := m.settleCommit(ctx, file); err != nil {
			return "", fmt.Errorf("%s: %w", m, err)
		}
	}
	entry := m.cache.entry(m.Commit, file)
	switch {
	case entry.isSound():
	case m.settled && entry.isAbsent():
		err = fs.ErrNotExist
	default:
		err = m.download(ctx, file, entry)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %s: %w", Scheme+m.Name, file, err)
	}
	return entry.path, nil
}

// settleCommit asks which commit the revision is, so that all files are of one. Without a network, it is the one that it was last time.
func (m *Model) settleCommit(ctx context.Context, file string) error {
	ctx, _, release := withPatience(ctx)
	defer release()
	response, err := m.request(ctx, http.MethodHead, m.revision, file)
	if last := m.cache.commitOf(m.revision); errors.Is(err, errUnreachable) && last != "" {
		m.Commit, m.settled = last, true
		m.reporter.Note(fmt.Sprintf("%s cannot be reached, so this is %s from the cache.", m.endpoint.Host, m))
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the hub has no such model or revision, or it lacks %s; check the name", file)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	commit := m.headerOfHub(response, "X-Repo-Commit")
	if !commitID.MatchString(commit) {
		return fmt.Errorf("%s does not answer as the hub does, with the model's commit; check HF_ENDPOINT and any proxy", m.endpoint.Host)
	}
	m.Commit = commit
	return m.cache.setCommitOf(m.revision, commit)
}
