package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/nngen-go/nngen/internal/training/fit"
)

// progressBar keeps one line of a terminal up to date. It prints nothing to a file or a pipe.
type progressBar struct {
	w     io.Writer
	width int // of the terminal; 0 if there is none
	used  int // of the line on show
	shown time.Time
}

func newProgressBar(w io.Writer) *progressBar {
	bar := &progressBar{w: w}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		bar.width, _, _ = term.GetSize(int(f.Fd()))
		if bar.width <= 0 {
			bar.width = 80
		}
	}
	return bar
}

func (b *progressBar) show(text string) {
	if b.width == 0 {
		return
	}
	line := []rune(text)
	line = line[:min(len(line), b.width-1)] // a line that wraps could not be overwritten
	fmt.Fprintf(b.w, "\r%-*s", b.used, string(line))
	b.used = len(line)
}

// takeTurn reports whether the line has stood long enough to be replaced, and if so starts the next wait.
func (b *progressBar) takeTurn() bool {
	if time.Since(b.shown) < 100*time.Millisecond {
		return false
	}
	b.shown = time.Now()
	return true
}

// filled draws a bar of which a share from 0 to 1 is done.
func filled(share float64) string {
	const cells = 20
	done := int(cells * share)
	return strings.Repeat("█", done) + strings.Repeat("░", cells-done)
}

func (b *progressBar) showEpoch(now fit.Progress, epochs int, validated bool) {
	if !b.takeTurn() {
		return
	}
	text := fmt.Sprintf("%s epoch %d/%d  loss %-9.4g", filled(float64(now.Epoch)/float64(epochs)), now.Epoch, epochs, now.Loss)
	if validated {
		text += fmt.Sprintf(" validation %.4g", now.ValidationLoss)
	}
	b.show(text)
}

func (b *progressBar) clear() {
	if b.used > 0 {
		fmt.Fprintf(b.w, "\r%*s\r", b.used+len("^C"), "")
		b.used = 0
	}
}
