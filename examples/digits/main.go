// Digits reads handwritten digits with a network that was trained on a CSV file and then pruned.
// README.md has the commands. The generated package holds the weights, and needs only the standard library.
//
// The images are the UCI optical digits of E. Alpaydin and C. Kaynak (1998).
package main

import (
	_ "embed" // for the images
	"encoding/csv"
	"fmt"
	"log"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/examples/digits/small"
)

//go:generate go tool nngen gen small.toml

// testTable holds rows that neither training nor pruning saw.
//
//go:embed test.csv
var testTable string

// image is 8×8 counts of inked dots, from 0 to 16, and the digit that they show.
type image struct {
	pixels small.Input
	digit  string
}

func main() {
	images, err := parse(testTable)
	if err != nil {
		log.Fatal(err)
	}
	first := &images[0].pixels
	fmt.Printf("%sreads as %s\n\n", draw(first), small.Classify(first))
	fmt.Printf("%.1f%% of %d unseen images are read rightly, on the %s back end\n", 100*accuracy(images), len(images), small.Backend())
}

func accuracy(images []image) float64 {
	right := 0
	for _, im := range images {
		if small.Classify(&im.pixels) == im.digit {
			right++
		}
	}
	return float64(right) / float64(len(images))
}

func parse(table string) ([]image, error) {
	records, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	if err != nil {
		return nil, err
	}
	var images []image
	for _, record := range records[1:] {
		im := image{digit: record[small.NumInputs]}
		for i := range im.pixels {
			dots, err := strconv.Atoi(record[i])
			if err != nil {
				return nil, err
			}
			im.pixels[i] = float32(dots)
		}
		images = append(images, im)
	}
	return images, nil
}

func draw(pixels *small.Input) string {
	const side = 8
	shades := []string{"  ", "░░", "▒▒", "▓▓", "██"}
	var picture strings.Builder
	for i, dots := range pixels {
		picture.WriteString(shades[int(dots)/4])
		if i%side == side-1 {
			picture.WriteByte('\n')
		}
	}
	return picture.String()
}
