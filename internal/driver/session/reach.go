package session

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// keepReach scales the standardised outputs that have a bound anew. By its target's mean and deviation,
// one that is positive could never get below that mean.
func (data *Data) keepReach(d *desc.Description, weights Weights) {
	targets := data.targets
	for _, n := range d.Outputs {
		own, reach := targets[:n.Size], n.Reach()
		if targets = targets[n.Size:]; !n.Standardize || math.IsInf(reach.Low, -1) && math.IsInf(reach.High, 1) {
			continue
		}
		mean, scale := weights[n.Name+".mean"], weights[n.Name+".scale"]
		// A ramp's bias can lead it far from its bound.
		bias := weights[n.Name+".bias"]
		linear := n.IsRamp() && !n.Frozen && len(bias) == n.Size
		for i, target := range own {
			mean[i], scale[i] = target.Within(reach.Low, reach.High, linear)
			if linear {
				bias[i] = (target.Mean - mean[i]) / scale[i]
			}
		}
	}
}
