package formula

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/shapes"
)

// option is an argument that is a setting, and no value of the network.
type option struct {
	name   string
	value  *Expr
	offset int
}

// call is a call while its shape is worked out. Each getter of an option reports a wrong value
// itself, and then gives a harmless one.
type call struct {
	*checker
	*Expr
	options map[string]*Expr
}

func (c *call) refuse(format string, args ...any) Shape { return c.fail(c.Expr, format, args...) }

// operand is the shape of an operand.
func (c *call) operand(i int) Shape { return c.Args[i].Shape }

// optionSynonyms are PyTorch's names for our options. They are only ever suggested.
var optionSynonyms = map[string]string{"dim": "axis", "axes": "axis", "keepdim": "keepdims", "constant_values": "value"}

// separateOptions leaves only the operands in Args, and names the options that are given by their position.
func (c *call) separateOptions(f function) (sound bool) {
	faults := len(c.faults)
	bound := c.takeBound()
	defer func() { c.Args = append(c.Args, bound...) }()
	var given []option
	if f.lead != "" && len(c.Args) > 0 {
		given, c.Args = []option{{f.lead, c.Args[0], c.Args[0].Offset}}, c.Args[1:]
	}
	switch rest := c.Args[min(f.operands, len(c.Args)):]; {
	case f.variadic && len(c.Args) == 0:
		c.refuse("%s needs at least one argument", c.Name)
	case f.variadic:
	case len(c.Args) < f.operands || len(rest) > len(f.options) && !f.spread:
		c.refuse("%s takes %s, but has %d%s", c.Name, f.usage(), len(c.Args), otherUse[c.Name])
	case f.spread && len(rest) > 0:
		given, c.Args = append(given, option{f.options[0], gathered(rest), rest[0].Offset}), c.Args[:f.operands]
	default:
		for i, arg := range rest {
			given = append(given, option{f.options[i], arg, arg.Offset})
		}
		c.Args = c.Args[:f.operands]
	}
	if c.written != nil {
		given = append(given, c.written.options...)
	}
	if len(f.options) > 0 || f.lead != "" {
		c.options, c.Settings = map[string]*Expr{}, &Settings{}
	}
	for _, o := range given {
		c.addOption(f, o)
	}
	return len(c.faults) == faults
}

// otherUse is for the functions that NumPy and PyTorch also call with other arguments.
var otherUse = map[string]string{
	"max": "; the largest of one value's elements is amax(v)",
	"min": "; the smallest of one value's elements is amin(v)",
}

func (f function) usage() string {
	usage := [...]string{"no value", "one argument", "two arguments", "three arguments", "four arguments"}[f.operands]
	if len(f.options) > 0 {
		usage += " and then " + strings.Join(f.options, ", ")
	}
	return usage
}

func (c *call) addOption(f function, o option) {
	switch _, twice := c.options[o.name]; {
	case twice:
		c.failAt(o.offset, "%s has %s twice; give it once", c.Name, o.name)
	case o.name == f.lead || slices.Contains(f.options, o.name):
		c.options[o.name] = o.value
	case len(f.options) == 0:
		c.failAt(o.offset, "%s has no options; remove %s%s", c.Name, diag.Quote(o.name), otherUse[c.Name])
	case slices.Contains(f.options, optionSynonyms[o.name]):
		c.failAt(o.offset, "%s has no option %s; did you mean %q?", c.Name, diag.Quote(o.name), optionSynonyms[o.name])
	default:
		c.failAt(o.offset, "%s has no option %s; %s", c.Name, diag.Quote(o.name), diag.Suggest(o.name, f.options))
	}
}

// gathered makes one list of the sizes in reshape(v, 2, 3).
func gathered(args []*Expr) *Expr {
	if len(args) == 1 {
		return args[0]
	}
	list := &Expr{Form: List, Shape: shapes.Fixed(len(args)), Offset: args[0].Offset}
	for _, arg := range args {
		list.add(arg)
	}
	return list
}

func literal(e *Expr) (float64, bool) {
	switch {
	case e == nil: // after a fault
		return 0, true
	case e.Form == Call && e.Name == negate && len(e.Args) == 1:
		x, ok := literal(e.Args[0])
		return -x, ok
	case e.Form == Ref:
		x, ok := constants[e.Name]
		return x, ok
	}
	return e.Value, e.Form == Number
}

func (c *call) has(name string) bool { return c.options[name] != nil }

func (c *call) wrong(name, wanted string) {
	if !c.has(name) {
		c.refuse("%s needs its %s, which is %s", c.Name, name, wanted)
		return
	}
	c.fail(c.options[name], "the %s of %s must be %s", name, c.Name, wanted)
}

// lengths reads a whole number or a list of them, none below least. They may depend on sizes.
func (c *call) lengths(name string, least int, wanted string) (lengths Shape) {
	if !c.has(name) {
		c.wrong(name, wanted)
		return shapes.Fixed(max(least, 0))
	}
	for _, item := range items(c.options[name]) {
		length, ok := c.whole(item)
		if !ok || length.Min() < least || length.Max() > MaxValues {
			c.wrong(name, wanted+c.whyNot(item, least))
			return shapes.Fixed(max(least, 0))
		}
		lengths = append(lengths, length)
	}
	return lengths
}

// whyNot names sizes at which some arithmetic on them is not a whole number from least on.
func (c *checker) whyNot(e *Expr, least int) string {
	r, ok := c.ratio(e)
	if !ok {
		return ""
	}
	if where := r.above.Mod(r.below).Where(func(rest int) bool { return rest != 0 }); where != "" {
		return ", and has a fraction" + where + "; put floor(...) around it, or give the size a multiple"
	}
	if where := shapes.WhereBeyond(shapes.Of(least*r.below), r.above); where != "" {
		return ", and is too small" + where + "; raise that size's min"
	}
	return ""
}

// wholes is lengths for an option that cannot depend on a size.
func (c *call) wholes(name string, least int, wanted string) []int {
	lengths := c.lengths(name, least, wanted)
	if lengths.Varies() {
		c.wrong(name, wanted+", and cannot depend on a size")
		return []int{max(least, 0)}
	}
	return lengths.Ints()
}

// count reads one whole number from 1.
func (c *call) count(name string) int {
	counts := c.wholes(name, 1, wantedCount)
	if len(counts) > 1 {
		c.wrong(name, wantedCount)
	}
	return counts[0]
}

// axes reads different axes of a shape, in the order in which they are written.
func (c *call) axes(name string, of Shape) []int {
	axes := c.wholes(name, -MaxValues, "a whole number, or a list of them")
	for i, axis := range axes {
		axes[i] = fromFront(axis, len(of))
		if axes[i] < 0 || axes[i] >= len(of) {
			c.fail(c.options[name], "%s has the axis %d, but the shape %s has only the axes 0 to %d", c.Name, axis, of, len(of)-1)
			return []int{0}
		}
		if slices.Contains(axes[:i], axes[i]) {
			c.fail(c.options[name], "%s has the axis %d of the shape %s twice; give it once", c.Name, axes[i], of)
			return []int{0}
		}
	}
	return axes
}

// axis reads one axis of the first operand into the settings.
func (c *call) axis(otherwise int) int {
	c.Settings.Axes = []int{fromFront(otherwise, len(c.operand(0)))}
	if c.has("axis") {
		c.Settings.Axes = c.axes("axis", c.operand(0))
		if len(c.Settings.Axes) > 1 {
			c.wrong("axis", "one whole number")
		}
	}
	return c.Settings.Axis()
}

func (c *call) flag(name string) bool {
	e := c.options[name]
	if e == nil {
		return false
	}
	if e.Form != Ref || !slices.Contains([]string{"true", "false", "True", "False"}, e.Name) {
		c.wrong(name, "true or false")
	}
	return strings.EqualFold(e.Name, "true")
}

// mode reads one of choices into the settings. The first is the default.
func (c *call) mode(choices ...Mode) Mode {
	c.Settings.Mode = choices[0]
	if e := c.options["mode"]; e != nil && e.Form == word && slices.Contains(choices, Mode(e.Name)) {
		c.Settings.Mode = Mode(e.Name)
	} else if e != nil {
		c.wrong("mode", strings.ReplaceAll(diag.Join(choices, "or"), `"`, "'"))
	}
	return c.Settings.Mode
}
