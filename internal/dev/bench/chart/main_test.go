package main

import "testing"

func TestBestOfSeveralTables(t *testing.T) {
	page := "| Workload | nngen | A |\n|---|--:|--:|\n| w | 500 | 4,000 |\n\ntext\n\n" +
		"| Workload | B | C |\n|---|--:|--:|\n| w |  | 1,500 |\n"
	if got, err := read(page).best("w", []string{"A", "B", "C"}); got != 3 || err != nil {
		t.Errorf("best is %g, %v; want 3", got, err)
	}
	if _, err := read(page).best("w", []string{"B"}); err == nil {
		t.Error("an empty cell gave a time")
	}
}
