package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

const (
	// maxReads leaves a kernel's other operands for its results.
	maxReads = kernel.MaxOperands - 2
	// maxExprs keeps kernels short, and the time to print them in proportion.
	maxExprs = 64
	// maxRepeated is the most work that is done again in each of a few places, rather than stored.
	maxRepeated, maxSites = 8, 4
)

// site is a place in some nest at which values are worked out.
type site struct {
	scope  *graph.Loop
	points int  // how often it is reached
	places bool // all that it does with the value is to write it
	adds   bool // that write adds to what is there
}

// storage decides which values get a buffer. Any other is worked out where it is used.
type storage struct {
	scopes  map[*graph.Value]*graph.Loop
	stored  map[*graph.Value]bool
	sites   map[*graph.Value][]*site
	compact bool
}

func (s *storage) use(v *graph.Value, at *site) {
	if sites := s.sites[v]; !slices.Contains(sites, at) && (len(sites) <= maxSites || v.Op == graph.View) {
		s.sites[v] = append(sites, at)
	}
}

// nowhere is a site at which nothing can be worked out.
var nowhere = &site{scope: &graph.Loop{}}

// decide goes from the results, whose sites it has been given, back to the leaves.
func (s *storage) decide(order []*graph.Value, parents map[*graph.Loop]*graph.Loop) {
	for _, v := range order {
		if v.Op == graph.Carry {
			s.use(v.Args[0], &site{scope: parents[s.scopes[v]], points: v.Shape.Len() / v.Along.Size.Max()})
			s.use(v.Next, &site{scope: s.scopes[v], points: v.Shape.Len()})
		}
	}
	light := lightValues(order)
	for _, v := range slices.Backward(order) {
		s.stored[v] = !s.isInline(v, light[v])
		own := &site{scope: s.scopes[v], points: v.Shape.Len()}
		switch {
		case v.Op == graph.Carry:
		case v.Op == graph.View:
			s.passThrough(v)
		case v.Op == graph.Narrow || v.Op == graph.Pack:
			places := v.Args[0].Op == graph.Place && v.Args[0].Disjoint() // bytes cannot be added to
			s.use(v.Args[0], &site{scope: own.scope, points: v.Args[0].Shape.Len(), places: places})
		case isUpdate(v):
			base, additions, _ := updateOf(v)
			s.use(base, &site{scope: own.scope, points: own.points, places: true, adds: s.isAdded(v)})
			s.use(additions, &site{scope: own.scope, points: own.points, places: true, adds: true})
		case v.Op == graph.Place:
			adds := s.isAdded(v) || !v.Disjoint()
			for _, p := range v.Parts() {
				s.use(p.Value, &site{scope: own.scope, points: v.Shape.Without(v.Over).Union(p.Over).Len(), places: true, adds: adds})
			}
		case v.Op == graph.Gather && !isElementwise(v) || s.compact && kernel.IsCostly(v.Op):
			for _, arg := range v.Args {
				s.use(arg, nowhere)
			}
		case scatters(v):
			if v.Op == graph.Overwrite {
				s.use(v.Args[0], &site{scope: own.scope, points: own.points, places: true})
			}
			values, ids := scattered(v)
			own.points = v.Shape.Without(graph.Shape{v.Along}).Union(v.Over).Len()
			s.use(values, own)
			s.use(ids, nowhere)
		default:
			sites := s.sites[v]
			if s.stored[v] {
				own.points, sites = v.Shape.Union(v.Over).Len(), []*site{own}
			}
			args := v.Args
			if v.Op == graph.Gather {
				s.use(args[0], nowhere)
				args = args[1:]
			}
			for _, arg := range args {
				for _, at := range sites {
					at.places = false
					s.use(arg, at)
				}
			}
		}
	}
	for s.bound(order) { // a value that is stored for one expression is another read in those before it
	}
}

// isAdded reports whether v writes its parts straight to a place where they are added.
func (s *storage) isAdded(v *graph.Value) bool { return !s.stored[v] && s.sites[v][0].adds }

// passThrough gives the source of a view a site for each of the view's own, as it is met at other points there.
func (s *storage) passThrough(view *graph.Value) {
	for _, at := range s.sites[view] {
		s.use(view.Args[0], &site{scope: at.scope, points: at.points})
	}
}

func (s *storage) isInline(v *graph.Value, isLight bool) bool {
	sites := s.sites[v]
	fits := !slices.ContainsFunc(sites, func(at *site) bool { return at.scope != s.scopes[v] || at.points > v.Shape.Len() })
	switch {
	case v.Op == graph.Const || v.Op == graph.View:
		return true
	case v.Op == graph.Place || scatters(v) || isUpdate(v): // its parts can go straight to where it goes
		return fits && len(sites) == 1 && sites[0].places && (v.Number == 0 && v.Op != graph.Overwrite || !sites[0].adds)
	case !isElementwise(v) || s.compact && kernel.IsCostly(v.Op):
		return false
	case sharesIDs(v): // it may meet one whose rows go the other way
		return false
	default:
		return fits && (len(sites) == 1 || isLight && len(sites) <= maxSites)
	}
}

// lightValues finds those that are little work, and much larger than what they are made from, as outer products are.
func lightValues(order []*graph.Value) map[*graph.Value]bool {
	type origin struct{ work, size int }
	light, origins := map[*graph.Value]bool{}, map[*graph.Value]origin{}
	for _, v := range order {
		o := origin{work: kernel.EffortOf(v.Op)}
		for _, arg := range v.Args {
			o = origin{o.work + origins[arg].work, max(o.size, origins[arg].size)}
		}
		light[v] = v.Op.Class() == graph.Elementwise && o.work <= maxRepeated && 2*o.size <= v.Shape.Len()
		if !light[v] {
			o = origin{size: v.Shape.Len()}
		}
		origins[v] = o
	}
	return light
}

// bound stores values of each expression that is too long or reads too many arrays. It reports whether there was one.
func (s *storage) bound(order []*graph.Value) (stores bool) {
	type part struct {
		value *graph.Value
		view  int // sums the views on the way to it
	}
	type expression struct{ parts, leaves []part } // each once, however many uses it has
	inline := map[*graph.Value]expression{}
	of := func(v *graph.Value) expression {
		if s.stored[v] {
			return expression{[]part{{value: v}}, []part{{value: v}}}
		}
		return inline[v]
	}
	join := func(v *graph.Value) expression {
		e := expression{parts: []part{{value: v}}}
		for i, arg := range v.Args {
			union := func(all, more []part) []part {
				for _, p := range more {
					if v.Op == graph.View || v.Op == graph.Gather && i == 0 {
						p.view = 31*p.view + v.ID + 1
					}
					if !slices.Contains(all, p) {
						all = append(all, p)
					}
				}
				return all
			}
			e = expression{union(e.parts, of(arg).parts), union(e.leaves, of(arg).leaves)}
		}
		return e
	}
	for _, v := range order {
		if !isElementwise(v) && v.Op != graph.View || isUpdate(v) {
			continue
		}
		e := join(v)
		for ; v.Op != graph.View && (len(e.leaves) > maxReads || len(e.parts) > maxExprs); e = join(v) {
			largest := slices.MaxFunc(v.Args, func(a, b *graph.Value) int { return len(of(a).parts) - len(of(b).parts) })
			if stores = true; largest.Op == graph.View {
				s.stored[largest.Args[0]] = true
				inline[largest] = join(largest)
			} else {
				s.stored[largest] = true
			}
		}
		inline[v] = e
	}
	return stores
}
