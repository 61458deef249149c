package verbatim

// nnGroup is room for the rows of a batch that go together.
type nnGroup struct {
	own   nnOwn
	rows  [nnGroupRows]nnGroupRow
	calls [nnGroupRows]nnCall
	sizes [nnGroupRows]Sizes
}

type nnGroupRow struct {
	scratch nnScratch
	room    nnPredictRoom
}

var nnGroups nnPool[nnGroup]

// nnRunInGroups predicts for rows that have been checked. Short ones take each round in turn, so that all
// but the first find its weights in the cache. Each gets the bits that it would get alone.
func nnRunInGroups(ys []Output, xs []Input) {
	g := nnGroups.get()
	defer nnGroups.put(g)
	for len(xs) > 0 {
		count := g.gather(ys, xs)
		g.run(count)
		clear(g.calls[:count]) // they may point to the caller's slices
		for i := range count {
			g.rows[i].room.unstage(&ys[i], g.sizes[i])
		}
		ys, xs = ys[count:], xs[count:]
	}
}

// gather takes in the first of some rows, and as many more as gain by it.
func (g *nnGroup) gather(ys []Output, xs []Input) (count int) {
	for room := int64(nnGroupVolume); count < min(len(xs), nnGroupRows); count++ {
		sizes, _ := nnCheckInput(&xs[count])
		if room -= nnVolume(sizes); room < 0 && count > 0 {
			break
		}
		g.calls[count], g.sizes[count] = nnStageRow(&g.rows[count].room, &ys[count], &xs[count], sizes), sizes
	}
	return count
}

func (g *nnGroup) run(count int) {
	for task := range g.calls[0].rounds {
		for round, more := 0, true; more; round++ {
			more = false
			for i := range count {
				if call := &g.calls[i]; round < call.rounds[task] {
					call.run(&g.rows[i].scratch, &g.own, task, round)
					more = true
				}
			}
		}
	}
}
