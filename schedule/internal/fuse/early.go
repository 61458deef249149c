package fuse

import "slices"

// writeEarly moves each nest that writes only results to just after the last step that it depends on. What it
// reads is then still in the cache, and its stores drain while the next nests wait for their arithmetic.
func (p *scheduler) writeEarly() { p.top.writeEarly() }

func (b *block) writeEarly() {
	// Steps that stay have even ranks. One that moves has the odd rank after that of the step that it follows.
	ranks, lastWrite, lastUse := map[step]int{}, map[*buffer]int{}, map[*buffer]int{}
	for i, s := range b.steps {
		rank := 2 * (i + 1)
		if s.loop != nil {
			s.loop.writeEarly()
		} else if !slices.ContainsFunc(s.writes, func(w write) bool { return w.isScratch() }) {
			rank = 0
			for _, r := range s.sources() {
				rank = max(rank, lastWrite[r.buffer])
			}
			for _, w := range s.writes {
				rank = max(rank, lastUse[w.buffer])
			}
			rank |= 1
		}
		ranks[s] = rank
		for n := range (&block{steps: []step{s}}).nests() {
			for _, w := range n.writes {
				lastWrite[w.buffer] = max(lastWrite[w.buffer], rank)
			}
			for _, a := range n.accesses() {
				lastUse[a.buffer] = max(lastUse[a.buffer], rank)
			}
		}
	}
	slices.SortStableFunc(b.steps, func(s, t step) int { return ranks[s] - ranks[t] })
}
