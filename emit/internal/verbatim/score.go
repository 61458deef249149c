package verbatim

// Score gives the network's logit for a pair of texts: the higher it is, the better the passage answers the query.
// If the two have more than [MaxTokens] together, the longer loses its end first.
func Score(query, passage string) (score float32, truncated bool) {
	room := nnTextRooms.get()
	defer nnTextRooms.put(room)
	ids, types, truncated := nnTokenizer.EncodePair(&room.scratch, query, passage, MaxTokens)
	return float32(room.predict(1, ids, types)[0]), truncated
}
