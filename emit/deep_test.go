package emit_test

import "testing"

func TestDeepProductsGoInParts(t *testing.T) {
	s := newSuite(t)
	for _, c := range []struct{ source, kernel string }{
		{"input = [{ name = 'x', shape = [9, 1601] }]\nnode.y = { from = 'x', units = 80, rowwise = true, activation = 'tanh' }", " from 800 terms each"},
		{"input = [{ name = 'x', shape = [10, 6200] }]\nnode.y = { from = 'x', units = 64, rowwise = true }", " from 1240 terms each"},
		{"input = [{ name = 'x', shape = [400, 7, 7] }]\nnode.y = { kind = 'conv', from = 'x', channels = 80, kernel = 3, stride = 2, activation = 'relu' }", " from 3×400 terms each"},
	} {
		d := s.parse("deep", "generate = ['forward']\n"+c.source)
		plan := s.addTrained(d)
		s.expectKernel(plan.Functions[0], c.kernel)
		s.compareWithin(1e-4, plan, d, "Forward", "Predict")
	}
	s.run()
}
