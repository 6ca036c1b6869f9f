package report

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
)

// Block is a blocked stop.
type Block struct {
	ID      string        `json:"id"`
	Time    time.Time     `json:"time"`
	Project string        `json:"project"`
	Model   string        `json:"model"`
	Verdict event.Verdict `json:"verdict"`
	// Rules are those that fired in block mode.
	Rules []string `json:"rules"`
	// Result is empty until one is reported.
	Result event.Result `json:"result"`
}

// Blocks returns the view's latest blocks, newest first.
func (v *View) Blocks(ctx context.Context, limit int) ([]Block, error) {
	s := v.detail()
	s.args["limit"] = limit
	rows, _ := v.db.Query(ctx, `
		SELECT replace(t.id::text, '-', ''), t.time, p.name, m.name, t.verdict,
			ARRAY(SELECT DISTINCT r.name FROM unnest(t.rule_ids, t.modes) f (id, mode) JOIN rules r USING (id) WHERE f.mode = 'block' ORDER BY 1),
			t.result`+
		s.sql("JOIN projects p ON p.id = t.project_id JOIN models m ON m.id = t.model_id")+`
		AND t.action = 'blocked' AND t.type = 'stop' ORDER BY t.time DESC, t.id DESC LIMIT @limit`, s.args)
	blocks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Block])
	if err != nil {
		return nil, fmt.Errorf("list blocks: %w", err)
	}
	return blocks, nil
}
