package measure

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

func TestTheWaitBetweenCallsGetsNoShare(t *testing.T) {
	if !strings.Contains(timerSource, "func stagger(") {
		t.Fatal("the timer's wait has another name")
	}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples"}}}
	for i, name := range []string{"main.stagger", "runtime.memclr"} {
		f := &profile.Function{ID: uint64(i + 1), Name: name}
		at := &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f}}}
		p.Function, p.Location = append(p.Function, f), append(p.Location, at)
		p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{at}, Value: []int64{5}})
	}
	var data bytes.Buffer
	if err := p.Write(&data); err != nil {
		t.Fatal(err)
	}
	f := &Function{timed: &subject{Nanoseconds: 80}, profiled: &subject{Profile: data.Bytes()}}
	if err := f.collect(); err != nil {
		t.Fatal(err)
	}
	if f.Samples != 5 || !slices.Equal(f.Nodes, []Node{{Name: Elsewhere, Nanoseconds: 80}}) {
		t.Errorf("%d samples give %v", f.Samples, f.Nodes)
	}
}
