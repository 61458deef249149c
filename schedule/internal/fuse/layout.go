package fuse

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

const (
	// maxSweeps bounds how often every layout is reconsidered.
	maxSweeps = 3
	// maxFollowers is how many layouts may change along with one, to suit it.
	maxFollowers = 12
	// A layout whose users take less than this share of the time is not reconsidered.
	negligible = 0.002
)

// user is a nest, with its cost under the layouts as they are.
type user struct {
	*pricer
	cost float64
}

// chooser picks the contiguous axis of every buffer. Each nest in turn first gets what it likes
// best; then any change that lowers the whole cost is taken.
type chooser struct {
	*scheduler
	users map[*layout][]*user
}

func (p *scheduler) chooseLayouts() {
	c := chooser{p, map[*layout][]*user{}}
	var layouts []*layout
	var users []*user
	for n, in := range p.top.nests() {
		u := &user{pricer: p.pricer(n, in)}
		for _, a := range u.operands {
			if all := c.users[a.layout]; a.state != imposed && len(a.shape) > 1 && !slices.Contains(all[max(0, len(all)-1):], u) {
				c.users[a.layout] = append(all, u)
				if all == nil {
					layouts = append(layouts, a.layout)
				}
			}
		}
		if users = append(users, u); len(n.reads) > 0 { // a fill suits any layout
			c.claim(u)
		}
	}
	if len(layouts) == 0 {
		return
	}
	var total float64
	for _, u := range users {
		u.cost = u.cheapest().price
		total += u.cost
	}
	layouts = slices.DeleteFunc(layouts, func(l *layout) bool {
		var atStake float64
		for _, u := range c.users[l] {
			atStake += u.cost - callCost*u.in.rounds()
		}
		return atStake < negligible*total
	})
	for sweep, improved := 0, true; improved && sweep < maxSweeps; sweep++ {
		improved = false
		for _, l := range layouts {
			for _, d := range l.shape {
				improved = d.Axis != l.inner && !p.staysOffLanes(d.Axis) && c.try(l, d.Axis) || improved
			}
		}
	}
}

// wish is the axis of a's buffer that must be contiguous for a to be so along an axis of its nest.
func wish(a access, along graph.Axis) (inner graph.Axis, ok bool) {
	i := slices.IndexFunc(a.at, func(c graph.Coordinate) bool { return c.Stride(along) == 1 && a.shape.Has(c.Axis) })
	if i < 0 || a.at.Uses(along) > 1 {
		return noAxis, false
	}
	return a.at[i].Axis, true
}

// suit changes the layouts that isFree accepts to what is best for u, and lists them with their former axes.
func (c chooser) suit(u *user, isFree func(*layout) bool) (former map[*layout]graph.Axis) {
	apply := func(o vectorization) map[*layout]graph.Axis {
		former := map[*layout]graph.Axis{}
		for i, a := range u.operands {
			_, done := former[a.layout]
			if inner, ok := wish(a, o.axisOf(u.nest, i)); ok && !done && a.state != imposed && isFree(a.layout) {
				former[a.layout] = a.inner
				a.setInner(inner)
			}
		}
		return former
	}
	best, least := vectorization{lanes: noAxis}, math.Inf(1)
	for _, o := range u.choices {
		former := apply(o)
		if price := u.price(o, least); price < least {
			best, least = o, price
		}
		restore(former)
	}
	return apply(best)
}

func restore(former map[*layout]graph.Axis) {
	for l, inner := range former {
		l.setInner(inner)
	}
}

// claim chooses the open layouts that u cares about.
func (c chooser) claim(u *user) {
	if slices.ContainsFunc(u.operands, func(a access) bool { return a.state == open && len(a.shape) > 1 }) {
		for l := range c.suit(u, func(l *layout) bool { return l.state == open }) {
			l.state = chosen
		}
	}
}

// try makes an axis of l contiguous, and lets the neighbours that this hurts follow, one after the other.
// It keeps as many of those changes as give the lowest cost, if that is lower than before.
func (c chooser) try(l *layout, inner graph.Axis) bool {
	type change struct {
		*layout
		former graph.Axis
	}
	changes, costs := []change{{l, l.inner}}, map[*user]float64{}
	l.setInner(inner)
	var touched, hurt []*user
	kept, gain := 0, 0.0
	for done := 0; done < len(changes) && done < maxFollowers; {
		for ; done < len(changes); done++ {
			for _, u := range c.users[changes[done].layout] {
				if _, seen := costs[u]; !seen {
					touched = append(touched, u)
				}
				costs[u] = u.cheapest().price
				if costs[u] > 1.1*u.cost {
					hurt = append(hurt, u)
				}
			}
		}
		var before, after float64
		for _, u := range touched {
			before, after = before+u.cost, after+costs[u]
		}
		if before-after > max(gain, 0.01*before) {
			kept, gain = len(changes), before-after
		}
		for ; len(hurt) > 0 && done == len(changes); hurt = hurt[1:] {
			former := c.suit(hurt[0], func(l *layout) bool {
				return !slices.ContainsFunc(changes, func(ch change) bool { return ch.layout == l })
			})
			for _, a := range hurt[0].operands {
				if was, ok := former[a.layout]; ok && was != a.inner {
					changes = append(changes, change{a.layout, was})
					delete(former, a.layout)
				}
			}
		}
	}
	for _, ch := range changes[kept:] {
		ch.setInner(ch.former)
	}
	for _, ch := range changes[:kept] {
		for _, u := range c.users[ch.layout] {
			u.cost = u.cheapest().price
		}
	}
	return kept > 0
}
