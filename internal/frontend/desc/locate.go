package desc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// places tells where each key first appears. An element of an array of tables has its index in its key.
type places map[string]place

type place struct{ line, order int }

func joinKey(key []string) string { return strings.Join(key, "\x00") }

func locate(keys []toml.Key, marks []mark) places {
	p := make(places, len(keys))
	headers := map[string]int{}
	for i, key := range keys[:min(len(keys), len(marks))] {
		if len(key) > 0 && (key[0] == "input" || key[0] == "state" || key[0] == "column") {
			if marks[i].header && len(key) == 1 {
				headers[key[0]]++
			}
			if index := max(headers[key[0]], marks[i].element); index > 0 {
				key = slices.Insert(slices.Clone(key), 1, strconv.Itoa(index-1))
			}
		}
		for ; len(key) > 0; key = key[:len(key)-1] {
			joined := joinKey(key)
			if _, seen := p[joined]; seen {
				break
			}
			p[joined] = place{marks[i].line, i}
		}
	}
	return p
}

func (p places) line(key []string) int {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if at, ok := p[joinKey(key)]; ok {
			return at.line
		}
	}
	return 1
}
