package schedule

import (
	"testing"

	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// ShareEverything has even the least work split for threads, until the test ends.
func ShareEverything(t *testing.T) {
	usual, least := sharing, leastShared
	sharing, leastShared = fuse.Sharing{}, 0
	t.Cleanup(func() { sharing, leastShared = usual, least })
}
