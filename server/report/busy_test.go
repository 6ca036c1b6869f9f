package report_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
)

// A busy day has more events than a list looks at first, and more sessions with one rule than are fetched at once.
func TestListsOfABusyDayHoldItsCommonAndItsRareRows(t *testing.T) {
	a := apptest.Start(t)
	agent, byRule := a.Token("dev@example.com", auth.Ship), map[string][]string{}
	var events []event.Event
	for n := range 6000 {
		block, rule := apptest.Block(), policy.UnprovenClaim
		if n%400 == 0 {
			rule = policy.WeakenedTests
		}
		// Hundreds share each time, so the id decides their order, and each look at the latest ends among equals.
		block.ID, block.Time = fmt.Sprintf("%032x", n), apptest.Now.Add(time.Duration(n/900-10)*time.Minute)
		block.Session, block.Findings = block.ID, []event.Finding{{Rule: rule, Mode: event.Block}}
		events, byRule[rule] = append(events, block), append(byRule[rule], block.ID)
	}
	for batch := range slices.Chunk(events, event.MaxBatchEvents) {
		agent.Ship(batch...)
	}
	for rule, want := range byRule {
		slices.Reverse(want)
		var blocks, sessions []string
		query, size := url.Values{"rule": {rule}}, len(want)/7
		for _, block := range allRows(t, open(t, a, query), size, (*report.View).Blocks) {
			blocks = append(blocks, block.ID)
		}
		for _, session := range allRows(t, open(t, a, query), size, (*report.View).Sessions) {
			sessions = append(sessions, session.Name)
		}
		if !slices.Equal(blocks, want) || !slices.Equal(sessions, want) {
			t.Errorf("%s: got %d blocks and %d sessions, want %d of each, newest first", rule, len(blocks), len(sessions), len(want))
		}
	}
}

// A subagent's model is never a session's first. One that is common is looked for in another way than one that is rare.
func TestAModelFilterKeepsTheSessionsInWhichItAnsweredLater(t *testing.T) {
	a := apptest.Start(t)
	agent, byModel := a.Token("dev@example.com", auth.Ship), map[string][]string{}
	var events []event.Event
	for n := range 5500 {
		models := []string{"main", "common-helper"}
		if n%500 == 0 {
			models = []string{"main", "rare-helper", "main"}
		}
		for i, model := range models {
			request := apptest.Request(fmt.Sprint(n, "-", i), event.Tokens{Output: 1})
			request.Session, request.Model, request.Time = fmt.Sprint("s", n), model, apptest.Now.Add(time.Duration(n+i-6000)*time.Second)
			if events = append(events, request); i < 2 {
				byModel[model] = append(byModel[model], request.Session)
			}
		}
	}
	for batch := range slices.Chunk(events, event.MaxBatchEvents) {
		agent.Ship(batch...)
	}
	for model, want := range byModel {
		slices.Reverse(want)
		var got []string
		for _, session := range allRows(t, open(t, a, url.Values{"model": {model}}), len(want)/3, (*report.View).Sessions) {
			got = append(got, session.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %d sessions, want %d, newest first", model, len(got), len(want))
		}
	}
}
