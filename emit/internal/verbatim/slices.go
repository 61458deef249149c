package verbatim

import (
	"fmt"
	"math"
)

// nnSize is a length that each call gives.
type nnSize struct {
	name               string
	min, max, multiple int
}

// nnShape says that an input has so many values, times each of some sizes.
type nnShape struct {
	name   string
	values int
	sizes  []int // indices into nnSizes
}

// count takes each size that is not known as 1, and also returns those.
func (s nnShape) count(sizes []int) (count int64, unknown, times int) {
	count = int64(s.values)
	for _, i := range s.sizes {
		if sizes[i] != 0 {
			count *= int64(sizes[i])
		} else if times++; times == 1 {
			unknown = i
		} else if i != unknown {
			unknown = -1
		}
	}
	return count, unknown, times
}

// nnSettle reads each size that is 0 off the length of an input, and checks all sizes and lengths.
func nnSettle(sizes, lengths []int) error {
	for i, n := range sizes {
		if s := nnSizes[i]; n != 0 && !s.allows(n) {
			return fmt.Errorf("%s is %d; it must be %s", s.name, n, s.choices())
		}
	}
	for settled := true; settled; {
		settled = false
		for k, input := range nnShapes {
			count, i, times := input.count(sizes)
			if times == 0 || i < 0 {
				continue
			}
			if int64(lengths[k])%count != 0 {
				return fmt.Errorf("%s has %d values, which is no multiple of %d", input.name, lengths[k], count)
			}
			sizes[i], settled = lengths[k]/int(count), true
			if times > 1 {
				sizes[i] = int(math.Round(math.Pow(float64(sizes[i]), 1/float64(times))))
			}
			if s := nnSizes[i]; !s.allows(sizes[i]) {
				return fmt.Errorf("%s has %d values, so %s is %d; it must be %s", input.name, lengths[k], s.name, sizes[i], s.choices())
			}
		}
	}
	for i, n := range sizes {
		if n == 0 {
			return fmt.Errorf("%s is 0, and no input's length settles it; set it in Sizes", nnSizes[i].name)
		}
	}
	for k, input := range nnShapes {
		if count, _, _ := input.count(sizes); int64(lengths[k]) != count {
			return nnLengthError(input.name, lengths[k], int(count), sizes)
		}
	}
	return nil
}

func (s nnSize) allows(n int) bool { return s.min <= n && n <= s.max && n%s.multiple == 0 }

func (s nnSize) choices() string {
	if s.multiple > 1 {
		return fmt.Sprintf("a multiple of %d from %d to %d", s.multiple, s.min, s.max)
	}
	return fmt.Sprintf("from %d to %d", s.min, s.max)
}

func nnLengthError(name string, length, want int, sizes []int) error {
	where, word := "", "where"
	for i, n := range sizes {
		where, word = fmt.Sprintf("%s %s %s is %d", where, word, nnSizes[i].name, n), "and"
	}
	return fmt.Errorf("%s has %d values, and must have %d%s", name, length, want, where)
}

// nnCheckIDs fails unless each of some ids rounds to a number from least to just below end.
func nnCheckIDs[E int32 | uint8 | nnScalar](name string, ids []E, least, end int) error {
	for i, id := range ids {
		if n := int(id); E(n) == id && least <= n && n < end {
			continue // without the rounding, which is slow
		}
		if whole := math.RoundToEven(float64(id)); !(float64(least) <= whole && whole < float64(end)) {
			return fmt.Errorf("%s[%d] is %v, and its table has only the ids from %d to %d", name, i, id, least, end-1)
		}
	}
	return nil
}

// nnCheckExact fails on a number that float32 would round.
func nnCheckExact(name string, values []int32) error {
	for i, v := range values {
		if v < -1<<24 || v > 1<<24 {
			return fmt.Errorf("%s[%d] is %d, and float32 holds whole numbers only up to ±16777216; generate the package in float64", name, i, v)
		}
	}
	return nil
}

// nnAxis has rows that lie end to end in a slice, and stride apart in the room for it.
type nnAxis struct{ length, stride int }

// nnAnyOverlap reports whether one of some slices shares memory with one of some others.
func nnAnyOverlap(some, others [][]nnScalar) bool {
	for _, a := range some {
		for _, b := range others {
			if nnOverlap(nnFirst(a), len(a), nnFirst(b), len(b)) {
				return true
			}
		}
	}
	return false
}

// nnResize gives a destination a length, and returns it.
func nnResize(values *[]nnScalar, n int) []nnScalar {
	if cap(*values) < n {
		*values = make([]nnScalar, n)
	}
	*values = (*values)[:n]
	return *values
}

// nnStage copies a slice to its room, and returns that.
func nnStage[E int32 | uint8 | nnScalar](room []nnScalar, values []E, axes ...nnAxis) []nnScalar {
	rows := nnAxis{length: 1}
	if len(axes) > 0 {
		rows = axes[0]
	}
	floats, isFloat := any(values).([]nnScalar)
	for i, n := 0, len(values)/rows.length; i < rows.length; i++ {
		switch room := room[i*rows.stride:]; {
		case len(axes) > 1:
			nnStage(room, values[i*n:][:n], axes[1:]...)
		case isFloat:
			copy(room, floats[i*n:][:n])
		default:
			nnConvert(room[:n], values[i*n:][:n])
		}
	}
	return room
}

func nnConvert[E int32 | uint8 | nnScalar](to []nnScalar, from []E) {
	for ; len(from) >= 4 && len(to) >= 4; to, from = to[4:], from[4:] {
		to[0], to[1], to[2], to[3] = nnScalar(from[0]), nnScalar(from[1]), nnScalar(from[2]), nnScalar(from[3])
	}
	for i, v := range from {
		to[i] = nnScalar(v)
	}
}

// nnUnstage copies back.
func nnUnstage(values, room []nnScalar, axes ...nnAxis) {
	if len(axes) == 0 {
		copy(values, room)
		return
	}
	for i, n := 0, len(values)/axes[0].length; i < axes[0].length; i++ {
		nnUnstage(values[i*n:][:n], room[i*axes[0].stride:], axes[1:]...)
	}
}
