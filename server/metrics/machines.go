package metrics

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
)

// machines counts the machines of the last 30 days by when they last reported.
//
// Only a regular machine is expected to report again: a person's own, not
// ephemeral, still allowed to ship, and not replaced by a later join of theirs.
func machines(ctx context.Context, tx pgx.Tx, now time.Time) (samples, error) {
	rows, _ := tx.Query(ctx, `
		WITH recent AS (
			SELECT m.person_id, m.first_seen, m.last_seen, m.backlog, m.dropped, m.quarantined,
				NOT m.ephemeral AND NOT u.service AND u.disabled_at IS NULL AND t.id IS NOT NULL AND t.revoked_at IS NULL AS personal
			FROM machines m LEFT JOIN users u ON u.id = m.person_id LEFT JOIN tokens t ON t.id = m.token_id
			WHERE m.last_seen > $1::timestamptz - interval '720 hours'),
		sorted AS (
			SELECT last_seen, backlog, dropped, quarantined, coalesce(personal AND
				last_seen >= max(first_seen) FILTER (WHERE personal) OVER (PARTITION BY person_id), false) AS regular
			FROM recent)
		SELECT within, count(*) FILTER (WHERE regular), count(*) FILTER (WHERE NOT regular),
			coalesce(sum(backlog), 0), coalesce(sum(dropped), 0), coalesce(sum(quarantined), 0)
		FROM (VALUES ('1h', 1), ('1d', 24), ('7d', 168), ('30d', 720)) w (within, hours)
			LEFT JOIN sorted ON last_seen > $1::timestamptz - make_interval(hours => hours)
		GROUP BY within`, now)
	reporting := prometheus.NewDesc("stopgate_machines_reporting",
		"Machines that reported within a time. Only regular ones are expected to report again.", []string{"within", "kind"}, nil)
	var all samples
	var within string
	var regular, transient, backlog, dropped, quarantined float64
	_, err := pgx.ForEachRow(rows, []any{&within, &regular, &transient, &backlog, &dropped, &quarantined}, func() error {
		all = append(all,
			prometheus.MustNewConstMetric(reporting, prometheus.GaugeValue, regular, within, "regular"),
			prometheus.MustNewConstMetric(reporting, prometheus.GaugeValue, transient, within, "transient"))
		if within == "30d" {
			all = append(all,
				gauge("stopgate_machines_backlog_events", "Events still waiting on the machines of the last 30 days, as each last reported.", backlog),
				gauge("stopgate_machines_dropped_events", "Events that the machines of the last 30 days have dropped since they joined.", dropped),
				gauge("stopgate_machines_quarantined_events", "Events that the machines of the last 30 days have quarantined since they joined.", quarantined))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count the machines: %w", err)
	}
	return all, nil
}
