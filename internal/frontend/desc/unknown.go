package desc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// synonyms are what other tools call our keys and choices. They are only ever suggested.
var synonyms = map[string][]string{
	"type": {"kind"}, "size": {"units", "shape"}, "neurons": {"units"}, "out_features": {"units"},
	"units": {"size", "channels"}, "input": {"from"}, "inputs": {"from", "input"},
	"formula": {"value"}, "expr": {"value"}, "parameters": {"params"}, "use_bias": {"bias"},
	"eps": {"epsilon"}, "lr": {"learning_rate"}, "batch_size": {"batch"}, "dtype": {"precision"},
	"layer": {"node"}, "layers": {"node"}, "normalize": {"standardize"}, "frozen": {"fixed"},
	"filters": {"channels"}, "out_channels": {"channels"}, "kernel_size": {"kernel"}, "pool_size": {"kernel"},
	"ceil_mode": {"ceil"}, "count_include_pad": {"count_padding"}, "hidden_size": {"units"}, "nonlinearity": {"activation"},
	"num_embeddings": {"count"}, "embedding_dim": {"units"}, "num_heads": {"heads"},

	"linear": {"identity", "dense"}, "none": {"identity"}, "logistic": {"sigmoid"}, "swish": {"silu"},
	"mse": {"sse"}, "bce": {"binary_cross_entropy"}, "categorical_crossentropy": {"cross_entropy"},
	"float": {"float32"}, "double": {"float64"}, "backward": {"reverse"},
	"convolution": {"conv"}, "maxpool": {"pool"}, "avgpool": {"pool"}, "avg": {"mean"}, "average": {"mean"},
}

func likelyKey[S ~string](written string, choices []S) (S, bool) {
	for _, ours := range synonyms[strings.ToLower(written)] {
		if slices.Contains(choices, S(ours)) {
			return S(ours), true
		}
	}
	return diag.Closest(written, choices)
}

func suggestChoice[S ~string](written string, choices []S) string {
	if meant, ok := likelyKey(written, choices); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return diag.Suggest(written, choices)
}

// topLevelKeys land in a table by mistake, when they are added at the end of the file.
var topLevelKeys = []string{"version", "package", "precision", "mode", "outputs", "weights", "generate", "labels", "threshold", "backends", "window"}

func (t *table) refuseUnknownKeys() {
	for _, key := range t.keys() {
		switch {
		case slices.Contains(t.asked, key):
		case t.r.faults.Full():
			t.faultf(key, "unknown key")
		case slices.Contains(topLevelKeys, key):
			t.faultf(key, "%s does not belong here; move it to the top of the file, above the first table", key)
		default:
			t.faultf(key, "unknown key %s; %s", diag.Quote(key), suggestChoice(key, t.asked))
		}
	}
}

// refuseKeysOfOtherKinds explains the keys that t has only for another kind than its own.
func refuseKeysOfOtherKinds[K ~string](t *table, kind K, owners map[string][]K) {
	for _, key := range t.keys() {
		if kinds, ok := owners[key]; ok && !slices.Contains(t.asked, key) {
			t.faultf(key, "kind %q has no %s; remove it, or set kind to %s", kind, key, diag.Join(kinds, "or"))
			delete(t.values, key)
		}
	}
}
