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

// Period is the time that a record is of. Since is part of it, and Until is not.
type Period struct {
	Since, Until time.Time
	// ended says that Until is in the past.
	ended bool
}

// ParsePeriod reads a period's start and end as they were typed. With no end, it ends now. A date is its midnight in UTC.
func ParsePeriod(since, until string, now time.Time) (p Period, err error) {
	p.Since, err = parseMoment("since", since, now)
	if err != nil {
		return Period{}, err
	}
	if !p.Since.Before(now.Truncate(time.Second)) { // as parseMoment does
		return Period{}, fmt.Errorf("since: %q is not in the past", since)
	}
	p.Until = now.UTC()
	if strings.TrimSpace(until) == "" {
		return p, nil
	}
	end, err := parseMoment("until", until, now)
	if err != nil {
		return Period{}, err
	}
	if !end.After(p.Since) {
		return Period{}, fmt.Errorf("until: %q is not after the start, %s: give --since too", until, p.Since.Format(time.DateOnly))
	}
	if end.Before(now) {
		p.Until, p.ended = end, true
	}
	return p, nil
}

func parseMoment(flag, typed string, now time.Time) (time.Time, error) {
	moment, ok := parseTime(strings.TrimSpace(typed), now)
	switch {
	case !ok:
		return time.Time{}, fmt.Errorf("%s: %q is not a period such as 12h, 30d, 4w or 6mo, or a date such as 2026-01-31", flag, typed)
	case moment.Unix() < 0:
		return time.Unix(0, 0).UTC(), nil
	default:
		return moment.UTC().Truncate(time.Second), nil
	}
}

// endedBy reports whether the period was over at t. One that ends now never is, whatever GitHub's clock says.
func (p Period) endedBy(t time.Time) bool { return p.ended && !t.Before(p.Until) }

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
