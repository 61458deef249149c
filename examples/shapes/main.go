// Shapes tells four figures apart, at any place and size in a noisy image, with a small convolutional network.
// These commands, run in this folder, made its package:
//
//	go run . -table 4000 > drawn.csv
//	go tool nngen train figure.toml
//	go generate
package main

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/nngen-go/nngen/examples/shapes/figure"
)

//go:generate go tool nngen gen figure.toml

const side = 16

// outlines give the distance from the point (x, y) to a figure of the radius r around the origin.
var outlines = map[string]func(x, y, r float64) float64{
	"ring":    func(x, y, r float64) float64 { return math.Abs(math.Hypot(x, y) - r) },
	"square":  func(x, y, r float64) float64 { return math.Abs(max(x, y) - r) },
	"cross":   func(x, y, r float64) float64 { return max(min(x, y), max(x, y)-r) },
	"diamond": func(x, y, r float64) float64 { return math.Abs(x+y-r) / math.Sqrt2 },
}

func draw(random *rand.Rand) (image figure.Input, label string) {
	label, radius := figure.Labels[random.IntN(len(figure.Labels))], 3+2*random.Float64()
	place := func() float64 { return radius + (side-1-2*radius)*random.Float64() }
	x, y := place(), place()
	for i := range image {
		distance := outlines[label](math.Abs(float64(i%side)-x), math.Abs(float64(i/side)-y), radius)
		image[i] = float32(min(1, max(0, 1-distance)+0.35*random.Float64()))
	}
	return image, label
}

func main() {
	rows := flag.Int("table", 0, "print so many images as a table to train on")
	if flag.Parse(); *rows > 0 {
		printTable(*rows)
		return
	}
	image, _ := draw(rand.New(rand.NewPCG(2, 0)))
	for i, ink := range image {
		if fmt.Print([]string{"  ", "  ", "▒▒", "▓▓", "██"}[int(4*ink)]); i%side == side-1 {
			fmt.Println()
		}
	}
	fmt.Println("is a", figure.Classify(&image))
	fmt.Printf("%.1f%% of new images are told rightly\n", 100*accuracy(1000))
}

func accuracy(images int) float64 {
	random, right := rand.New(rand.NewPCG(3, 0)), 0
	for range images {
		if image, label := draw(random); figure.Classify(&image) == label {
			right++
		}
	}
	return float64(right) / float64(images)
}

// printTable puts the pixels in the order of the input: row after row.
func printTable(rows int) {
	random, cells := rand.New(rand.NewPCG(1, 0)), make([]string, side*side)
	for i := range cells {
		cells[i] = fmt.Sprintf("row%d_column%d", i/side, i%side)
	}
	fmt.Println("figure," + strings.Join(cells, ","))
	for range rows {
		image, label := draw(random)
		for i, ink := range image {
			cells[i] = fmt.Sprintf("%.2f", ink)
		}
		fmt.Println(label + "," + strings.Join(cells, ","))
	}
}
