package manual

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestPagesAreCutAndRanked(t *testing.T) {
	page := "# Title\r\n\r\nOne two three four\r\nfive [six](a.md) seven eight.\r\n```sh\r\n# a b c d e f g h i\r\n```\r\n" +
		"## Keys\n| Key | Meaning |\n| a | b c d e f g h |\n"
	got, err := Read(fstest.MapFS{"page.md": {Data: []byte(page)}})
	want := []Passage{
		{Page: "page.md", Line: 3, Heading: "Title", Text: "One two three four five six seven eight."},
		{Page: "page.md", Line: 10, Heading: "Keys", Text: "| a | b c d e f g h |"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if best := Best(got, 1, func(i int) float32 { return float32(i) }); len(best) != 1 || best[0].Line != 10 || best[0].Score != 1 {
		t.Errorf("the best are %+v", best)
	}
	if _, err := Read(fstest.MapFS{}); err == nil {
		t.Error("an empty folder was read")
	}
}
