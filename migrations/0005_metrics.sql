-- Totals behind /metrics. They only grow, name no person, and have a bounded number of rows.
-- timely separates the events that arrived soon after they happened from a backlog.

CREATE TABLE metric_counts (
    project_id integer NOT NULL,
    timely boolean NOT NULL,
    metric text NOT NULL,
    label text NOT NULL,
    sublabel text NOT NULL,
    total bigint NOT NULL,
    PRIMARY KEY (project_id, timely, metric, label, sublabel)
) WITH (fillfactor = 50);

CREATE TABLE metric_tokens (
    project_id integer NOT NULL,
    timely boolean NOT NULL,
    model_id integer NOT NULL,
    above integer NOT NULL,
    fast boolean NOT NULL,
    us boolean NOT NULL,
    requests bigint NOT NULL,
    input bigint NOT NULL,
    output bigint NOT NULL,
    cache_read bigint NOT NULL,
    cache_write_5m bigint NOT NULL,
    cache_write_1h bigint NOT NULL,
    PRIMARY KEY (project_id, timely, model_id, above, fast, us)
) WITH (fillfactor = 50);
