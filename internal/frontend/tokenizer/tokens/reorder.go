package tokens

import (
	"slices"
)

// Reorder sorts each run of combining marks by class, as Unicode's normal forms do. The offsets stay in order.
type Reorder struct{ Classes Runes }

func (o *Reorder) apply(st *stage, out, in []char, last bool) ([]char, int) {
	const firstMark, runeBits, classShift = 0x300, 21, 56
	for !last && len(in) > 0 && o.Classes.of(in[len(in)-1].r) != 0 {
		in = in[:len(in)-1]
	}
	for i := 0; i < len(in); i++ {
		if in[i].r < firstMark {
			continue
		}
		keys := st.numbers[:0]
		for _, c := range in[i:] {
			class := o.Classes.of(c.r)
			if class == 0 {
				break
			}
			keys = append(keys, uint64(class)<<classShift|uint64(len(keys))<<runeBits|uint64(c.r))
		}
		slices.Sort(keys)
		for _, key := range keys {
			in[i].r = rune(key & (1<<runeBits - 1))
			i++
		}
		st.numbers = keys
	}
	return append(out, in...), len(in)
}
