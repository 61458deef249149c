package vector

import (
	"math/bits"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// The sizes of register tiles and of unrolled loops follow from these, and from the target's registers.
const (
	// chains is how many independent multiply-adds keep two units busy through a latency of four.
	chains = 8
	// roundEffort is the instructions in one round of a loop that make its own cost negligible.
	roundEffort = 24
	// lightEffort is the most work in a term that needs no registers of its own to speak of.
	lightEffort = 2
	// bundleRegisters is how many values a recipe has in flight for each member of a bundle.
	bundleRegisters = 3
	// finishRegisters are the fewest with which a tile's first results can be finished.
	finishRegisters = 4
	// A window of up to shortWindow terms is unrolled, if that takes no more than maxWindowEffort.
	shortWindow, maxWindowEffort = 5, 128
	// farLine is the multiply-adds that go by while a line comes from the second-level cache.
	farLine = 6
	// Up to fewRows rows are done with a panel before it pays to have it in the first-level cache.
	fewRows = 24
	// maxDisplacement keeps the rows of a tile within reach of one address register.
	maxDisplacement = 1 << 30
)

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// bundleSize is how many cells are worked on together while some registers hold sums.
func (c *coder) bundleSize(sums int) int {
	return max(1, min(chains, (c.Registers-sums)/bundleRegisters))
}

// finishSize is how many results are finished together. A lone row goes by pairs of cache lines, so that the
// next layer can start on the first of them.
func (c *coder) finishSize(sums int) int {
	if sums > 0 && c.Extent[kernel.Rows] == 1 {
		return max(1, min(2*lineBytes/c.RegisterBytes, chains/2, (c.Registers-sums)/2))
	}
	return max(c.bundleSize(sums), c.Registers/8) // each result that is stored frees a register
}

// isShort reports whether a sample takes so little that the processor works on the next ones
// meanwhile. A tile of several would then only make the code long.
func (c *coder) isShort() bool {
	return c.RowsAreSamples && c.Work() <= kernel.SmallWork && c.Count(c.Terms()...) <= 2*chains
}

// maxRows is the most rows that a tile may have.
func (c *coder) maxRows() int {
	rows := c.Extent[kernel.Rows]
	for _, operand := range c.Operands {
		rows = min(rows, maxDisplacement/max(1, operand.Strides[kernel.Rows]*c.ElementBytes))
	}
	if c.compact || c.isShort() {
		return 1
	}
	return max(1, rows)
}

func (c *coder) elementwiseTile() (rows, vectors int) {
	cells := chains
	if _, effort := c.Effort(); effort > roundEffort/2 {
		cells /= 2
	}
	if c.compact {
		cells = 1
	}
	all := ceilDiv(c.Extent[kernel.Lanes], c.lanes())
	vectors = ceilDiv(all, ceilDiv(all, cells))
	if c.Varies(kernel.Lanes) && !c.Varies(kernel.Rows) && c.maxRows() >= 2*cells { // several rows share the tests for a short length
		vectors = min(vectors, ceilDiv(lineBytes, c.RegisterBytes))
	}
	if c.Varies(kernel.Rows) {
		cells = min(cells, chains/2)
	}
	return max(1, min(c.maxRows(), cells/vectors)), vectors
}

// mostSums is how many registers a tile may keep its sums in. The rest hold a term's arguments and result.
func (c *coder) mostSums() int {
	most := c.Registers * 3 / 4
	if c.takesTallTiles() {
		most = c.Registers - finishRegisters
	}
	for i, inTerm := range c.InTerm() {
		if inTerm {
			most = min(most, max(1, c.Registers-len(c.Exprs[i].Args)-1))
		}
	}
	return most
}

// takesTallTiles reports whether a product may fill nearly all of many registers with sums, so that fewer tiles cover its rows.
func (c *coder) takesTallTiles() bool {
	return c.Registers >= 8*finishRegisters && c.Form == kernel.Across && c.Extent[kernel.Rows] > 1 && (!c.Varies(kernel.Rows) || c.hasEveryHeight()) &&
		!c.loadsTerms() && !c.slides() && !c.lacksDot() && c.Count(c.Terms()...) > chains*chains
}

// hasEveryHeight reports whether rows that vary get a tile for each number that may be left. A packed matrix is
// large enough to pay for that code: each pass through it counts.
func (c *coder) hasEveryHeight() bool {
	return c.Varies(kernel.Rows) && c.PanelWidth() > 0 && c.isHeavyRow(kernel.Rows)
}

// acrossTile tries every tile that fits the registers, and takes the one with least to do for each term.
func (c *coder) acrossTile() (rows, vectors int) {
	effort, finish := c.Effort()
	most := c.mostSums()
	if effort > lightEffort || c.compact {
		most = c.Registers / 8
	}
	if finish > roundEffort/2 && c.Count(c.Terms()...) <= chains && c.Extent[kernel.Rows] > 1 { // it is mostly elementwise
		most = min(most, chains/2)
	}
	if c.streams() { // a narrow panel comes faster
		most = min(most, chains)
	}
	allRows, allVectors := c.Extent[kernel.Rows], ceilDiv(c.Extent[kernel.Lanes], c.lanes())
	tallest, widest := 12, 2*chains
	if c.takesTallTiles() {
		tallest = most / 2
	}
	if c.hasEveryHeight() && c.rowsOfPanel() == allRows { // a short call waits for the matrix, and a tall tile takes it in one pass
		widest = max(2, c.PanelWidth()/c.lanes())
	}
	best, rows, vectors := -1, 1, max(1, c.PanelWidth()/c.lanes())
	for v := 1; v <= min(allVectors, most, widest); v++ {
		if (c.ByPanels || c.slides() && !c.widensImage()) && v < allVectors && v*c.RegisterBytes%lineBytes != 0 {
			continue // two panels would each fetch the line that they share
		}
		for r := 1; r <= min(c.maxRows(), most/v, tallest); r++ {
			if r > 1 && !c.holds(max(r, v), min(r, v)) || r > 1 && c.loadsTerms() && !c.holds(v, r) {
				break
			}
			cost := overTiles(allRows, allVectors, r, v, func(r, v int) int { return c.termCost(r, v, effort) })
			if best < 0 || cost < best {
				best, rows, vectors = cost, r, v
			}
		}
	}
	return rows, vectors
}

// lanesOfFewerRows widens the tile for the rest of some rows that vary, so that it still has sums enough.
func (c *coder) lanesOfFewerRows(lanes, rows, fewer int) int {
	if !c.Varies(kernel.Rows) || c.RowsAreSamples || c.Form != kernel.Across || c.Reduction() < 0 {
		return lanes
	}
	for vectors := 2 * lanes / c.lanes(); 2*fewer <= rows && fewer*vectors <= chains && (fewer == 1 || c.holds(vectors, fewer)); vectors *= 2 {
		lanes, rows = 2*lanes, rows/2
	}
	return lanes
}

// holds reports whether the registers take a tile's sums, and with them the factors that each of
// its lines meets in turn.
func (c *coder) holds(lines, factors int) bool {
	effort, _ := c.Effort()
	switch {
	case c.slides():
		return lines*factors+c.taps()+1 <= c.Registers
	case c.splitsBytes():
		return lines*factors+2*factors+4 <= c.Registers
	case c.lacksDot():
		return lines*factors+factors+3 <= c.Registers
	default:
		return lines*factors+factors+min(effort, lightEffort) <= c.Registers
	}
}

// overTiles adds up a cost over the tiles that cover an area, the smaller ones at its edges too.
func overTiles(height, width, rows, columns int, cost func(rows, columns int) int) (total int) {
	for _, down := range [][2]int{{height / rows, rows}, {1, height % rows}} {
		for _, along := range [][2]int{{width / columns, columns}, {1, width % columns}} {
			if down[1] > 0 && along[1] > 0 {
				total += down[0] * along[0] * cost(down[1], along[1])
			}
		}
	}
	return total
}

// termCost is the time of one term for a tile, in quarters of an instruction. Loads run beside
// the arithmetic, but not for nothing, and far ones count twice.
func (c *coder) termCost(rows, vectors, effort int) int {
	loads, far := 0, 0
	for i, inTerm := range c.InTerm() {
		if e := c.Exprs[i]; inTerm && e.Op == graph.Read {
			n, strides := 1, c.Operands[e.Operand].Strides
			if strides[kernel.Rows] != 0 {
				n *= rows
			}
			if strides[kernel.Lanes] != 0 {
				n *= vectors
			}
			if c.slides() && e.Operand == c.window.Image {
				n = c.imageLoads(rows, vectors)
			}
			if loads += n; c.isFar(e.Operand, vectors) {
				far += n
			}
		}
	}
	arithmetic := rows*vectors*effort + c.narrowCost(rows, vectors)
	if c.Form == kernel.Across && 2*arithmetic > chains { // too many sums to split, and so each may wait for itself
		arithmetic = max(arithmetic, chains)
	}
	return 4*max(arithmetic, loads, far*c.RegisterBytes*farLine/lineBytes) + loads + far + 1
}

// isFar reports whether an operand is a matrix that each row of tiles, of so many vectors, fetches
// anew from the second-level cache.
func (c *coder) isFar(operand, vectors int) bool {
	if c.Form != kernel.Across || c.Extent[kernel.Rows] == 1 || !c.Operands[operand].IsMatrix() {
		return false
	}
	width := c.Extent[kernel.Lanes]
	if c.ByPanels && c.rowsOfPanel() > fewRows {
		width = min(width, vectors*c.lanes())
	}
	return c.Footprint(operand, c.Terms()...) > kernel.ResidentBytes/c.ElementBytes/width
}

// rowsOfPanel counts those that use the same part of a matrix.
func (c *coder) rowsOfPanel() int {
	planes, _ := c.PlanesByMatrix()
	return c.Extent[kernel.Rows] * c.Count(planes...)
}

// dotTile is the cheapest tile whose results in each row fit a register of so many lanes, or two whole ones.
// A wide one folds its sums best, and a square one loads least.
func (c *coder) dotTile(each int) (rows, lanes int) {
	effort, finish := c.Effort()
	most := c.mostSums()
	if effort > lightEffort || c.compact {
		most = c.Registers / 4
	}
	steps, allLanes := ceilDiv(c.Extent[kernel.Depth], each)*c.Count(c.Terms()[1:]...), c.Extent[kernel.Lanes]
	cost := func(r, l int) int {
		return steps*c.termCost(r, l, effort) + 4*r*(l+ceilDiv(l, each)*(bits.Len(uint(each))+finish))
	}
	best, widest := -1, each
	if each == c.lanes() && c.Extent[kernel.Rows] == 1 { // a lone row has nothing else to finish meanwhile
		widest *= 2
	}
	for l := 1; l <= min(allLanes, widest, most); l++ {
		if l != allLanes && l&(l-1) != 0 {
			continue
		}
		for r := 1; r == 1 || r <= min(c.maxRows(), most/l, chains) && r*l+l < c.Registers; r++ {
			if total := overTiles(c.Extent[kernel.Rows], allLanes, r, l, cost); best < 0 || total < best {
				best, rows, lanes = total, r, l
			}
		}
	}
	return rows, lanes
}

// splitWays splits few sums several ways, so that they do not wait for themselves.
func (c *coder) splitWays(cells, steps int) int {
	effort, _ := c.Effort()
	isLongMaximum := c.Exprs[c.Reduction()].Op == graph.Maximum && effort <= 2*lightEffort && steps > chains*chains
	ways, isLight := 1, effort <= lightEffort || isLongMaximum
	most := min(chains, c.mostSums())
	if c.Form == kernel.Across && c.Extent[kernel.Rows] > 1 && !c.slides() && !c.MultipliesBytes() && cells < chains && steps > chains*chains {
		most = min(2*chains-1, c.mostSums()) // a few rows of a long product
	}
	// Half as many long, plain sums keep up with their loads. Whole, they add in the order of other engines,
	// which shows where a model takes the difference of two means for a variance.
	if c.Form == kernel.Across && c.isPlainSum() && steps > chains*chains {
		most = min(most, chains/2)
	}
	leastSteps := 4              // of each way
	if c.unrolls && cells == 1 { // nothing else goes on meanwhile
		leastSteps = 2
	}
	for !c.compact && !c.skipsZeros() && !c.Varies(kernel.Depth) && isLight && 2*ways*cells <= most && 2*ways*leastSteps <= steps {
		ways *= 2
	}
	return ways
}

// isPlainSum reports whether the kernel adds up the elements of an operand as they are.
func (c *coder) isPlainSum() bool {
	sum := c.Exprs[c.Reduction()]
	return sum.Op == graph.Sum && c.Exprs[sum.Args[0]].Op == graph.Read
}

// roundSteps is how many steps along an axis of the terms make a round of its loop, if each has so
// many terms. A short window is one round, as neighbouring results then share what they load.
func (c *coder) roundSteps(a kernel.Axis, cells, terms, ways int) int {
	effort, _ := c.Effort()
	step, round := cells*terms*effort, roundEffort
	switch {
	case c.compact || c.IsPitched(a):
		return 1
	case c.slides() && a == kernel.Depth:
		return c.taps()
	case c.Folds > 0 && c.Extent[a] <= shortWindow && c.Extent[a]*step <= maxWindowEffort:
		return c.Extent[a]
	case c.scout != nil && a == kernel.Depth:
		return ways * c.scout.steps * ceilDiv(round, ways*c.scout.steps*step)
	case c.loadsTerms() && a == kernel.Depth:
		return max(ways, c.lanes())
	case c.streams():
		round = chains
	}
	if a != kernel.Depth {
		ways = 1
	}
	return ways * ceilDiv(round, ways*step)
}

// streams reports whether a lone row goes through more than the first-level cache keeps. Its loop
// must then be short: a prefetcher follows each load instruction, and only so many of them.
func (c *coder) streams() bool {
	return c.Form == kernel.Across && c.Results() == c.Extent[kernel.Lanes] &&
		c.Extent[kernel.Depth] > kernel.CachedBytes/c.ElementBytes/c.Extent[kernel.Lanes]
}
