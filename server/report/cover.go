package report

import (
	"strconv"
	"strings"
	"time"
)

// grain is a unit of time by which a rollup has its rows.
type grain int

const (
	byQuarter grain = iota
	byDay
	byMonth
)

// piece is a span of one grain's rows, which with a sign of -1 are taken away from the other pieces.
type piece struct {
	span
	grain grain
	sign  int
}

// covering says how a span is cut into pieces.
type covering struct {
	// zone is where days and months start.
	zone *time.Location
	// inside keeps every piece within the span, and so takes none away. Only sums can do without it.
	inside bool
	// now is when the rows end, which decides which way is shorter but never what is covered.
	now time.Time
}

// pieces covers a span exactly once, with coarse pieces where it can and finer ones at its ends.
// A span that starts on the 3rd has the whole month less two days, which is far fewer rows than the other 28.
func (c covering) pieces(s span, coarsest grain) []piece {
	if s.to.Before(s.from) {
		pieces := c.pieces(span{s.to, s.from}, coarsest)
		for i := range pieces {
			pieces[i].sign *= -1
		}
		return pieces
	}
	switch {
	case s.from.Equal(s.to):
		return nil
	case coarsest == byQuarter:
		return []piece{{s, byQuarter, 1}}
	}
	first, last := c.around(s.from, coarsest), c.around(s.to, coarsest)
	whole := span{first.to, last.from}
	if !c.inside {
		whole = span{c.nearest(s.from, first), c.nearest(s.to, last)}
	}
	if !whole.from.Before(whole.to) {
		return c.pieces(s, coarsest-1)
	}
	pieces := append([]piece{{whole, coarsest, 1}}, c.pieces(span{s.from, whole.from}, coarsest-1)...)
	return append(pieces, c.pieces(span{whole.to, s.to}, coarsest-1)...)
}

// around returns the day or month that holds a time, or just that time if one starts then.
func (c covering) around(t time.Time, unit grain) span {
	start := func(t time.Time, later int) time.Time {
		if t = t.In(c.zone); unit == byDay {
			return Midnight(t, later)
		}
		return Midnight(time.Date(t.Year(), t.Month()+time.Month(later), 1, 12, 0, 0, 0, c.zone), 0)
	}
	return span{start(t, 0), start(t.Add(-1), 1)}
}

// nearest returns the end of a span to which there are fewer rows from a time within it.
func (c covering) nearest(t time.Time, s span) time.Time {
	if min(s.to.Sub(t), c.now.Sub(t)) < t.Sub(s.from) {
		return s.to
	}
	return s.from
}

// union is a subquery, called t, of the rows that a function selects for each piece, with the piece's sign.
func union(pieces []piece, rows func(piece) string) string {
	var parts []string
	for _, p := range pieces {
		parts = append(parts, "SELECT *, "+strconv.Itoa(p.sign)+" AS sign FROM ("+rows(p)+") t")
	}
	return "(" + strings.Join(parts, " UNION ALL ") + ") t"
}
