// Beam scores a set of CSV files with a generated package, as an Apache Beam pipeline.
// Each file is one piece of work, and gives a file of predictions.
package main

import (
	"cmp"
	"context"
	"flag"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
)

var (
	input  = flag.String("input", "", "the CSV files to score, as a `pattern` such as days/*/part.csv")
	output = flag.String("output", "", "the `folder` for the predictions")
)

func main() {
	flag.Parse()
	beam.Init() // on a worker, this does not return
	if *input == "" || *output == "" {
		log.Fatal("give --input and --output")
	}
	if err := run(context.Background(), *input, *output); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, pattern, folder string) error {
	pipeline, s := beam.NewPipelineWithRoot()
	names := fileio.MatchFiles(s, pattern, fileio.MatchEmptyDisallow())
	files := beam.ParDo(s, &nameResult{Pattern: pattern}, fileio.ReadMatches(s, names))
	// Grouping shows files whose results would clash. Without it, too, the worker that lists the files would score them all.
	beam.ParDo0(s, &scoreFile{Folder: folder}, beam.GroupByKey(s, files))
	_, err := beam.Run(ctx, cmp.Or(*runners.Runner, "prism"), pipeline)
	return err
}
