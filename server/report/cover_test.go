package report

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"stopgate/server/store"
)

func TestPiecesCoverASpanExactlyOnce(t *testing.T) {
	random, year := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	// Havana's clocks skip one midnight and repeat another.
	for _, name := range []string{"UTC", "Asia/Kathmandu", "America/Havana"} {
		zone, err := store.LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		for range 2000 {
			unit := []time.Duration{store.Quarter, 24 * time.Hour}[random.IntN(2)]
			after := func(t time.Time, days int) time.Time {
				return t.Add(unit * time.Duration(1+random.Int64N(int64(time.Duration(days)*24*time.Hour/unit))))
			}
			from := after(year, 365)
			s := span{from, after(from, []int{1, 40, 400}[random.IntN(3)])}
			c := covering{zone, random.IntN(2) == 0, after(year, 700)}
			// Only at the span's own ends may the number of times that a moment is covered change.
			steps := map[int64]int{s.from.Unix(): -1, s.to.Unix(): 1}
			pieces := c.pieces(s, grain(random.IntN(3)))
			for _, p := range pieces {
				steps[p.from.Unix()] += p.sign
				steps[p.to.Unix()] -= p.sign
				for _, end := range []time.Time{p.from.In(zone), p.to.In(zone)} {
					if p.grain > byQuarter && end.Add(-1).Day() == end.Day() || p.grain == byMonth && end.Day() != 1 {
						t.Fatalf("%v, %v: the piece %v does not fit its grain", c, s, p)
					}
				}
				if !p.from.Before(p.to) || c.inside && (p.sign < 0 || p.from.Before(s.from) || p.to.After(s.to)) {
					t.Fatalf("%v, %v: the piece %v is empty or outside", c, s, p)
				}
			}
			for _, step := range steps {
				if step != 0 {
					t.Fatalf("%v, %v: got %v", c, s, pieces)
				}
			}
		}
	}
}

func TestAYearUpToTodayReadsFewDays(t *testing.T) {
	day := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	}
	c := covering{zone: time.UTC, now: day(2027, 1, 3).Add(time.Hour)}
	got := c.pieces(span{day(2026, 1, 4), day(2027, 1, 4)}, byMonth)
	want := []piece{
		{span{day(2026, 1, 1), day(2027, 2, 1)}, byMonth, 1}, {span{day(2026, 1, 1), day(2026, 1, 4)}, byDay, -1}, {span{day(2027, 1, 4), day(2027, 2, 1)}, byDay, -1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
