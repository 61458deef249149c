package main

import "testing"

const page = `Some words.

| Model | Job | nngen | ONNX Runtime | OpenVINO |
|---|---|--:|--:|--:|
| a | Faces | 1,500 | 3,000 | 4,500 |
| b | Digits | 2.5 | 5 | |
`

func TestCellsGoByModelAndColumn(t *testing.T) {
	if got := read(page).cells[[2]string{"a", "OpenVINO"}]; got != 4500 {
		t.Errorf("got %v, want 4500", got)
	}
}

func TestOnlyAPeerMayLackATime(t *testing.T) {
	if _, err := chart(read(page)); err != nil {
		t.Error(err)
	}
	if _, err := chart(read(page + "| c | Words | | 5 | 6 |")); err == nil {
		t.Error("c was drawn without a time for nngen")
	}
}
