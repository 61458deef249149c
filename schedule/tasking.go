package schedule

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A prediction is cut into tasks for two ends. A team shares out their rounds. And a batch of short rows
// takes each round for several rows in turn, so that its weights come from memory once.

// microsecond is about the cost of that much arithmetic.
const microsecond = 6000

var (
	sharing = fuse.Sharing{Round: 0.3 * microsecond, Stage: 2 * microsecond, RoundBytes: 3 * kernel.NearBytes / 2}
	// leastShared is the cost of a call that pays for waking a thread.
	leastShared = 100.0 * microsecond
	// leastWeightBytes are too many to stay near the processor from one row to the next.
	leastWeightBytes = 16 * kernel.FarBytes
	// After enoughUses of each weight, fetching it no longer counts.
	enoughUses = 96.0
)

// Tasking says when the tasks of a prediction are of use. The volume of a call is the product of its sizes.
type Tasking struct {
	// TeamVolume is the least for which a team gains. It is 0 if there is no team, or if it never does.
	TeamVolume int
	// Group is the most rows of a batch that go together, and GroupVolume the most volume that they have in all.
	Group, GroupVolume int
}

func (t Tasking) hasTasks() bool { return t.TeamVolume > 0 || t.Group > 1 }

// tasking judges by the program of Forward.
func (p *Plan) tasking(forward *kernel.Program) (t Tasking) {
	const (
		mostRows       = 8
		mostGroupBytes = 128 << 20
	)
	d, m := p.Description, machine(p.Description)
	if d.Generates(desc.GenTeam) {
		t.TeamVolume = p.volumeWhere(forward, leastShared)
	}
	if len(d.Sizes) == 0 || d.HasState() {
		return t
	}
	weights := weightsRead(d)
	if weights*m.Bytes < leastWeightBytes {
		return t
	}
	t.GroupVolume = p.volumeWhere(forward, enoughUses*float64(weights)/float64(m.Lanes/2))
	if t.GroupVolume == 0 {
		t.GroupVolume = math.MaxInt32
	}
	if t.GroupVolume >= 2*p.volumeAt(0) {
		t.Group = min(mostRows, mostGroupBytes/m.Bytes/(forward.Scratch+p.Staging.room()))
	}
	return t
}

// weightsRead counts those that each call goes through, which leaves out tables.
func weightsRead(d *desc.Description) (count int) {
	for _, n := range d.Nodes {
		if n.Kind != desc.Embedding {
			for _, t := range n.Tensors {
				count += t.Len()
			}
		}
	}
	return count
}

// IsMostlyTables reports whether a call goes through less than half of Weights.
func (p *Plan) IsMostlyTables() bool { return 2*weightsRead(p.Description) < p.Layout.Length }

// volumeWhere grows all sizes alike until a program has some cost. It is 0 if that is never reached.
func (p *Plan) volumeWhere(program *kernel.Program, cost float64) int {
	const steps, growth = 64, 1.125
	for i := steps; i >= 0; i-- {
		scale := math.Pow(growth, -float64(i))
		if machine(p.Description).CostAt(program.Steps, shapes.Scaled(scale)) >= cost {
			return p.volumeAt(scale)
		}
	}
	return 0
}

func (p *Plan) volumeAt(scale float64) int {
	volume := 1.0
	for _, s := range p.Description.Sizes {
		volume *= float64(shapes.Scaled(scale)(s))
	}
	return int(min(volume, math.MaxInt32))
}
