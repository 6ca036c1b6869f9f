package demo

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
)

func generate(s Scale, now time.Time) (all []event.Event) {
	for _, events := range s.History(s.Team(), now) {
		all = append(all, events...)
	}
	return all
}

func TestAHistoryHasItsScaleRepeatsAndSaysThatItIsSynthetic(t *testing.T) {
	now := time.Date(2026, 6, 10, 23, 59, 0, 0, time.UTC)
	scale := Scale{People: 5, Projects: 9, Days: 28, Events: 20_000, Seed: 3}
	all := generate(scale, now)
	if n := len(all); n < 19_000 || n > 21_000 {
		t.Errorf("%d events, want about %d", n, scale.Events)
	}
	if !reflect.DeepEqual(all, generate(scale, now)) {
		t.Error("the same seed gave another history")
	}
	ids, projects, days := map[string]bool{}, map[string]bool{}, map[string]bool{}
	scale.Seed++
	for _, e := range append(all, generate(scale, now)...) {
		if ids[e.ID] || e.Time.After(now) || !strings.Contains(e.Project, "synthetic") || !strings.Contains(e.Model, "synthetic") {
			t.Fatalf("%+v has an id that was used, is in the future, or is not marked synthetic", e)
		}
		ids[e.ID], projects[e.Project], days[e.Time.Format(time.DateOnly)] = true, true, true
	}
	if len(projects) != scale.Projects || len(days) != scale.Days {
		t.Errorf("%d projects on %d days, want %d on %d", len(projects), len(days), scale.Projects, scale.Days)
	}
	if live := scale.Team()[0].Live(now); !live[len(live)-1].Time.Equal(now) {
		t.Errorf("a live session ends at %v, want %v", live[len(live)-1].Time, now)
	}
}
