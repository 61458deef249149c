// Fashion times an epoch of nngen train on Zalando Research's Fashion-MNIST, beside PyTorch's, each on one thread.
// Both take Adam's steps on the same number of rows, in batches of the same size, and then score the held-out rows.
//
//	go run ./internal/dev/fashion -dir /tmp/fashion -python ENV/bin/python
//
// It leaves the description and the tables train.csv and test.csv in the folder, for nngen train and nngen eval.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
)

var (
	//go:embed conv.toml dense.toml
	descriptions embed.FS
	//go:embed peer.py
	peer string

	dir     = flag.String("dir", filepath.Join(os.TempDir(), "fashion"), "the `folder` for the description and the tables")
	images  = flag.String("images", "/usr/share/datasets/fashion-mnist", "the `folder` of the IDX files")
	network = flag.String("network", "conv", "conv or dense")
	python  = flag.String("python", "", "a Python `program` that has PyTorch; without it only nngen is timed")
	epochs  = flag.Int("epochs", 3, "how many epochs to take the fastest of")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *epochs < 1 {
		log.Fatal("-epochs must be at least 1")
	}
	if err := compare(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context) error {
	d, err := prepare()
	if err != nil {
		return err
	}
	data, err := session.Load(ctx, d)
	if err != nil {
		return err
	}
	options := session.Options(d.Train).WithDefaults(len(data.Train), d.NumWeights())
	fmt.Printf("%s: %d rows in batches of %d, and %d held out\n", d.Path, len(data.Train), options.Batch, len(data.Held))
	ours, err := timeOurs(ctx, d, data, options)
	if err != nil {
		return err
	}
	if fmt.Printf("nngen    %.3f s an epoch\n", slices.Min(ours)); *python == "" {
		return nil
	}
	theirs, err := timePeer(ctx, len(data.Train), options.Batch)
	if err != nil {
		return err
	}
	fmt.Printf("PyTorch  %.3f s an epoch, %.2f times nngen's\n", slices.Min(theirs), slices.Min(theirs)/slices.Min(ours))
	return nil
}

// prepare fills the folder.
func prepare() (*desc.Description, error) {
	source, err := descriptions.ReadFile(*network + ".toml")
	if err != nil {
		return nil, err
	}
	for name, set := range map[string]string{"train.csv": "train", "test.csv": "t10k"} {
		if err := writeTable(filepath.Join(*dir, name), *images, set); err != nil {
			return nil, err
		}
	}
	path := filepath.Join(*dir, *network+".toml")
	if err := atomicfile.Write(path, source); err != nil {
		return nil, err
	}
	return desc.Load(path)
}

func timeOurs(ctx context.Context, d *desc.Description, data *session.Data, o fit.Options) (seconds []float64, err error) {
	if err := os.Setenv("GOMAXPROCS", "1"); err != nil { // for the worker
		return nil, err
	}
	s, err := session.Start(ctx, d, data, nil)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	// The first epoch has no start of its own: the starting weights are scored before it.
	var last time.Time
	o.Epochs, o.Progress = 1+*epochs, func(now fit.Progress) {
		if now.Epoch > 1 {
			seconds = append(seconds, time.Since(last).Seconds())
		}
		last = time.Now()
	}
	_, err = s.Fit(ctx, o)
	return seconds, err
}

func timePeer(ctx context.Context, rows, batch int) (seconds []float64, err error) {
	cmd := exec.CommandContext(ctx, *python, "-c", peer, *images, *network, strconv.Itoa(rows), strconv.Itoa(batch), strconv.Itoa(1+*epochs))
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1"), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", *python, err)
	}
	for line := range strings.FieldsSeq(string(output)) {
		v, err := strconv.ParseFloat(line, 64)
		if err != nil {
			return nil, err
		}
		seconds = append(seconds, v)
	}
	return seconds, nil
}
