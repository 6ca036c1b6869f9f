package store

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// queueCopies brings what plans and hand-offs repeat of a batch's sessions up to date, whichever came first.
func (s sums) queueCopies(batch *pgx.Batch) {
	sessions := map[int64]bool{}
	for _, r := range []*rollup{sessionTokens, sessionCounts} {
		for k := range s[r] {
			sessions[k.numbers[0]] = true
		}
	}
	if len(sessions) == 0 {
		return
	}
	ids := slices.Collect(maps.Keys(sessions))
	const fired = `rule_ids = ARRAY(SELECT rule_id FROM session_rules WHERE session_id = t.session_id ORDER BY 1)`
	// Each LATERAL has an OFFSET or a LIMIT, which holds it to its index however many sessions there are.
	batch.Queue(`
		UPDATE plans t SET `+fired+` WHERE ctid = ANY(ARRAY(
			SELECT place FROM unnest($1::bigint[]) u (id), LATERAL (SELECT ctid FROM plans WHERE session_id = u.id OFFSET 0) touched (place)
		))`, ids)
	batch.Queue(`
		UPDATE handoffs t SET `+fired+`, (requests, builder_model_id) = (
			SELECT coalesce(sum(requests), 0), coalesce((array_agg(model_id ORDER BY requests DESC, model_id))[1], 0) FROM session_tokens
			WHERE session_id = (SELECT id FROM sessions WHERE person_id = t.person_id AND name = t.to_session)
		) WHERE ctid = ANY(ARRAY(
			SELECT place FROM unnest($1::bigint[]) u (id), LATERAL (SELECT * FROM sessions WHERE id = u.id LIMIT 1) s, LATERAL (
				SELECT ctid FROM handoffs WHERE person_id = s.person_id AND session_id = s.id
				UNION ALL SELECT ctid FROM handoffs WHERE person_id = s.person_id AND to_session = s.name OFFSET 0
			) touched (place)
		))`, ids)
}
