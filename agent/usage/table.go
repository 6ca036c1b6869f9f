package usage

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Table lays out rows of the report for a terminal, under a heading for their names and above the total.
func (r Report) Table(heading string, rows []Row) string {
	lines := [][]string{{heading, "Requests", "Input", "Output", "Cache read", "Cache write 5m", "Cache write 1h", "Cost"}}
	for _, row := range rows {
		lines = append(lines, row.columns(printable(row.Name)))
	}
	lines = append(lines, r.Total.columns("Total"))

	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, text := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}
	var out strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&out, "%-*s", widths[0], line[0])
		for i := 1; i < len(line); i++ {
			fmt.Fprintf(&out, "  %*s", widths[i], line[i])
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Footnote says what the costs rest on and what they leave out.
func (r Report) Footnote() string {
	note := "Costs are estimates, at the list prices of " + r.PricesAsOf + ".\n"
	var unpriced []string
	for _, model := range r.Models {
		if model.Unpriced > 0 {
			unpriced = append(unpriced, printable(model.Name))
		}
	}
	if len(unpriced) > 0 {
		note += "A cost marked + leaves out the models that have no price: " + strings.Join(unpriced, ", ") + ".\n"
	}
	return note
}

func (s Sum) columns(name string) []string {
	columns := []string{name}
	for _, n := range []int64{s.Requests, s.Input, s.Output, s.CacheRead, s.CacheWrite5m, s.CacheWrite1h} {
		columns = append(columns, thousands(n))
	}
	return append(columns, s.dollars())
}

func (s Sum) dollars() string {
	if s.Cost == nil {
		return "unpriced"
	}
	cents := int64(*s.Cost*100 + 0.5)
	text := fmt.Sprintf("$%s.%02d", thousands(cents/100), cents%100)
	if s.Unpriced > 0 {
		return text + "+"
	}
	if cents == 0 && *s.Cost > 0 {
		return "<$0.01"
	}
	return text
}

func thousands(n int64) string {
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// maxNameRunes keeps one freak name from widening every row; the longest project has 300 bytes.
const maxNameRunes = 300

// printable escapes whatever in a transcript's text could drive the terminal.
func printable(name string) string {
	quoted := fmt.Sprintf("%.*q", maxNameRunes, name)
	return quoted[1 : len(quoted)-1]
}
