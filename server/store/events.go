package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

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
	var rows [][]any
	var blocks []ID
	for _, e := range fresh {
		if e.Type == event.TypeRequest {
			continue
		}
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
			result, blocks = e.Result, append(blocks, e.StopKey)
		case e.Type == event.TypePlan:
			w.savePlan(&row.origin, e.Plan)
		case e.Type == event.TypeHandoff:
			w.saveHandoff(&row.origin, e.Handoff)
		case e.Type == event.TypeStop && e.Action == event.Blocked:
			blocks = append(blocks, e.Key)
		}
		rows = append(rows, row.values(string(e.Type), string(e.Code), string(e.Verdict), string(e.Action), e.Attempt, e.Policy,
			e.Micros, e.Client, row.rules, versions, row.modes, e.StopKey, string(result)))
		w.sums.countEvent(&row)
		w.sums.totalArrival(&row.origin, e.Type)
		if row.judged() {
			w.sums.totalJudgement(&row, e.Code, e.Findings)
		}
	}
	if err := copyRows(ctx, w.tx, "events", eventColumns, rows); err != nil {
		return err
	}
	return w.settle(ctx, blocks)
}

// settle gives each block its sender's first result, once both are stored, in whichever order they came.
func (w *writer) settle(ctx context.Context, blocks []ID) error {
	if len(blocks) == 0 {
		return nil
	}
	rows, _ := w.tx.Query(ctx, `
		UPDATE events AS b SET result = r.result
		FROM (SELECT DISTINCT ON (stop_id) stop_id, result, time, wrong_clock FROM events
			WHERE stop_id = ANY($1) AND type = 'result' AND person_id = $2 ORDER BY stop_id, seq) AS r
		WHERE b.id = r.stop_id AND b.id = ANY($1) AND b.person_id = $2 AND b.type = 'stop' AND b.action = 'blocked' AND b.result = ''
		RETURNING b.time, b.person_id, b.project_id, b.model_id, b.rule_ids, b.modes, r.result, r.time, r.wrong_clock`, blocks, w.Person)
	var block eventRow
	var result event.Result
	var reported origin
	fields := []any{&block.time, &block.person, &block.project, &block.model, &block.rules, &block.modes, &result, &reported.time, &reported.wrongClock}
	_, err := pgx.ForEachRow(rows, fields, func() error {
		w.sums.countJudgement(&block, stopsRollup.row("result_"+string(result)), false)
		w.sums.total(block.project, reported.timely(w.Received), MetricResults, known(result, event.Results))
		return nil
	})
	if err != nil {
		return fmt.Errorf("match results to blocks: %w", err)
	}
	return nil
}
