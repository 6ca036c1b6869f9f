package web

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"stopgate/server/report"
)

// none stands where a figure has no value, which is not the same as zero.
const none = "–"

// count writes a whole number with its thousands separated.
func count(n int64) string {
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// counted writes a number and its noun.
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

// compact shortens a large number to one decimal and a letter.
func compact(n int64) string {
	if n < 10_000 {
		return count(n)
	}
	const units = "KMBT"
	value, unit := float64(n)/1000, 0
	for ; value >= 999.95 && unit < len(units)-1; unit++ {
		value /= 1000
	}
	return fmt.Sprintf("%.1f%c", value, units[unit])
}

// ratio is NaN when there is nothing to divide.
func ratio(part, whole int64) float64 {
	if whole == 0 {
		return math.NaN()
	}
	return float64(part) / float64(whole)
}

func percent(part, whole int64) string { return inPercent.format(100 * ratio(part, whole)) }

// dollars drops the cents from a thousand up, and never shows a cost as nothing.
func dollars(amount float64) string {
	cents := int64(math.Round(amount * 100))
	switch {
	case cents == 0 && amount > 0:
		return "<$0.01"
	case cents >= 100_000:
		return "$" + count(int64(math.Round(amount)))
	}
	return fmt.Sprintf("$%d.%02d", cents/100, cents%100)
}

// cost never shows unpriced requests as free: a plus says that some are left out.
func cost(s report.Spend) string {
	switch s.Unpriced {
	case 0:
		return dollars(s.Cost)
	case s.Tokens.Requests:
		return "unpriced"
	}
	return dollars(s.Cost) + "+"
}

// unit says how a figure is written, here and in charts.js.
type unit string

const (
	inCount   unit = "count"
	inTokens  unit = "tokens"
	inPercent unit = "percent"
	inDollars unit = "dollars"
	inMillis  unit = "ms"
)

func tenths(value float64) float64 { return math.Round(10*value) / 10 }

func (u unit) format(value float64) string {
	switch {
	case math.IsNaN(value):
		return none
	case u == inTokens:
		return compact(int64(value))
	case u == inPercent:
		return fmt.Sprintf("%.1f%%", tenths(value))
	case u == inDollars:
		return dollars(value)
	case u == inMillis:
		return fmt.Sprintf("%.1f ms", tenths(value))
	}
	return count(int64(value))
}

// elapsed writes a duration in its largest unit.
func elapsed(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "<1 min"
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/(24*time.Hour))
}

// ago writes how long ago something was.
func ago(d time.Duration) string {
	if d < time.Minute {
		return "just now"
	}
	return elapsed(d) + " ago"
}

// spaced writes a word of the vocabulary for people.
func spaced[T ~string](word T) string { return strings.ReplaceAll(string(word), "_", " ") }

// nameOr returns a project's, model's or person's name as pages show it and filters take it.
func nameOr(name string) string { return cmp.Or(name, report.None) }
