package portable

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// index is a sum of multiples of variables, and a constant.
type index struct {
	terms    []string // each with its sign
	constant int
}

func (x index) plus(variable string, times int) index {
	term := signed(times) + "*" + variable
	switch times {
	case 0:
		return x
	case 1, -1:
		term = term[:1] + variable
	}
	return index{append(slices.Clip(x.terms), term), x.constant}
}

// backFrom adds a number of times how far an axis of some length goes back, if its stride is negative.
func (x index) backFrom(length index, stride, times int) index {
	if stride >= 0 {
		return x
	}
	length.constant--
	return x.plus("("+length.String()+")", times*stride)
}

func (x index) isZero() bool { return len(x.terms) == 0 && x.constant == 0 }

// signed prints n with its sign. A constant that overflowed int would not compile for 32-bit machines.
func signed(n int) string {
	if int64(n) > math.MaxInt32 {
		return fmt.Sprintf("+nnFar(%d)", n)
	}
	return fmt.Sprintf("%+d", n)
}

func (x index) String() string {
	text := strings.Join(x.terms, "")
	if x.constant != 0 || text == "" {
		text += signed(x.constant)
	}
	return strings.TrimPrefix(text, "+")
}

// of is the element of an array at x.
func (x index) of(array string) *jen.Statement { return jen.Id(array + "[" + x.String() + "]") }

// after is the element of an array so far after x.
func (x index) after(array string, far jen.Code) *jen.Statement {
	if x.isZero() {
		return jen.Id(array).Index(far)
	}
	return jen.Id(array).Index(jen.Id(x.String()).Op("+").Add(far))
}

// from is the rest of an array from x on.
func (x index) from(array string) *jen.Statement {
	if x.isZero() {
		return jen.Id(array + "[:]")
	}
	return jen.Id(array + "[" + x.String() + ":]")
}

// run is n elements of an array from x on, as an array so that its indices need no checks.
func (x index) run(array string, n int, element jen.Code) *jen.Statement {
	rest := jen.Id(array)
	if !x.isZero() {
		rest = x.from(array)
	}
	return jen.Parens(jen.Op("*").Index(jen.Lit(n)).Add(element)).Call(rest)
}
