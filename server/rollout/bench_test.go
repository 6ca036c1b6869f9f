package rollout_test

import (
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/demo"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/rollout"
	"stopgate/server/store/storetest"
)

func BenchmarkPreview(b *testing.B) {
	a, scale := apptest.Start(b), demo.Scale{People: 20, Projects: 10, Days: 30, Events: 200_000, Seed: 1}
	for person, events := range scale.History(scale.Team(), apptest.Now) {
		token := strings.TrimPrefix(a.Token(person.Email, auth.Ship).Header.Get("Authorization"), "Bearer ")
		if err := (demo.Sender{URL: a.URL, Tokens: map[string]string{person.Email: token}}).Send(b.Context(), person, events); err != nil {
			b.Fatal(err)
		}
	}
	storetest.Exec(b, a.DB, "ANALYZE")
	var preview rollout.Preview
	for b.Loop() {
		var err error
		if preview, err = rollout.Try(b.Context(), a.DB, policy.Team{}, policy.Team{Rules: modes{change: event.Block}}, apptest.Now); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(preview.Stops), "stops")
}
