package stats

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// UsualPeriod is how far back it looks unless it is told.
const UsualPeriod = "30d"

const day = 24 * time.Hour

var (
	periodForm = regexp.MustCompile(`^(\d{1,5}) ?([a-z]+?)s?(?: ago)?$`)
	// "m" is left out: it could be minutes or months.
	units = map[string]time.Duration{
		"h": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
		"mo": 30 * day, "month": 30 * day, "y": 365 * day, "year": 365 * day,
	}
)

// ParseSince returns the start of a period that ends now. A date starts at midnight in UTC.
func ParseSince(typed string, now time.Time) (time.Time, error) {
	typed = strings.TrimSpace(typed)
	since, ok := parseTime(typed, now)
	switch {
	case !ok:
		return time.Time{}, fmt.Errorf("since: %q is not a period such as 12h, 30d, 4w or 6mo, or a date such as 2026-01-31", typed)
	case !since.Before(now):
		return time.Time{}, fmt.Errorf("since: %q is not in the past", typed)
	case since.Unix() < 0:
		return time.Unix(0, 0).UTC(), nil
	default:
		return since.UTC().Truncate(time.Second), nil
	}
}

func parseTime(typed string, now time.Time) (time.Time, bool) {
	if m := periodForm.FindStringSubmatch(strings.ToLower(typed)); m != nil {
		n, _ := strconv.ParseInt(m[1], 10, 64) // at most five digits
		unit, known := units[m[2]]
		return time.Unix(now.Unix()-n*int64(unit.Seconds()), int64(now.Nanosecond())), known
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, typed); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// monday returns the start of t's week, in UTC. The zero time, which Truncate counts from, is a Monday.
func monday(t time.Time) time.Time { return t.UTC().Truncate(7 * day) }
