package graph

import (
	"fmt"
	"strings"
)

// String is v as one line of a listing.
func (v *Value) String() string {
	words := []string{fmt.Sprintf("v%d%v = %v", v.ID, v.Shape, v.Op)}
	for _, from := range Sources(v) {
		words = append(words, fmt.Sprint("v", from.ID))
	}
	switch v.Op {
	case Const:
		words = append(words, fmt.Sprint(v.Number))
	case Read:
		words = append(words, v.Name)
	case Gather, Scatter, Overwrite, Carry, Pack:
		words = append(words, fmt.Sprint("along ", v.Along.Axis))
	}
	if v.Type != Real {
		words = append(words, fmt.Sprint("as ", v.Type))
	}
	if len(v.Over) > 0 {
		words = append(words, fmt.Sprint("over ", v.Over))
	}
	for _, m := range v.Maps {
		words = append(words, fmt.Sprint(m.To))
	}
	return strings.Join(words, " ")
}

func (c Coordinate) String() string { return fmt.Sprint(c.Axis, "=", c.Index) }
