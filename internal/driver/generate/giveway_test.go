package generate

import (
	"strings"
	"testing"
)

func TestConveniencesGiveWayToTheUsersOwn(t *testing.T) {
	const withColumns = "generate = ['forward']\n[[input]]\nname = 'x'\nsize = 2\n[node.y]\nfrom = 'x'\nunits = 1\n[[column]]\nname = 'c'\ncategories = ['a', 'b']\n"
	for own, want := range map[string]bool{"": true, "func CheckRow() {}\nfunc (*Row) UnmarshalJSON([]byte) error { return nil }": false} {
		enter(t, map[string]string{"net.toml": withColumns, "net/own.go": "package net\n" + own})
		source := string(prepare(t, Request{Path: "net.toml"}).Files["nn_model.go"])
		if strings.Contains(source, "CheckRow") != want || strings.Contains(source, "UnmarshalJSON") != want {
			t.Errorf("beside %q, got\n%s", own, source)
		}
	}
}
