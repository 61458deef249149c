package desc

import (
	"cmp"
	"math"

	"github.com/nngen-go/nngen/internal/shapes"
)

// This file holds the kinds that flatten what they read. Their starting weights suit inputs of
// about unit variance.

// readUnits gives the node its shape at once, so that a fault in its sources hides none in its readers.
func (n *pending) readUnits() {
	n.Units = n.requiredCount("units")
	if !n.Rowwise {
		n.setShape("units", shapes.Fixed(n.Units))
	}
}

func unitsSetting(n *Node) setting {
	if n.Rowwise {
		return countSetting("units", n.Units, 0)
	}
	return countSetting("units", cmp.Or(n.Size, n.Units), 0)
}

// rows is the shape of what n reads, where it works on the last axis. It is nil after a fault.
func (n *pending) rows() Shape {
	switch {
	case !n.Rowwise && !n.flattens():
		return nil
	case !n.Rowwise:
		return shapes.Fixed(n.FanIn())
	case len(n.From) > 1:
		n.faultf("from", "rowwise works on one source, and from has %d; join them with concat(a, b, axis=-1) in a formula", len(n.From))
		return nil
	case n.width(n.From[0].Shape().Last(), "the places along the last axis") == 0:
		return nil
	}
	return n.From[0].Shape()
}

func (n *pending) readDense() {
	n.Activation = n.activation("activation", Identity)
	n.Bias = n.flag("bias", true)
	n.Sparse = n.flag("sparse", false)
	n.Rowwise = n.flag("rowwise", false)
	n.readUnits()
}

func (n *pending) resolveDense() {
	rows := n.rows()
	if rows == nil {
		return
	}
	n.setShape("units", rows.With(len(rows)-1, shapes.Of(n.Units)))
	n.addTensor("weight", denseStart(n.Activation, n.Units, rows.Last().Int()), n.Units, rows.Last().Int())
	if n.Bias {
		n.addTensor("bias", Start{}, n.Units)
	}
}

func denseSettings(n *Node) []setting {
	return []setting{
		unitsSetting(n),
		textSetting("activation", n.Activation, Identity),
		flagSetting("bias", n.Bias, true),
		flagSetting("rowwise", n.Rowwise, false),
		flagSetting("sparse", n.Sparse, false),
	}
}

// placesStart spreads the centres of bumps over the range of a standardised input.
var placesStart = Start{Spread: 1.5}

func (n *pending) resolveRBF() {
	if !n.flattens() {
		return
	}
	n.addTensor("center", placesStart, n.Units, n.FanIn())
	n.addTensor("log_width", logWidth(1, n.Units, n.FanIn()), n.Units)
}

func rbfSettings(n *Node) []setting { return []setting{unitsSetting(n)} }

func (n *pending) readWavelet() {
	n.Wavelet, _ = choice(n.table, "wavelet", Wavelets)
	n.readUnits()
}

func (n *pending) resolveWavelet() {
	if !n.flattens() {
		return
	}
	stretch, fanIn := 2.0, n.FanIn()
	if n.Wavelet == GaussianDerivative {
		// It is zero at its centre, and a product of many stays alive only near the peaks at ±1.
		stretch = 1 / math.Sqrt(float64(fanIn))
	}
	n.addTensor("translation", placesStart, n.Units, fanIn)
	n.addTensor("log_dilation", logWidth(stretch, n.Units, fanIn), n.Units, fanIn)
}

func waveletSettings(n *Node) []setting {
	return []setting{unitsSetting(n), textSetting("wavelet", n.Wavelet, Wavelets[0])}
}

func (n *pending) readLayerNorm() {
	var written bool
	n.Epsilon, written = n.number("epsilon")
	if !written {
		n.Epsilon = defaultEpsilon
	} else if n.Epsilon < 0 {
		n.faultf("epsilon", "epsilon is %v; it must not be negative", n.Epsilon)
	}
	n.Rowwise = n.flag("rowwise", false)
}

func (n *pending) resolveLayerNorm() {
	if n.setShape("from", n.rows()); n.Shape != nil {
		n.addTensor("weight", Start{Center: 1}, n.Shape.Last().Int())
		n.addTensor("bias", Start{}, n.Shape.Last().Int())
	}
}

func layerNormSettings(n *Node) []setting {
	return []setting{
		{"epsilon", formatNumber(n.Epsilon), formatNumber(defaultEpsilon)},
		flagSetting("rowwise", n.Rowwise, false),
	}
}
