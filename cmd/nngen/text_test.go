package main

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/texts"
	"github.com/nngen-go/nngen/internal/files/hub/hubtest"
	"github.com/nngen-go/nngen/internal/onnx/textmodel/texttest"
)

// textDesk has imported a tiny model as tiny.toml.
func textDesk(t *testing.T, files texttest.Files, flags string) desk {
	d := newDesk(t)
	d.holds(d.run("import "+files.Save(t)+" "+flags), "wrote tiny.toml, tiny.safetensors and tiny.tokenizer.json")
	return d
}

func TestImportFromTheHub(t *testing.T) {
	d, h := newDesk(t), hubtest.Start(t, texttest.Model("embed"))
	d.holds(d.notes("import hf://"+hubtest.Name), "downloading onnx/model.onnx (", "up to 8 tokens at once, as sentence_bert_config.json says")
	description := d.read("tiny.toml")
	d.holds(description, "hf://"+hubtest.Name+"@"+hubtest.Commit, `task = "embed"`, "[node.pooled]")
	h.Front.Close()
	d.run("import hf://" + hubtest.Name + "@" + hubtest.Commit)
	if d.read("tiny.toml") != description {
		t.Error("the recorded commit gives another description")
	}

	d.write("tiny.tokenizer.json", d.read("tiny.tokenizer.json")+"\n")
	d.refuses("import hf://"+hubtest.Name, "tiny.tokenizer.json exists, and is not as import wrote it")
	d.refuses("import "+hubtest.Name, "hf://OWNER/NAME")
	d.refuses("import tiny.toml --task embed", "need a model's folder")
	d.remove("tiny.tokenizer.json")
	d.refuses("gen tiny.toml", "tiny.toml:", "name the model's tokenizer.json")
}

func TestImportSparesAFoldersOwnWeights(t *testing.T) {
	t.Chdir(texttest.Model("embed").With("model.safetensors", "PyTorch's").Save(t))
	desk{t}.refuses("import . -o model.toml --force", "would replace this part of the model")
}

func TestEmbeddingTexts(t *testing.T) {
	d := textDesk(t, texttest.Model("embed").With("modules.json", texttest.Modules("Pooling"),
		"config_sentence_transformers.json", `{"prompts": {"query": "red ", "odd": "\"*/\n"}}`), "--prompt query")
	d.write("lines.txt", "\ufeffGreen\r\nblue \xff\r\n"+strings.Repeat("blue ", 9))
	out, notes, err := d.try(t.Context(), "predict tiny.toml lines.txt")
	if want := "e0,e1,e2\n1.5,1.5,0.5\n1.5,0,2\n0.75,0,4\n"; out != want || err != nil {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
	d.holds(notes, "1 text had more than the 8 tokens", "1 text had bytes that are not UTF-8")

	d.write("rows.csv", "stars;Review\n5;\"\ngreen\"\n")
	d.holds(d.run("predict tiny.toml rows.csv --text review --keep stars"), "e0,e1,e2,stars\n1.5,1.5,0.5,5\n")
	d.refuses("predict tiny.toml rows.csv", "name the column of its texts with --text")
	d.refuses("predict tiny.toml lines.txt --bands", "--bands has no meaning for texts")

	var b texts.Benchmark
	if err := json.Unmarshal([]byte(d.run("bench tiny.toml lines.txt --rows 2 --json")), &b); err != nil || b.Tokens != 8 || len(b.Functions) != 3 {
		t.Errorf("bench gives %+v, %v", b, err)
	}
	d.run("gen tiny.toml")
	d.holds(d.read("tiny/nn_model.go"), `const PromptOdd Prompt = "\"*/\n"`)
	if _, err := os.Stat("tiny/nn_text.go"); err != nil {
		t.Error(err)
	}
}

func TestScoringPairs(t *testing.T) {
	d := textDesk(t, texttest.Model("score"), "")
	d.write("pairs.tsv", "red\tgreen blue\n")
	d.near("the score", d.predict("tiny.toml pairs.tsv")[1][0], (3+3*6+3*3)/18.0, 1e-6) // three tokens are of type 1
	d.write("pairs.tsv", "red\tgreen\nred green\n")
	d.refuses("predict tiny.toml pairs.tsv", "pairs.tsv:2: this model reads pairs")
}

func TestClassifyingTexts(t *testing.T) {
	d := textDesk(t, texttest.Model("classify"), "")
	d.write("lines.txt", "red red\ngreen\n")
	rows := d.predict("tiny.toml lines.txt")
	if rows[1][0] != "\"red\" */`\n" || rows[2][0] != "'=green()" {
		t.Errorf("got %q", rows)
	}
	d.near("the probability", rows[1][1], math.Exp(3)/(math.Exp(3)+1+math.Exp(0.5)), 1e-6)
}

func TestTaggingTexts(t *testing.T) {
	d := textDesk(t, texttest.Model("tag"), "")
	d.write("lines.txt", "\nBlüe Réd greenish red "+strings.Repeat("blue ", 20)+"green")
	var got []string
	for _, row := range d.predict("tiny.toml lines.txt") {
		got = append(got, strings.Join(append(row[:4], row[5]), " "))
	}
	if want := "line label start end text|2 HUE 6 19 Réd greenish|2 HUE 20 23 red|2 HUE 124 129 green"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
