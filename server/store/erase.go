package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// theirRows finds a person's events or requests, called t, by the index of their sessions. Nothing else spares reading the whole table.
const theirRows = `t.person_id = $1 AND t.session_id = ANY(0::bigint || ARRAY(SELECT id FROM sessions WHERE person_id = $1))`

// Erase deletes a user with their credentials and machines, and makes their
// other rows nobody's. It changes no total. Call it within [Store.Write].
//
// Sessions, plans and hand-offs get new names, because the old ones are also
// on the person's machine. Raw JSON goes, and with it every shared sentence.
func Erase(ctx context.Context, tx pgx.Tx, person int64) error {
	const theirMachines = "machine_id IN (SELECT id FROM machines WHERE person_id = $1)"
	statements := []string{
		`UPDATE events t SET person_id = 0, machine_id = 0, raw = NULL WHERE ` + theirRows,
		`UPDATE requests t SET person_id = 0, machine_id = 0, raw = NULL WHERE ` + theirRows,
		`UPDATE plans SET person_id = 0, name = 'erased-' || gen_random_uuid() WHERE person_id = $1`,
		`UPDATE handoffs h SET person_id = 0, to_session = 'erased-' || coalesce(
			(SELECT s.id::text FROM sessions s WHERE s.person_id = $1 AND s.name = h.to_session), gen_random_uuid()::text)
		WHERE person_id = $1`,
		`UPDATE sessions SET person_id = 0, machine_id = 0, name = 'erased-' || id WHERE person_id = $1`,
		machineCounts.merge("", "machine_id", theirMachines),
		machineMonths.merge("", "machine_id", theirMachines),
		`DELETE FROM machines WHERE person_id = $1`,
		`DELETE FROM users WHERE id = $1`,
	}
	for _, family := range families {
		statements = append(statements, family.merge("_quarter", "person_id", "person_id = $1"))
		for _, g := range coarseGrains {
			if g.personal() {
				statements = append(statements, family.merge(g.suffix, "person_id", "person_id = $1"))
			}
		}
	}
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement, person); err != nil {
			return fmt.Errorf("erase a person: %w", err)
		}
	}
	return nil
}

// merge returns the statement that adds the rows which meet a condition to those with 0 in a key column, and deletes them.
func (r *rollup) merge(suffix, column, condition string) string {
	var selected, groups []string
	for _, key := range r.keys() {
		if key == column {
			selected = append(selected, "0")
		} else {
			selected, groups = append(selected, key), append(groups, key)
		}
	}
	for _, value := range r.values {
		selected = append(selected, "sum("+value+")")
	}
	return fmt.Sprintf("WITH moved AS (DELETE FROM %s%s WHERE %s RETURNING *) ", r.table, suffix, condition) +
		r.upsert(suffix, fmt.Sprintf("SELECT %s FROM moved GROUP BY %s", list(selected), list(groups)))
}
