package shapes

// Arithmetic works on whole numbers of some other kind, such as the tensors of a model.
type Arithmetic[T any] struct {
	Constant         func(int) T
	Size             func(Size) T
	Plus, Times, Div func(a, b T) T // Div meets no negative number
}

// Evaluate works e out.
func (a Arithmetic[T]) Evaluate(e Extent) T {
	if !e.Varies() {
		return a.Constant(e.constant)
	}
	var addends []T
	for _, t := range e.terms() {
		addends = append(addends, a.term(t))
	}
	if e.constant != 0 {
		addends = append(addends, a.Constant(e.constant))
	}
	return fold(addends, a.Plus)
}

func (a Arithmetic[T]) term(t term) T {
	var factors []T
	coefficient := t.coefficient
	for _, f := range t.factors {
		switch {
		case f.divisor > 0:
			factors = append(factors, a.Div(a.Evaluate(f.dividend), a.Constant(f.divisor)))
		case coefficient%f.size.Multiple == 0:
			factors, coefficient = append(factors, a.Size(f.size)), coefficient/f.size.Multiple
		default:
			factors = append(factors, a.Div(a.Size(f.size), a.Constant(f.size.Multiple)))
		}
	}
	if coefficient != 1 {
		factors = append(factors, a.Constant(coefficient))
	}
	return fold(factors, a.Times)
}

func fold[T any](items []T, join func(a, b T) T) T {
	total := items[0]
	for _, item := range items[1:] {
		total = join(total, item)
	}
	return total
}
