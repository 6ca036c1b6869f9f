package metrics_test

import (
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestTotalsStartAtZeroAndOutliveRawRows(t *testing.T) {
	a := apptest.Start(t)
	shipper, prometheus := a.Token("dev@example.com", auth.Ship), a.Token("ops@example.com", auth.Read)
	const blocked = `stopgate_stops_total{action="blocked",project="example.com/acme/app"} `
	shipper.Ship(apptest.Event(event.TypeSession))
	prometheus.Get("/metrics").Has(blocked + "0\n")

	odd := apptest.Stop()
	odd.Project, odd.Action = "a\"b\nc", "deferred"
	shipper.Ship(apptest.Block(), odd, apptest.Request("m", event.Tokens{CacheRead: 9}))
	storetest.Exec(t, a.DB, `DELETE FROM events; DELETE FROM requests`)
	prometheus.Get("/metrics").Lacks("dev@").Has(blocked+"1\n", `stopgate_stops_total{action="other",project="a\"b\nc"} 1`,
		`stopgate_tokens_total{class="cache_read",model="claude-sonnet-4-5",project="example.com/acme/app"} 9`)
}
