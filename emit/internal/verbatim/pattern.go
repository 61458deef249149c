package verbatim

// nnPlaces spells out a pattern that is stored row by row.
func nnPlaces(starts, columns []int32) (rows, cols []int32) {
	rows = make([]int32, 0, len(columns))
	for i, end := range starts[1:] {
		for len(rows) < int(end) {
			rows = append(rows, int32(i))
		}
	}
	return rows, append([]int32(nil), columns...)
}
