package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func TestACheckpointServesOnlyItsOwnRun(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, note := &Session{Description: &desc.Description{}, Data: &Data{Path: "t.csv"}}, ""
	open := func() *Checkpoint { return s.Checkpoint("net.safetensors", func(told string) { note = told }) }
	expect := func(c *Checkpoint, state, told string) {
		t.Helper()
		note = ""
		if got := c.Load(func() []byte { return []byte("run") }); string(got) != state || !strings.Contains(note, told) {
			t.Errorf("got %q and the note %q; want %q and %q", got, note, state, told)
		}
	}
	write("t.csv", "1,2")
	open().Save([]byte("run"), []byte("state"))
	write("t.csv", "1,3")
	expect(open(), "", "starting afresh")
	write("t.csv", "1,2")
	c := open()
	expect(c, "state", "going on")
	whole, _ := os.ReadFile(c.Path)
	write(c.Path, string(whole[:len(whole)-1]))
	expect(open(), "", "damaged")
	c.Remove()
	if left, _ := filepath.Glob("net.*"); left != nil {
		t.Errorf("%v is left", left)
	}

	write(c.Path, "the user's own")
	c = open()
	expect(c, "", "no checkpoint of nngen's")
	c.due = c.asked
	if c.Due() {
		t.Error("the user's file is to be replaced")
	}
}
