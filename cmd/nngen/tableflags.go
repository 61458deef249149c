package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const (
	decimalUsage    = "the decimal `mark`, . or , of a table whose numbers leave it open"
	groupUsage      = "the `column` that tells which rows belong together, such as a patient's"
	rowWeightsUsage = "the `column` that tells how much each row counts"
)

// addRowFlags adds the flags that say how rows are held out and weighed.
func (f *trainFlags) addRowFlags() {
	override(f, f.set.String, "split", "which rows to hold out: random, or time for the latest", func(t *desc.Train, v string) {
		t.Split = v
		if v != desc.SplitByTime && !f.set.Changed("time") {
			t.Time = ""
		}
	})
	override(f, f.set.String, "time", "the `column` that orders the rows for a split by time", func(t *desc.Train, v string) { t.Time = v })
	weights := f.set.StringSlice("class-weights", nil, "how much a row of each label counts: balanced, or `LABEL=WEIGHT,...`")
	f.overrides["class-weights"] = func(t *desc.Train) (err error) {
		t.ClassWeights = nil
		t.Balanced = len(*weights) == 1 && (*weights)[0] == desc.Balanced
		if !t.Balanced {
			t.ClassWeights, err = numbersByLabel("class-weights", *weights...)
		}
		return err
	}
}

// numbersByLabel reads pairs such as fraud=0.2. A label may itself hold "=", as "<=50K" does.
func numbersByLabel(flag string, pairs ...string) (map[string]float64, error) {
	numbers := map[string]float64{}
	for _, pair := range pairs {
		at := strings.LastIndexByte(pair, '=')
		v, err := strconv.ParseFloat(pair[at+1:], 64)
		if at < 0 || err != nil {
			return nil, fmt.Errorf("--%s is %q; write a label with its number, as in fraud=0.2", flag, pair)
		}
		numbers[pair[:at]] = v
	}
	return numbers, nil
}

// modelFlags are those of the commands that run a trained network.
type modelFlags struct {
	*trainFlags
	threshold *string
}

func newModelFlags(cmd *cobra.Command) modelFlags {
	return modelFlags{newColumnFlags(cmd), cmd.Flags().String("threshold", "", "answer a label exactly where its output is above a value: `LABEL=VALUE`")}
}

func (f modelFlags) load(cmd *cobra.Command, path string) (*session.Model, error) {
	d, err := f.trainFlags.load(cmd, path)
	if err != nil {
		return nil, err
	}
	if *f.threshold != "" {
		byLabel, err := numbersByLabel("threshold", *f.threshold)
		if err == nil {
			err = d.SetThreshold(byLabel)
		}
		if err != nil {
			return nil, usageError(cmd, err)
		}
	}
	return session.LoadModel(d)
}
