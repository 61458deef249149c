package verbatim

import (
	"math"
	"slices"
)

// ClassifyText gives the likeliest of [Labels] for a text, and reports whether it has left out the end of one with more
// than [MaxTokens]. The label is "" if the text has no token at all, not even a special one, or if the network gives NaN.
func ClassifyText(text string) (label string, probability float32, truncated bool) {
	room := nnTextRooms.get()
	defer nnTextRooms.put(room)
	ids, types, truncated := room.encode("", text)
	y := room.predict(len(Labels), ids, types)
	if len(ids) == 0 || math.IsNaN(float64(slices.Max(y))) {
		return "", float32(slices.Max(y)), truncated
	}
	best := nnLargest(y)
	return Labels[best], float32(y[best]), truncated
}
