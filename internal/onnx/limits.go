package onnx

import (
	"errors"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/schedule"
)

// dispensable lists the functions that are left out if gen would refuse them, the largest first.
var dispensable = []desc.Product{desc.GenJacobianW, desc.GenJacobianX, desc.GenGradient}

// fitGen leaves out the functions that gen would refuse, unless the user has chosen them.
func (m *Imported) fitGen(chosen bool) error {
	for d := m.network.description; ; {
		_, err := schedule.Build(m.Description, nil)
		i := slices.IndexFunc(dispensable, d.Generates)
		if err == nil || chosen || i < 0 {
			return err
		}
		d.Generate = slices.DeleteFunc(slices.Clone(d.Generate), func(p desc.Product) bool { return p == dispensable[i] })
		if err := m.parse(m.Description.Path); err != nil {
			return err
		}
	}
}

// beyondLimits is the refusal for a fault of the description at target. That is never written,
// so its lines and the ways to edit it are of no use.
func beyondLimits(err error, target string, options Options) *refusal {
	cause := strings.TrimPrefix(err.Error(), target+": ")
	if first, ok := errors.AsType[*diag.Error](err); ok {
		cause = first.Message
	}
	cause, _, _ = strings.Cut(cause, "; ")
	if rest, ok := strings.CutPrefix(cause, "node "); ok {
		_, cause, _ = strings.Cut(rest, ": ")
	}
	mend := "import a part with --outputs, or export it with smaller inputs"
	if options.Generate != nil {
		mend = "give --generate fewer functions, " + mend
	}
	return refusalf("the model is beyond nngen's limits: %s; %s", cause, mend)
}
