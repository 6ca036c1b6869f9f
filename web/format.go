package web

import (
	"cmp"
	"fmt"
	"strconv"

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

func percent(part, whole int64) string {
	if whole == 0 {
		return none
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

// cost never shows unpriced requests as free.
func cost(t report.Totals) string {
	cents := int64(t.Cost*100 + 0.5)
	dollars := fmt.Sprintf("$%s.%02d", count(cents/100), cents%100)
	switch t.Unpriced {
	case 0:
		return dollars
	case t.Tokens.Requests:
		return "unpriced"
	default:
		return dollars + " + unpriced"
	}
}

func projectName(name string) string { return cmp.Or(name, "(no project)") }
