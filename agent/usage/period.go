package usage

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Period says which days a report covers.
type Period struct {
	// Since and Until are the first and last day, as in [time.DateOnly]. Empty means no limit.
	Since, Until string
	// Zone is where days begin and end.
	Zone *time.Location
}

// ParseDay turns a day as people write it into a limit of a [Period]: a date,
// "today", "yesterday", or a number of days ago such as "7d".
func ParseDay(text string, now time.Time) (string, error) {
	daysAgo := func(n int) (string, error) { return now.AddDate(0, 0, -n).Format(time.DateOnly), nil }
	word := strings.ToLower(strings.TrimSpace(text))
	switch word {
	case "":
		return "", nil
	case "today":
		return daysAgo(0)
	case "yesterday":
		return daysAgo(1)
	}
	if number, ok := strings.CutSuffix(word, "d"); ok {
		if n, err := strconv.ParseUint(number, 10, 16); err == nil {
			return daysAgo(int(n))
		}
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2", "20060102"} {
		if day, err := time.Parse(layout, word); err == nil {
			return day.Format(time.DateOnly), nil
		}
	}
	return "", fmt.Errorf("%q is not a day: write it as 2026-09-01, today, yesterday or 7d", text)
}
