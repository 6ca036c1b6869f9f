package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
)

// settle counts the first result that the sender reported for each of the blocks, in whichever order they came.
//
// A result counts with its block. Until that is stored, which it never is if it happened before
// the machine joined, the result counts at its own time and under no rule.
func (w *writer) settle(ctx context.Context, blocks []ID, freshResults map[ID]bool) error {
	if len(blocks) == 0 {
		return nil
	}
	rows, _ := w.tx.Query(ctx, `
		WITH r AS (
			SELECT DISTINCT ON (stop_id) id, stop_id, result, time, wrong_clock, project_id, model_id FROM events
			WHERE stop_id = `+anyID(1)+` AND type = 'result' AND person_id = $2 ORDER BY stop_id, seq),
		b AS (
			SELECT id, result, time, project_id, model_id, rule_ids, modes FROM events
			WHERE id = `+anyID(1)+` AND person_id = $2 AND type = 'stop' AND action = 'blocked'),
		settled AS (
			UPDATE events e SET result = r.result FROM r JOIN b ON b.id = r.stop_id WHERE e.id = b.id AND e.id = `+anyID(1)+` AND b.result = '')
		SELECT r.id, r.result, r.time, r.wrong_clock, r.project_id, r.model_id, b.id IS NOT NULL,
			coalesce(b.time, r.time), coalesce(b.project_id, r.project_id), coalesce(b.model_id, r.model_id), b.rule_ids, b.modes
		FROM r LEFT JOIN b ON b.id = r.stop_id WHERE coalesce(b.result, '') = ''`, blocks, w.Person)
	var (
		alone, block eventRow
		result       event.Result
		matched      bool
	)
	alone.person, block.person = w.Person, w.Person
	_, err := pgx.ForEachRow(rows, []any{
		&alone.id, &result, &alone.time, &alone.wrongClock, &alone.project, &alone.model, &matched,
		&block.time, &block.project, &block.model, &block.rules, &block.modes,
	}, func() error {
		switch {
		case freshResults[alone.id]:
			w.sums.total(block.project, alone.timely(w.Received), MetricResults, known(result, event.Results))
		case matched:
			w.sums.countResult(&alone, result, -1)
		default:
			return nil
		}
		w.sums.countResult(&block, result, 1)
		return nil
	})
	if err != nil {
		return fmt.Errorf("match results to blocks: %w", err)
	}
	return nil
}

func (s sums) countResult(at *eventRow, result event.Result, n int64) {
	values := stopsRollup.row()
	stopsRollup.set(values, "result_"+string(result), n)
	s.countJudgement(at, values, false)
}
