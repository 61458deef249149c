package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// forest is an ensemble of decision trees as tables. All trees are walked at once, a level at a time.
type forest struct {
	*node
	forks   []fork
	roots   []int
	targets int
	votes   []vote
}

// fork compares a feature with a threshold. A leaf is a fork that leads to itself.
type fork struct {
	feature   int
	threshold float64
	next      [4]int // if the feature is less, equal, greater or NaN
}

// vote is what a leaf adds to one target.
type vote struct {
	leaf, target int
	weight       float64
}

// comparisons are in the order in which TreeEnsemble numbers them.
var comparisons = []string{"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER"}

// holds tells for each comparison whether it is true of a feature that is less, equal, greater or NaN.
var holds = [][4]bool{{true, true}, {true}, {1: true, 2: true}, {2: true}, {1: true}, {0: true, 2: true, 3: true}}

const branchEqual, branchMember = 4, 6

func newFork(feature int, threshold float64, comparison int, missingIsTrue bool, then, otherwise int) fork {
	f := fork{feature, threshold, [4]int{otherwise, otherwise, otherwise, otherwise}}
	for outcome, isTrue := range holds[index(comparison, len(holds))] {
		if isTrue || outcome == 3 && missingIsTrue {
			f.next[outcome] = then
		}
	}
	return f
}

func leafAt(place int) fork { return fork{next: [4]int{place, place, place, place}} }

// column is an attribute with count numbers. It is zeros if the node lacks it.
func (n *node) column(name string, count int) []float64 {
	t := n.setting(name + "_as_tensor")
	if !t.Exists() {
		t = n.setting(name)
	}
	if !t.Exists() || t.IsEmpty() {
		return make([]float64, count)
	}
	return n.known(t.Shaped(count))
}

// listedForest reads trees whose leaves are listed among their forks. prefix begins the attributes of the votes.
func (n *node) listedForest(prefix string, targets int) *forest {
	f, modes := &forest{node: n, targets: targets}, n.words("nodes_modes")
	column := func(name string) []float64 { return n.column("nodes_"+name, len(modes)) }
	trees, ids, places := column("treeids"), column("nodeids"), map[[2]float64]int{}
	for i := range modes {
		places[[2]float64{trees[i], ids[i]}] = i + 1
		if i == 0 || trees[i] != trees[i-1] {
			f.roots = append(f.roots, i)
		}
	}
	place := func(tree, id float64) int {
		if places[[2]float64{tree, id}] == 0 {
			refuse("its tree %v has no node %v", tree, id)
		}
		return places[[2]float64{tree, id}] - 1
	}
	features, thresholds, missing := column("featureids"), column("values"), column("missing_value_tracks_true")
	then, otherwise := column("truenodeids"), column("falsenodeids")
	for i, mode := range modes {
		switch comparison := slices.Index(comparisons, mode); {
		case mode == "LEAF":
			f.forks = append(f.forks, leafAt(i))
		case comparison < 0:
			refuse("its mode %q is none that ONNX defines", mode)
		default:
			f.forks = append(f.forks, newFork(whole(features[i]), thresholds[i], comparison, missing[i] != 0, place(trees[i], then[i]), place(trees[i], otherwise[i])))
		}
	}
	count := n.required(prefix + "ids").Len()
	trees, ids = n.column(prefix+"treeids", count), n.column(prefix+"nodeids", count)
	weights := n.column(prefix+"weights", count)
	for i, target := range n.column(prefix+"ids", count) {
		f.votes = append(f.votes, vote{place(trees[i], ids[i]), index(whole(target), targets), weights[i]})
	}
	return f
}

func (n *node) treeRegressor() tensor {
	f := n.listedForest("target_", n.positive("n_targets", 1))
	y := f.predict(slices.Index(aggregates, n.choice("aggregate_function", "SUM", "AVERAGE", "MIN", "MAX")))
	return n.transformed(draft.Call("+", y, f.base()))
}

func (n *node) treeClassifier() []*value {
	f := n.listedForest("class_", len(n.classLabels()))
	if f.targets != 2 || slices.ContainsFunc(f.votes, func(v vote) bool { return v.target != f.votes[0].target }) {
		return n.classScores(n.transformed(draft.Call("+", f.predict(sumOfTrees), f.base())))
	}
	// Two classes have one score, that of the second. It is a probability if no vote is negative.
	f.targets = 1
	for i := range f.votes {
		f.votes[i].target = 0
	}
	score := draft.Call("+", f.predict(sumOfTrees), f.base())
	if !slices.ContainsFunc(f.votes, func(v vote) bool { return v.weight < 0 }) && n.choice("post_transform", "NONE", "LOGISTIC") == "NONE" {
		return n.classScores(draft.Concat(1, draft.Compute("1 - p", score), score))
	}
	return n.classScores(n.transformed(draft.Concat(1, draft.Call("neg", score), score)))
}

func (f *forest) base() tensor {
	f.draft.Reserve(f.targets)
	return draft.Vector(f.draft, f.column("base_values", f.targets)).Named("base")
}

func (n *node) treeEnsemble() tensor {
	count, leaves := n.required("nodes_modes").Len(), n.required("leaf_weights").Len()
	f := &forest{node: n, forks: make([]fork, count), targets: n.positive("n_targets", 1)}
	for _, root := range n.integers(n.required("tree_roots")) {
		f.roots = append(f.roots, index(root, count))
	}
	targets := n.column("leaf_targetids", leaves)
	for i, weight := range n.column("leaf_weights", leaves) {
		f.forks, f.votes = append(f.forks, leafAt(count+i)), append(f.votes, vote{count + i, index(whole(targets[i]), f.targets), weight})
	}
	column := func(name string) []float64 { return n.column("nodes_"+name, count) }
	branch := func(side string) (places []int) {
		isLeaf := column(side + "leafs")
		for i, id := range column(side + "nodeids") {
			if isLeaf[i] != 0 {
				places = append(places, count+index(whole(id), leaves))
			} else {
				places = append(places, index(whole(id), count))
			}
		}
		return places
	}
	var members []float64 // the sets, each ended by NaN
	if given := n.setting("membership_values"); given.Exists() {
		members = n.known(given)
	}
	features, thresholds, missing, then, otherwise := column("featureids"), column("splits"), column("missing_value_tracks_true"), branch("true"), branch("false")
	for i, mode := range column("modes") {
		if mode != branchMember {
			f.forks[i] = newFork(whole(features[i]), thresholds[i], whole(mode), missing[i] != 0, then[i], otherwise[i])
			continue
		}
		// A set is a chain of forks, one for each member.
		f.forks[i] = leafAt(otherwise[i])
		for ; len(members) > 0 && !math.IsNaN(members[0]); members = members[1:] {
			f.forks = append(f.forks, f.forks[i])
			f.forks[i] = newFork(whole(features[i]), members[0], branchEqual, missing[i] != 0, then[i], len(f.forks)-1)
		}
		members = members[min(1, len(members)):]
	}
	by := n.integer("post_transform", 0)
	if by < 0 || by >= len(postTransforms) {
		refuse("its post_transform is %d, and nngen knows only none, softmax and logistic", by)
	}
	return transformed(f.predict(n.integer("aggregate_function", sumOfTrees)), postTransforms[by])
}

// aggregates are in the order in which TreeEnsemble numbers them.
var aggregates = []string{"AVERAGE", "SUM", "MIN", "MAX"}

const sumOfTrees = 1

// maxExact is the last of the whole numbers that float32 holds without gaps.
const maxExact = 1 << 24

// maxLevels is far deeper than a tree is ever grown.
const maxLevels = 1000

// predict joins the votes of the leaves that each row of the input reaches.
func (f *forest) predict(aggregate int) tensor {
	x, count := f.features(0), len(f.forks)
	if count == 0 || 4*count > maxExact {
		refuse("it has %d nodes, and nngen imports from 1 to %d", count, maxExact/4)
	}
	table := func(role string, shape []int, at func(int) float64) tensor {
		return f.draft.Table(shape, at).Named(role)
	}
	for _, fork := range f.forks {
		if fork.feature < 0 || fork.feature >= x.Dim(1) {
			refuse("it reads feature %d of %d", fork.feature, x.Dim(1))
		}
	}
	features := table("feature", []int{count}, func(i int) float64 { return float64(f.forks[i].feature) })
	thresholds := table("threshold", []int{count}, func(i int) float64 { return f.forks[i].threshold })
	next := table("next", []int{4 * count}, func(i int) float64 { return float64(f.forks[i/4].next[i%4]) })

	at := draft.Vector(f.draft, f.roots).Broadcast(draft.Shape{x.Shape[0], shapes.Of(len(f.roots))})
	for range f.depth() {
		v := x.Flat().Take(0, draft.Compute("feature + row * width", features.Take(0, at), f.places(x.Shape, 0), f.length(x.Shape[1])))
		at = next.Take(0, draft.Compute("4 * at + where(isnan(v), 3, (v >= limit) + (v > limit))", at, v, thresholds.Take(0, at)))
	}

	function := []string{"mean", "sum", "amin", "amax"}[index(aggregate, len(aggregates))]
	f.draft.Reserve(draft.Size([]int{2, count, f.targets}))
	weights, voted := make([]float64, count*f.targets), make([]float64, count*f.targets)
	for _, v := range f.votes {
		weights[v.leaf*f.targets+v.target] += v.weight
		voted[v.leaf*f.targets+v.target] = 1
	}
	reached := func(role string, list []float64) tensor {
		return draft.Vector(f.draft, list).Named(role).Shaped(count, f.targets).Take(0, at)
	}
	if aggregate <= sumOfTrees {
		return reached("votes", weights).Reduce(function, 1).At(1, 0)
	}
	// A leaf without a vote for a target has no part in its least or greatest.
	nothing := f.draft.Full(shapes.Fixed(0), 0).Reduce(function, 0)
	extreme := draft.Call("where", reached("voted", voted), reached("votes", weights), nothing).Reduce(function, 1).At(1, 0)
	return draft.Compute("where(isinf(y), 0, y)", extreme)
}

// depth is the most forks on the way to a leaf.
func (f *forest) depth() (levels int) {
	for open := f.roots; ; levels++ {
		var next []int
		for _, place := range open {
			if f.forks[place] != leafAt(place) {
				next = append(next, f.forks[place].next[:]...)
			}
		}
		if len(next) == 0 {
			return levels
		}
		if f.draft.Spend(16 * len(next)); levels == maxLevels {
			refuse("a tree leads in a circle, or is over %d deep", maxLevels)
		}
		slices.Sort(next)
		open = slices.Compact(next)
	}
}
