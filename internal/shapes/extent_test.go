package shapes_test

import (
	"go/constant"
	"go/token"
	"go/types"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/nngen-go/nngen/internal/shapes"
)

var (
	tokens = shapes.Size{Name: "tokens", Min: 1, Max: 70, Multiple: 1}
	width  = shapes.Size{Name: "width", Min: 16, Max: 96, Multiple: 8}
)

// both is an extent, and the same arithmetic on numbers.
type both struct {
	shapes.Extent
	at func(tokens, width int) int
}

func draw(r *rand.Rand, depth int) both {
	n := 1 + r.IntN(9)
	if depth == 0 {
		return []both{
			{shapes.Of(n), func(int, int) int { return n }},
			{tokens.Extent(), func(t, _ int) int { return t }},
			{width.Extent(), func(_, w int) int { return w }},
		}[r.IntN(3)]
	}
	a, b := draw(r, depth-1), draw(r, r.IntN(depth))
	floor := func(t, w int) int { return (a.at(t, w) - (a.at(t, w)%n+n)%n) / n }
	return []both{
		{a.Plus(b.Extent), func(t, w int) int { return a.at(t, w) + b.at(t, w) }},
		{a.Minus(b.Extent), func(t, w int) int { return a.at(t, w) - b.at(t, w) }},
		{a.Times(b.Extent), func(t, w int) int { return a.at(t, w) * b.at(t, w) }},
		{a.Div(n), floor},
		{a.IsAtLeast(b.Extent).Not().Or(b.IsAtLeast(shapes.Of(9 * n))), func(t, w int) int {
			return map[bool]int{true: 1}[a.at(t, w) < b.at(t, w) || b.at(t, w) >= 9*n]
		}},
		{shapes.All(a.IsAtLeast(b.Extent), b.IsAtLeast(shapes.Of(n))), func(t, w int) int {
			return map[bool]int{true: 1}[a.at(t, w) >= b.at(t, w) && b.at(t, w) >= n]
		}},
		{a.Mod(n), func(t, w int) int { return a.at(t, w) - n*floor(t, w) }},
	}[r.IntN(7)]
}

func TestExtentsAgreeWithNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		e, other := draw(r, 3), draw(r, 1)
		for n := tokens.Min; n <= tokens.Max; n++ {
			for w := width.Min; w <= width.Max; w += width.Multiple {
				values := map[shapes.Size]int{tokens: n, width: w}
				if got, want := e.At(func(s shapes.Size) int { return values[s] }), e.at(n, w); got != want || got < e.Min() || got > e.Max() {
					t.Fatalf("%v, in %d..%d, is %d at %v, want %d", e.Extent, e.Min(), e.Max(), got, values, want)
				}
			}
		}
		source := e.Go(func(s shapes.Size) string { return strconv.Itoa(s.Max - s.Multiple) }, nil)
		if got, err := types.Eval(token.NewFileSet(), nil, token.NoPos, source); err != nil || constant.Val(got.Value) != int64(e.at(69, 88)) {
			t.Fatalf("%s is %v (%v), want %d", source, got.Value, err, e.at(69, 88))
		}
		if q, ok := e.Times(other.Extent).Over(other.Extent); !other.Is(0) && (!ok || q != e.Extent) {
			t.Fatalf("(%v)·(%v) over the second is %v, %v", e.Extent, other.Extent, q, ok)
		}
	}
}

func TestMagnitudeCountsWhatIsDividedLast(t *testing.T) {
	side := func(name string) shapes.Extent {
		return shapes.Size{Name: name, Min: 32, Max: 4096, Multiple: 32}.Extent().Div(32)
	}
	e := side("h").Times(side("w")).Scaled(201 * 64)
	if e.String() != "201*h*w/16" || e.Magnitude() != 201*4096*4096 {
		t.Errorf("%v reaches %v on its way", e, e.Magnitude())
	}
}

func TestEqualLengthsAreEqual(t *testing.T) {
	n, w := tokens.Extent(), width.Extent()
	halve := shapes.Window{Span: 3, Stride: 2, Before: shapes.Of(1), After: shapes.Of(1)}
	same, _ := shapes.Window{Span: 4, Stride: 3}.Same(n)
	long := shapes.Size{Name: "samples", Min: 1, Max: 1 << 28, Multiple: 1}.Extent()
	for want, got := range map[string]shapes.Extent{
		"width":                 halve.Places(halve.Places(w)).Scaled(4),
		"width/8":               w.Div(8),
		"floor((tokens + 3)/4)": halve.Places(halve.Places(n)),
		"floor((tokens + 2)/3)": same.Places(n),
		"70 - tokens":           shapes.Steps(n, shapes.Of(70), 1),
		"99999":                 shapes.Of(long.Mod(100_000).Max()),
	} {
		if got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	if got := shapes.WhereDiffer(n, n.Div(2).Scaled(2).Shifted(1)); got != " when tokens is 2" {
		t.Errorf("got %q", got)
	}
}

func TestTheGreatestAreaOfANarrowPicture(t *testing.T) {
	area, isWide := tokens.Extent().Times(width.Extent()), width.Extent().IsAtLeast(shapes.Of(32))
	if got := area.MaxUnless(isWide); got != 70*24 {
		t.Errorf("it is %d", got)
	}
}

// A pass that splits a loop, and then its rest, would never end if the rest seemed as long as the whole.
func TestRemaindersOfLongRangesAreSmall(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		samples := shapes.Size{Name: "samples", Min: 1, Max: 200_000 + r.IntN(1_000_000), Multiple: 1}
		e := samples.Extent().CeilDiv(1 + r.IntN(3)).Shifted(r.IntN(3)).CeilDiv(1 + r.IntN(2))
		for n := 100 + r.IntN(30_000); n > 1; n /= 2 + r.IntN(50) {
			if e = e.Mod(n); e.Min() != 0 || e.Max() != n-1 {
				t.Fatalf("%v is taken to be in %d..%d", e, e.Min(), e.Max())
			}
		}
	}
}

// The work of bounding these once doubled with each quotient.
func TestManyQuotientsOfAVastSizeAreBounded(t *testing.T) {
	n := shapes.Size{Name: "n", Min: 400, Max: 80000, Multiple: 1}.Extent()
	var reached shapes.Extent
	for frames := range 64 {
		reached = reached.Plus(n.Div(320).IsAtLeast(shapes.Of(frames + 2)))
	}
	if reached.Min() != 0 || reached.Max() != 64 {
		t.Errorf("a count of 64 conditions is from %d to %d", reached.Min(), reached.Max())
	}
}

// These have too many corners to try, as the frames of a long sound do.
func TestBoundsOverAVastRange(t *testing.T) {
	size := shapes.Size{Name: "n", Min: 400, Max: 50000, Multiple: 1}
	frames := size.Extent().Shifted(240).Div(320)
	if spare := frames.CeilDiv(128).Scaled(128).Minus(frames); spare.Min() != 0 || spare.Max() != 127 {
		t.Errorf("%v is from %d to %d", spare, spare.Min(), spare.Max())
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		e, part := shapes.Of(0), size.Extent()
		for range 4 {
			part = part.Shifted(r.IntN(99)).Div(1 + r.IntN(40))
			e = e.Plus(part.Scaled(r.IntN(99) - 49)).Plus(frames.Scaled(r.IntN(3) - 1))
		}
		for n := size.Min; n <= size.Max; n++ {
			if got := e.At(func(shapes.Size) int { return n }); got < e.Min() || got > e.Max() {
				t.Fatalf("%v, in %d..%d, is %d at %d", e, e.Min(), e.Max(), got, n)
			}
		}
	}
}

// Attention by relative positions reshapes its scores to such lengths.
func TestBoundsOfASquareAreExact(t *testing.T) {
	n := shapes.Size{Name: "n", Min: 2, Max: 4096, Multiple: 1}.Extent()
	rows := shapes.Size{Name: "rows", Min: 1, Max: 64, Multiple: 1}.Extent()
	frames := shapes.Size{Name: "samples", Min: 640, Max: 80000, Multiple: 1}.Extent().Div(320)
	for e, want := range map[shapes.Extent][2]int{
		frames.Times(frames).Minus(frames): {2, 250 * 249},
		n.Times(n).Minus(n).Times(rows):    {2, 4096 * 4095 * 64},
		n.Times(n).Minus(n.Scaled(2000)):   {-1000 * 1000, 4096 * 2096},
	} {
		if got := [2]int{e.Min(), e.Max()}; got != want {
			t.Errorf("%v is within %v, want %v", e, got, want)
		}
	}
}
