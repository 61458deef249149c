package schedule

import (
	"testing"

	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// ShareEverything has even the least work split for threads, and the fewest weights for groups of rows, until the test ends.
func ShareEverything(t *testing.T) {
	usual, work, bytes := sharing, leastShared, leastWeightBytes
	sharing, leastShared, leastWeightBytes = fuse.Sharing{}, 0, 0
	t.Cleanup(func() { sharing, leastShared, leastWeightBytes = usual, work, bytes })
}
