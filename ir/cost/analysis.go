package cost

import "math/big"

// analysis holds what the theorems need to know of each neuron, for one meaning of "weights" and "outputs".
type analysis struct {
	groups           []*neurons
	weights, outputs func(*neurons) int64

	// By group, for each of its neurons:
	weightsBefore []int64 // in all its ancestors
	outputsBehind []int64 // in all its descendants
}

func analyse(groups []*neurons, weights, outputs func(*neurons) int64) *analysis {
	return &analysis{
		groups:        groups,
		weights:       weights,
		outputs:       outputs,
		weightsBefore: spread(groups, weights, func(g *neurons) []link { return g.successors }),
		outputsBehind: spread(groups, outputs, func(g *neurons) []link { return g.predecessors }),
	}
}

// counts reports whether the neurons of g lie between a weight and an output.
func (a *analysis) counts(g *neurons) bool {
	return a.weights(g)+a.weightsBefore[g.id] > 0 && a.outputs(g)+a.outputsBehind[g.id] > 0
}

// sum adds term over all neurons that count.
func (a *analysis) sum(term func(*neurons) *big.Int) *big.Int {
	total := new(big.Int)
	for _, g := range a.groups {
		if a.counts(g) {
			total.Add(total, new(big.Int).Mul(big.NewInt(g.count), term(g)))
		}
	}
	return total
}

// over adds term over the neurons that count among those that links join to one neuron.
// The description's limits keep that within an int64.
func (a *analysis) over(links []link, term func(*neurons) int64) (total int64) {
	for _, l := range links {
		switch {
		case !a.counts(l.to):
		case l.paired:
			total += term(l.to)
		default:
			total += term(l.to) * l.to.count
		}
	}
	return total
}

// spread gives each neuron the total amount of all those from which links lead to it, each once.
func spread(groups []*neurons, amount func(*neurons) int64, links func(*neurons) []link) []int64 {
	totals := make([]int64, len(groups))
	type arrival struct {
		source  *neurons
		neurons int64 // how many of the source's reach each neuron here
	}
	arrivals := make([]arrival, len(groups))
	for _, source := range groups {
		each := amount(source)
		if each == 0 {
			continue
		}
		for pending := []*neurons{source}; len(pending) > 0; {
			g := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for _, l := range links(g) {
				// Along paired links alone, a neuron is reached by its own counterpart only.
				reached := source.count
				if l.paired && (g == source || arrivals[g.id].neurons == 1) {
					reached = 1
				}
				at := &arrivals[l.to.id]
				if at.source != source {
					*at = arrival{source: source}
				}
				if reached > at.neurons {
					totals[l.to.id] += (reached - at.neurons) * each
					at.neurons = reached
					pending = append(pending, l.to)
				}
			}
		}
	}
	return totals
}

func times(a, b int64) *big.Int { return new(big.Int).Mul(big.NewInt(a), big.NewInt(b)) }

func plus(a, b *big.Int) *big.Int { return new(big.Int).Add(a, b) }
