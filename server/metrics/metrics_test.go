package metrics_test

import (
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/agent/price"
	"stopgate/server/app"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

var update = flag.Bool("update", false, "rewrite testdata/scrape.prom")

func TestMain(m *testing.M) { storetest.Main(m) }

const project = `project="` + apptest.Project + `"`

// team is a server with one developer and a Prometheus.
type team struct {
	*apptest.App
	dev, prometheus *apptest.Client
	t               testing.TB
}

func newTeam(t testing.TB) team {
	a := apptest.Start(t)
	return team{a, a.Token("dev@example.com", auth.Ship), a.Token("ops@example.com", auth.Read), t}
}

func (m team) text() string { return m.prometheus.Get("/metrics").Want(http.StatusOK).Body }

// scrape returns the value of every series, named without "stopgate_".
func (m team) scrape() map[string]float64 {
	series := map[string]float64{}
	for line := range strings.Lines(m.text()) {
		if line, ours := strings.CutPrefix(strings.TrimSpace(line), "stopgate_"); ours {
			space := strings.LastIndexByte(line, ' ')
			value, err := strconv.ParseFloat(line[space+1:], 64)
			if err != nil {
				m.t.Fatal(err)
			}
			series[line[:space]] = value
		}
	}
	return series
}

func (m team) want(want map[string]float64) {
	m.t.Helper()
	got := m.scrape()
	for name, value := range want {
		if have, there := got[name]; !there || have != value {
			m.t.Errorf("%s is %v (exported: %v), want %v", name, have, there, value)
		}
	}
}

func unchecked(code event.Code) event.Event {
	e := apptest.Stop()
	e.Verdict, e.Code = event.Unchecked, code
	return e
}

func old(e event.Event) event.Event {
	e.Time = apptest.Now.Add(-7 * 24 * time.Hour)
	return e
}

// work ships something for every counter.
func (m team) work() {
	block, newer, unpriced, wrongClock := apptest.Block(), apptest.Block(), apptest.Request("u", event.Tokens{Input: 70}), apptest.Stop()
	newer.Action, newer.Verdict, newer.Findings = "deferred", "doubtful", []event.Finding{{Rule: "from-the-future", Version: 1, Mode: "ask"}}
	unpriced.Model, wrongClock.Time = "", time.Unix(1, 0)
	m.dev.Ship(block, apptest.Result(block, event.ResultCaught), apptest.Stop(), old(apptest.Block()), newer, unpriced, wrongClock,
		unchecked(event.FaultPanic), unchecked(event.FaultPaused), unchecked(event.FaultNoStop),
		apptest.Request("m", event.Tokens{Input: 1000, Output: 2000, CacheRead: 3000, CacheWrite5m: 4000, CacheWrite1h: 5000}))
	m.dev.ShipRaw(`{}`)
}

// The golden file has every metric's name, type and help, and those of the team's series that are not zero.
func TestAScrapeIsTheGoldenOneAndPassesPromtool(t *testing.T) {
	m := newTeam(t)
	m.work()
	text := m.text()
	lint := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(text)
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("promtool check metrics: %v\n%s", err, out)
	}
	if private := regexp.MustCompile(`dev@|ops@|` + apptest.Session + `|` + m.dev.Machine.ID).FindString(text); private != "" {
		t.Errorf("the scrape names %s", private)
	}
	var got strings.Builder
	ours, left := regexp.MustCompile(`^(# \w+ )?stopgate_`), regexp.MustCompile(`^stopgate_(http|pool)_|^[^#].* 0\n`)
	for line := range strings.Lines(text) {
		if ours.MatchString(line) && !left.MatchString(line) {
			got.WriteString(line)
		}
	}
	const golden = "testdata/scrape.prom"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(golden); err != nil || got.String() != string(want) {
		t.Errorf("the scrape is not %s (%v); if that is meant, run with -update. Got\n%s", golden, err, got.String())
	}
}

func TestAModelStartsAtZeroOnceItIsNamedOrPriced(t *testing.T) {
	m := newTeam(t)
	start := apptest.Event(event.TypeSession)
	start.Model = "in-house"
	m.dev.Ship(start)
	storetest.Exec(t, m.DB, `INSERT INTO price_overrides VALUES ('next-year', '{}')`)
	m.want(map[string]float64{`model_tokens_total{class="input",model="in-house"}`: 0, `model_cost_dollars_total{model="next-year"}`: 0})
}

func TestEverySeriesIsThereAtZeroOnceItsProjectHasASession(t *testing.T) {
	m := newTeam(t)
	m.dev.Ship(apptest.Event(event.TypeSession))
	before := m.scrape()
	m.work()
	m.prometheus.Get("/nowhere/dev@example.com")
	for name := range m.scrape() {
		if _, there := before[name]; !there {
			t.Errorf("%s was born above zero", name)
		}
	}
}

func TestCountersNeverFall(t *testing.T) {
	m := newTeam(t)
	m.work()
	before := m.scrape()
	if err := m.DB.SetPrice(t.Context(), apptest.Model, price.Model{Rates: price.Rates{Output: 1}}); err != nil {
		t.Fatal(err)
	}
	storetest.Exec(t, m.DB, `DELETE FROM events; DELETE FROM requests; DELETE FROM machines; DELETE FROM stops_quarter; DELETE FROM tokens_quarter`)
	after := m.scrape()
	for name, value := range before {
		if strings.Contains(name, "_total") && after[name] < value {
			t.Errorf("%s fell from %v to %v", name, value, after[name])
		}
	}
}

func TestCostIsAtThePricesInForceOnArrival(t *testing.T) {
	m := newTeam(t)
	const cost = "cost_dollars_total{" + project + "}"
	m.dev.Ship(apptest.Request("a", event.Tokens{Output: 1e6}))
	m.want(map[string]float64{cost: 15})
	if err := m.DB.SetPrice(t.Context(), apptest.Model, price.Model{Rates: price.Rates{Output: 1}}); err != nil {
		t.Fatal(err)
	}
	m.dev.Ship(apptest.Request("a", event.Tokens{Output: 3e6}), apptest.Request("a", event.Tokens{Output: 2e6}))
	m.want(map[string]float64{cost: 17, `model_cost_dollars_total{model="` + apptest.Model + `"}`: 17, "unpriced_tokens_total{" + project + "}": 0})
}

func TestABacklogMovesNothingThatAlertsRead(t *testing.T) {
	m := newTeam(t)
	unpriced := apptest.Request("u", event.Tokens{Input: 70})
	unpriced.Model = "in-house"
	m.dev.Ship(old(apptest.Block()), old(unchecked(event.FaultPanic)), old(unpriced), old(apptest.Request("m", event.Tokens{Output: 1e6})))
	m.want(map[string]float64{`stops_total{action="blocked",` + project + "}": 1, "cost_dollars_total{" + project + "}": 15})
	for name, value := range m.scrape() {
		if strings.HasPrefix(name, "timely_") && value != 0 {
			t.Errorf("%s is %v, want 0", name, value)
		}
	}
}

func TestLabelsAreBoundedAndStayText(t *testing.T) {
	m := newTeam(t)
	var events []event.Event
	for i := range store.MaxMetricProjects + 50 {
		e := apptest.Block()
		e.Project = fmt.Sprintf("p\"\n%d", i)
		e.Findings = append(e.Findings, event.Finding{Rule: fmt.Sprint("rule-", i), Mode: event.Block})
		events = append(events, e)
	}
	m.dev.Ship(events...)
	m.want(map[string]float64{
		`stops_total{action="blocked",project="p\"\n0"}`: 1, `stops_total{action="blocked",project="other"}`: 50,
		`findings_total{mode="block",rule="other"}`: 250,
	})
	const unnamedAndOther = 2
	if got, want := strings.Count(m.text(), "\nstopgate_timely_rule_blocks_total"), (store.MaxMetricProjects+unnamedAndOther)*(len(policy.Rules)+1); got != want {
		t.Errorf("%d series of blocks by rule, want %d", got, want)
	}
}

func TestOnlyAPersonsOwnMachineIsExpectedToReportAgain(t *testing.T) {
	for why, change := range map[string]string{
		"":          `SELECT`,
		"ephemeral": `UPDATE machines SET ephemeral = true`,
		"service":   `UPDATE users SET service = true WHERE email LIKE 'dev@%'`,
		"disabled":  `UPDATE users SET disabled_at = now() WHERE email LIKE 'dev@%'`,
		"revoked":   `UPDATE tokens SET revoked_at = now() WHERE scope = 'ship'`,
		"erased":    `UPDATE machines SET person_id = 0, token_id = NULL`,
	} {
		t.Run(why, func(t *testing.T) {
			m := newTeam(t)
			m.dev.Ship()
			storetest.Exec(t, m.DB, `UPDATE machines SET first_seen = first_seen - interval '9 days', last_seen = last_seen - interval '8 days'; `+change)
			const regular, transient = `machines_reporting{kind="regular",within="30d"}`, `machines_reporting{kind="transient",within="30d"}`
			if why != "" {
				m.want(map[string]float64{regular: 0, transient: 1})
				return
			}
			m.want(map[string]float64{regular: 1, transient: 0, `machines_reporting{kind="regular",within="7d"}`: 0})
			m.Token("dev@example.com", auth.Ship).Ship() // The new laptop replaces the silent one.
			m.want(map[string]float64{regular: 1, transient: 1, `machines_reporting{kind="regular",within="1h"}`: 1})
		})
	}
}

func TestRequestsAreCountedByRouteAndBatchesByOutcome(t *testing.T) {
	m := newTeam(t)
	m.dev.Ship()
	m.dev.Do(http.MethodPost, event.EventsPath, "[")
	m.Anonymous().Do(http.MethodPost, event.EventsPath, "")
	m.Anonymous().Get("/nowhere")
	m.want(map[string]float64{
		`http_batches_total{outcome="stored"}`: 1, `http_batches_total{outcome="invalid"}`: 1, `http_batches_total{outcome="unauthorized"}`: 1,
		`http_batches_total{outcome="failed"}`: 0, `http_requests_total{route="/api/v1/events",status="4xx"}`: 2,
		`http_requests_total{route="unmatched",status="4xx"}`: 1,
	})
}

func TestWithTheDatabaseDownAScrapeSaysSoAndHasNoTotals(t *testing.T) {
	m := newTeam(t)
	m.work()
	const token = "a-token-of-our-own"
	router := app.New(app.Config{DB: m.DB, Log: slog.New(slog.DiscardHandler), Now: time.Now, MetricsToken: token})
	get := func(path, token string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		router.ServeHTTP(answer, request)
		return answer
	}
	if own, wrong, api := get("/metrics", token).Code, get("/metrics", token+"x").Code, get("/api/v1/summary", token).Code; own != 200 || wrong != 401 || api != 401 {
		t.Errorf("the fixed token got %d, a wrong one %d, and the fixed one on the API %d; want 200, 401, 401", own, wrong, api)
	}

	m.DB.Close()
	m.Anonymous().Get("/metrics").Want(http.StatusUnauthorized)
	if got := m.scrape(); len(got) != 1 || !strings.Contains(m.text(), "\nstopgate_database_up 0\n") {
		t.Errorf("a token that cannot be checked got %v, want only database_up 0", got)
	}
	if got := get("/metrics", token).Body.String(); !strings.Contains(got, "\nstopgate_database_up 0\n") ||
		!strings.Contains(got, "stopgate_http_batches_total") || strings.Contains(got, "stopgate_stops_total") {
		t.Errorf("the fixed token got\n%s\nwant database_up 0 and the process's figures alone", got)
	}
}

func TestADatabaseThatHangsIsReportedDown(t *testing.T) {
	m := newTeam(t)
	err := m.DB.Write(t.Context(), func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), `LOCK metric_counts`)
		m.prometheus.Get("/metrics").Want(http.StatusOK).Has("\nstopgate_database_up 0\n").Lacks("stopgate_stops_total")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	m.want(map[string]float64{"database_up": 1})
}
