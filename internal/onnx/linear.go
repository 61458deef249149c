package onnx

import (
	"math"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/onnx/draft"
)

func (n *node) matMul() tensor { return draft.MatMul(n.input(0), n.input(1)) }

func (n *node) gemm() tensor {
	a, b := n.ranked(0, 1, draft.MaxRank), n.ranked(1, 2, 2)
	if n.flag("transA") && a.Rank() > 1 {
		a = a.Transposed()
	}
	if n.flag("transB") {
		b = b.Transposed()
	}
	if n.isWhole() && (math.Mod(n.float("alpha", 1), 1) != 0 || math.Mod(n.float("beta", 1), 1) != 0) {
		refuse("it multiplies whole numbers by a fraction, and ONNX does not say how that is rounded")
	}
	// The factors go into the weights, which leaves a plain layer.
	if alpha := n.factor("alpha", 1); a.IsConstant() {
		a = draft.Call("*", a, alpha)
	} else {
		b = draft.Call("*", b, alpha)
	}
	if !n.has(2) || n.float("beta", 1) == 0 {
		return draft.MatMul(a, b)
	}
	bias := draft.Call("*", fitting(n.input(2), draft.With(a.Shape, b.Shape[1], a.Rank()-1)), n.factor("beta", 1)).Ranked(a.Rank())
	if bias.Count() != bias.Shape.Last() {
		return draft.Call("+", draft.MatMul(a, b), bias)
	}
	return draft.Dense(a, b.Transposed(), bias.Flat().Broadcast(b.Shape[1:]))
}

// lettered is an operand of Einsum, with a letter for each axis. Control characters stand for the axes of an ellipsis.
type lettered struct {
	tensor
	letters []rune
}

// einsum multiplies its operands two at a time, each time as a stack of matrices.
func (n *node) einsum() tensor {
	operands, result := n.equation()
	x := operands[0].diagonal()
	for i, y := range operands[1:] {
		needed := slices.Clone(result)
		for _, later := range operands[i+2:] {
			needed = append(needed, later.letters...)
		}
		x = x.times(y.diagonal(), needed)
	}
	x = x.keeping(result)
	if len(x.letters) != len(result) {
		refuse("its result has a letter twice, or one that no operand has")
	}
	return x.arranged(result)
}

func (n *node) equation() (operands []lettered, result []rune) {
	left, right, explicit := strings.Cut(strings.ReplaceAll(strings.Join(n.words("equation"), ""), " ", ""), "->")
	terms, widest := strings.Split(left, ","), 0
	if len(terms) != len(n.reads) || len(left) > 1000 {
		refuse("its equation has %d operands, and it has %d inputs", len(terms), len(n.reads))
	}
	spell := func(term string, axes int) []rune {
		const unnamed = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17"
		return []rune(strings.Replace(term, "...", unnamed[len(unnamed)-axes:], 1))
	}
	for i, term := range terms {
		x := n.filled(i, 0, draft.MaxRank)
		axes := max(0, x.Rank()-len(strings.Replace(term, "...", "", 1)))
		if operands = append(operands, lettered{x, spell(term, axes)}); len(operands[i].letters) != x.Rank() {
			refuse("its operand %q does not fit the shape %v", term, x.Shape)
		}
		widest = max(widest, axes)
	}
	if !explicit {
		once := slices.DeleteFunc([]rune(left), func(r rune) bool { return r == ',' || strings.Count(left, string(r)) > 1 })
		slices.Sort(once)
		right = "..." + string(once)
	}
	return operands, spell(right, widest)
}

// diagonal leaves one axis for each letter.
func (x lettered) diagonal() lettered {
	for b, letter := range x.letters {
		a := slices.Index(x.letters, letter)
		if a == b {
			continue
		}
		order := append(draft.Without(x.Rank(), a, b), a, b)
		return lettered{x.Transpose(order...).Diagonal(), draft.Pick(x.letters, order[:len(order)-1])}.diagonal()
	}
	return x
}

// keeping sums over the letters that are not needed.
func (x lettered) keeping(needed []rune) lettered {
	kept := slices.DeleteFunc(draft.Axes(x.Rank()), func(a int) bool { return !slices.Contains(needed, x.letters[a]) })
	sum := x.Reduce("sum", draft.Without(x.Rank(), kept...)...)
	return lettered{sum.Reshape(draft.Pick(x.Shape, kept)...), draft.Pick(x.letters, kept)}
}

func (x lettered) arranged(letters []rune) tensor {
	order := make([]int, len(letters))
	for i, letter := range letters {
		order[i] = slices.Index(x.letters, letter)
	}
	return x.Transpose(order...)
}

func (x lettered) times(y lettered, needed []rune) lettered {
	x, y = x.keeping(slices.Concat(needed, y.letters)), y.keeping(slices.Concat(needed, x.letters))
	var stack, rows, links []rune
	for _, letter := range x.letters {
		switch {
		case !slices.Contains(y.letters, letter):
			rows = append(rows, letter)
		case slices.Contains(needed, letter):
			stack = append(stack, letter)
		default:
			links = append(links, letter)
		}
	}
	columns := slices.DeleteFunc(slices.Clone(y.letters), func(r rune) bool { return slices.Contains(x.letters, r) })
	a, b := x.arranged(slices.Concat(stack, rows, links)), y.arranged(slices.Concat(stack, links, columns))
	s, r, l := len(stack), len(rows), len(links)
	height, width, shared := a.Shape[s:s+r], b.Shape[s+l:], draft.Joint(a.Shape[s+r:], b.Shape[s:s+l])
	matrices := func(t tensor, rows, columns draft.Shape) tensor {
		return t.Broadcast(slices.Concat(t.Shape[:s], rows, columns)).Reshape(slices.Concat(t.Shape[:s], draft.Shape{draft.Count(rows), draft.Count(columns)})...)
	}
	a, b = matrices(a, height, shared), matrices(b, shared, width)
	var product tensor
	if l == 0 {
		product = draft.Call("*", a, b)
	} else {
		product = draft.MatMul(a, b)
	}
	return lettered{product.Reshape(slices.Concat(product.Shape[:s], height, width)...), slices.Concat(stack, rows, columns)}
}

// det eliminates one column after another, each time by the row that has its largest value.
func (n *node) det() tensor {
	x := n.filled(0, 2, draft.MaxRank)
	rows, columns := x.Rank()-2, x.Rank()-1
	if x.Shape[rows] != x.Shape[columns] {
		refuse("the shape %v does not end in a square", x.Shape)
	}
	det := n.number(1)
	for size := x.Dim(rows); size > 1; size-- {
		best := draft.Call("abs", x.Part(columns, 0, 1)).Reduce("argmax", rows)
		chosen := draft.Call("==", best, n.places(x.Shape, rows))
		row := draft.Compute("where(chosen, x, 0)", chosen, x).Reduce("sum", rows)
		rest := draft.Call("where", chosen, x.Part(rows, 0, 1), x).Part(rows, 1, size)
		pivot := row.Part(columns, 0, 1)
		det = draft.Compute("det * where(best == 0, pivot, -pivot)", det, best, pivot)
		x = draft.Compute("rest - first / where(pivot == 0, 1, pivot) * row",
			rest.Part(columns, 1, size), rest.Part(columns, 0, 1), pivot, row.Part(columns, 1, size))
	}
	return draft.Call("*", det, x).Reshape(x.Shape[:rows]...)
}
