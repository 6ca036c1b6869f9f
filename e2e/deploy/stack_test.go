package deploy

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"stopgate/e2e/harness"
	"stopgate/server/app/apptest"
)

// inbox is a webhook. It keeps "PATH ALERT JOB PROJECT" for each firing alert.
type inbox struct{ alerts sync.Map }

func (i *inbox) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var message struct {
		Alerts []struct {
			Status string
			Labels struct{ Alertname, Job, Project string }
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&message) // The test then waits in vain.
	for _, a := range message.Alerts {
		if a.Status == "firing" {
			i.alerts.Store(strings.TrimSpace(strings.Join([]string{r.URL.Path, a.Labels.Alertname, a.Labels.Job, a.Labels.Project}, " ")), true)
		}
	}
}

func (i *inbox) await(t *testing.T, want string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if _, there := i.alerts.Load(want); !there {
			return errors.New("the webhook has not received " + want)
		}
		return nil
	})
}

// configure points the mounted files at loopback, turns the example's webhooks on, and shortens every wait. It changes no expression.
func (p *composeProject) configure(webhook string) {
	waits := regexp.MustCompile(`(?m)^( +(for|scrape_interval|evaluation_interval|group_wait|group_interval): )\w+`)
	example := regexp.MustCompile(`# (webhook_configs:)\n( +)# (  - url: )https://(\w+)\S+`)
	for name, files := range map[string][]string{"prometheus": {"prometheus.yml", "alerts.yml"}, "alertmanager": {"alertmanager.yml"}} {
		for _, file := range files {
			path := p.localize(name, "/etc/"+name+"/"+file)
			text := waits.ReplaceAllString(p.localize(name, read(p.t, path)), "${1}1s")
			write(p.t, path, example.ReplaceAllString(text, "$1\n$2${3}"+webhook+"/$4"))
		}
	}
}

// Postgres is the one service that does not run as written: a private one stands in, behind a PgBouncer that asks for the generated password.
func TestHooksBlockOverHTTPSAndTheAlertReachesAWebhook(t *testing.T) {
	t.Parallel()
	harness.Program(t, "stopgate-server") // before the ports are chosen
	database, server, secure, prometheus, alertmanager := freeAddress(t), freeAddress(t), freeAddress(t), freeAddress(t), freeAddress(t)
	p := loadCompose(t, "COMPOSE_FILE=docker-compose.yml:deploy/compose/tls.yml\nSTOPGATE_PUBLIC_URL=https://"+secure+"\n")
	p.addresses = strings.NewReplacer("postgres:5432", database, "server:8420", server, "=:8420", "="+server, "=:8443", "="+secure,
		"127.0.0.1:9090", prometheus, "=:9090", "="+prometheus,
		"127.0.0.1:9093", alertmanager, "=:9093", "="+alertmanager, "alertmanager:9093", alertmanager)
	var received inbox
	webhook := httptest.NewServer(&received)
	t.Cleanup(webhook.Close)
	p.configure(webhook.URL)
	authority := apptest.WriteCertificate(t, p.dir+"/tls")

	stopDatabase := startPgBouncer(t, startPostgres(t), database, p.makeSecrets())
	url := p.localize("server", p.Services["server"].Environment["STOPGATE_DATABASE_URL_FILE"])
	write(t, url, p.localize("server", read(t, url)))
	p.start("alertmanager", "alertmanager")
	stopServer := p.start("server", "stopgate-server")
	healthy := func() error { return p.command("server", p.Services["server"].Healthcheck.Test[1:]...).Run() }
	harness.Eventually(t, healthy)
	p.start("prometheus", "prometheus")
	for _, name := range []string{"prometheus", "alertmanager"} {
		check := p.Services[name].Healthcheck.Test
		harness.Eventually(t, func() error { return get(t, p.localize(name, check[len(check)-1]), "", nil) })
	}

	exec := func(words ...string) string {
		return strings.TrimSpace(output(t, p.command("server", append([]string{"stopgate-server"}, words...)...)))
	}
	if link := exec("login-link", "--user", "lead@example.com"); !strings.HasPrefix(link, "https://"+secure+"/") {
		t.Errorf("the sign-in link is %s, want one at the public URL", link)
	}
	m := harness.NewMachine(t)
	join := []string{"join", "https://" + secure, "--token", exec("token", "create", "--user", "dev@example.com", "--scope", "ship")}
	if refused := m.Try("", join...); refused.Exit == 0 || !strings.Contains(refused.Stderr, "--ca-file") {
		t.Errorf("joining without the private CA: %+v, want a failure that names --ca-file", refused)
	}
	m.Run(append(join, "--ca-file", authority)...)
	s := m.Session()
	s.Prompt("What does this do?")
	s.Say("It adds.")
	m.Hook(s.StopPayload())
	m.Run("flush")
	api := prometheusAPI{t, "http://" + prometheus}
	api.await(`project_action:stopgate_timely_stops:max{project="app",action="blocked"} == 0`)

	for i := range 20 {
		s := m.Session()
		s.Prompt("Fix the sum.")
		s.Edit("calc.go", "a - b", fmt.Sprint("a + b + ", i))
		s.Say("All tests pass.")
		if reply := m.Hook(s.StopPayload()); reply.Decision != "block" {
			t.Fatalf("the hook answered %+v, want a block", reply)
		}
	}
	m.Run("flush")
	received.await(t, "/hooks StopgateBlockRateHigh stopgate app")
	api.await(`project_rule:stopgate_timely_rule_blocks:increase1h{project="app",rule="unproven-claim"} == 20`)
	api.checkDashboard()
	api.checkRuleTests()

	_ = stopDatabase() // It ends by the signal.
	received.await(t, "/pager StopgateDatabaseDown stopgate")
	api.await(`absent(stopgate_stops_total) and on () up == 1`)
	if healthy() == nil {
		t.Error("the health check passes without the database")
	}
	must(t, stopServer())
	api.await(`up == 0`)
	received.await(t, "/pager StopgateServerDown stopgate")
}
