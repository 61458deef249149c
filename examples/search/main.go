// Search finds the passages of nngen's manual that answer a question, by their meaning. See README.md.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"search/embedder"
	"search/manual"
)

//go:generate go run -C ../.. ./cmd/nngen import hf://Xenova/all-MiniLM-L6-v2 --pooling mean --normalize --size tokens=1..256 -o examples/search/embedder.toml
//go:generate go run -C ../.. ./cmd/nngen gen examples/search/embedder.toml

// rerank is set by the build tag of that name. It reads the question and a passage together, which is slower and surer.
var rerank func(question, passage string) float32

const candidates, shown = 20, 3

func main() {
	log.SetFlags(0)
	folder := flag.String("docs", "../../docs", "the `folder` of Markdown pages to search")
	flag.Parse()
	passages, err := manual.Read(os.DirFS(*folder))
	if err != nil {
		log.Fatalf("%s: %v", *folder, err)
	}

	began := time.Now()
	texts, vectors := make([]string, len(passages)), make([]embedder.Embedding, len(passages))
	for i, p := range passages {
		texts[i] = p.String()
	}
	embedder.EmbedBatch(vectors, texts)
	log.Printf("embedded %d passages in %v, with %s", len(passages), time.Since(began).Round(time.Millisecond), embedder.Backend())

	answer := func(question string) {
		var asked embedder.Embedding
		embedder.Embed(&asked, question)
		hits := manual.Best(passages, candidates, func(i int) float32 { return cosine(&asked, &vectors[i]) })
		if rerank != nil {
			hits = manual.Best(hits, shown, func(i int) float32 { return rerank(question, hits[i].String()) })
		}
		for _, hit := range hits[:min(shown, len(hits))] {
			fmt.Printf("%6.2f  %s:%d  %s\n        %.160s\n", hit.Score, hit.Page, hit.Line, hit.Heading, hit.Text)
		}
	}
	if flag.NArg() > 0 {
		answer(strings.Join(flag.Args(), " "))
		return
	}
	log.Print("type a question on each line")
	for questions := bufio.NewScanner(os.Stdin); questions.Scan(); {
		answer(questions.Text())
	}
}

// cosine is for vectors of length 1.
func cosine(a, b *embedder.Embedding) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
