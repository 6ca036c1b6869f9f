package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"stopgate/agent/event"
)

// pair is a block and the first result about it. Either may be missing, and one that was stored earlier has no Event.
type pair struct{ block, result *eventRow }

// settle counts the first result that the sender reported for each block, in whichever order they came, and marks the block with it.
//
// A result counts with its block. Until that is stored, which it never is if it happened before
// the machine joined, the result counts at its own time and under no rule.
func (w *writer) settle(ctx context.Context, fresh []*eventRow) error {
	pairs := map[ID]pair{}
	for _, e := range fresh {
		switch {
		case e.Type == event.TypeStop && e.Action == event.Blocked:
			pairs[e.id] = pair{e, pairs[e.id].result}
		case e.Type == event.TypeResult && pairs[e.StopKey].result == nil:
			pairs[e.StopKey] = pair{pairs[e.StopKey].block, e}
		}
	}
	if err := w.addStored(ctx, pairs); err != nil {
		return err
	}
	for _, p := range pairs {
		if p.result == nil || p.block != nil && p.block.result != "" {
			continue
		}
		alone, result := &eventRow{origin: p.result.origin}, p.result.result
		at := cmp.Or(p.block, alone)
		if p.result.Event != nil {
			w.sums.total(at.project, alone.timely(w.Received), MetricResults, known(result, event.Results))
		} else {
			w.sums.countResult(alone, result, -1)
		}
		w.sums.countResult(at, result, 1)
		if at.result = result; p.block != nil && p.block.Event == nil {
			w.settled.add(p.block.id, string(result))
		}
	}
	return nil
}

// addStored fills pairs in with what their sender stored earlier, which comes before anything in the batch.
func (w *writer) addStored(ctx context.Context, pairs map[ID]pair) error {
	if len(pairs) == 0 {
		return nil
	}
	const columns = "seq, type, action, person_id, result, time, project_id, model_id, rule_ids, modes"
	// OFFSET keeps the outer conditions from tempting Postgres to another index. Of a block's results, the first comes last.
	rows, _ := w.tx.Query(ctx, `
		SELECT block, type = 'stop', result, time, project_id, model_id, rule_ids, modes FROM (
			SELECT id AS block, true AS itself, `+columns+` FROM events WHERE id = `+anyID(1)+` UNION ALL
			SELECT stop_id, false, `+columns+` FROM events WHERE stop_id = `+anyID(1)+` OFFSET 0) e
		WHERE person_id = $2 AND CASE WHEN itself THEN type = 'stop' AND action = 'blocked' ELSE type = 'result' END
		ORDER BY seq DESC`, pgtype.FlatArray[ID](slices.Collect(maps.Keys(pairs))), w.Person)
	var isBlock bool
	row := eventRow{origin: origin{person: w.Person}}
	_, err := pgx.ForEachRow(rows, []any{&row.id, &isBlock, &row.result, &row.time, &row.project, &row.model, &row.rules, &row.modes}, func() error {
		p, stored := pairs[row.id], row
		if isBlock {
			p.block = &stored
		} else {
			p.result = &stored
		}
		pairs[row.id] = p
		return nil
	})
	if err != nil {
		return fmt.Errorf("match results to blocks: %w", err)
	}
	return nil
}

// settleBlocks ends with the condition of [anyID], which holds it to the index.
var settleBlocks = `UPDATE events e SET result = u.result FROM unnest($1::uuid[], $2::text[]) u (id, result) WHERE e.id = u.id AND e.id = ` + anyID(1)

func (s sums) countResult(at *eventRow, result event.Result, n int64) {
	values := stopsRollup.row()
	stopsRollup.set(values, "result_"+string(result), n)
	s.countJudgement(at, values, false)
}
