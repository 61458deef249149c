package desc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Activation is the name of a formula function, or else an element-wise formula of x.
type Activation string

// The activations that other code treats specially.
const (
	Identity Activation = "identity"
	Sigmoid  Activation = "sigmoid"
	Tanh     Activation = "tanh"
	Softmax  Activation = "softmax"
)

// ActivationArgument is the name by which an activation that is a formula reads its argument.
const ActivationArgument = "x"

// Activations lists the activations that have a name.
var Activations = activationNames()

func activationNames() (names []Activation) {
	for _, a := range formula.Activations {
		names = append(names, Activation(a.Name))
	}
	return names
}

func (a Activation) rectifies() bool {
	i := slices.Index(Activations, a)
	return i >= 0 && formula.Activations[i].Rectifies
}

// Formula is nil for an activation that has a name.
func (a Activation) Formula() *formula.Expr {
	if a == "" || formula.IsName(string(a)) {
		return nil
	}
	e, _ := parseActivation(string(a))
	return e
}

func parseActivation(text string) (*formula.Expr, *formula.Fault) {
	e, fault := formula.Parse(text)
	if fault != nil {
		return nil, fault
	}
	if faults := formula.Check(e, formula.Shapes{ActivationArgument: shapes.Scalar}); len(faults) > 0 {
		return nil, faults[0]
	}
	if !e.ElementWise() || !slices.Equal(e.Shape, shapes.Scalar) {
		return nil, &formula.Fault{Offset: e.Offset, Message: "an activation works element by element; put this in a formula node"}
	}
	return e, nil
}

// activation is empty after a fault.
func (t *table) activation(key string, otherwise Activation) Activation {
	text, ok := t.text(key)
	switch {
	case !t.has(key):
		return otherwise
	case !ok:
	case slices.Contains(Activations, Activation(text)), strings.Contains(text, ActivationArgument) && Activation(text).Formula() != nil:
		return Activation(text)
	case !strings.ContainsAny(text, "(*/+<>"): // more likely a name, such as "leaky-relu"
		t.faultf(key, "unknown %s %s; %s", key, diag.Quote(text), suggestActivation(text))
	default:
		_, fault := parseActivation(text)
		if fault == nil {
			return Activation(text)
		}
		t.faultf(key, "%s: %s\n%s", key, fault.Message, fault.Caret(text))
	}
	return ""
}

func suggestActivation(written string) string {
	meant, ok := diag.Mistyped(strings.NewReplacer("-", "", " ", "").Replace(written), Activations)
	for _, ours := range synonyms[strings.ToLower(written)] {
		if slices.Contains(Activations, Activation(ours)) {
			meant, ok = Activation(ours), true
		}
	}
	if ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return `use ` + diag.Join(Activations, "or") + `, or a formula of x such as "max(x, 0.2*x)"`
}
