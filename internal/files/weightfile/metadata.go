package weightfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// The keys of a file's metadata, whose values are JSON texts, and the format version that this release writes.
const (
	versionKey  = "nngen.version"
	labelsKey   = "nngen.labels"
	columnsKey  = "nngen.columns"
	targetsKey  = "nngen.targets"
	inputsKey   = "nngen.inputs"
	outputsKey  = "nngen.outputs"
	decimalKey  = "nngen.decimal"
	logitsKey   = "nngen.logits"
	forecastKey = "nngen.forecast"

	formatVersion = "1"
)

// Metadata is what a file must agree with, as far as it states it, to hold d's weights.
func Metadata(d *desc.Description) map[string]string {
	metadata := map[string]string{versionKey: formatVersion}
	if len(d.Labels) > 0 {
		metadata[labelsKey] = string(toJSON(d.Labels))
	}
	if len(d.Columns) > 0 {
		metadata[columnsKey] = string(toJSON(d.Columns))
	}
	if d.Forecast != nil {
		metadata[forecastKey] = string(toJSON(d.Forecast))
	}
	if d.GivesLogits() {
		metadata[logitsKey] = "true"
	}
	return metadata
}

// writtenMetadata adds what another description may well spell otherwise, such as a target by its number.
func writtenMetadata(d *desc.Description) map[string]string {
	metadata := Metadata(d)
	for _, o := range ordersOf(d) {
		if len(d.Train.Target) > 0 && (len(o.names) > 1 || o.key == targetsKey) {
			metadata[o.key] = string(toJSON(o.names))
		}
	}
	if d.Train.Provenance != nil {
		metadata[provenanceKey] = string(d.Train.Provenance)
	}
	if d.Train.Decimal != "" {
		metadata[decimalKey] = string(toJSON(d.Train.Decimal))
	}
	return metadata
}

// order is a list of names by which a table's columns found their places in training.
type order struct {
	key   string
	names []string
}

func ordersOf(d *desc.Description) []order {
	names := func(nodes []*desc.Node) (names []string) {
		for _, n := range nodes {
			names = append(names, n.Name)
		}
		return names
	}
	return []order{{targetsKey, d.Train.Target}, {inputsKey, names(d.Inputs)}, {outputsKey, names(d.Outputs)}}
}

// Training is what a file remembers of the table that it was trained on. What it does not state is empty.
type Training struct {
	Labels, Targets []string
	Columns         []desc.Column
	Decimal         string
	Logits          bool // the outputs have learnt by a cross-entropy
	Uncertainty     *Uncertainty
	Provenance      *Provenance
}

// Pins reads what a file remembers.
func Pins(path string) (Training, error) {
	metadata, err := readMetadata(path)
	if err != nil {
		return Training{}, err
	}
	return pinsIn(path, metadata)
}

func readMetadata(path string) (map[string]string, error) {
	f, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	h, err := readHeader(f, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return h.Metadata, nil
}

func pinsIn(path string, metadata map[string]string) (Training, error) {
	var t Training
	fields := map[string]any{
		labelsKey: &t.Labels, columnsKey: &t.Columns, targetsKey: &t.Targets, decimalKey: &t.Decimal,
		logitsKey: &t.Logits, uncertaintyKey: &t.Uncertainty, provenanceKey: &t.Provenance,
	}
	for key, field := range fields {
		if err := json.Unmarshal([]byte(cmp.Or(metadata[key], "null")), field); err != nil {
			return Training{}, fmt.Errorf("%s: its %s is damaged: %w", path, key, err)
		}
	}
	return t, nil
}

// disagreements lists every way in which a file's metadata is not d's.
func disagreements(metadata map[string]string, d *desc.Description) (faults []string) {
	wanted := Metadata(d)
	for _, key := range []string{labelsKey, columnsKey} {
		got, stated := metadata[key]
		if want := wanted[key]; stated && want != "" && !safetensors.SameJSON(got, want) {
			faults = append(faults, fmt.Sprintf("the weights were trained with other %s: %s; restore those, or train again",
				strings.TrimPrefix(key, "nngen."), firstDifference(got, want)))
		}
	}
	if len(d.Columns) == 0 && strings.Contains(metadata[columnsKey], `"vocabulary":"sha256:`) {
		faults = append(faults, "the weights were trained with a column that has a vocabulary, and the description has no [[column]]; restore those, or train again")
	}
	if got, want := metadata[forecastKey], wanted[forecastKey]; got != "" && want != "" && !safetensors.SameJSON(got, want) {
		faults = append(faults, fmt.Sprintf("the weights were trained for the forecast %.500s, and not %s; restore [forecast], or train again", got, want))
	}
	var p Provenance
	_ = json.Unmarshal([]byte(metadata[provenanceKey]), &p) // Pins tells of one that is damaged
	for _, o := range ordersOf(d) {
		var trained []string
		if o.key == targetsKey && p.ByName {
			continue
		}
		if json.Unmarshal([]byte(metadata[o.key]), &trained) == nil && safetensors.IsReordered(metadata[o.key], o.names) {
			faults = append(faults, fmt.Sprintf("the weights were trained with the %s %s, in that order, and not %s; restore those, or train again",
				strings.TrimPrefix(o.key, "nngen."), diag.Join(trained, "and"), diag.Join(o.names, "and")))
		}
	}
	return faults
}

// SameColumns reports whether a file would record two lists of columns alike.
func SameColumns(a, b []desc.Column) bool { return bytes.Equal(toJSON(a), toJSON(b)) }

// firstDifference compares a JSON list in the file with the description's.
func firstDifference(stored, described string) string {
	var got, want []json.RawMessage
	if json.Unmarshal([]byte(stored), &got) != nil || json.Unmarshal([]byte(described), &want) != nil {
		return "the file's are not a list"
	}
	for i := range min(len(got), len(want)) {
		if !safetensors.SameJSON(string(got[i]), string(want[i])) {
			return fmt.Sprintf("number %d is %.500s in the file, but %.500s in the description", i+1, got[i], want[i])
		}
	}
	return fmt.Sprintf("the file has %d, but the description has %d", len(got), len(want))
}
