package schedule_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

func planTeam(t *testing.T, d *desc.Description, seed uint64) *schedule.Plan {
	t.Helper()
	d.Generate = []desc.Product{desc.GenForward, desc.GenTeam}
	plan, err := schedule.Build(d, randnet.Weights(d, seed))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func nans(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// machineFor is ready to run f on an input and at sizes that follow from a seed.
func machineFor(plan *schedule.Plan, f *schedule.Function, seed uint64) *machine {
	d, random := plan.Description, rand.New(rand.NewPCG(seed, 1))
	m := &machine{sizes: map[shapes.Size]int{}}
	for _, s := range d.Sizes {
		m.sizes[s] = s.Min + random.IntN(s.Max-s.Min+1)/s.Multiple*s.Multiple
	}
	x, y, w := make([]float64, d.NumInputs()), nans(d.NumOutputs()), make([]float64, plan.Layout.Length)
	for i := range x {
		x[i] = random.Float64() // which rounds to a sound id
	}
	m.arrays = map[string][]float64{"": nans(f.Program.Scratch), "x": x, "y": y, "w": w}
	for _, param := range f.Params {
		for _, a := range argumentsOf(plan, f, param) {
			if m.arrays[a.Array] = nans(a.Room); a.Access == kernel.InPlace {
				m.arrays[a.Array] = nans(m.value(a.Shape.Count()))
			}
			for _, at := range m.places(a) {
				if !param.Destination {
					m.arrays[a.Array][at], x = x[0], x[1:]
				}
			}
		}
	}
	for _, tensor := range plan.Layout.Tensors {
		for i, v := range plan.Trained[tensor.Name()] {
			w[tensor.Index(i)] = v
		}
	}
	for _, array := range plan.Prediction.Arrays {
		m.arrays[array.Name] = scalarsOf(plan, array)
	}
	for _, length := range f.Lengths {
		m.arrays[schedule.Lengths] = append(m.arrays[schedule.Lengths], float64(m.value(length)))
	}
	return m
}

func argumentsOf(plan *schedule.Plan, f *schedule.Function, param schedule.Param) []schedule.Argument {
	if plan.Staging == nil {
		return nil
	}
	return plan.Staging.Arguments(f, param)
}

// places lists where the elements of a field lie in its array.
func (m *machine) places(a schedule.Argument) (all []int) {
	for i := range m.value(a.Shape.Count()) {
		at := 0
		for axis, length := range slices.Backward(a.Shape) {
			at, i = at+i%m.value(length)*m.value(a.Stride(axis)), i/m.value(length)
		}
		all = append(all, at)
	}
	return all
}

// outputs are those that f has left.
func (m *machine) outputs(plan *schedule.Plan, f *schedule.Function) (y []float64) {
	if plan.Staging == nil {
		return m.arrays["y"]
	}
	for _, a := range plan.Staging.Arguments(f, f.Params[0]) {
		for _, at := range m.places(a) {
			y = append(y, m.arrays[a.Array][at])
		}
	}
	return y
}

// written is all that a prediction may write, but for a thread's own scratch.
func (m *machine) written() (all []float64) {
	for _, name := range slices.Sorted(maps.Keys(m.arrays)) {
		if name == "" || name[0] == 'y' {
			all = append(all, m.arrays[name]...)
		}
	}
	return all
}

// scalarsOf decodes what has been folded for a plan that has no narrow types.
func scalarsOf(plan *schedule.Plan, array schedule.FoldedData) (scalars []float64) {
	for element := range slices.Chunk(array.Bytes, plan.Description.Precision.Bytes()) {
		if len(element) == 4 {
			scalars = append(scalars, float64(math.Float32frombits(binary.LittleEndian.Uint32(element))))
		} else {
			scalars = append(scalars, math.Float64frombits(binary.LittleEndian.Uint64(element)))
		}
	}
	return scalars
}

// stages runs the rounds of each forwards or backwards, every one on fresh scratch of its own. For threads, no two may change the same element.
func (m *machine) stages(p *kernel.Program, forThreads, backwards bool) error {
	type round struct{ task, index int }
	first := 0
	for _, count := range p.Stages {
		var rounds []round
		for task := first; task < first+count; task++ {
			for i := range m.value(p.Steps[task].Loop.End) {
				rounds = append(rounds, round{task, i})
			}
		}
		if backwards {
			slices.Reverse(rounds)
		}
		writers := map[int]round{}
		for _, r := range rounds {
			before := m.written()
			m.arrays[kernel.Own], m.counters = nans(p.Own), []int{r.index}
			m.steps(p.Steps[r.task].Loop.Body)
			for i, after := range m.written() {
				if math.Float64bits(after) == math.Float64bits(before[i]) {
					continue
				}
				if other, ok := writers[i]; ok && forThreads {
					return fmt.Errorf("the rounds %v and %v both write element %d", other, r, i)
				}
				writers[i] = r
			}
		}
		first += count
	}
	return nil
}

// checkRounds holds a prediction to Forward. A team's has the rounds of each stage run in either order.
func checkRounds(t *testing.T, plan *schedule.Plan, seed uint64) {
	t.Helper()
	whole, program := machineFor(plan, plan.Function("Forward"), seed), plan.Prediction.Program
	whole.steps(plan.Function("Forward").Program.Steps)
	want := oracle.Case{Args: []oracle.Arg{{}, {Name: "y", After: whole.outputs(plan, plan.Function("Forward"))}}}
	forThreads := plan.Prediction.TeamVolume > 0
	for _, backwards := range slices.Compact([]bool{false, forThreads}) {
		m := machineFor(plan, plan.Prediction.Function, seed)
		if program.Stages == nil {
			m.steps(program.Steps)
		}
		err := m.stages(program, forThreads, backwards)
		if err == nil {
			err = want.Check([][]float64{nil, m.outputs(plan, plan.Prediction.Function)}, 1e-5) // what is folded has the package's precision
		}
		if err != nil {
			t.Fatalf("seed %d, backwards %t: %v\n%s\n%v", seed, backwards, err, plan.Description.Source, program)
		}
	}
}

func hasRounds(p *schedule.Prediction) bool {
	return slices.ContainsFunc(p.Program.Steps, func(s kernel.Step) bool { return s.Loop.Rounds() > 1 })
}

func TestTheRoundsOfAStageNeedNothingOfEachOther(t *testing.T) {
	schedule.ShareEverything(t)
	shared := 0
	for i := range *numSeeds {
		seed := *firstSeed + i
		d := randnet.Options{MaxWidth: 19}.New(seed)
		if seed%2 == 0 {
			d = randnet.Sized(seed)
		}
		if d.HasState() {
			continue
		}
		plan := planTeam(t, d, seed)
		if checkRounds(t, plan, seed); hasRounds(plan.Prediction) {
			shared++
		}
	}
	if 4*shared < int(*numSeeds) {
		t.Errorf("only %d of %d networks were split", shared, *numSeeds)
	}
}

func planWithoutTeam(t *testing.T, source string) *schedule.Plan {
	t.Helper()
	d := mustParse(t, "generate = ['forward']\n"+source)
	plan, err := schedule.Build(d, randnet.Weights(d, 1))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestTheRoundsOfAGroupGiveWhatForwardDoes(t *testing.T) {
	schedule.ShareEverything(t)
	for _, source := range []string{
		`input = [{ name = "x", shape = ["n", 7] }]
		node.h = { from = "x", units = 200, rowwise = true, activation = "gelu" }
		node.y = { from = "h", units = 129, rowwise = true, activation = "softmax" }`,
		`input = [{ name = "x", shape = ["n", 16] }]
		node.a = { from = "x", units = 128, rowwise = true }
		node.y = { kind = "attention", from = "a", heads = 2 }`,
		`input = [{ name = "x", shape = [8, "n", 6] }]
		node.h = { kind = "conv", from = "x", channels = 136, kernel = 3, padding = 1, activation = "relu" }
		node.y = { kind = "conv", from = "h", channels = 3, kernel = 1 }`,
		`input = [{ name = "x", shape = ["n", 5] }]
		node.y = { kind = "lstm", from = "x", units = 40, bidirectional = true }`,
		`input = [{ name = "x", shape = ["n", 5] }]
		node.a = { kind = "formula", value = "mean(x, axis=0)" }
		node.b = { from = "a", units = 1100 }
		node.y = { from = "b", units = 1000 }`,
	} {
		plan := planWithoutTeam(t, "sizes.n = { max = 9 }\n"+source)
		if !hasRounds(plan.Prediction) {
			t.Errorf("nothing is cut in\n%v", plan.Prediction.Program)
		}
		for seed := range uint64(3) {
			checkRounds(t, plan, seed)
		}
	}
}

func TestRandomNetworksInGroups(t *testing.T) {
	schedule.ShareEverything(t)
	grouped := 0
	for i := range *numSeeds {
		seed := *firstSeed + i
		d := randnet.Sized(seed)
		d.Generate = []desc.Product{desc.GenForward}
		plan, err := schedule.Build(d, randnet.Weights(d, seed))
		if err != nil {
			t.Fatal(err)
		}
		if plan.Prediction != nil && plan.Prediction.Group > 1 {
			grouped++
			checkRounds(t, plan, seed)
		}
	}
	if 10*grouped < int(*numSeeds) { // most have no matrix
		t.Errorf("only %d of %d networks go in groups", grouped, *numSeeds)
	}
}

func TestWithoutATeamOnlyLargeMatricesAreCut(t *testing.T) {
	p := planWithoutTeam(t, `sizes.n = { max = 256 }
		input = [{ name = "x", shape = ["n", 64] }]
		node.a = { kind = "attention", from = "x", heads = 4 }
		node.b = { from = "a", units = 1024, rowwise = true }
		node.y = { from = "b", units = 4096, rowwise = true }`).Prediction.Program
	var rounds []int
	for _, task := range p.Steps {
		if task.Loop.Rounds() > 1 {
			rounds = append(rounds, task.Loop.Rounds())
		}
	}
	if !slices.Equal(rounds, []int{4096 / 64, 4096 / 64}) { // for one row, and for more
		t.Errorf("the tasks have %v rounds in\n%v", rounds, p)
	}
}

// classifier has a convolution whose filter is large once it is transformed, and a large matrix for one row.
const classifier = `sizes = { h = { min = 16, max = 128 }, w = { min = 16, max = 128 } }
	input = [{ name = "x", shape = [96, "h", "w"] }]
	node.a = { kind = "conv", from = "x", channels = 96, kernel = 3, padding = 1 }
	node.b = { kind = "formula", value = "mean(mean(a, axis=2), axis=1)" }
	node.c = { from = "b", units = 2048 }
	node.y = { from = "c", units = 2048 }`

func TestGroupsLeaveASingleCallItsStripsAndStreams(t *testing.T) {
	p := planWithoutTeam(t, classifier).Prediction.Program
	var inStrips, streamed bool
	for _, task := range p.Steps {
		for step := range kernel.All(task.Loop.Body) {
			if step.Loop != nil {
				inStrips = inStrips || does(step.Loop, "a: sub") && does(step.Loop, "from 96 terms")
			}
		}
		streamed = streamed || task.Loop.Rounds() > 1 && does(task.Loop, "×2048 from 4 terms")
	}
	if !inStrips || !streamed {
		t.Errorf("a transform and its product share strips: %t; rounds take whole rows of a matrix: %t\n%v", inStrips, streamed, p)
	}
}

// does reports whether some kernel within a loop is listed with a phrase.
func does(loop *kernel.Loop, phrase string) bool {
	return strings.Contains((&kernel.Program{Steps: loop.Body}).String(), phrase)
}

func mustParse(t *testing.T, source string) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func teamPrediction(t *testing.T, source string) *schedule.Prediction {
	t.Helper()
	return planTeam(t, mustParse(t, source), 1).Prediction
}

func TestASmallNetworkHasNoTasks(t *testing.T) {
	if p := teamPrediction(t, "input = [{ name = 'x', size = 64 }]\nnode.y = { from = 'x', units = 64 }"); p != nil {
		t.Errorf("its prediction is\n%v", p.Program)
	}
}

func TestAShortCallIsSharedTooUnlessItIsTiny(t *testing.T) {
	p := teamPrediction(t, `sizes.n = { max = 256 }
		input = [{ name = "x", shape = ["n", 512] }]
		node.y = { from = "x", units = 512, rowwise = true }`)
	if rounds := p.Program.Steps[0].Loop.End; rounds.Min() < 4 || p.TeamVolume < 2 || p.TeamVolume > 64 {
		t.Errorf("from %d rows on, a team shares\n%v", p.TeamVolume, p.Program)
	}
}

func TestAShortCallKeepsToTheStartOfAThreadsScratch(t *testing.T) {
	p := teamPrediction(t, `sizes = { height = { max = 512 }, width = { max = 512 } }
		input = [{ name = "x", shape = [16, "height", "width"] }]
		node.a = { kind = "conv", from = "x", channels = 96, kernel = 1 }
		node.b = { kind = "conv", from = "a", channels = 96, kernel = 3, padding = 1, groups = 96 }
		node.c = { kind = "conv", from = "b", channels = 96, kernel = 3, padding = 1 }
		node.y = { kind = "conv", from = "c", channels = 96, kernel = 3, padding = 1 }`).Program
	furthest := func(task kernel.Step, part float64) (start int) {
		for step := range kernel.Kernels(task.Loop.Body) {
			for _, r := range step.Refs {
				if r.Array.Name == kernel.Own {
					start = max(start, r.Array.Offset+r.Offset.At(shapes.Scaled(part)))
				}
			}
		}
		return start
	}
	// The task of the whole strips, whose buffers grow with the width alone.
	task := slices.MaxFunc(p.Steps, func(a, b kernel.Step) int { return a.Loop.End.Max()*furthest(a, 1) - b.Loop.End.Max()*furthest(b, 1) })
	if short, long := furthest(task, 0.05), furthest(task, 1); short >= long/4 {
		t.Errorf("a twentieth of each side reaches %d, and the bound %d, in\n%v", short, long, p)
	}
}

func TestBothDirectionsOfARecurrenceShareAStage(t *testing.T) {
	p := teamPrediction(t, `input = [{ name = "x", shape = [200, 8] }]
		node.a = { kind = "gru", from = "x", units = 64 }
		node.b = { kind = "gru", from = "x", units = 64, reverse = true }
		node.y = { kind = "formula", value = "a * b" }`).Program
	isNoRecurrence := func(task kernel.Step) bool {
		inner := task.Loop.Body[0].Loop
		return inner == nil || inner.Rounds() != 200
	}
	tasks := p.Steps
	for _, count := range p.Stages {
		if len(slices.DeleteFunc(slices.Clone(tasks[:count]), isNoRecurrence)) == 2 {
			return
		}
		tasks = tasks[count:]
	}
	t.Errorf("the prediction is\n%v", p)
}
