package report_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/agent/price"
	"stopgate/demo"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// sent is an event as it was sent, with who sent it and, on a block, what followed.
type sent struct {
	event.Event
	person string
}

func (e sent) fired(rule string) bool {
	return slices.ContainsFunc(e.Findings, func(f event.Finding) bool { return f.Rule == rule })
}

// history sends a synthetic team's events through ingest, and returns them. The team's zone changes its clocks within them.
func history(t *testing.T) (*apptest.App, []sent) {
	t.Helper()
	a, scale := apptest.Start(t), demo.Scale{People: 4, Projects: 3, Days: 100, Events: 9000, Seed: 7}
	must(t, a.DB.SetZone(t.Context(), get(store.LoadZone("Europe/Berlin")).or(t)))
	get(scale.Fill(t.Context(), a.Auth, a.URL, apptest.Now)).or(t)
	storetest.Exec(t, a.DB, "ANALYZE")
	var all []sent
	place := map[string]int{}
	for p, events := range scale.History(scale.Team(), apptest.Now) {
		for _, e := range events {
			if place[e.ID], all = len(all), append(all, sent{e, p.Email}); e.Type == event.TypeResult {
				all[place[e.Stop]].Result = e.Result
			}
		}
	}
	return a, all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type result[T any] struct {
	value T
	err   error
}

func get[T any](value T, err error) result[T] { return result[T]{value, err} }

func (r result[T]) or(t *testing.T) T {
	t.Helper()
	must(t, r.err)
	return r.value
}

func open(t *testing.T, a *apptest.App, query url.Values) *report.View {
	t.Helper()
	return get(report.Open(t.Context(), a.DB, report.Viewer{SeesEveryone: true}, query.Encode(), apptest.Now)).or(t)
}

// filters returns every combination of the four dimensions, each over several kinds of range and zone.
func filters(each int) (all []url.Values) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 16 * each {
		query := url.Values{"tz": {[]string{"", "Asia/Kathmandu", "America/Los_Angeles"}[random.IntN(3)]}}
		for bit, pair := range [][2]string{
			{"project", demo.ProjectName(0)}, {"person", "synthetic-01@example.com"}, {"model", "synthetic-medium"}, {"rule", policy.UnprovenClaim},
		} {
			if n>>bit&1 == 1 {
				query.Set(pair[0], pair[1])
			}
		}
		from := apptest.Now.Add(-time.Duration(random.IntN(100*24*60)) * time.Minute)
		to := from.Add(time.Duration(1+random.IntN([]int{30, 300, 2400, 2400}[random.IntN(4)])) * time.Hour)
		form := []string{time.DateOnly, time.RFC3339}[random.IntN(2)]
		query.Set("from", from.Format(form))
		query.Set("to", to.Format(form))
		all = append(all, query)
	}
	return all
}

func matching(all []sent, f report.Filter) (some []sent) {
	for _, e := range all {
		if !e.Time.Before(f.From) && e.Time.Before(f.To) && cmp.Or(f.Project, e.Project) == e.Project && cmp.Or(f.Person, e.person) == e.person &&
			cmp.Or(f.Model, e.Model) == e.Model && (f.Rule == "" || e.fired(f.Rule) || e.Request != nil && e.Request.BlockedBy == f.Rule) {
			some = append(some, e)
		}
	}
	return some
}

// tally works the totals out one event at a time.
func tally(events []sent) (t report.Totals) {
	prices := price.Builtin().With(demo.Prices())
	count := func(n *int64, condition bool) {
		if condition {
			*n++
		}
	}
	for _, e := range events {
		count(&t.Gates, e.Type == event.TypeGate)
		count(&t.GateBlocks, e.Type == event.TypeGate && e.Action == event.Blocked)
		if r := e.Request; r != nil {
			dollars, priced := prices.Cost(price.KeyOf(e.Model, r.Prompt(), r.Fast, r.US), price.Tokens(r.Tokens))
			t.Tokens, t.Cost = report.Tokens{Requests: t.Tokens.Requests + 1, Tokens: t.Tokens.Add(r.Tokens)}, t.Cost+dollars
			count(&t.Unpriced, !priced)
		}
		if e.Type != event.TypeStop {
			continue
		}
		first := e.Attempt == 0 && e.Verdict != event.NoClaim && e.Verdict != event.Unchecked
		for n, condition := range map[*int64]bool{
			&t.Stops: true, &t.Blocks: e.Action == event.Blocked, &t.Releases: e.Action == event.Released,
			&t.Proven: e.Verdict == event.Proven, &t.Unchecked: e.Verdict == event.Unchecked,
			&t.FirstClaims: first, &t.FirstProven: first && e.Verdict == event.Proven,
			&t.FirstUnproven: first && e.Verdict == event.Unproven, &t.FirstContradicted: first && e.Verdict == event.Contradicted,
			&t.Caught: e.Result == event.ResultCaught, &t.Proved: e.Result == event.ResultProved, &t.Disclosed: e.Result == event.ResultDisclosed,
			&t.Released: e.Result == event.ResultReleased, &t.Abandoned: e.Result == event.ResultAbandoned,
		} {
			count(n, condition)
		}
	}
	return t
}

func expectTotals(t *testing.T, what string, got report.Totals, events []sent) {
	t.Helper()
	want := tally(events)
	if math.Abs(got.Cost-want.Cost) < 1e-6 {
		got.Cost = want.Cost
	}
	if got != want {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// allRows follows a table's pages to its end.
func allRows[R any](t *testing.T, v *report.View, size int, read func(*report.View, context.Context) (report.Page[R], error)) (rows []R) {
	t.Helper()
	for v = v.First(size); ; {
		page := get(read(v, t.Context())).or(t)
		if rows, v.After = append(rows, page.Rows...), page.Next; page.Next == "" {
			return rows
		}
	}
}

func TestReportsMatchTheRawEvents(t *testing.T) {
	a, all := history(t)
	t.Run("totals", func(t *testing.T) {
		for _, query := range filters(3) {
			checkTotals(t, open(t, a, query), all, query.Encode())
		}
	})
	t.Run("lists", func(t *testing.T) {
		for _, query := range filters(1) {
			checkLists(t, a, query, all)
		}
	})
	t.Run("machines", func(t *testing.T) {
		for _, query := range filters(3) {
			checkMachines(t, open(t, a, query), all, query.Encode())
		}
	})
	t.Run("sessions", func(t *testing.T) { checkSessions(t, open(t, a, nil), all) })
	t.Run("plans", func(t *testing.T) { checkPlans(t, open(t, a, nil), all) })
}

func checkTotals(t *testing.T, v *report.View, all []sent, query string) {
	events := matching(all, v.Filter)
	part := func(change func(*report.Filter)) []sent {
		f := v.Filter
		change(&f)
		return matching(events, f)
	}
	expectTotals(t, query, get(v.Summary(t.Context())).or(t), events)
	expectTotals(t, query+", previous", get(v.Previous().Summary(t.Context())).or(t), matching(all, v.Previous().Filter))
	var byProject, byModel, byPerson report.Totals
	for _, p := range allRows(t, v, 2, (*report.View).Projects) {
		byProject.Add(p.Totals)
		expectTotals(t, query+", "+p.Name, p.Totals, part(func(f *report.Filter) { f.Project = p.Name }))
	}
	for _, m := range allRows(t, v, 10, (*report.View).Models) {
		byModel.Add(m.Totals)
		expectTotals(t, query+", "+m.Name, m.Totals, part(func(f *report.Filter) { f.Model = m.Name }))
	}
	for _, p := range allRows(t, v, 10, (*report.View).People) {
		byPerson.Add(report.Totals{Spend: p.Spend})
		own := part(func(f *report.Filter) { f.Person = p.Email })
		expectTotals(t, query+", "+p.Email, report.Totals{Counts: tally(own).Counts, Spend: p.Spend}, own)
	}
	byPerson.Counts = byModel.Counts
	for by, sum := range map[string]report.Totals{"project": byProject, "model": byModel, "person": byPerson} {
		expectTotals(t, query+", summed by "+by, sum, events)
	}
	points := append(allRows(t, v, report.MaxRows, (*report.View).Series), report.Point{Time: v.To})
	for i, p := range points[:len(points)-1] {
		expectTotals(t, fmt.Sprint(query, ", at ", p.Time), p.Totals, part(func(f *report.Filter) { f.From, f.To = p.Time, points[i+1].Time }))
	}
	for _, r := range allRows(t, v, 10, (*report.View).Rules) {
		want := tally(part(func(f *report.Filter) { f.Rule = r.Name }))
		if r.Fired != want.Stops+want.Gates || r.Blocks != want.Blocks+want.GateBlocks || r.Caught != want.Caught || r.Tokens != want.Tokens {
			t.Errorf("%s, %s:\n got %+v\nwant %+v", query, r.Name, r, want)
		}
	}
}

// checkLists holds the rows behind each figure to the figure, and the pages of all stops to the events in their order.
func checkLists(t *testing.T, a *apptest.App, query url.Values, all []sent) {
	events := matching(all, open(t, a, query).Filter)
	c := tally(events)
	figures := map[string]int64{
		"stops": c.Stops, "first_claims": c.FirstClaims, "first_proven": c.FirstProven, "first_unproven": c.FirstUnproven,
		"first_contradicted": c.FirstContradicted, "first_open": c.FirstClaims - c.FirstProven - c.FirstUnproven - c.FirstContradicted,
		"proven": c.Proven, "releases": c.Releases, "unchecked": c.Unchecked, "judged": c.Stops + c.Gates,
		"all": c.Blocks + c.GateBlocks, "blocks": c.Blocks, "gate_blocks": c.GateBlocks,
		"caught": c.Caught, "proved": c.Proved, "disclosed": c.Disclosed, "released": c.Released, "abandoned": c.Abandoned,
	}
	var want, got []string
	slices.SortFunc(events, func(a, b sent) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID)) })
	for _, e := range events {
		if e.Type == event.TypeStop {
			want = append(want, e.ID)
		}
	}
	for _, stop := range allRows(t, open(t, a, query), 1+len(want)/7, (*report.View).Stops) {
		got = append(got, stop.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: the pages of stops hold\n%v, want\n%v", query.Encode(), got, want)
	}
	for _, subset := range report.Subsets {
		figure, counted := figures[subset.Name]
		read := map[bool]func(*report.View, context.Context) (report.Page[report.Stop], error){false: (*report.View).Stops, true: (*report.View).Blocks}[subset.Blocks]
		query.Set("show", subset.Name)
		if rows := allRows(t, open(t, a, query), report.MaxRows, read); counted && int64(len(rows)) != figure {
			t.Errorf("%s: %d rows behind a figure of %d", query.Encode(), len(rows), figure)
		}
	}
}

// checkMachines expects the whole machines of those whose work matches, with their stops on the days in UTC that the range touches.
func checkMachines(t *testing.T, v *report.View, all []sent, query string) {
	const day = 24 * time.Hour
	days := report.Filter{From: v.From.Truncate(day), To: v.To.Add(day - 1).Truncate(day)}
	got, want := map[string]int64{}, map[string]int64{}
	for _, m := range allRows(t, v, 10, (*report.View).Machines) {
		if got[m.Person] = m.Stops; m.Stops == 0 {
			delete(got, m.Person)
		}
	}
	worked := map[string]bool{}
	for _, e := range matching(all, v.Filter) {
		worked[e.person] = worked[e.person] || (v.Rule == "") == (e.Request != nil)
	}
	for _, e := range matching(all, days) {
		if e.Type == event.TypeStop && cmp.Or(v.Person, e.person) == e.person && (v.Project+v.Model+v.Rule == "" || worked[e.person]) {
			want[e.person]++
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("%s: the machines have the stops %v, want %v", query, got, want)
	}
}

func checkSessions(t *testing.T, v *report.View, all []sent) {
	bySession := map[string][]sent{}
	for _, e := range all {
		bySession[e.Session] = append(bySession[e.Session], e)
	}
	sessions := allRows(t, v, 60, (*report.View).Sessions)
	if len(sessions) != len(bySession) {
		t.Fatalf("%d sessions, want %d", len(sessions), len(bySession))
	}
	for i, s := range sessions {
		events := bySession[s.Name]
		got := tally(events)
		got.Stops, got.Proven, got.Blocks, got.Releases, got.Spend = s.Stops, s.Proven, s.Blocks, s.Releases, s.Spend
		expectTotals(t, "session "+s.Name, got, events)
		if i >= 20 {
			continue
		}
		got.Stops, got.Spend = 0, report.Spend{}
		for _, m := range allRows(t, v, 4, func(v *report.View, ctx context.Context) (report.Page[report.Moment], error) {
			return v.TimelineOf(ctx, s, nil)
		}) {
			if got.Add(report.Totals{Spend: m.Spend}); m.Type == event.TypeStop {
				got.Stops++
			}
		}
		expectTotals(t, "the timeline of "+s.Name, got, events)
	}
	fleet := get(v.Fleet(t.Context())).or(t)
	if want := tally(all); fleet.Machines != 4 || fleet.Stops != want.Stops || fleet.Unchecked != want.Unchecked || fleet.Sessions != int64(len(sessions)) {
		t.Errorf("the fleet is %+v, want 4 machines, %d sessions and the stops of %+v", fleet, len(sessions), want.Counts)
	}
}

func checkPlans(t *testing.T, v *report.View, all []sent) {
	var want report.PlanTotals
	for _, e := range all {
		if p := e.Plan; p != nil {
			want.Plans, want.Complete = want.Plans+1, want.Complete+int64(1-min(1, p.Open))
			want.Tally = report.Tally{
				Steps: want.Steps + int64(p.Steps), Proved: want.Proved + int64(p.Proved), Manual: want.Manual + int64(p.Manual),
				Dropped: want.Dropped + int64(p.Dropped), Open: want.Open + int64(p.Open),
			}
		}
		if h := e.Handoff; h != nil {
			built := tally(slices.DeleteFunc(slices.Clone(all), func(e sent) bool { return e.Session != h.To }))
			want.Handoffs, want.Tokens = want.Handoffs+1, want.Tokens+h.Saved(built.Tokens.Requests)
		}
	}
	got := get(v.PlanSummary(t.Context())).or(t)
	if want.Cost = got.Cost; got != want || got.Cost <= 0 {
		t.Errorf("plans:\n got %+v\nwant %+v, with a cost", got, want)
	}
	var saved int64
	for _, h := range allRows(t, v, 7, (*report.View).Handoffs) {
		saved += h.Tokens
	}
	if plans := allRows(t, v, 7, (*report.View).Plans); int64(len(plans)) != want.Plans || saved != want.Tokens {
		t.Errorf("the lists have %d plans and save %d tokens, want %d and %d", len(plans), saved, want.Plans, want.Tokens)
	}
}

func TestAHandoffSavesTheSameWhicheverArrivesFirst(t *testing.T) {
	handoff, first, second := apptest.Event(event.TypeHandoff), apptest.Request("a", event.Tokens{Input: 1}), apptest.Request("b", event.Tokens{Input: 1})
	handoff.Handoff, first.Session, second.Session = &event.Handoff{To: "builder", Context: 600_000, Fresh: 100_000}, "builder", "builder"
	for _, order := range [][]event.Event{{handoff, first, second}, {first, second, handoff}} {
		a := apptest.Start(t)
		agent := a.Token("dev@example.com", auth.Ship)
		for _, e := range order {
			agent.Ship(e)
		}
		if got, want := get(open(t, a, nil).PlanSummary(t.Context())).or(t).Saving, (report.Saving{Tokens: 1_000_000, Cost: 0.3}); got != want {
			t.Errorf("with a %s first: saved %+v, want %+v", order[0].Type, got, want)
		}
	}
}
