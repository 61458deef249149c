package emit

import (
	"fmt"
	"go/token"
	"strings"
	"text/tabwriter"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func (p *printer) packageDoc() {
	if p.pkg == "main" {
		return // a command's comment is its author's to write
	}
	nodes := table(p.desc.Nodes, func(n *desc.Node) string {
		return fmt.Sprintf("%s\t%s\t%s", n.Name, sizes(n), summary(n))
	})
	doc := fmt.Sprintf("Package %s is the neural network of %s, compiled to Go. Its nodes and their sizes are:\n\n%s\n\n"+
		"Destinations come first in every call. They are wholly overwritten, and must not overlap the sources. "+
		"The methods that run the network allocate nothing once they are warm, and only read the weights, so goroutines may share one [Weights].",
		p.pkg, origin.Name(p.desc.Path), nodes)
	for _, line := range commentLines(doc) {
		p.api.PackageComment(line)
	}
}

func sizes(n *desc.Node) string {
	return strings.ReplaceAll(strings.Trim(n.Shape.String(), "[]"), ", ", "×")
}

// summary says in a few words what n computes.
func summary(n *desc.Node) string {
	kind := string(n.Kind)
	if (n.Kind == desc.Dense || n.Kind == desc.Conv) && n.Activation != desc.Identity && token.IsIdentifier(string(n.Activation)) {
		kind += " " + string(n.Activation)
	}
	if n.Frozen {
		kind = "frozen " + kind
	}
	if len(n.From) == 0 {
		return kind
	}
	const most = 6
	var sources []string
	for _, s := range n.From[:min(len(n.From), most)] {
		sources = append(sources, strings.Join(strings.Fields(s.String()), " "))
	}
	if len(n.From) > most {
		sources = append(sources, "...")
	}
	return kind + " of " + strings.Join(sources, ", ")
}

// table is an indented block for a doc comment, with a row of tab-separated cells for each node.
func table[Node any](nodes []Node, row func(Node) string) string {
	const most = 40
	var text strings.Builder
	cells := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, n := range nodes[:min(len(nodes), most)] {
		fmt.Fprintln(cells, row(n))
	}
	if len(nodes) > most {
		fmt.Fprintf(cells, "and %d more\n", len(nodes)-most)
	}
	_ = cells.Flush() // a Builder takes everything
	return "\t" + strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", "\n\t")
}

// spans tabulates where each node lies in an array that concatenates them.
func spans(nodes []*desc.Node) string {
	end := 0
	return table(nodes, func(n *desc.Node) string {
		end += n.Size
		row := fmt.Sprintf("[%d:%d]\t%s", end-n.Size, end, n.Name)
		if len(n.Shape) > 1 {
			row += ", " + sizes(n) + " in row-major order"
		}
		return row
	})
}

func (p *printer) arrays() {
	declare(p.api, "The network's sizes.", jen.Const().Defs(
		jen.Id("NumInputs").Op("=").Lit(p.desc.NumInputs()),
		jen.Id("NumOutputs").Op("=").Lit(p.desc.NumOutputs()),
		jen.Id("NumWeights").Op("=").Lit(p.desc.NumWeights()).Comment("frozen ones included, padding not"),
	))
	declare(p.api, "Input is what the network reads:\n\n"+spans(p.desc.Inputs),
		jen.Type().Id("Input").Op("=").Index(jen.Id("NumInputs")).Add(p.float()))
	declare(p.api, "Output is what the network gives, and the form of a target:\n\n"+spans(p.desc.Outputs),
		jen.Type().Id("Output").Op("=").Index(jen.Id("NumOutputs")).Add(p.float()))
}

func (p *printer) types() {
	if p.desc.TakesSlices() {
		p.structs()
	} else {
		p.arrays()
	}
	declare(p.api, "Weights holds the network's weights, or a derivative with respect to them. [Tensors] tells where each lies. "+
		"Any other element is padding, which is zero in every derivative, so an optimiser may treat w[:] as a plain vector."+p.heapNote(),
		jen.Type().Id("Weights").Index(jen.Lit(p.plan.Layout.Length)).Add(p.float()))
	if p.desc.HasState() {
		declare(p.api, "State is what the network remembers from one step to the next. Its zero value is the start of a stream, "+
			"and a copy of it forks one. Its layout may change when the package is generated again.",
			jen.Type().Id("State").Index(jen.Lit(p.plan.Layout.StateLength)).Add(p.float()))
	}
	if p.desc.Window > 0 && p.desc.Generates(desc.GenGradient) {
		declare(p.api, "Window is the number of steps that one gradient spans.", jen.Const().Id("Window").Op("=").Lit(p.desc.Window))
	}
}

func (p *printer) tensors() {
	declare(p.api, "Tensor is a named block of [Weights]. Its element (i, k, …) is w[Offset + i*Strides[0] + k*Strides[1] + …].",
		jen.Type().Id("Tensor").Struct(
			jen.Id("Name").String().Comment("NODE.PARAMETER"),
			jen.List(jen.Id("Shape"), jen.Id("Strides")).Index().Int(),
			jen.Id("Offset").Int(),
			jen.Id("Frozen").Bool().Comment("it does not learn, and its derivatives are zero"),
			jen.Id("Sparse").Bool().Comment("a weight of exactly zero is an absent link, which training must keep so"),
		))
	sparse := map[string]bool{}
	for _, n := range p.desc.Nodes {
		sparse[n.Name+".weight"] = n.Sparse
	}
	var items []jen.Code
	for _, t := range p.plan.Layout.Tensors {
		items = append(items, jen.ValuesFunc(func(fields *jen.Group) {
			fields.Id("Name").Op(":").Lit(t.Name())
			fields.Id("Shape").Op(":").Index().Int().Values(literals(t.Shape)...)
			fields.Id("Strides").Op(":").Index().Int().Values(literals(t.Strides)...)
			fields.Id("Offset").Op(":").Lit(t.Offset)
			if t.Frozen {
				fields.Id("Frozen").Op(":").True()
			}
			if sparse[t.Name()] {
				fields.Id("Sparse").Op(":").True()
			}
		}))
	}
	declare(p.api, "Tensors lists the network's tensors. It must not be modified.",
		jen.Var().Id("Tensors").Op("=").Index().Id("Tensor").Add(rows(items)))
}

func literals[T int | string](values []T) []jen.Code {
	items := make([]jen.Code, len(values))
	for i, v := range values {
		items[i] = jen.Lit(v)
	}
	return items
}
