package formula

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/shapes"
)

// This file holds the shape rules of the functions that compute; move.go has those that rearrange.

func (c *call) broadcast() Shape {
	shape := c.operand(0)
	for _, arg := range c.Args[1:] {
		joint, ok := shapes.Broadcast(shape, arg.Shape)
		if !ok {
			return c.refuse("%q has the shapes %s and %s%s; from the last axis back, their sizes must be equal, or one of them 1",
				c.Name, shape, arg.Shape, unlike(shape, arg.Shape))
		}
		shape = joint
	}
	return shape
}

// unlike follows two shapes in a message, if they differ at some sizes.
func unlike(a, b Shape) string {
	if where := shapes.WhereUnlike(a, b); where != "" {
		return ", which differ" + where
	}
	return ""
}

func (c *call) reduction() Shape {
	of, keep := c.operand(0), c.flag("keepdims")
	c.Settings.Axes = inOrder(len(of))
	if c.has("axis") {
		c.Settings.Axes = slices.Sorted(slices.Values(c.axes("axis", of)))
	}
	var shape Shape
	for axis, size := range of {
		if !slices.Contains(c.Settings.Axes, axis) {
			shape = append(shape, size)
		} else if keep {
			shape = append(shape, shapes.Of(1))
		}
	}
	return shape.OrScalar()
}

// overAxes is the rule of a function that takes axes as a reduction does, and keeps its operand's shape.
func (c *call) overAxes() Shape {
	c.reduction()
	return c.operand(0)
}

func inOrder(count int) []int {
	axes := make([]int, count)
	for i := range axes {
		axes[i] = i
	}
	return axes
}

func (c *call) position() Shape {
	c.axis(0) // refuses a list
	return c.reduction()
}

func (c *call) alongLastAxis() Shape {
	c.axis(-1)
	return c.operand(0)
}

// MaxFourier is the longest transform. Its tables stand in the generated source.
const MaxFourier = 1 << 16

func (c *call) fourier() Shape {
	of := c.operand(0)
	if len(of) < 2 || !of.Last().Is(1) && !of.Last().Is(2) {
		return c.refuse("%s has the shape %s, whose last axis must hold real and imaginary parts; for real numbers, write %[1]s(x[..., None])", c.Name, of)
	}
	switch axis := c.axis(-2); {
	case axis == len(of)-1:
		return c.refuse("%s cannot go along the last axis, which holds real and imaginary parts; name another", c.Name)
	case of[axis].Varies():
		return c.refuse("%s goes along the length %v, which cannot depend on a size; cut frames of one length with unfold", c.Name, of[axis])
	case of[axis].Int() > MaxFourier:
		return c.refuse("%s goes along %v points, over the limit of 65,536; cut shorter frames with unfold", c.Name, of[axis])
	}
	return of.With(len(of)-1, shapes.Of(2))
}

func (c *call) dot() Shape {
	switch a, b := c.operand(0), c.operand(1); {
	case len(a) > 1 || len(b) > 1:
		return c.refuse("dot has the shapes %s and %s, but takes vectors; write matmul(a, b) or sum(a * b)", a, b)
	case a[0] != b[0]:
		return c.refuse("dot has the shapes %s and %s%s; the sizes must be equal", a, b, unlike(a, b))
	}
	return scalar
}

func (c *call) matvec() Shape {
	m, v := c.operand(0), c.operand(1)
	if len(m) != 2 || len(v) != 1 {
		return c.refuse("matvec has the shapes %s and %s, but takes a matrix and a vector; give it a parameter such as m = { shape = [2, %v] }, or use matmul", m, v, v.Last())
	}
	if m[1] != v[0] {
		return c.refuse("matvec has the shapes %s and %s; give the matrix the shape %s", m, v, m.With(1, v[0]))
	}
	return m[:1]
}

func (c *call) matmul() Shape {
	a, b := c.operand(0), c.operand(1)
	if terms := shapes.Terms(b); a.Last() != terms {
		return c.refuse("matmul has the shapes %s and %s; the first has %v columns, so the second must have %[3]v rows, not %v%s",
			a, b, a.Last(), terms, unlike(Shape{a.Last()}, Shape{terms}))
	}
	product, ok := shapes.Matmul(a, b)
	if !ok {
		return c.refuse("matmul has the shapes %s and %s; before the last two axes, their sizes must be equal, or one of them 1", a, b)
	}
	return product.OrScalar()
}

func (c *call) einsum() Shape {
	equation := c.options["equation"]
	if equation == nil {
		c.wrong("equation", "text such as 'ij,jk->ik'")
		return nil
	}
	left, result, found := strings.Cut(strings.ReplaceAll(equation.Name, " ", ""), "->")
	operands := strings.Split(left, ",")
	notLetter := func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }
	if equation.Form != word || !found || len(operands) != len(c.Args) || strings.ContainsFunc(strings.Join(operands, "")+result, notLetter) {
		c.wrong("equation", "text such as 'ij,jk->ik', with letters for each value that follows")
		return nil
	}
	sizes := c.letterSizes(operands)
	var shape, all Shape
	for i, letter := range result {
		if sizes[letter].Is(0) || strings.ContainsRune(result[:i], letter) {
			return c.refuse("einsum has %c in its result; each letter there must come once, and also before the arrow", letter)
		}
		shape = append(shape, sizes[letter])
	}
	for _, size := range sizes {
		all = append(all, size)
	}
	if len(all) > MaxAxes {
		return c.refuse("einsum has more than the limit of %d different letters; split it in two", MaxAxes)
	}
	c.Settings.Letters = slices.Concat(operands, []string{result})
	return shape.OrScalar()
}

func (c *call) letterSizes(operands []string) map[rune]shapes.Extent {
	sizes, first := map[rune]shapes.Extent{}, map[rune]Shape{}
	for i, letters := range operands {
		shape := c.operand(i)
		if len(letters) != len(shape) && (letters != "" || shape.Size() > 1) {
			c.refuse("einsum has the letters %s for the shape %s; give one letter for each axis", diag.Quote(letters), shape)
			break
		}
		for axis, letter := range letters {
			if size := shape[axis]; sizes[letter].Max() <= 1 {
				sizes[letter], first[letter] = size, shape
			} else if !size.Is(1) && size != sizes[letter] {
				c.refuse("einsum has the shapes %s and %s, where %c is %v and %v; the sizes must be equal", first[letter], shape, letter, sizes[letter], size)
			}
		}
	}
	return sizes
}

func (c *call) grad() Shape {
	if c.variable(); c.operand(0).Size() != 1 {
		return c.refuse("grad takes one value, but has the shape %s; put sum(...) around it, or use jacobian", c.operand(0))
	}
	return c.operand(1)
}

func (c *call) jacobian() Shape {
	c.variable()
	if u, x := c.operand(0), c.operand(1); u[1:].Varies() || x[1:].Varies() {
		return c.refuse("jacobian has the shapes %s and %s, of which only the first axes may have a size; flatten them first", u, x)
	}
	return Shape{c.operand(0).Count(), c.operand(1).Count()}
}

func (c *call) laplacian() Shape {
	c.variable()
	if x := c.operand(1); x[1:].Varies() {
		return c.refuse("laplacian differentiates by the shape %s, of which only the first axis may have a size; flatten it first", x)
	}
	return c.operand(0)
}

func (c *call) variable() {
	if x := c.Args[1]; x.Form != Ref {
		c.fail(x, "%s differentiates by a whole input or node; name one, and index the result", c.Name)
	} else if err := c.scope.Variable(x.Name); err != nil {
		c.fail(x, "%s cannot differentiate by %s: %v", c.Name, x.Name, err)
	}
}
