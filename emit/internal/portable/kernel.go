package portable

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

const (
	// maxSums is how many sums a loop keeps going. More would not stay in Go's registers.
	maxSums = 7
	// maxSharedEffort is the most work in a term that is repeated for each of those sums.
	maxSharedEffort = 2
	// unrolled is how many elements a round of a loop takes, if each is as little work as that.
	unrolled = 4
)

// nest prints the loops of one kernel.
type nest struct {
	*Printer
	*kernel.Kernel
}

func (p *Printer) kernel(name string, k *kernel.Kernel, g *general) jen.Code {
	n := nest{p, k}
	var params []jen.Code
	for i, o := range k.Operands {
		param := jen.Id(n.operand(i))
		if i+1 == len(k.Operands) || k.Operands[i+1].Type != o.Type {
			param.Index().Add(p.element(o.Type))
		}
		params = append(params, param)
	}
	for _, a := range k.Varying {
		params = append(params, jen.Id(n.length(a)).Int())
	}
	for i := range k.Pitches {
		params = append(params, jen.Id(n.pitch(i)).Int())
	}
	if g != nil {
		for _, size := range g.params {
			params = append(params, jen.Id(size).Int())
		}
		return jen.Func().Id(name).Params(params...).Block(g.body()...)
	}
	var code []jen.Code
	if k.Reduction() < 0 {
		code = n.elementwise()
	} else {
		code = n.reduction()
	}
	for i, store := range k.Stores {
		if end := n.at(i); store.Pad > 0 {
			end.constant += k.Extent[kernel.Lanes]
			code = append(code, jen.Id("clear").Call(end.from(n.operand(i)).Index(jen.Empty(), jen.Lit(store.Pad))))
		}
	}
	return jen.Func().Id(name).Params(params...).Block(n.overAll(n.Planes(), n.over(kernel.Rows, code))...)
}

func (n nest) operand(i int) string {
	switch {
	case i >= len(n.Stores):
		return string(rune('a' + i - len(n.Stores)))
	case len(n.Stores) == 1:
		return "out"
	default:
		return fmt.Sprint("out", i)
	}
}

// pitch names the i-th. Those of one operand are numbered from its second on.
func (n nest) pitch(i int) string {
	operand := n.Pitches[i].Operand
	if first := slices.IndexFunc(n.Pitches, func(p kernel.Pitch) bool { return p.Operand == operand }); i > first {
		return fmt.Sprint(n.operand(operand), "Pitch", 1+i-first)
	}
	return n.operand(operand) + "Pitch"
}

func (n nest) counter(a kernel.Axis) string {
	switch planes := n.Planes(); {
	case a <= kernel.Depth:
		return [...]string{kernel.Lanes: "i", kernel.Rows: "row", kernel.Depth: "k"}[a]
	case slices.Contains(planes, a):
		return fmt.Sprint("plane", int(a-planes[0]))
	default:
		return fmt.Sprint("k", int(a-kernel.Depth))
	}
}

// length prints that of an axis.
func (n nest) length(a kernel.Axis) string {
	switch {
	case !n.Varies(a):
		return fmt.Sprint(n.Extent[a])
	case len(n.Varying) == 1:
		return "n"
	default:
		return n.counter(a) + "End"
	}
}

// overAll repeats code along some axes, which are listed from the innermost.
func (n nest) overAll(axes []kernel.Axis, code []jen.Code) []jen.Code {
	for _, a := range axes {
		code = n.over(a, code)
	}
	return code
}

// over repeats code along an axis.
func (n nest) over(a kernel.Axis, code []jen.Code) []jen.Code {
	if n.Extent[a] == 1 {
		return code
	}
	return []jen.Code{jen.For(stepping(n.counter(a), jen.Id(n.length(a)), 1)...).Block(code...)}
}

// at is the index of an operand in the loops over the given axes, and those outside the lanes.
func (n nest) at(operand int, axes ...kernel.Axis) index {
	low, _ := n.Reach(operand)
	x := index{constant: -low}
	for _, a := range n.Varying {
		x = x.backFrom(index{}.plus(n.length(a), 1), n.Operands[operand].Strides[a], -1)
	}
	for _, a := range slices.Concat(n.Planes(), []kernel.Axis{kernel.Rows}, axes) {
		if n.Extent[a] == 1 {
			continue
		}
		x = x.plus(n.counter(a), n.Operands[operand].Strides[a])
		for i, pitch := range n.Pitches {
			if pitch.Operand == operand {
				x = x.plus(n.counter(a)+"*"+n.pitch(i), pitch.Along(a))
			}
		}
	}
	return x
}

func (n nest) exprPrinter(place func(operand int) index) *exprPrinter {
	return &exprPrinter{nest: n, uses: n.Uses(), place: place, held: map[int]jen.Code{}, known: map[int]expr{}}
}

func (n nest) stores(s *exprPrinter) []jen.Code {
	var stores []jen.Code
	for i, store := range n.Stores {
		assign := "="
		if store.Add {
			assign = "+="
		}
		stores = append(stores, jen.Add(s.read(i)).Op(assign).Add(n.narrowed(n.Operands[i].Type, s.expr(store.Expr).Code)))
	}
	return append(s.code, stores...)
}

// elementwise takes what it can out of the loop over the lanes, so that the loop checks no bounds.
func (n nest) elementwise() (code []jen.Code) {
	lanes, i := n.Extent[kernel.Lanes], n.counter(kernel.Lanes)
	elements := map[int]func(lane int) jen.Code{}
	for k, operand := range n.Operands {
		name := n.operand(k)
		switch stride := operand.Strides[kernel.Lanes]; {
		case lanes > 1 && stride == 1:
			run := n.at(k).run(name, lanes, n.element(operand.Type))
			if n.Varies(kernel.Lanes) {
				run = n.at(k).from(name).Index(jen.Empty(), jen.Id(n.length(kernel.Lanes)))
			}
			code = append(code, jen.Id(name+"s").Op(":=").Add(run))
			elements[k] = func(lane int) jen.Code { return index{constant: lane}.plus(i, 1).of(name + "s") }
		case lanes > 1 && stride == 0 && operand.Entries == 0:
			code = append(code, jen.Id(name+"0").Op(":=").Add(n.at(k).of(name)))
			elements[k] = func(int) jen.Code { return jen.Id(name + "0") }
		}
	}
	round := func(width int) (code []jen.Code) {
		for lane := range width {
			s := n.exprPrinter(func(operand int) index {
				x := n.at(operand, kernel.Lanes)
				x.constant += lane * n.Operands[operand].Strides[kernel.Lanes]
				return x
			})
			for operand, element := range elements {
				s.held[operand] = element(lane)
			}
			if width > 1 {
				s.suffix = fmt.Sprint("_", lane)
			}
			code = append(code, n.stores(s)...)
		}
		return code
	}
	if _, effort := n.Effort(); effort > maxSharedEffort || lanes < 2*unrolled || n.Varies(kernel.Lanes) {
		return append(code, n.over(kernel.Lanes, round(1))...)
	}
	whole := lanes - lanes%unrolled
	code = append(code, jen.For(stepping(i, jen.Lit(whole), unrolled)...).Block(round(unrolled)...))
	if whole < lanes {
		code = append(code, jen.For(jen.Id(i).Op(":=").Lit(whole), jen.Id(i).Op("<").Lit(lanes), jen.Id(i).Op("++")).Block(round(1)...))
	}
	return code
}

// reduction takes the lanes a few at a time, so that their sums do not wait for each other.
func (n nest) reduction() (code []jen.Code) {
	lanes, i := n.Extent[kernel.Lanes], n.counter(kernel.Lanes)
	width := 1
	if n.termEffort() <= maxSharedEffort {
		blocks := (lanes + maxSums - 1) / maxSums
		width = (lanes + blocks - 1) / blocks
	}
	if length := n.length(kernel.Lanes); n.Varies(kernel.Lanes) {
		width = min(width, unrolled)
		wide := stepping(i, jen.Id(fmt.Sprint(length, "-", width-1)), width)
		if code = append(code, jen.For(wide...).Block(n.sums(width, index{terms: []string{i}})...)); width > 1 {
			rest := stepping(i, jen.Id(length), 1)
			rest[0] = jen.Id(fmt.Sprintf("%s := %s - %[2]s%%%d", i, length, width))
			code = append(code, jen.For(rest...).Block(n.sums(1, index{terms: []string{i}})...))
		}
		return code
	}
	if width == lanes {
		return n.sums(width, index{})
	}
	wide := lanes - (width-lanes%width)%width*(width-1) // the other blocks have a sum less, which is better than one with few
	return slices.Concat(n.blocks(0, wide, width), n.blocks(wide, lanes, width-1))
}

// blocks computes the results of some lanes, so many at a time.
func (n nest) blocks(first, end, width int) []jen.Code {
	switch i := n.counter(kernel.Lanes); end - first {
	case 0:
		return nil
	case width:
		return []jen.Code{jen.Block(n.sums(width, index{constant: first})...)}
	default:
		header := stepping(i, jen.Lit(end), width)
		header[0] = jen.Id(i).Op(":=").Lit(first)
		return []jen.Code{jen.For(header...).Block(n.sums(width, index{terms: []string{i}})...)}
	}
}

// termEffort leaves out gathers, which in Go are plain loads.
func (n nest) termEffort() int {
	effort, _ := n.Effort()
	for i, inTerm := range n.InTerm() {
		if inTerm && n.Exprs[i].Op == graph.Gather {
			effort -= kernel.EffortOf(graph.Gather)
		}
	}
	return effort
}

// sums computes the results of width lanes from first on, which is a constant or the lanes' counter.
func (n nest) sums(width int, first index) []jen.Code {
	at := func(operand, lane int, axes ...kernel.Axis) index {
		x, stride := n.at(operand, axes...), n.Operands[operand].Strides[kernel.Lanes]
		x.constant += (first.constant + lane) * stride
		if len(first.terms) > 0 {
			x = x.plus(n.counter(kernel.Lanes), stride)
		}
		return x
	}
	reduction := n.Exprs[n.Reduction()]
	sums := make([]jen.Code, width)
	for lane := range sums {
		sums[lane] = jen.Id(fmt.Sprint("sum", lane))
	}
	before, each, elements := n.termOperands(width, at)
	for lane, sum := range sums {
		s := n.exprPrinter(func(operand int) index { return at(operand, lane, n.Terms()...) })
		for operand, byLane := range elements {
			s.held[operand] = byLane[lane]
		}
		s.suffix = fmt.Sprint("_", lane)
		folded := n.folded(sum, s.expr(reduction.Args[0]))
		each = append(append(each, s.code...), folded)
	}
	code := append([]jen.Code{n.declared(sums...)}, n.overAll(n.Terms()[1:], append(before, n.over(kernel.Depth, each)...))...)

	s := n.exprPrinter(func(operand int) index {
		if width == 1 {
			return at(operand, 0)
		}
		return at(operand, 0).plus("j", n.Operands[operand].Strides[kernel.Lanes])
	})
	total := expr{jen.Id("sum"), atom}
	if width == 1 {
		total.Code = sums[0]
	}
	if len(reduction.Args) > 1 {
		total = n.apply(graph.Add, []expr{total, s.expr(reduction.Args[1])})
	}
	s.known[n.Reduction()] = total
	if width == 1 {
		return append(code, n.stores(s)...)
	}
	all := jen.Index(jen.Op("...")).Add(n.sumType()).Values(sums...)
	return append(code, jen.For(jen.List(jen.Id("j"), jen.Id("sum")).Op(":=").Range().Add(all)).Block(n.stores(s)...))
}

// declared starts some sums.
func (n nest) declared(sums ...jen.Code) jen.Code {
	declaration := jen.Var().List(sums...).Add(n.sumType())
	if _, neutral := n.Exprs[n.Reduction()].Op.Fold(); neutral != 0 {
		declaration.Op("=").List(slices.Repeat([]jen.Code{n.number(neutral).Code}, len(sums))...)
	}
	return declaration
}

// folded takes a term into a sum.
func (n nest) folded(sum jen.Code, term expr) jen.Code {
	fold, _ := n.Exprs[n.Reduction()].Op.Fold()
	if fold == graph.Max {
		return jen.Add(sum).Op("=").Max(sum, term.Code)
	}
	return jen.Add(sum).Op(operators[fold].token + "=").Add(term.Code)
}

// termOperands prints each operand of the term for each lane. It views them as arrays, whose
// bounds are checked once: before the loop over terms if their number is known, else in each round.
func (n nest) termOperands(width int, at func(operand, lane int, axes ...kernel.Axis) index) (before, each []jen.Code, elements map[int][]jen.Code) {
	elements = map[int][]jen.Code{}
	inTerm := n.InTerm()
	for i, e := range n.Exprs {
		if e.Op != graph.Read || !inTerm[i] || n.Operands[e.Operand].Entries > 0 {
			continue
		}
		name, strides := n.operand(e.Operand), n.Operands[e.Operand].Strides
		scalar := n.element(n.Operands[e.Operand].Type)
		byLane, byTerm := strides[kernel.Lanes], strides[kernel.Depth]
		array, term := name, func(lane int) index { return at(e.Operand, lane, n.Terms()...) }
		if depth := n.Extent[kernel.Depth]; !n.Varies(kernel.Depth) && depth > 1 && min(byLane, byTerm) >= 0 {
			array, term = name+"s", func(lane int) index { return index{constant: lane * byLane}.plus(n.counter(kernel.Depth), byTerm) }
			reach := (width-1)*byLane + (depth-1)*byTerm + 1
			before = append(before, jen.Id(array).Op(":=").Add(at(e.Operand, 0, n.Terms()[1:]...).run(name, reach, scalar)))
		}
		element := func(lane int) jen.Code { return term(lane).of(array) }
		switch {
		case width > 1 && byLane == 1:
			each = append(each, jen.Id(name+"k").Op(":=").Add(term(0).run(array, width, scalar)))
			element = func(lane int) jen.Code { return index{constant: lane}.of(name + "k") }
		case width > 1 && byLane == 0:
			each = append(each, jen.Id(name+"k").Op(":=").Add(element(0)))
			element = func(int) jen.Code { return jen.Id(name + "k") }
		}
		for lane := range width {
			elements[e.Operand] = append(elements[e.Operand], element(lane))
		}
	}
	return before, each, elements
}
