package desc

import (
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// Text is the [text] table: how a text becomes the network's inputs, and what its output means.
// The first input gets the tokens' ids, and a second one their type ids.
type Text struct {
	Task      Task
	Tokenizer string            // a tokenizer.json: as written, relative to the description
	Prompt    string            // Embed: what stands before each text
	Prompts   map[string]string // Embed: others that a caller may choose, by name
	Tags      []string          // Tag: what each of a token's outputs stands for
}

// Task is what a network does with a text.
type Task string

// The tasks.
const (
	Embed    Task = "embed"
	Score    Task = "score"
	Classify Task = "classify"
	Tag      Task = "tag"
)

// Tasks lists the choices of the key task.
var Tasks = []Task{Embed, Score, Classify, Tag}

var taskOfKey = map[string]Task{"prompt": Embed, "prompts": Embed, "tags": Tag}

// MaxTokens is the most tokens that a network with [text] reads at once, special ones included.
func (d *Description) MaxTokens() int { return d.Sizes[0].Max }

func (r *reader) readText(top *table) {
	t := top.table("text", "[text]")
	if t.values == nil {
		return
	}
	t.require("task", `"embed"`)
	t.require("tokenizer", `"tokenizer.json"`)
	r.Text = &Text{}
	r.Text.Task, _ = choice(t, "task", Tasks)
	r.Text.Tokenizer, _ = t.text("tokenizer")
	r.Text.Prompt, _ = t.text("prompt")
	r.Text.Prompts = readPrompts(t.table("prompts", "[text.prompts]"))
	r.Text.Tags, _ = t.list("tags")
	t.refuseUnknownKeys()
	if r.faults.Len() > 0 { // the shapes may be unknown
		return
	}
	for _, key := range t.keys() {
		if task, ok := taskOfKey[key]; ok && task != r.Text.Task {
			t.faultf(key, "task %q has no %s; remove it, or set task to %q", r.Text.Task, key, task)
		}
	}
	if r.checkTextInputs(t) {
		r.checkTextOutput(t)
	}
}

func readPrompts(t *table) map[string]string {
	prompts := map[string]string{}
	for _, name := range t.keys() {
		prompts[name], _ = get[string](t, name, "text in quotes")
		if !formula.IsName(name) {
			t.faultf(name, notAName, diag.Quote(name))
		}
	}
	return prompts
}

func (r *reader) checkTextInputs(t *table) bool {
	holdsIDs := func(n *Node) bool { return n.Type == Int32 && slices.Equal(n.Shape, Shape{r.Sizes[0].Extent()}) }
	switch {
	case len(r.Sizes) != 1 || r.Sizes[0].Multiple != 1:
		t.faultf("", "a text has any number of tokens; give [sizes] just one line, such as tokens = { max = 256 }")
	case len(r.Inputs) > 2 || !holdsIDs(r.Inputs[0]) || !holdsIDs(r.Inputs[len(r.Inputs)-1]):
		t.faultf("", `a text gives ids, and type ids to a second input; keep one input or two, each with shape = [%q] and type = "int32"`, r.Sizes[0].Name)
	case r.HasState():
		t.faultf("", "a text is read in one call, and this network has state; remove one or the other")
	case !r.Generates(GenForward):
		t.faultf("", `the functions on text are built on "forward"; add it to generate`)
	case len(r.Outputs) != 1:
		t.faultf("", "a task has one output, and there are %d; name one in outputs", len(r.Outputs))
	default:
		return true
	}
	return false
}

func (r *reader) checkTextOutput(t *table) {
	out, task, tokens := r.Outputs[0], r.Text.Task, r.Sizes[0].Extent()
	switch {
	case task != Tag && out.Shape.Varies():
		t.faultf("task", "task %q has one answer for a text, and %s has the shape %v; pool it, as with mean(%[2]s, axis=0) in a formula", task, out.Name, out.Shape)
	case task == Score && out.Size != 1:
		t.faultf("task", `a score is one value, and %s has %d; reduce them, or set task to "classify"`, out.Name, out.Size)
	case task == Classify && (len(r.Labels) != out.Size || r.Threshold != nil):
		t.faultf("task", "task %q gives the likeliest label; list labels for all of two or more outputs at the top of the file, and no threshold", task)
	case task == Tag && (len(out.Shape) != 2 || out.Shape[0] != tokens || !out.Shape[1].Is(len(r.Text.Tags))):
		t.faultf("tags", "%s has the shape %v, and there are %d tags; give each token one output for each tag", out.Name, out.Shape, len(r.Text.Tags))
	case (task == Classify || task == Tag) && !out.endsIn(Softmax) && !out.endsIn(Sigmoid):
		t.faultf("task", "task %q reads probabilities; let %s end in a softmax or a sigmoid", task, out.Name)
	}
}

func (w *writer) textTable(t *Text) {
	if t == nil {
		return
	}
	w.table("[text]", "text")
	w.text("task", string(t.Task))
	w.text("tokenizer", t.Tokenizer)
	w.text("prompt", t.Prompt)
	w.list("tags", t.Tags)
	if len(t.Prompts) > 0 {
		w.table("[text.prompts]", "text.prompts")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Prompts)) {
		w.key(bareKey(name), quote(t.Prompts[name]))
	}
}
