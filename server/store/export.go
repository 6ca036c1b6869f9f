package store

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
)

// withNames selects a person's rows of a table, with names in place of the ids of projects and models.
func withNames(table, more, order string) string {
	theirs := "t.person_id = $1"
	if table == "events" || table == "requests" {
		theirs = theirRows
	}
	return `SELECT to_jsonb(t) - '{person_id,project_id,model_id,rule_id,rule_ids}'::text[] ||
			jsonb_build_object('project', p.name, 'model', m.name` + more + `)
		FROM ` + table + ` t JOIN projects p ON p.id = t.project_id JOIN models m ON m.id = t.model_id
		WHERE ` + theirs + ` ORDER BY ` + order
}

// exported lists each part of an export, with the query that gives its rows as JSON.
func exported() [][2]string {
	const rule = `, 'rule', (SELECT name FROM rules WHERE id = t.rule_id)`
	const rules = `, 'rules', ARRAY(SELECT r.name FROM unnest(t.rule_ids) WITH ORDINALITY u (id, n) JOIN rules r USING (id) ORDER BY n)`
	return [][2]string{
		{"account", `SELECT to_jsonb(t) - 'password' FROM users t WHERE id = $1`},
		{"tokens", `SELECT to_jsonb(t) - 'hash' - 'user_id' FROM tokens t WHERE user_id = $1 ORDER BY id`},
		{"machines", `SELECT to_jsonb(t) - 'person_id' FROM machines t WHERE person_id = $1 ORDER BY id`},
		{"sessions", withNames("sessions", "", "t.id")},
		{"events", withNames("events", rules, "t.seq")},
		{"requests", withNames("requests", rule, "t.time, t.id")},
		{"plans", withNames("plans", "", "t.time")},
		{"handoffs", withNames("handoffs", "", "t.time")},
		// Daily figures outlast the rows that they were summed from.
		{"daily_stops", withNames("stops_daily", "", "t.bucket")},
		{"daily_findings", withNames("findings_daily", rule, "t.bucket")},
		{"daily_tokens", withNames("tokens_daily", "", "t.bucket")},
		{"daily_answers", withNames("answers_daily", rule, "t.bucket")},
		{"daily_machines", `SELECT to_jsonb(t) FROM machine_counts t JOIN machines m ON m.id = t.machine_id WHERE m.person_id = $1 ORDER BY bucket`},
		{"reviews", `SELECT to_jsonb(t) - 'person_id' - 'reviewer_id' || jsonb_build_object('by_them', reviewer_id = $1, 'about_them', person_id = $1)
			FROM reviews t WHERE $1 IN (reviewer_id, person_id) ORDER BY reviewed_at`},
		{"policies", `SELECT to_jsonb(t) - 'author_id' FROM policies t WHERE author_id = $1 ORDER BY version`},
		{"admin_log", `SELECT to_jsonb(t) - 'actor_id' - 'person_id' || jsonb_build_object('by_them', actor_id = $1, 'about_them', person_id = $1)
			FROM admin_log t WHERE $1 IN (actor_id, person_id) ORDER BY id`},
	}
}

// Export writes all that is stored about a user, but for hashes of secrets, as
// one JSON object of arrays. It reads one snapshot and holds one row at a time.
func (s *Store) Export(ctx context.Context, person int64, w io.Writer) error {
	out := bufio.NewWriter(w)
	err := pgx.BeginTxFunc(ctx, s, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		opening := "{"
		for _, part := range exported() {
			_, _ = fmt.Fprintf(out, "%s\n%q: [", opening, part[0]) // out keeps its first error.
			rows, _ := tx.Query(ctx, part[1], person)
			var row, comma string
			_, err := pgx.ForEachRow(rows, []any{&row}, func() error {
				_, err := out.WriteString(comma + "\n  " + row)
				comma = ","
				return err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", part[0], err)
			}
			opening = "],"
		}
		_, _ = out.WriteString("]\n}\n")
		return out.Flush()
	})
	if err != nil {
		return fmt.Errorf("export a person's data: %w", err)
	}
	return nil
}
