package tokens

// ScanBy gives the tokens of a text that is read so many bytes at a time.
func ScanBy(t *Tokenizer, text string, bytes int) (all []Token) {
	var s stream
	for s.open(t, joined{rest: text}); s.advance(t, bytes); {
		all = append(all, s.ready...)
	}
	return all
}

// BytesRead is how far the last call got in its text.
func (s *Scratch) BytesRead() int { return s.scan.read }
