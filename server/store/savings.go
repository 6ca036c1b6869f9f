package store

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// queueSavings brings the hand-offs from or to a batch's sessions up to date with session_tokens, whichever came first.
func (s sums) queueSavings(batch *pgx.Batch) {
	sessions := map[int64]bool{}
	for _, r := range []*rollup{sessionTokens, sessionCounts} {
		for k := range s[r] {
			sessions[k.numbers[0]] = true
		}
	}
	if len(sessions) == 0 {
		return
	}
	// Each LATERAL has an OFFSET or a LIMIT, which holds it to its index however many sessions there are.
	batch.Queue(`
		UPDATE handoffs h SET (requests, builder_model_id) = (
			SELECT coalesce(sum(requests), 0), coalesce((array_agg(model_id ORDER BY requests DESC, model_id))[1], 0) FROM session_tokens
			WHERE session_id = (SELECT id FROM sessions WHERE person_id = h.person_id AND name = h.to_session)
		) WHERE ctid = ANY(ARRAY(
			SELECT place FROM unnest($1::bigint[]) u (id), LATERAL (SELECT * FROM sessions WHERE id = u.id LIMIT 1) s, LATERAL (
				SELECT ctid FROM handoffs WHERE person_id = s.person_id AND session_id = s.id
				UNION ALL SELECT ctid FROM handoffs WHERE person_id = s.person_id AND to_session = s.name OFFSET 0
			) touched (place)
		))`,
		slices.Collect(maps.Keys(sessions)))
}
