// Listen streams audio through a recurrent network that was trained in PyTorch, and prints when it
// hears a voice. It listens to a scene of its own, or with "-" to 16-bit mono samples at 8 kHz:
//
//	go run ./examples/listen
//	ffmpeg -i talk.wav -f s16le -ac 1 -ar 8000 - | go run ./examples/listen -
//
// train.py made the network from synthetic vowels, so it is a toy beside a detector such as Silero's.
package main

//go:generate go tool nngen import detector.onnx -o detector.toml --state past=now --generate forward --backends avx2
//go:generate go tool nngen gen detector.toml

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/nngen-go/nngen/examples/listen/detector"
)

const (
	rate      = 8000
	frameTime = detector.NumInputs * time.Second / rate
)

// listen calls heard at the end of each stretch of voice.
func listen(audio io.Reader, heard func(from, to time.Duration)) error {
	var (
		state    detector.State // all that the network remembers of this stream
		samples  [detector.NumInputs]int16
		frame    detector.Input
		from     time.Duration
		speaking bool
	)
	for now := time.Duration(0); ; now += frameTime {
		if err := binary.Read(audio, binary.LittleEndian, &samples); err != nil {
			if speaking {
				heard(from, now)
			}
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return nil
			}
			return err
		}
		for i, sample := range samples {
			frame[i] = float32(sample) / -math.MinInt16
		}
		// With two thresholds, a doubtful frame changes nothing.
		switch chance := detector.Step(&state, &frame)[0]; {
		case !speaking && chance > 0.8:
			speaking, from = true, now
		case speaking && chance < 0.2:
			speaking = false
			heard(from, now)
		}
	}
}

// scene is six seconds of noise, with a voice in the second and the fifth, and a loud gust in the
// third and the fifth.
func scene() io.Reader {
	var audio []byte
	noise := rand.New(rand.NewPCG(1, 2))
	for i := range 6 * rate {
		second, sample := i/rate, 0.02*noise.NormFloat64()
		if second == 2 || second == 4 {
			sample *= 6
		}
		for k := 1.0; k <= 6 && (second == 1 || second == 4); k++ {
			sample += 0.12 / k * math.Sin(2*math.Pi*k*140*float64(i)/rate)
		}
		audio = binary.LittleEndian.AppendUint16(audio, uint16(int16(sample*math.MaxInt16)))
	}
	return bytes.NewReader(audio)
}

func main() {
	audio := scene()
	if slices.Contains(os.Args[1:], "-") {
		audio = bufio.NewReader(os.Stdin)
	}
	err := listen(audio, func(from, to time.Duration) {
		fmt.Printf("voice from %.2f s to %.2f s\n", from.Seconds(), to.Seconds())
	})
	if err != nil {
		log.Fatal(err)
	}
}
