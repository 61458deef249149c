package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/files/hub"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/onnx"
	"github.com/nngen-go/nngen/internal/onnx/textmodel"
)

// addTextModelFlags adds those of import that settle what the files of a text model leave open.
func addTextModelFlags(cmd *cobra.Command, o *textmodel.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Task, "task", "", "`what` a text model does: embed, score, classify or tag (default: as its files say)")
	flags.StringVar(&o.Pooling, "pooling", "", "`how` the tokens' vectors become an embedding: "+diag.Join(textmodel.Poolings(), "or")+" (default: as the files say)")
	flags.BoolVar(&o.Normalize, "normalize", false, "give embeddings the length 1, though the model's files do not")
	flags.StringVar(&o.Prompt, "prompt", "", "the `name` of the model's prompt that is to stand before each text (default: as the files say)")
	flags.StringVar(&o.File, "file", "", "the `name` of the ONNX file within a text model (default: onnx/model.onnx or model.onnx)")
}

// importModel reads an ONNX file, a text model's folder, or one from the hub. The target may be empty.
func importModel(cmd *cobra.Command, model, target string, options textmodel.Options) (*onnx.Imported, error) {
	switch info, err := os.Stat(model); {
	case strings.HasPrefix(model, hub.Scheme):
		report := &downloadReport{out: cmd.ErrOrStderr(), bar: newProgressBar(cmd.ErrOrStderr())}
		defer report.bar.clear()
		source, err := hub.Open(model, report)
		if err != nil {
			return nil, err
		}
		return textmodel.Import(cmd.Context(), source, cmp.Or(target, path.Base(source.Name)+".toml"), options)
	case err == nil && info.IsDir():
		folder, err := filepath.Abs(model)
		if err != nil {
			return nil, err
		}
		return textmodel.Import(cmd.Context(), textmodel.Folder(model), cmp.Or(target, filepath.Base(folder)+".toml"), options)
	case err != nil && filepath.Ext(model) != ".onnx":
		return nil, fmt.Errorf("%s: %w; name an ONNX file, a model's folder, or one on Hugging Face as hf://OWNER/NAME", model, errors.Unwrap(err))
	case options.Task+options.Pooling+options.Prompt+options.File != "" || options.Normalize:
		return nil, usageError(cmd, errors.New("--task, --pooling, --normalize, --prompt and --file need a model's folder, with its tokenizer; name that, and the ONNX file in it with --file"))
	}
	return onnx.Import(model, cmp.Or(target, strings.TrimSuffix(model, filepath.Ext(model))+".toml"), options.Options)
}

// downloadReport names each file that is downloaded, and on a terminal shows how far it is.
type downloadReport struct {
	out  io.Writer
	bar  *progressBar
	file string
}

func (r *downloadReport) Note(text string) {
	r.bar.clear()
	fmt.Fprintln(r.out, text)
}

func (r *downloadReport) Progress(file string, done, size int64) {
	switch {
	case file == r.file:
	case size < 0:
		r.Note("downloading " + file)
	default:
		r.Note(fmt.Sprintf("downloading %s (%s)", file, humanize.Bytes(uint64(size))))
	}
	r.file = file
	if done == size {
		r.bar.clear()
	} else if r.bar.takeTurn() {
		r.bar.show(fmt.Sprintf("%s %s", filled(float64(done)/float64(max(size, done))), humanize.Bytes(uint64(done))))
	}
}
