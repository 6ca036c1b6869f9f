package store_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func start(t *testing.T) (*apptest.App, *apptest.Client) {
	a := apptest.Start(t)
	return a, a.Token("dev@example.com", auth.Ship)
}

func TestSendingAgainChangesNothing(t *testing.T) {
	a, c := start(t)
	block, request := apptest.Block(), apptest.Request("m", event.Tokens{Input: 5})
	for range 2 {
		c.Ship(block, request, block, request)
	}
	storetest.Expect(t, a.DB, `SELECT stops, blocked, findings FROM stops_team`, "(1,1,1)")
	storetest.Expect(t, a.DB, `SELECT requests, input FROM tokens_team`, "(1,5)")
	storetest.CheckRollups(t, a.DB)
}

func TestEventsStoredAfterTheLookForDuplicatesCountOnce(t *testing.T) {
	url := storetest.URL(t)
	a := apptest.StartOn(t, url)
	c, block := a.Token("dev@example.com", auth.Ship), apptest.Block()
	var uploads sync.WaitGroup
	// Both batches have looked, and found nothing, by the time that they wait for the lock.
	err := storetest.Open(t, url).Write(t.Context(), func(tx pgx.Tx) (err error) {
		for _, tokens := range []event.Tokens{{Input: 5}, {Output: 7}} {
			uploads.Go(func() { c.Ship(block, apptest.Request("m", tokens), apptest.Stop()) })
		}
		for waiting := 0; waiting < 2 && err == nil; time.Sleep(10 * time.Millisecond) {
			err = tx.QueryRow(t.Context(), `SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`).Scan(&waiting)
		}
		return err
	})
	if uploads.Wait(); err != nil {
		t.Fatal(err)
	}
	storetest.Expect(t, a.DB, `SELECT stops, blocked FROM stops_team`, "(3,1)")
	storetest.Expect(t, a.DB, `SELECT requests, input, output FROM tokens_team`, "(1,5,7)")
	storetest.CheckRollups(t, a.DB)
}

func TestOverlappingBatchesThatShareRequestsCountThemOnce(t *testing.T) {
	a, first := start(t)
	first.Ship(apptest.Block(), apptest.Request("names", event.Tokens{}))
	const people, rounds, shared = 4, 10, 50
	var senders sync.WaitGroup
	for n := range people {
		c := a.Token(fmt.Sprintf("dev%d@example.com", n), auth.Ship)
		c.Machine.ID = event.HashID(fmt.Sprint(n))
		senders.Go(func() {
			for round := range rounds {
				block := apptest.Block()
				events := []event.Event{block, apptest.Result(block, event.ResultCaught)}
				for i := range shared {
					// Each person has them in another order, and with another count.
					events = append(events, apptest.Request(fmt.Sprint(round, "/", (i+7*n)%shared), event.Tokens{Output: int64(n + 1)}))
				}
				c.Ship(events...)
			}
		})
	}
	senders.Wait()
	storetest.Expect(t, a.DB, `SELECT requests, output, blocked, result_caught FROM tokens_total, stops_total`,
		fmt.Sprintf("(%d,%d,%d,%d)", rounds*shared+1, rounds*shared*people, people*rounds+1, people*rounds))
	storetest.CheckRollups(t, a.DB)
}

func TestAGrowingRequestMovesToItsNewPrice(t *testing.T) {
	a, c := start(t)
	c.Ship(apptest.Request("m", event.Tokens{Input: 10, Output: 100}), apptest.Request("m", event.Tokens{Output: 120}))
	grown := apptest.Request("m", event.Tokens{CacheRead: 250_000, Output: 7})
	grown.Request.BlockedBy = policy.UnprovenClaim
	a.Token("other@example.com", auth.Ship).Ship(grown)
	storetest.Expect(t, a.DB, `SELECT person_id, above, requests, input, output, cache_read FROM tokens_daily ORDER BY above`,
		"(1,0,0,0,0,0) (1,200000,1,10,120,250000)")
	storetest.Expect(t, a.DB, `SELECT person_id, above, rule_id, requests, input, output, cache_read FROM answers_daily`, "(1,200000,2,1,10,120,250000)")
	storetest.Expect(t, a.DB, `SELECT above, requests, output, cache_read FROM metric_tokens ORDER BY above`, "(0,1,120,0) (200000,0,0,250000)")
}

func TestAResultCountsOnceInAnyOrder(t *testing.T) {
	a, c := start(t)
	early, late, together, foreign := apptest.Block(), apptest.Block(), apptest.Block(), apptest.Block()
	c.Ship(apptest.Result(early, event.ResultCaught), late, foreign, apptest.Result(apptest.Block(), event.ResultCaught))
	a.Token("other@example.com", auth.Ship).Ship(apptest.Result(foreign, event.ResultCaught))
	c.Ship(early, apptest.Result(late, event.ResultProved), apptest.Result(together, event.ResultCaught), together)
	c.Ship(apptest.Result(late, event.ResultAbandoned))
	storetest.Expect(t, a.DB, `SELECT blocked, findings, result_caught, result_proved, result_abandoned FROM findings_team`, "(4,4,2,1,0)")
	storetest.Expect(t, a.DB, `SELECT count(*) FROM events WHERE type = 'result'`, "(6)")
	storetest.Expect(t, a.DB, `SELECT result_caught, result_proved, result_abandoned FROM stops_team`, "(4,1,0)")
	storetest.CheckRollups(t, a.DB)
}

func TestAStopCountsOnceForARuleUnderItsStrictestMode(t *testing.T) {
	a, c := start(t)
	block := apptest.Block()
	block.Findings = []event.Finding{{Rule: "a", Mode: event.Audit}, {Rule: "b", Mode: "shout"}, {Rule: "a", Mode: event.Block}}
	c.Ship(block)
	storetest.Expect(t, a.DB, `SELECT name, mode, stops, findings FROM findings_team JOIN rules ON id = rule_id ORDER BY 1`, "(a,block,1,2) (b,other,1,1)")
	storetest.Expect(t, a.DB, `SELECT DISTINCT label FROM metric_counts WHERE metric = 'findings'`, "(other)")
}

func TestAResultCountsAloneUntilItsBlockComes(t *testing.T) {
	a, c := start(t)
	block := apptest.Block()
	block.Time = apptest.Now.AddDate(0, 0, -1)
	const byDay = `SELECT extract(day FROM bucket AT TIME ZONE 'UTC')::int, blocked, result_caught, result_proved FROM stops_team ORDER BY 1`
	c.Ship(apptest.Result(block, event.ResultCaught))
	c.Ship(apptest.Result(block, event.ResultProved))
	storetest.Expect(t, a.DB, byDay, "(10,0,1,0)")
	storetest.CheckRollups(t, a.DB)
	c.Ship(block)
	storetest.Expect(t, a.DB, byDay, "(9,1,1,0) (10,0,0,0)")
	storetest.Expect(t, a.DB, `SELECT label, total FROM metric_counts WHERE metric = 'results'`, "(caught,1)")
	storetest.CheckRollups(t, a.DB)
}

func TestSessionsAndMachinesAreSummarised(t *testing.T) {
	a, c := start(t)
	c.Machine.Name, c.Machine.Backlog = "lap\x00top", 7
	silent, end, pause, slow := apptest.Event(event.TypeSession), apptest.Event(event.TypeSession), apptest.Event(event.TypePause), apptest.Stop()
	silent.Session, end.Phase, pause.Until = "silent", "end", apptest.Now.Add(time.Hour)
	slow.Verdict, slow.Micros, slow.Client = event.Unchecked, 300_000, "2.1.0"
	c.Ship(silent, pause, apptest.Event(event.TypeTamper), apptest.Event(event.TypeFault))
	c.Ship(slow)
	history := apptest.Request("m", event.Tokens{})
	history.Session = "backfilled"
	c.Ship(apptest.Stop(), end, history)
	storetest.Expect(t, a.DB, `SELECT name, stops, ended FROM sessions ORDER BY name`, "(backfilled,0,f) (session-1,2,t) (silent,0,f)")
	storetest.Expect(t, a.DB, `SELECT sessions, sessions_with_stop, stops, unchecked, hook_calls, hook_micros, slow_hooks, pauses, tampers, faults FROM machine_counts`,
		"(2,1,2,1,2,302000,1,1,1,1)")
	storetest.Expect(t, a.DB, `SELECT name, backlog, client, paused_until - last_stop FROM machines`, `("lap top",7,2.1.0,01:00:00)`)
}

func TestAMachineBelongsToOneUser(t *testing.T) {
	a, c := start(t)
	c.Ship()
	other := a.Token("other@example.com", auth.Ship)
	other.Do(http.MethodPost, event.EventsPath, c.Batch(c.Encode(apptest.Stop()))).Want(http.StatusForbidden).Has("foreign_machine")
	storetest.Expect(t, a.DB, `SELECT count(*) FROM events`, "(0)")
}

func TestPlansKeepTheLatestTallyAndHandoffsMerge(t *testing.T) {
	newer, older := apptest.Event(event.TypePlan), apptest.Event(event.TypePlan)
	newer.Plan, older.Plan, older.Time = &event.Plan{ID: "p", Steps: 3, Proved: 3}, &event.Plan{ID: "p", Steps: 3, Open: 3}, apptest.Now.Add(-time.Minute)
	first, second := apptest.Event(event.TypeHandoff), apptest.Event(event.TypeHandoff)
	first.Handoff, second.Handoff = &event.Handoff{To: "next", Context: 900}, &event.Handoff{To: "next", Context: 900, Fresh: 100}
	for _, batches := range [][][]event.Event{{{newer, older, first, second}}, {{newer, second}, {older, first}}, {{older, first}, {newer, second}}} {
		a, c := start(t)
		for _, batch := range batches {
			c.Ship(batch...)
		}
		storetest.Expect(t, a.DB, `SELECT name, proved, open, to_session, context, fresh FROM plans, handoffs`, "(p,3,0,next,900,100)")
	}
}

func TestNamesPastTheLimitFoldAndAreKept(t *testing.T) {
	a, c := start(t)
	storetest.Exec(t, a.DB, `INSERT INTO projects SELECT n, n FROM generate_series(2, $1) n`, store.MaxProjects)
	storetest.Exec(t, a.DB, `INSERT INTO models SELECT n, n FROM generate_series(2, $1 + 1) n`, store.MaxModels)
	last, over := apptest.Stop(), apptest.Stop()
	over.Project, over.Model = "one-too-many", "new-model"
	c.Ship(last, over)
	storetest.Expect(t, a.DB, `SELECT p.name, m.name, raw::json->>'project' FROM events JOIN projects p ON p.id = project_id JOIN models m ON m.id = model_id ORDER BY seq`,
		fmt.Sprintf("(%s,%s,) (other,other,one-too-many)", apptest.Project, apptest.Model))
	storetest.Expect(t, a.DB, `SELECT project_id, total FROM metric_counts WHERE metric = 'stops'`, "(1,2)")
}

func TestABacklogIsNotTimely(t *testing.T) {
	a, c := start(t)
	backlog, future, past := apptest.Block(), apptest.Block(), apptest.Block()
	backlog.Time, future.Time, past.Time = apptest.Now.AddDate(0, 0, -6), apptest.Now.AddDate(1, 0, 0), time.Unix(0, 0).UTC()
	c.Ship(apptest.Block(), backlog, future, past)
	storetest.Expect(t, a.DB, `SELECT timely, total FROM metric_counts WHERE metric = 'stops' ORDER BY 1`, "(f,3) (t,1)")
	storetest.Expect(t, a.DB, `SELECT label, total FROM metric_counts WHERE metric = 'ingest_lag' AND NOT timely ORDER BY 1`, "(604800000,1) (sum,518400000)")
	storetest.Expect(t, a.DB, `SELECT time = received_at, raw::json->>'time' FROM events WHERE wrong_clock ORDER BY seq`,
		"(t,2027-06-10T12:00:00Z) (t,1970-01-01T00:00:00Z)")
}

func TestBatchesThatBringNamesAtOnceNumberThemWithoutGaps(t *testing.T) {
	url := storetest.URL(t)
	replicas := []*apptest.App{apptest.StartOn(t, url), apptest.StartOn(t, url)}
	const people, rounds = 4, 8
	var senders sync.WaitGroup
	for n := range people {
		c := replicas[n%2].Token(fmt.Sprintf("dev%d@example.com", n), auth.Ship)
		senders.Go(func() {
			for round := range rounds {
				shared, own := apptest.Stop(), apptest.Stop()
				shared.Project, own.Project = fmt.Sprint("shared-", round), fmt.Sprint("own-", n, "-", round)
				shared.Client, own.Client = shared.Project, own.Project
				c.Ship(own, shared)
			}
		})
	}
	senders.Wait()
	db := replicas[0].DB
	storetest.Expect(t, db, `SELECT count(*), max(id) - 1 FROM projects WHERE id > 1`, fmt.Sprintf("(%d,%[1]d)", (people+1)*rounds))
	storetest.Expect(t, db, `SELECT count(*) FROM events JOIN projects p ON p.id = project_id AND name = client`, fmt.Sprintf("(%d)", 2*people*rounds))
}

func TestADirectConnectionKeepsThePlansOfItsRollups(t *testing.T) {
	a := apptest.StartOn(t, storetest.URL(t)+"&pool_max_conns=1")
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Stop())
	storetest.Expect(t, a.DB, `SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE '%INSERT INTO stops_quarter%'`, "(1)")
}

func TestAnEventWithEveryRuleFitsTheIndexOfOutcomes(t *testing.T) {
	a, c := start(t)
	block := apptest.Block()
	for n := range store.MaxRules + 10 {
		block.Findings = append(block.Findings, event.Finding{Rule: fmt.Sprint("r", n), Mode: event.Block})
	}
	for _, rule := range policy.Rules {
		block.Findings = append(block.Findings, event.Finding{Rule: rule.Name, Mode: event.Block})
	}
	c.Ship(block)
	storetest.Expect(t, a.DB, `SELECT cardinality(blocking::int[]), events FROM outcomes`, fmt.Sprintf("(%d,1)", store.MaxRules+len(policy.Rules)))
}
