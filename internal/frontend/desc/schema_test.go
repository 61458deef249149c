package desc_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

type document = map[string]any

func compileSchema(t *testing.T, pointer string) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join("..", "..", "..", "docs", "description.schema.json") + "#" + pointer)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func decode(t *testing.T, src []byte) (doc document) {
	t.Helper()
	if err := toml.Unmarshal(src, &doc); err != nil {
		t.Fatal(err)
	}
	return doc
}

// judge gives the verdicts of the schema and of the reader.
func judge(t *testing.T, schema *jsonschema.Schema, doc document) (bySchema, byReader error) {
	t.Helper()
	asJSON, _ := json.Marshal(doc)
	var instance any
	if err := json.Unmarshal(asJSON, &instance); err != nil {
		t.Fatal(err)
	}
	src, err := toml.Marshal(doc)
	if err != nil {
		t.Fatal(err)
	}
	_, byReader = desc.Parse("net.toml", src)
	return schema.Validate(instance), byReader
}

// placedTable is a table of a document.
type placedTable struct{ doc, table document }

// allTables lists those of the descriptions that have every key, by the place of their definition in the schema.
func allTables(t *testing.T) map[string][]placedTable {
	tables := map[string][]placedTable{}
	add := func(pointer string, doc document, within ...document) {
		for _, table := range within {
			tables[pointer] = append(tables[pointer], placedTable{doc, table})
		}
	}
	flat, layered := decode(t, everything(t).Source), decode(t, layers(t).Source)
	for _, doc := range []document{flat, layered} {
		add("", doc, doc)
		add("/definitions/input", doc, doc["input"].([]document)...)
		add("/definitions/loss", doc, doc["loss"].(document))
		for _, node := range doc["node"].(document) {
			add("/definitions/node", doc, node.(document))
		}
	}
	add("/definitions/column", flat, flat["column"].([]document)...)
	add("/definitions/train", flat, flat["train"].(document))
	add("/definitions/state", layered, layered["state"].([]document)...)
	return tables
}

func TestSchemaAcceptsRandomNetworks(t *testing.T) {
	schema := compileSchema(t, "")
	for seed := range uint64(100) {
		if err, _ := judge(t, schema, decode(t, randnet.New(seed).Source)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// The reader lists a table's keys when it meets one that is like none of them.
func TestSchemaHasTheReadersKeys(t *testing.T) {
	schema := compileSchema(t, "")
	for pointer, tables := range allTables(t) {
		keys := map[string]bool{}
		for _, p := range tables {
			if p.table["like"] != nil {
				continue
			}
			p.table["0"] = 0
			bySchema, byReader := judge(t, schema, p.doc)
			delete(p.table, "0")
			if bySchema == nil || byReader == nil {
				t.Fatalf("%s: an unknown key gives %v and %v", pointer, bySchema, byReader)
			}
			for _, quoted := range regexp.MustCompile(`"([a-z_]+)"`).FindAllStringSubmatch(byReader.Error(), -1) {
				keys[quoted[1]] = true
			}
		}
		got, want := slices.Sorted(maps.Keys(compileSchema(t, pointer).Properties)), slices.Sorted(maps.Keys(keys))
		if !slices.Equal(got, want) {
			t.Errorf("%s: the schema has %v, and the reader %v", pointer, got, want)
		}
	}
}

func TestSchemaHasTheReadersChoices(t *testing.T) {
	for pointer, choices := range map[string]any{
		"/properties/precision":                   desc.Precisions,
		"/properties/mode":                        desc.Modes,
		"/definitions/product":                    desc.Products,
		"/definitions/node/properties/kind":       desc.Kinds,
		"/definitions/backend":                    desc.Backends,
		"/definitions/activation/anyOf/0":         desc.Activations,
		"/definitions/node/properties/by":         desc.Poolings,
		"/definitions/node/properties/wavelet":    desc.Wavelets,
		"/definitions/loss/properties/kind":       desc.Losses,
		"/definitions/text/properties/task":       desc.Tasks,
		"/definitions/train/properties/optimizer": desc.Optimizers,
	} {
		if got, want := fmt.Sprint(compileSchema(t, pointer).Enum.Values), fmt.Sprint(choices); got != want {
			t.Errorf("%s: the schema has %s, and the reader %s", pointer, got, want)
		}
	}
}

// A schema cannot follow names and sizes from one table to another, so it may accept more than the
// reader does. But it must accept all that the reader does, and know each key's type and range.
func TestSchemaAgreesOnChangedValues(t *testing.T) {
	schema := compileSchema(t, "")
	local := regexp.MustCompile(`it must (be|not)|is missing|values are over the limit|" has no `)
	for pointer, tables := range allTables(t) {
		keys := compileSchema(t, pointer).Properties
		for _, p := range tables {
			doc, table := p.doc, p.table
			for key := range keys {
				before, written := table[key]
				values := []any{true, 1}
				if !written && table["like"] != nil { // its kind is in another table
					continue
				} else if written || pointer != "/definitions/node" {
					values = append(values, nil, -1, 0, 0.5, desc.MaxValues+1, "state", []any{true})
				}
				for _, value := range values {
					table[key] = value
					if value == nil {
						delete(table, key)
					}
					bySchema, byReader := judge(t, schema, doc)
					if byReader == nil && bySchema != nil || bySchema == nil && local.MatchString(fmt.Sprint(byReader)) {
						t.Errorf("%s: with %s = %v, the schema says %v, and the reader %v", pointer, key, value, bySchema, byReader)
					}
				}
				table[key] = before
				if !written {
					delete(table, key)
				}
			}
		}
	}
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	for _, page := range []string{"README.md", "docs/description.md", "docs/formulas.md", "docs/layers.md", "docs/state.md", "docs/derivatives.md", "docs/weights-files.md", "docs/architecture.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "..", page))
		if err != nil {
			t.Fatal(err)
		}
		var whole int
		for _, block := range strings.Split(string(text), "```toml\n")[1:] {
			if src, _, _ := strings.Cut(block, "```"); strings.Contains(src, "[[input]]") {
				parse(t, src)
				whole++
			}
		}
		if whole == 0 {
			t.Errorf("%s has no whole description", page)
		}
	}
}

func TestTheManualNamesEveryFunction(t *testing.T) {
	var manual string
	for _, page := range []string{"description.md", "formulas.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", page))
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
	}
	for _, name := range formula.Functions() {
		if !strings.Contains(manual, "`"+name+"`") && !strings.Contains(manual, "`"+name+"(") {
			t.Errorf("it lacks %s", name)
		}
	}
}
