package draft

// maxFormulaTerms keeps a formula short enough to read, and far below the limits of a description.
const maxFormulaTerms = 24

// contents is what a formula would hold if it ended with some term.
type contents struct {
	terms          int
	frozen, learnt bool // it has parameters of each kind
}

// partition chooses the terms that become nodes, each after those that it reads.
// Every other term is spelled out within the formulas that read it.
func partition(roots []*Term) (nodes []*Term) {
	order, uses := inOrder(roots)
	isNode := map[*Term]bool{}
	for _, root := range roots {
		isNode[root] = true
	}
	for _, t := range order {
		switch t.form {
		case dense, layerNorm:
			isNode[t] = true
			if from := t.args[0]; from.form != join {
				isNode[from] = true
			} else {
				for _, s := range from.spans {
					isNode[s.of] = true
				}
			}
		case join:
			for _, s := range t.spans {
				isNode[s.of] = isNode[s.of] || !s.whole()
			}
		}
		// Work is not done twice, and a parameter that learns stays one.
		shared := uses[t] > 1 && (t.form == call || t.learns || len(t.spans) > maxFormulaTerms)
		isNode[t] = isNode[t] || shared
	}

	held := map[*Term]contents{}
	for _, t := range order {
		if t.form == dense || t.form == layerNorm || t.form == input {
			continue
		}
		_, isNumber := t.number()
		c := contents{terms: 1, frozen: t.form == constant && !t.learns && !isNumber, learnt: t.learns}
		var inner []*Term
		for _, read := range t.reads() {
			if !isNode[read] {
				inner = append(inner, read)
				c.learnt = c.learnt || held[read].learnt
			}
		}
		for _, read := range inner {
			// A node is frozen as a whole, so frozen constants cannot stay beside parameters that learn.
			part := held[read]
			if part.frozen && c.learnt || c.terms+part.terms > maxFormulaTerms && part.terms > 1 {
				isNode[read] = true
				continue
			}
			c.terms += part.terms
			c.frozen = c.frozen || part.frozen
		}
		held[t] = c
	}

	for _, t := range order {
		if isNode[t] && t.form != input {
			nodes = append(nodes, t)
		}
	}
	return nodes
}
