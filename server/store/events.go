package store

import (
	"slices"
	"strings"

	"stopgate/agent/event"
)

// eventRow is an event other than a request.
type eventRow struct {
	origin
	*Event
	// The findings, as parallel arrays.
	rules, versions []int64
	modes           []string
	// result is a result's own, and on a block that of the first result about it.
	result event.Result
}

var eventColumns = slices.Concat(originColumns,
	strings.Fields("type code verdict action client attempt policy micros rule_ids rule_versions modes stop_id result"))

func (e *eventRow) write(f *fields) {
	e.origin.write(f)
	f.text(string(e.Type), string(e.Code), string(e.Verdict), string(e.Action), e.Client)
	f.integer(int64(e.Attempt), int64(e.Policy))
	f.bigint(e.Micros)
	f.integers(e.rules)
	f.integers(e.versions)
	f.texts(e.modes)
	f.uuid(e.StopKey)
	f.text(string(e.result))
}

func (e *eventRow) judged() bool { return e.Type == event.TypeStop || e.Type == event.TypeGate }

// countEvents counts every new event but the requests, and returns their rows.
func (w *writer) countEvents(fresh []*Event) []*eventRow {
	events := slices.DeleteFunc(slices.Clone(fresh), func(e *Event) bool { return e.Type == event.TypeRequest })
	rows := make([]*eventRow, len(events))
	for i, e := range events {
		row := &eventRow{Event: e}
		rows[i] = row
		keepRaw := !row.judged()
		for _, finding := range e.Findings {
			rule := w.rules[finding.Rule]
			row.rules, row.versions = append(row.rules, rule), append(row.versions, int64(finding.Version))
			row.modes, keepRaw = append(row.modes, string(finding.Mode)), keepRaw || folded(finding.Rule, rule)
		}
		row.origin = w.origin(e, keepRaw)
		switch e.Type {
		case event.TypeResult:
			row.result = e.Result
		case event.TypePlan:
			w.addPlan(&row.origin, e.Plan)
		case event.TypeHandoff:
			w.addHandoff(&row.origin, e.Handoff)
		case event.TypeStop, event.TypeGate:
			w.sums.totalJudgement(row)
		default:
		}
		w.sums.countEvent(row)
		w.sums.totalArrival(&row.origin, e.Type)
	}
	return rows
}
