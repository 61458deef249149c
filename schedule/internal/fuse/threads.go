package fuse

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// This file is the policy that splits work for threads. The parts are the same for any number of them,
// and no sum is divided, so that the bits do not depend on who runs what.

// teams are the numbers of threads that a split should suit, and how much each counts.
var teams = []struct{ threads, weight float64 }{{2, 0.7}, {4, 0.25}, {8, 0.05}}

// volumes are the shares of the largest call that are tried. A split along a size is of no use to a short call.
var volumes = [...]float64{1.0 / 2, 1.0 / 6, 1.0 / 24}

// load is some work at each of the volumes.
type load [len(volumes)]float64

// plus adds work that is done at the greatest sizes of a shape.
func (d divider) plus(l load, work float64, over graph.Shape) load {
	for i, scale := range d.scales {
		share := 1.0
		for _, dim := range over {
			share *= float64(max(1, dim.Size.At(shapes.Scaled(scale)))) / float64(dim.Size.Max())
		}
		l[i] += work * share
	}
	return l
}

// divider estimates times as shares of what one thread takes for the whole function.
type divider struct {
	splitter
	scales [len(volumes)]float64 // the share of its bound that each size then has
	whole  load
	lone   map[*nest]division
}

// division is a striping, or none, and the time that a team then takes.
type division struct {
	striping
	time float64
}

// splitForThreads makes tasks of the chains that gain by it.
func (p *scheduler) splitForThreads() {
	if p.Sharing == nil || !p.Sharing.Threads {
		return
	}
	d := divider{splitter: p.newSplitter(), lone: map[*nest]division{}}
	for i, volume := range volumes {
		d.scales[i] = volume
		if p.Sharing.Sizes > 1 {
			d.scales[i] = math.Sqrt(volume)
		}
	}
	for n, in := range p.top.nests() {
		d.whole = d.plus(d.whole, p.workOf(n)*in.rounds(), n.domain(in))
	}
	p.top.steps = d.splitSteps(&p.top, func(steps []step) (striping, bool) {
		if steps[0].loop != nil {
			return striping{}, false
		}
		if best := d.bestChain(steps); best.gain > 0 && best.gain >= d.bestChain(best.fromSecond(steps)).gain {
			return best, true
		}
		lone := d.alone(steps[0].nest)
		return lone.striping, lone.size > 0
	})
}

func (p *scheduler) workOf(n *nest) float64 {
	_, cost := p.loopOrder(n, n.vectorization, p.addresses(n))
	return cost * float64(n.byID().Len())
}

// alone is the best division of a nest that goes with no other.
func (d divider) alone(n *nest) division {
	return remember(&d.lone, n, func() division {
		best := division{time: d.shareOf(d.plus(load{}, d.workOf(n), n.domain(nil)))}
		for _, along := range n.over {
			for _, option := range d.divisions(chainFrom([]step{{nest: n}}, along)) {
				if option.time < best.time {
					best = option
				}
			}
		}
		return best
	})
}

// bestChain is the one that begins with the first of some steps, and gains most over dividing each member alone.
func (d divider) bestChain(steps []step) (best striping) {
	if len(steps) < 2 || steps[0].loop != nil {
		return best
	}
	for _, along := range steps[0].over {
		c := chainFrom(steps, along)
		if len(c.members) < 2 {
			continue
		}
		var separate []float64
		var time, before float64
		for i, price := range d.prices(c, along.Size.Max()) {
			n := c.members[i].nest
			traffic := d.plus(load{}, max(0, price-before-d.workOf(n)), n.domain(nil))
			time, before = time+d.alone(n).time+d.shareOf(traffic)/teams[0].threads, price
			separate = append(separate, time)
		}
		for _, option := range d.divisions(c) {
			option.gain = separate[len(option.members)-1] - option.time
			if len(option.members) > 1 && option.gain > best.gain {
				best = option.striping
			}
		}
	}
	return best
}

// divisions lists the ways to divide a chain up to any of its members that are faster than one thread.
func (d divider) divisions(c chain) (options []division) {
	c = c.while(member.writesApart)
	serial := d.loads(c, c.extent.Max())
	for _, size := range partSizes(c.extent) {
		for i, work := range d.loads(c, size) {
			if time := d.shareOf(d.divided(work, c.extent, size)); time < d.shareOf(serial[i]) {
				options = append(options, division{striping{chain: c.upTo(i), size: size, shared: true}, time})
			}
		}
	}
	return options
}

// loads is prices at each of the volumes.
func (d divider) loads(c chain, size int) (loads []load) {
	var work load
	var before float64
	for i, price := range d.prices(c, size) {
		work, before = d.plus(work, price-before, c.members[i].domain(nil)), price
		loads = append(loads, work)
	}
	return loads
}

// writesApart reports whether no two places along l's axis write the same element.
func (l member) writesApart() bool {
	return !slices.ContainsFunc(l.writes, func(w write) bool {
		return !slices.ContainsFunc(w.at, func(c graph.Coordinate) bool { return c.Stride(l.axis) != 0 && c.IsInjective(l.over) })
	})
}

// partSizes are those of strips, and the even parts of a length that is known.
func partSizes(extent shapes.Extent) []int {
	sizes := slices.Clone(stripSizes)
	for _, parts := range []int{2, 4, 8, 16} {
		if !extent.Varies() && extent.Int()%parts == 0 {
			sizes = append(sizes, extent.Int()/parts)
		}
	}
	slices.Sort(sizes)
	return slices.DeleteFunc(slices.Compact(sizes), func(size int) bool { return 2*size > extent.Max() })
}

// divided is how long a team takes for work along an extent, in rounds of a size.
func (d divider) divided(work load, extent shapes.Extent, size int) (time load) {
	const lag = 0.2 // the share of a round by which the last thread is late, as threads never go at one pace
	for i, scale := range d.scales {
		parts := float64(max(1, extent.At(shapes.Scaled(scale)))) / float64(size)
		if parts <= 1 { // the caller does it alone
			time[i] = work[i] + d.Sharing.Round
			continue
		}
		for _, team := range teams {
			turns := max(parts/team.threads, math.Ceil(math.Floor(parts)/team.threads), math.Mod(parts, 1))
			time[i] += team.weight * (min(parts, turns+lag)*work[i]/parts + math.Ceil(turns)*d.Sharing.Round + d.Sharing.Stage)
		}
	}
	return time
}

func (d divider) shareOf(l load) (share float64) {
	for i := range l {
		share += l[i] / d.whole[i] / float64(len(l))
	}
	return share
}
