package kernel

// What the caches of any target can be expected to keep. Every choice of a tile, a strip or a panel goes by these.
const (
	// CachedBytes is the first level.
	CachedBytes = 32 << 10
	// ResidentBytes is the most of a matrix that stays there while other rows pass through.
	ResidentBytes = CachedBytes * 3 / 4
	// NearBytes is the second level.
	NearBytes = 256 << 10
	// Beyond FarBytes, data comes from the third level or from memory on all targets.
	FarBytes = 1 << 20
)
