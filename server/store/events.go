package store

import (
	"context"
	"slices"
	"strings"

	"stopgate/agent/event"
)

// eventRow is what the rollups need to know of an event.
type eventRow struct {
	origin
	kind    event.Type
	verdict event.Verdict
	action  event.Action
	attempt int
	micros  int64
	rules   []int64
	modes   []string
}

var eventColumns = slices.Concat(originColumns,
	strings.Fields("type code verdict action attempt policy micros client rule_ids rule_versions modes stop_id result"))

func (e *eventRow) judged() bool { return e.kind == event.TypeStop || e.kind == event.TypeGate }

// saveEvents stores every new event but the requests.
func (w *writer) saveEvents(ctx context.Context, fresh []*Event) error {
	var blocks []ID
	results := map[ID]bool{}
	events := slices.DeleteFunc(slices.Clone(fresh), func(e *Event) bool { return e.Type == event.TypeRequest })
	err := copyRows(ctx, w.tx, "events", eventColumns, events, func(e *Event) []any {
		n := len(e.Findings)
		row := eventRow{
			kind: e.Type, verdict: e.Verdict, action: e.Action, attempt: e.Attempt, micros: e.Micros,
			rules: make([]int64, n), modes: make([]string, n),
		}
		versions, keepRaw := make([]int64, n), !row.judged()
		for i, finding := range e.Findings {
			row.rules[i], versions[i], row.modes[i] = w.rules.ids[finding.Rule], int64(finding.Version), string(finding.Mode)
			keepRaw = keepRaw || w.rules.folded(finding.Rule)
		}
		row.origin = w.origin(e, keepRaw)
		var result event.Result
		switch {
		case e.Type == event.TypeResult:
			result, blocks, results[e.Key] = e.Result, append(blocks, e.StopKey), true
		case e.Type == event.TypePlan:
			w.addPlan(&row.origin, e.Plan)
		case e.Type == event.TypeHandoff:
			w.addHandoff(&row.origin, e.Handoff)
		case e.Type == event.TypeStop && e.Action == event.Blocked:
			blocks = append(blocks, e.Key)
		}
		w.sums.countEvent(&row)
		w.sums.totalArrival(&row.origin, e.Type)
		if row.judged() {
			w.sums.totalJudgement(&row, e.Code, e.Findings)
		}
		return row.values(string(e.Type), string(e.Code), string(e.Verdict), string(e.Action), e.Attempt, e.Policy,
			e.Micros, e.Client, row.rules, versions, row.modes, e.StopKey, string(result))
	})
	if err != nil {
		return err
	}
	return w.settle(ctx, blocks, results)
}
