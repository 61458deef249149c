package session

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
)

const (
	// A checkpoint's file is this line, the hash of the run, that of its state, and the state.
	checkpointLine = "nngen checkpoint\n"
	// Checkpoints are at least so far apart, and so many times as far as one takes to write.
	checkpointEvery, workPerCheckpoint = 5 * time.Second, 50
)

// Checkpoint is the file beside the weights in which a long training keeps its state. It implements fit.Checkpoints.
// Training can do without it, so its faults are only told.
type Checkpoint struct {
	Path string
	// Kept reports whether the file holds a state of this run.
	Kept bool

	tell       func(note string)
	sources    func() []byte // the hash of the description, its flags and the table
	foreign    bool          // another program's file has the name
	asked, due time.Time
}

// Checkpoint is that of the training whose weights are to go to a path.
func (s *Session) Checkpoint(weightsPath string, tell func(note string)) *Checkpoint {
	return &Checkpoint{
		Path: strings.TrimSuffix(weightsPath, filepath.Ext(weightsPath)) + ".checkpoint",
		tell: tell, sources: sync.OnceValue(s.hashSources), due: time.Now().Add(checkpointEvery),
	}
}

func (s *Session) hashSources() []byte {
	hash := sha256.New()
	hash.Write(s.Description.Source)
	_ = json.NewEncoder(hash).Encode(s.Description.Train) // its numbers are finite
	if table, err := os.Open(s.Data.Path); err == nil {
		defer table.Close()
		_, _ = io.Copy(hash, table) // a table that cannot be read again matches no other
	}
	return hash.Sum(nil)
}

func (c *Checkpoint) header(fingerprint, state []byte) []byte {
	run, content := sha256.Sum256(slices.Concat(c.sources(), fingerprint)), sha256.Sum256(state)
	return slices.Concat([]byte(checkpointLine), run[:], content[:])
}

// Load implements fit.Checkpoints.
func (c *Checkpoint) Load(fingerprint func() []byte) []byte {
	data, err := os.ReadFile(c.Path)
	state := data[min(len(data), len(checkpointLine)+2*sha256.Size):]
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil || !bytes.HasPrefix(data, []byte(checkpointLine)):
		c.foreign = true
		c.tell(c.Path + ": this is no checkpoint of nngen's, so this run keeps none; move it away to have one")
	case !bytes.HasPrefix(data, c.header(fingerprint(), state)):
		c.tell(c.Path + ": starting afresh, as this is damaged, or from a run with another description, table, start or flags")
	default:
		c.Kept = true
		c.tell(c.Path + ": going on from where this run stopped")
		return state
	}
	return nil
}

// Due implements fit.Checkpoints.
func (c *Checkpoint) Due() bool {
	c.asked = time.Now()
	return !c.foreign && c.asked.After(c.due)
}

// Save implements fit.Checkpoints.
func (c *Checkpoint) Save(fingerprint, state []byte) {
	if err := atomicfile.Write(c.Path, append(c.header(fingerprint, state), state...)); err != nil {
		c.tell(fmt.Sprintf("%v; training goes on without this checkpoint", err))
	} else {
		c.Kept = true
	}
	c.due = time.Now().Add(max(checkpointEvery, workPerCheckpoint*time.Since(c.asked)))
}

// Remove deletes the file of a run that has come to its end.
func (c *Checkpoint) Remove() {
	if c.Kept {
		c.Kept = os.Remove(c.Path) != nil
	}
}
