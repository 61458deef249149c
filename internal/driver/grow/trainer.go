package grow

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
)

const (
	leastRoom       = 16   // new units in the first scaffold
	candidates      = 4    // for each new unit
	candidateSteps  = 40   // of L-BFGS
	candidateEpochs = 5    // of a stream
	candidateRows   = 4000 // at most
)

// trainer trains a growing network inside a scaffold: a larger one whose other weights are zero.
// So the code is compiled once for each doubling, and not for each unit.
type trainer struct {
	cascade
	data       *session.Data
	maxUnits   int
	random     *rand.Rand
	ownPenalty bool // the description had no lambda
	scaffold   *session.Session
	room       int // the scaffold's new units
}

func (t *trainer) close() {
	if t.scaffold != nil {
		t.scaffold.Close()
	}
}

// enlarge starts a scaffold with more room, which holds net. Without weights, net gets new ones.
func (t *trainer) enlarge(ctx context.Context, net *network) error {
	t.close()
	t.room = min(max(leastRoom, 2*t.room), t.maxUnits)
	d, err := t.describe(t.room)
	if err != nil {
		return err
	}
	var weights session.Weights
	if net.weights != nil {
		weights = net.padded(d)
	}
	t.scaffold, err = session.Start(ctx, d, t.data, weights)
	if err == nil {
		net.weights = t.take(t.places(net.d))
	}
	return err
}

// places tells where the elements of d's tensors are in the scaffold's weights.
func (t *trainer) places(d *desc.Description) map[string][]int {
	places, indices := within(t.scaffold.Description, d), t.scaffold.Indices()
	for name, elements := range places {
		for i, element := range elements {
			elements[i] = indices[name][element]
		}
	}
	return places
}

// load puts net in the scaffold, and returns its places.
func (t *trainer) load(net *network) map[string][]int {
	t.scaffold.SetTensors(net.padded(t.scaffold.Description))
	return t.places(net.d)
}

// take reads the scaffold's weights at some places.
func (t *trainer) take(places map[string][]int) session.Weights {
	weights := session.Weights{}
	for name, indices := range places {
		for _, i := range indices {
			weights[name] = append(weights[name], t.scaffold.Weights[i])
		}
	}
	return weights
}

// problem is the training of those weights at the given indices that learn.
func (t *trainer) problem(indices []int) fit.Problem {
	p := t.scaffold.Problem()
	slices.Sort(indices)
	p.Free = slices.DeleteFunc(p.Free, func(i int) bool {
		_, chosen := slices.BinarySearch(indices, i)
		return !chosen
	})
	return p
}

// settle trains all of net as the description says, and scores it.
func (t *trainer) settle(ctx context.Context, net *network) (trial, error) {
	places := t.load(net)
	var all []int
	for _, indices := range places {
		all = append(all, indices...)
	}
	o := session.Options(t.base.Train)
	o.Seed += uint64(net.units)
	result, err := fit.Run(ctx, t.scaffold.Engine, t.problem(all), o)
	// Steps that suited the smaller network may shake this one, which then keeps the weights that it came with.
	if err != nil && (net.units == 0 || !errors.Is(err, fit.ErrDiverged)) {
		return trial{}, err
	}
	net.weights = t.take(places)
	rows, loss := t.data.Held, result.ValidationLoss
	if len(rows) == 0 {
		rows, loss = t.data.Train, result.Loss
	}
	score, err := t.scaffold.Score(rows)
	stage := Stage{Units: net.units, Loss: loss, Score: score}
	for _, n := range net.d.Nodes {
		stage.Weights += n.NumTrainable()
	}
	return trial{net, stage, result.Stop == fit.GoalReached}, err
}

// recruit returns net with one more unit: of some candidates, the one that best explains what net gets wrong.
// A candidate learns together with the heads, while the other units stand still.
func (t *trainer) recruit(ctx context.Context, net *network) (*network, error) {
	if net.units == t.room {
		if err := t.enlarge(ctx, net); err != nil {
			return nil, err
		}
	}
	d, err := t.describe(net.units + 1)
	if err != nil {
		return nil, err
	}
	start := &network{d, net.units + 1, net.padded(d)}
	best, least := *start, math.Inf(1)
	rows, o := t.contest()
	for range candidates {
		places := t.load(start)
		p := t.problem(t.draw(start.d, places))
		p.Train, p.Held = rows, nil
		result, err := fit.Run(ctx, t.scaffold.Engine, p, o)
		if err != nil {
			return nil, err
		}
		if result.Loss < least {
			best.weights, least = t.take(places), result.Loss
		}
	}
	return &best, context.Cause(ctx)
}

// draw gives the newest unit of d random weights in the scaffold, and returns their indices and those of the heads.
func (t *trainer) draw(d *desc.Description, places map[string][]int) (indices []int) {
	scatter := func(i int, spread float64) { t.scaffold.Weights[i] = spread * (2*t.random.Float64() - 1) }
	var layer *desc.Node
	for _, head := range t.heads {
		head = d.Node(head.Name)
		layer = head.From[len(head.From)-1].Node
		for links := range slices.Chunk(places[head.Name+".weight"], head.FanIn()) {
			scatter(links[len(links)-1], 0.1)
		}
		indices = slices.Concat(indices, places[head.Name+".weight"], places[head.Name+".bias"])
	}
	unit := layer.Size - 1
	own := slices.Concat(places[layer.Name+".weight"][unit*layer.FanIn():], places[layer.Name+".bias"][unit:])
	for _, i := range own {
		scatter(i, 3/math.Sqrt(float64(len(own))))
	}
	return append(indices, own...)
}

// contest gives the rows on which candidates compete, and how they are trained.
func (t *trainer) contest() ([]int, fit.Options) {
	o := session.Options(t.base.Train)
	if t.base.HasState() { // a stream needs its rows in order, and is compiled for its own optimizer
		o.Epochs, o.Goal = candidateEpochs, 0
		return t.data.Train, o
	}
	rows := slices.Clone(t.data.Train)
	t.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	rows = slices.Sorted(slices.Values(rows[:min(len(rows), candidateRows)]))
	return rows, fit.Options{Optimizer: fit.LBFGS, Epochs: candidateSteps, Lambda: o.Lambda}
}
