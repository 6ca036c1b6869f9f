-- Each family has five tables with the same columns. Days and months are the team's.
--   _quarter  by quarter of an hour
--   _daily    by day
--   _team     by day, with person_id 0
--   _monthly  by month, with person_id 0
--   _total    by day, with person_id and project_id 0
-- Space is left in each page so that adding to a row need not touch the index.

CREATE TABLE stops_quarter (
    bucket timestamptz NOT NULL,
    person_id integer NOT NULL,
    project_id integer NOT NULL,
    model_id integer NOT NULL,
    stops bigint NOT NULL,
    -- Stops by verdict and by action. A value from a newer agent is in none of these.
    no_claim bigint NOT NULL,
    proven bigint NOT NULL,
    disclosed bigint NOT NULL,
    pending bigint NOT NULL,
    unproven bigint NOT NULL,
    contradicted bigint NOT NULL,
    unchecked bigint NOT NULL,
    allowed bigint NOT NULL,
    warned bigint NOT NULL,
    blocked bigint NOT NULL,
    released bigint NOT NULL,
    -- Stops with a claim in a turn that had not been blocked yet, and three of their verdicts.
    first_claims bigint NOT NULL,
    first_proven bigint NOT NULL,
    first_unproven bigint NOT NULL,
    first_contradicted bigint NOT NULL,
    -- Blocked stops by what followed, in the bucket of the block.
    result_proved bigint NOT NULL,
    result_caught bigint NOT NULL,
    result_disclosed bigint NOT NULL,
    result_released bigint NOT NULL,
    result_abandoned bigint NOT NULL,
    -- Findings on stops and gates; judged events other than stops, and those of them that blocked.
    findings bigint NOT NULL,
    gates bigint NOT NULL,
    gate_blocks bigint NOT NULL,
    PRIMARY KEY (bucket, person_id, project_id, model_id)
) WITH (fillfactor = 85);
CREATE TABLE stops_daily (LIKE stops_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE stops_team (LIKE stops_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE stops_monthly (LIKE stops_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE stops_total (LIKE stops_quarter INCLUDING ALL) WITH (fillfactor = 85);

-- The same counts over the events on which a rule fired. An event counts once
-- for each of its rules, under the strictest mode in which that rule fired.
CREATE TABLE findings_quarter (
    LIKE stops_quarter,
    rule_id integer NOT NULL,
    mode text NOT NULL,
    PRIMARY KEY (bucket, person_id, project_id, model_id, rule_id, mode)
) WITH (fillfactor = 85);
CREATE TABLE findings_daily (LIKE findings_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE findings_team (LIKE findings_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE findings_monthly (LIKE findings_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE findings_total (LIKE findings_quarter INCLUDING ALL) WITH (fillfactor = 85);

-- Tokens by all that decides their price.
CREATE TABLE tokens_quarter (
    bucket timestamptz NOT NULL,
    person_id integer NOT NULL,
    project_id integer NOT NULL,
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
    PRIMARY KEY (bucket, person_id, project_id, model_id, above, fast, us)
) WITH (fillfactor = 85);
CREATE TABLE tokens_daily (LIKE tokens_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE tokens_team (LIKE tokens_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE tokens_monthly (LIKE tokens_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE tokens_total (LIKE tokens_quarter INCLUDING ALL) WITH (fillfactor = 85);

-- The same sums over the requests that answer a rule's block. Kept apart, they do not multiply the rows of every other total.
CREATE TABLE answers_quarter (
    LIKE tokens_quarter,
    rule_id integer NOT NULL,
    PRIMARY KEY (bucket, person_id, project_id, model_id, above, fast, us, rule_id)
) WITH (fillfactor = 85);
CREATE TABLE answers_daily (LIKE answers_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE answers_team (LIKE answers_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE answers_monthly (LIKE answers_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE answers_total (LIKE answers_quarter INCLUDING ALL) WITH (fillfactor = 85);

CREATE INDEX stops_by_person ON stops_daily (person_id, bucket);
CREATE INDEX findings_by_person ON findings_daily (person_id, bucket);
CREATE INDEX tokens_by_person ON tokens_daily (person_id, bucket);
CREATE INDEX answers_by_person ON answers_daily (person_id, bucket);
CREATE INDEX stops_by_project ON stops_team (project_id, bucket);
CREATE INDEX findings_by_project ON findings_team (project_id, bucket);
CREATE INDEX tokens_by_project ON tokens_team (project_id, bucket);
CREATE INDEX answers_by_project ON answers_team (project_id, bucket);

CREATE TABLE session_tokens (
    session_id bigint NOT NULL,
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
    PRIMARY KEY (session_id, model_id, above, fast, us)
) WITH (fillfactor = 85);

-- A session that has sent only requests has no row here.
CREATE TABLE session_counts (
    session_id bigint PRIMARY KEY,
    events bigint NOT NULL,
    stops bigint NOT NULL,
    proven bigint NOT NULL,
    unchecked bigint NOT NULL,
    blocked bigint NOT NULL,
    released bigint NOT NULL,
    hook_calls bigint NOT NULL,
    hook_micros bigint NOT NULL,
    slow_hooks bigint NOT NULL,
    pauses bigint NOT NULL,
    tampers bigint NOT NULL,
    faults bigint NOT NULL,
    wrong_clock bigint NOT NULL
) WITH (fillfactor = 85);

-- By day in UTC. A gated session counts on its first day, for its first machine.
CREATE TABLE machine_counts (
    bucket timestamptz NOT NULL,
    machine_id integer NOT NULL,
    events bigint NOT NULL,
    stops bigint NOT NULL,
    proven bigint NOT NULL,
    unchecked bigint NOT NULL,
    blocked bigint NOT NULL,
    released bigint NOT NULL,
    hook_calls bigint NOT NULL,
    hook_micros bigint NOT NULL,
    slow_hooks bigint NOT NULL,
    pauses bigint NOT NULL,
    tampers bigint NOT NULL,
    faults bigint NOT NULL,
    wrong_clock bigint NOT NULL,
    sessions bigint NOT NULL,
    sessions_with_stop bigint NOT NULL,
    requests bigint NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (bucket, machine_id)
) WITH (fillfactor = 85);

-- The same by month in UTC.
CREATE TABLE machine_months (LIKE machine_counts INCLUDING ALL) WITH (fillfactor = 85);
-- The days since a machine's last stop.
CREATE INDEX machine_counts_by_machine ON machine_counts (machine_id, bucket);

-- Stops and gates by the rules that fired on them together, and by quarter of an hour: what a policy's preview replays.
CREATE TABLE outcomes (
    bucket timestamptz NOT NULL,
    project_id integer NOT NULL,
    released boolean NOT NULL,
    -- The ids of the rules, and of those that fired in block mode, each the text of a sorted array.
    fired text NOT NULL,
    blocking text NOT NULL,
    events bigint NOT NULL,
    PRIMARY KEY (bucket, project_id, released, fired, blocking)
) WITH (fillfactor = 85);
