package emit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// quantizedNetwork is a random chain of layers between values of 8 bits, whose every number is exact in float32.
func quantizedNetwork(seed uint64) string {
	const layers = 5
	r := rand.New(rand.NewPCG(seed, 7))
	pick := func(choices ...any) any { return choices[r.IntN(len(choices))] }
	var text strings.Builder
	channels, sides := 1+r.IntN(9), []any{3 + r.IntN(14), 3 + r.IntN(18)}
	for i, name := range []string{"height", "width"}[:min(seed%4, 2)] {
		fmt.Fprintf(&text, "sizes.%s = { max = %d }\n", name, pick(14, 150))
		sides[i] = strconv.Quote(name)
	}
	fmt.Fprintf(&text, "generate = [%s]\ninput = [{ name = 'x', shape = [%d, %v, %v] }]\n[node]\n", pick("'forward'", "'team'"), channels, sides[0], sides[1])
	value := "x"
	for i := range layers {
		low := pick(0, -128, -r.IntN(256)).(int)
		fmt.Fprintf(&text, "q%d = { kind = 'formula', value = 'quantize(%s, 1, %d, %d)' }\n", i, value, low, pick(low+255, low+255, max(0, low+90)))
		kernel, stride, groups, next := pick(1, 3, 3, 5).(int), pick(1, 1, 2), 1, 1+r.IntN(40)
		switch r.IntN(6) {
		case 0:
			fmt.Fprintf(&text, "n%d = { kind = 'pool', from = 'q%[1]d', by = 'max', kernel = 3, stride = %d, padding = 1 }\n", i, stride)
			value = fmt.Sprint("n", i)
			continue
		case 1, 2:
			groups, next = channels, channels
		case 3:
			stride, next = 1, channels
		}
		dilation := pick(1, 1, 1, 2).(int)
		fmt.Fprintf(&text, "n%d = { kind = 'conv', from = 'q%[1]d', channels = %d, groups = %d, kernel = %d, stride = %d, dilation = %d, padding = %d, stored.weight = %s }\n",
			i, next, groups, kernel, stride, dilation, kernel/2*dilation, pick(`"int8"`, `"int8"`, `"int4"`, `{ type = "uint8", zero_point = true }`))
		value = fmt.Sprintf("n%d / %d", i, 32<<int(math.Log2(float64(kernel*kernel*channels/groups))/2))
		if stride == 1 && next == channels {
			value += pick("", fmt.Sprint(" + q", i)).(string)
		}
		channels = next
	}
	fmt.Fprintf(&text, "y = { kind = 'formula', value = 'quantize(%s, 1, -128, 127)' }\n", value)
	return text.String()
}

// addQuantized has small weights in every third network.
func (s *suite) addQuantized(seed uint64) {
	d := s.parse(fmt.Sprint("quantized", seed), quantizedNetwork(seed))
	plan := s.addNarrow(d, func(weights map[string][]float64) {
		for _, t := range d.Tensors() {
			if seed%3 == 0 && (t.Type == desc.Int8 || t.Type == desc.Uint8) {
				for i, w := range weights[t.Name()] {
					weights[t.Name()][i] = math.Trunc(w / 2)
				}
			}
		}
	})
	for _, sides := range [][]int{{14, 14}, {1, 5}, {9, 2}}[:min(3, 1+2*len(d.Sizes))] {
		fixed := d
		s.structs = structs{}
		if len(d.Sizes) > 0 {
			fixed = s.at(d, sides[:len(d.Sizes)]...)
		}
		s.expectExact(plan, fixed, wholeNumbers(fixed.NumInputs(), -140, 270, seed))
	}
}
