package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var releasedNetworks = []string{"boats", "mixed", "cooling"}

// releaseDesk holds a copy of what users made with the first release. root is this repository's.
func releaseDesk(t *testing.T) (d desk, root string) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	d = newDesk(t)
	if err := os.CopyFS(".", os.DirFS(filepath.Join(root, "cmd/nngen/testdata/release"))); err != nil {
		t.Fatal(err)
	}
	return d, root
}

var word = regexp.MustCompile(`[^\s,:\[\]{}]+`)

// same compares text with a file of the release, but allows its numbers another rounding.
func (d desk) same(what, text, want string) {
	d.Helper()
	got, wanted := word.FindAllString(text, -1), word.FindAllString(want, -1)
	if len(got) != len(wanted) {
		d.Fatalf("%s: got\n%s\nwant\n%s", what, text, want)
	}
	for i := range wanted {
		if v, err := strconv.ParseFloat(wanted[i], 64); err == nil {
			d.near(what, got[i], v, 1e-4*max(1, math.Abs(v)))
		} else if got[i] != wanted[i] {
			d.Errorf("%s: word %d is %s, want %s", what, i, got[i], wanted[i])
		}
	}
}

func TestReleasedProgramsPrintTheSame(t *testing.T) {
	d, root := releaseDesk(t)
	for _, name := range releasedNetworks {
		d.run("gen " + name + ".toml")
	}
	d.write("go.mod", "module release\n\ngo 1.26\n")
	var printed []byte
	for _, args := range [][]string{{"work", "init", ".", root}, {"run", "."}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Env = append(cmd.Environ(), "GOWORK=")
		var err error
		if printed, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, printed)
		}
	}
	d.same("the program", string(printed), d.read("want/main.txt"))
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	d, _ := releaseDesk(t)
	for _, name := range releasedNetworks {
		both := name + ".toml " + name + ".csv"
		d.same("predict "+name, d.run("predict "+both), d.read("want/"+name+".csv"))
		var got, want map[string]json.RawMessage
		if json.Unmarshal([]byte(d.run("eval --json "+both)), &got) != nil || json.Unmarshal([]byte(d.read("want/"+name+".json")), &want) != nil {
			t.Fatal("eval's output is no JSON object")
		}
		for _, key := range []string{"rows", "accuracy", "labels", "confusion", "rmse", "r2"} {
			if want[key] != nil {
				d.same("eval's "+key, string(got[key]), string(want[key]))
			}
		}
		// Steps of no length go through the start file and write it again.
		d.run("train " + name + ".toml --start " + name + ".safetensors --epochs 1 --optimizer sgd --learning-rate 1e-12")
		d.same("predict after training "+name, d.run("predict "+both), d.read("want/"+name+".csv"))
	}
	for line := range strings.Lines(d.read("want/flags.txt")) {
		words := strings.Fields(line)
		help := d.run(words[0] + " --help")
		for _, flag := range words[1:] {
			if !regexp.MustCompile(`(?m)^ +(-\w, )?` + flag + `[ ,]`).MatchString(help) {
				t.Errorf("%s has lost %s", words[0], flag)
			}
		}
	}
}
