package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// This file prints the uses of nnMover, in verbatim/aligned.go.

// mayMove reports whether weights that are used in place may be moved to the start of a cache line.
// A large Weights that is mostly tables stays, since a move would bring those into memory.
func (p *printer) mayMove() bool {
	const fewBytes = 16 << 20
	return p.plan.Trained != nil && p.embeddedBytes() > maxCopiedBytes && p.desc.HasBackend(desc.AVX512) &&
		(p.isPacked() || !p.plan.IsMostlyTables() || p.embeddedBytes() <= fewBytes)
}

// constancy ends the comment on the variable that points to the weights.
func (p *printer) constancy() string {
	if p.mayMove() {
		return "for those who hold nnTrainedMover to read."
	}
	return "read and never written."
}

// mover declares the one for a variable. Some statements may have to follow the move.
func (p *printer) mover(f *jen.File, variable string, after ...jen.Code) {
	if p.mayMove() {
		p.need(verbatim.Aligned)
		p.textFile("nn_move_linux.go", "", verbatim.File(p.pkg, verbatim.MoveOnLinux))
		p.textFile("nn_move_other.go", "!linux", verbatim.File(p.pkg, verbatim.MoveElsewhere))
		move := append([]jen.Code{jen.Id(variable).Op("=").Id("nnMove").Call(jen.Id(variable))}, after...)
		f.Line().Var().Id("nnTrainedMover").Op("=").Id("nnNewMover").Call(jen.Id(variable), jen.Func().Params().Block(move...)).Line()
	}
}

// holding is a body that reads the trained weights for so many rows. It must call no other such body.
func (p *printer) holding(rows string, body ...jen.Code) []jen.Code {
	if !p.mayMove() {
		return body
	}
	return append([]jen.Code{jen.If(jen.Id("nnTrainedMover.hold(" + rows + ")")).Block(jen.Defer().Id("nnTrainedMover.release()"))}, body...)
}
