package verbatim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// nnTimeField takes the forms of ISO 8601. A time that states no zone is in the given one, or else in UTC.
func nnTimeField(field *time.Time, zone *time.Location) func([]byte) error {
	return func(value []byte) error {
		var text string
		*field = time.Time{}
		if err := json.Unmarshal(value, &text); err != nil || text == "" {
			return err
		}
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), cmp.Or(zone, time.UTC)); err == nil {
				*field = t
				return nil
			}
		}
		return fmt.Errorf("%q is not a date such as 2024-01-31 or 2024-01-31T18:30:00Z", text)
	}
}
