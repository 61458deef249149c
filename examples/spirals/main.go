// Spirals tells two interlocked spirals apart with a network that "nngen grow" built from no hidden units,
// and draws what it has learnt. README.md has the commands.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"os"

	"github.com/nngen-go/nngen/examples/spirals/grown"
)

//go:generate go tool nngen gen grown.toml

func main() {
	path := flag.String("o", "", "write a picture to this PNG `file`")
	flag.Parse()
	fmt.Print(sketch())
	fmt.Printf("%.1f%% of the training points are right, and %.1f%% of those half-way between them\n",
		100*accuracy(spirals(0)), 100*accuracy(spirals(0.5)))
	if *path == "" {
		return
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture()); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*path, file.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}

type point struct {
	at  grown.Input
	arm string
}

// spirals gives the points of spirals.csv, moved along the arms by a share of the step between two of them.
func spirals(shift float64) (points []point) {
	for i := shift; i <= 96; i++ {
		sin, cos := math.Sincos(i * math.Pi / 16)
		radius := 6.5 * (104 - i) / 104
		x, y := float32(radius*sin), float32(radius*cos)
		points = append(points, point{grown.Input{x, y}, "blue"}, point{grown.Input{-x, -y}, "orange"})
	}
	return points
}

func accuracy(points []point) float64 {
	right := 0
	for _, p := range points {
		if grown.Classify(&p.at) == p.arm {
			right++
		}
	}
	return float64(right) / float64(len(points))
}

// reach is how far the drawings go from the centre.
const reach = 7

// armAt classifies a cell of a square grid, whose first row is the top.
func armAt(column, row, side int) string {
	place := func(cell int) float32 { return reach * (float32(2*cell+1)/float32(side) - 1) }
	return grown.Classify(&grown.Input{place(column), -place(row)})
}

func sketch() string {
	const side = 36
	shades := map[string]string{"blue": "██", "orange": "░░"}
	var text bytes.Buffer
	for row := range side {
		for column := range side {
			text.WriteString(shades[armAt(column, row, side)])
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// picture shows the network's answers in pale colours, under the training points.
func picture() image.Image {
	const side, dot = 480, 4
	pale := map[string]color.RGBA{"blue": {198, 219, 239, 255}, "orange": {253, 218, 178, 255}}
	dark := map[string]color.RGBA{"blue": {8, 81, 156, 255}, "orange": {204, 76, 2, 255}}
	canvas := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{pale["blue"], pale["orange"], dark["blue"], dark["orange"]})
	for row := range side {
		for column := range side {
			canvas.Set(column, row, pale[armAt(column, row, side)])
		}
	}
	for _, p := range spirals(0) {
		column, row := int((1+p.at[0]/reach)*side/2), int((1-p.at[1]/reach)*side/2)
		for dy := -dot; dy <= dot; dy++ {
			for dx := -dot; dx <= dot; dx++ {
				if dx*dx+dy*dy < dot*dot {
					canvas.Set(column+dx, row+dy, dark[p.arm])
				}
			}
		}
	}
	return canvas
}
