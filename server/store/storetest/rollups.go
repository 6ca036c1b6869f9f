package storetest

import (
	"fmt"
	"testing"

	"stopgate/server/store"
)

const (
	stopSums = `sum(stops), sum(no_claim), sum(proven), sum(unproven), sum(contradicted), sum(unchecked), sum(allowed), sum(blocked),
		sum(released), sum(first_claims), sum(first_proven), sum(result_proved), sum(result_caught), sum(gates), sum(gate_blocks), sum(findings)`
	// rawStops sums the same from rows of events, which also have n, their number of findings.
	rawStops = `sum(s), sum(s * (verdict = 'no_claim')::int), sum(s * (verdict = 'proven')::int), sum(s * (verdict = 'unproven')::int),
		sum(s * (verdict = 'contradicted')::int), sum(s * (verdict = 'unchecked')::int), sum(s * (action = 'allowed')::int),
		sum(s * (action = 'blocked')::int), sum(s * (action = 'released')::int),
		sum(s * (attempt = 0 AND verdict IN ('proven', 'disclosed', 'pending', 'unproven', 'contradicted'))::int),
		sum(s * (attempt = 0 AND verdict = 'proven')::int), sum((result = 'proved')::int), sum((result = 'caught')::int),
		sum((type = 'gate')::int), sum((1 - s) * (action = 'blocked')::int), sum(n)`
	judged = `(SELECT *, (type = 'stop')::int AS s FROM events WHERE type IN ('stop', 'gate')) e`
	// judgedOrAlone adds the first result of each block that is not stored.
	judgedOrAlone = `(SELECT *, (type = 'stop')::int AS s FROM events r WHERE type IN ('stop', 'gate') OR result IN ('proved', 'caught') AND seq IN (
		SELECT min(seq) FROM events a WHERE type = 'result' AND NOT EXISTS (
			SELECT FROM events b WHERE b.id = a.stop_id AND b.person_id = a.person_id AND b.type = 'stop' AND b.action = 'blocked')
		GROUP BY stop_id, person_id)) e`

	requestSums = `sum(requests), sum(input), sum(output), sum(cache_read), sum(cache_write_5m), sum(cache_write_1h)`
	requests    = `(SELECT *, 1 AS requests, CASE WHEN prompt > 200000 THEN 200000 WHEN prompt > 100000 THEN 100000 ELSE 0 END AS above
		FROM requests, LATERAL (SELECT input + cache_read + cache_write_5m + cache_write_1h AS prompt) p) r`
)

// CheckRollups recomputes the rollups from the raw rows, in SQL of its own, and fails the test where they differ.
func CheckRollups(t testing.TB, db *store.Store) {
	t.Helper()
	same := func(stored, raw string) {
		t.Helper()
		Expect(t, db, fmt.Sprintf(`(SELECT 'stored', * FROM ((%s) EXCEPT (%s)) a) UNION ALL (SELECT 'raw', * FROM ((%[2]s) EXCEPT (%[1]s)) b)`, stored, raw), "")
	}
	const day = `date_trunc('day', time, (SELECT zone FROM team))`
	for grain, keys := range map[string]string{
		"quarter": "to_timestamp(floor(extract(epoch FROM time) / 900) * 900), person_id, project_id",
		"daily":   day + ", person_id, project_id",
		"team":    day + ", 0, project_id",
		"monthly": "date_trunc('month', time, (SELECT zone FROM team)), 0, project_id",
		"people":  "date_trunc('month', time, (SELECT zone FROM team)), person_id, 0",
		"clock":   "to_timestamp(floor(extract(epoch FROM time) / 900) * 900), 0, 0",
		"total":   day + ", 0, 0",
	} {
		const stored = "SELECT bucket, person_id, project_id, model_id, "
		raw := "SELECT " + keys + ", model_id, "
		same(stored+stopSums+" FROM stops_"+grain+" GROUP BY 1, 2, 3, 4 HAVING sum(stops + gates + result_proved + result_caught) <> 0",
			raw+rawStops+" FROM "+judgedOrAlone+", cardinality(rule_ids) n GROUP BY 1, 2, 3, 4")
		same(stored+"rule_id, "+stopSums+" FROM findings_"+grain+" GROUP BY 1, 2, 3, 4, 5",
			raw+"rule, "+rawStops+" FROM "+judged+", LATERAL (SELECT rule, count(*) n FROM unnest(rule_ids) rule GROUP BY 1) f GROUP BY 1, 2, 3, 4, 5")
		const byPrice, groups = ", above, fast, us, " + requestSums, " GROUP BY 1, 2, 3, 4, 5, 6, 7, 8"
		const present = groups + " HAVING (" + requestSums + ") <> (0, 0, 0, 0, 0, 0)"
		same(stored+"0"+byPrice+" FROM tokens_"+grain+present, raw+"0"+byPrice+" FROM "+requests+groups)
		same(stored+"rule_id"+byPrice+" FROM answers_"+grain+present, raw+"rule_id"+byPrice+" FROM "+requests+" WHERE rule_id <> 0"+groups)
	}
	same("SELECT session_id, "+requestSums+" FROM session_tokens GROUP BY 1", "SELECT session_id, "+requestSums+" FROM "+requests+" WHERE session_id <> 0 GROUP BY 1")
	const planned = `(SELECT session_id, rule_ids FROM plans UNION ALL SELECT session_id, rule_ids FROM handoffs) p`
	same("SELECT session_id, rule_ids FROM "+planned, `SELECT session_id, ARRAY(
		SELECT DISTINCT unnest(e.rule_ids) FROM events e WHERE e.session_id = p.session_id AND e.session_id <> 0 ORDER BY 1) FROM `+planned)
	same("SELECT "+requestSums+" FROM metric_tokens", "SELECT "+requestSums+" FROM "+requests)
	same(`SELECT session_id, c.events, c.stops, s.stops, hook_micros FROM session_counts c JOIN sessions s ON s.id = session_id`,
		`SELECT session_id, count(*), sum((type = 'stop')::int), sum((type = 'stop')::int), sum(micros) FROM events WHERE session_id <> 0 GROUP BY 1`)
	same(`SELECT machine_id, sum(events), sum(stops), sum(requests), sum(tokens) FROM machine_counts GROUP BY 1`,
		`SELECT machine_id, sum(e), sum(s), sum(r), sum(t) FROM (SELECT machine_id, 1 e, (type = 'stop')::int s, 0 r, 0 t FROM events
			UNION ALL SELECT machine_id, 0, 0, 1, prompt + output FROM `+requests+`) u GROUP BY 1`)
	const activity = `machine_id, sum(events), sum(stops), sum(unchecked), sum(hook_micros), sum(sessions), sum(requests), sum(tokens) FROM `
	same(`SELECT bucket, `+activity+`machine_months GROUP BY 1, 2`, `SELECT date_trunc('month', bucket, 'UTC'), `+activity+`machine_counts GROUP BY 1, 2`)
	same(`SELECT bucket, project_id, released, fired::int[], blocking::int[], events FROM outcomes`, `
		SELECT to_timestamp(floor(extract(epoch FROM time) / 900) * 900), project_id, action = 'released', ARRAY(SELECT DISTINCT unnest(rule_ids) ORDER BY 1),
			ARRAY(SELECT DISTINCT id FROM unnest(rule_ids, modes) f (id, mode) WHERE mode = 'block' ORDER BY 1), count(*)
		FROM `+judged+` WHERE rule_ids <> '{}' GROUP BY 1, 2, 3, 4, 5`)
	same(`SELECT machine_id, sum(sessions), sum(sessions_with_stop) FROM machine_counts GROUP BY 1 HAVING sum(sessions) > 0`,
		`SELECT machine_id, count(*), sum((stops > 0)::int) FROM sessions WHERE events > 0 GROUP BY 1`)
	same(`SELECT coalesce(sum(total), 0) FROM metric_counts WHERE metric = 'stops'`, `SELECT count(*) FROM events WHERE type = 'stop'`)
}
