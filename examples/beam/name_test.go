package main

import "testing"

func TestResultName(t *testing.T) {
	for _, test := range [][3]string{
		{"rentals.csv", "rentals.csv", "rentals.predicted"},
		{"/in/rentals.csv", "/in/rentals.csv", "rentals.predicted"},
		{"./day*/part.csv", "day1/part.csv", "day1/part.predicted"},
		{"../in/*/*", "../in/day2/part.csv", "day2/part.predicted"},
		{"in/part.*", "in/part.csv.gz", "part.csv.gz.predicted"},
		{"in/*", "in/a.csv.old.csv", "a.csv.old.predicted"},
		{"gs://bucket/in/202[45]/**", "gs://bucket/in/2024/01/part.csv", "2024/01/part.predicted"},
	} {
		if got, err := resultName(test[0], test[1]); got != test[2] || err != nil {
			t.Errorf("%s, matched by %s: got %s, %v; want %s", test[1], test[0], got, err, test[2])
		}
	}
}
