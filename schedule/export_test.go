package schedule

import (
	"math"
	"testing"

	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// ShareEverything has even the least work split for threads, and the fewest weights for groups of rows, until the test ends.
func ShareEverything(t *testing.T) {
	usual, work, bytes, uses := sharing, leastShared, leastWeightBytes, enoughUses
	sharing, leastShared, leastWeightBytes, enoughUses = fuse.Sharing{}, 0, 0, math.MaxInt32
	t.Cleanup(func() { sharing, leastShared, leastWeightBytes, enoughUses = usual, work, bytes, uses })
}
