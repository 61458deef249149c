package image

import (
	"math"
	"testing"

	"user/check"
)

// input has 255 in the first row of each channel, and 1 in the last.
func input(height, width int) Input {
	x := Input{Sizes: Sizes{Height: height}, Pixels: make([]uint8, 2*height*width), Square: []float32{1, 2, 3, 4}}
	for i := range x.Pixels {
		x.Pixels[i] = map[int]uint8{0: 255, height - 1: 1}[i/width%height]
	}
	return x
}

func TestBytesAreNumbersAndOneSizeSettlesAnother(t *testing.T) {
	var y Output
	for _, size := range [][2]int{{5, 16}, {2, 4}, {3, 12}} {
		x, width := input(size[0], size[1]), float32(size[1])
		check.OK(t, PredictInto(&y, &x))
		check.Near(t, y.Y, []float32{2*255*width + 6, 2*width + 6})
	}
}

func TestSizesThatDoNotFit(t *testing.T) {
	for want, spoil := range map[string]func(x *Input){
		"height is 0, and no input's length settles it; set it in Sizes":               func(x *Input) { x.Height = 0 },
		"height is 1; it must be from 2 to 5":                                          func(x *Input) { x.Height = 1 },
		"width is 6; it must be a multiple of 4 from 4 to 16":                          func(x *Input) { x.Width = 6 },
		"pixels has 36 values, so width is 6; it must be a multiple of 4 from 4 to 16": func(x *Input) { *x = input(3, 6) },
		"pixels has 47 values, which is no multiple of 6":                              func(x *Input) { x.Pixels = x.Pixels[1:] },
		"pixels has 48 values, and must have 24 where height is 3 and width is 4":      func(x *Input) { x.Width = 4 },
		"square has 5 values, and must have 4 where":                                   func(x *Input) { x.Square = make([]float32, 5) },
		"square has 49 values, so side is 7; it must be from 1 to 6":                   func(x *Input) { x.Square = make([]float32, 49) },
	} {
		x, y := input(3, 8), Output{Y: []float32{7}}
		spoil(&x)
		check.Refused(t, want, func() error { return PredictInto(&y, &x) }, &y)
		check.Refused(t, want, func() error { _, err := Classify(&x); return err })
	}
}

func TestClassify(t *testing.T) {
	x := input(2, 4)
	expect := func(want string) {
		t.Helper()
		if got, err := Classify(&x); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	expect("top")
	check.NoAllocation(t, map[string]func() error{"Classify": func() error { _, err := Classify(&x); return err }})
	clear(x.Pixels[:4])
	clear(x.Pixels[8:12])
	expect("bottom")
	x.Square[1] = float32(math.NaN())
	expect("")
}
