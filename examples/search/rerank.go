//go:build rerank

package main

import "search/reranker"

//go:generate go run -C ../.. ./cmd/nngen import hf://cross-encoder/ms-marco-MiniLM-L6-v2 -o examples/search/reranker.toml
//go:generate go run -C ../.. ./cmd/nngen gen examples/search/reranker.toml

func init() {
	rerank = func(question, passage string) float32 {
		score, _ := reranker.Score(question, passage)
		return score
	}
}
