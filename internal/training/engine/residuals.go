package engine

import "math"

// factor turns a miss in an output of a row into a residual.
func (l *Local[M, W, X, Y, T]) factor(row, output int) float64 {
	return math.Sqrt(l.weightOf(row)*l.inputWeight(&l.xs[row], output)) / l.setup.Scales[output]
}

// Residuals implements Engine.
func (l *Local[M, W, X, Y, T]) Residuals(r []float64) error {
	model, ok := any(l.model).(forwarder[X, Y])
	if !ok {
		return notGenerated("forward")
	}
	rows := l.setup.Train
	xs, ys := make([]X, min(tileRows, len(rows))), make([]Y, min(tileRows, len(rows)))
	for len(rows) > 0 {
		tile := rows[:min(tileRows, len(rows))]
		rows = rows[len(tile):]
		model.ForwardBatch(ys[:len(tile)], gather(xs, l.xs, tile))
		for i, row := range tile {
			target := Values[T](&l.targets[row])
			for k, y := range Values[T](&ys[i]) {
				r[k] = (float64(y) - float64(target[k])) * l.factor(row, k)
			}
			r = r[len(target):]
		}
	}
	return nil
}

// Jacobian implements Engine.
func (l *Local[M, W, X, Y, T]) Jacobian(j []float64, first int) error {
	rows := l.setup.Train[first:]
	return l.differentiate(j, func(i int) *X { return &l.xs[rows[i]] }, func(i, output int) float64 { return l.factor(rows[i], output) })
}

// Slopes fills j with the derivatives, by the parameters, of each output for rows of inputs.
func (l *Local[M, W, X, Y, T]) Slopes(j, xs []float64) error {
	in, err := narrow[T, X](xs)
	if err != nil {
		return err
	}
	return l.differentiate(j, func(i int) *X { return &in[i] }, func(int, int) float64 { return 1 })
}

func (l *Local[M, W, X, Y, T]) differentiate(j []float64, input func(i int) *X, factor func(i, output int) float64) error {
	model, ok := any(l.model).(differentiator[W, X, Y])
	if !ok {
		return notGenerated("jacobian_w")
	}
	jacobian, y := make([]W, length[T, Y]()), new(Y)
	for i := 0; len(j) > 0; i++ {
		model.JacobianW(jacobian, y, input(i))
		for output := range jacobian {
			slopes, by := M(&jacobian[output]).Trainable(), factor(i, output)
			for column, index := range l.setup.Free {
				j[column] = float64(slopes[index]) * by
			}
			j = j[len(l.setup.Free):]
		}
	}
	return nil
}
