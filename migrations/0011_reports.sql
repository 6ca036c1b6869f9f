-- Two more tables in each family of rollups:
--   _clock   by quarter of an hour, with person_id and project_id 0: charts in any time zone
--   _people  by month, with project_id 0: a year by person
CREATE TABLE stops_clock (LIKE stops_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE findings_clock (LIKE findings_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE tokens_clock (LIKE tokens_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE answers_clock (LIKE answers_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE stops_people (LIKE stops_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE findings_people (LIKE findings_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE tokens_people (LIKE tokens_quarter INCLUDING ALL) WITH (fillfactor = 85);
CREATE TABLE answers_people (LIKE answers_quarter INCLUDING ALL) WITH (fillfactor = 85);

-- One project by person, and whether a person has worked on it.
CREATE INDEX stops_by_project_and_person ON stops_daily (project_id, person_id, bucket);
CREATE INDEX findings_by_project_and_person ON findings_daily (project_id, person_id, bucket);
CREATE INDEX tokens_by_project_and_person ON tokens_daily (project_id, person_id, bucket);
CREATE INDEX answers_by_project_and_person ON answers_daily (project_id, person_id, bucket);

-- The rules that fired in a session.
CREATE TABLE session_rules (
    session_id bigint NOT NULL,
    rule_id integer NOT NULL,
    findings bigint NOT NULL,
    PRIMARY KEY (session_id, rule_id)
) WITH (fillfactor = 85);
CREATE INDEX session_rules_by_rule ON session_rules (rule_id, session_id);

-- The rollups say on which days a person has stops that match a filter, so these two indexes serve every list of them.
-- The second has the few that lists of blocks and of a rule look for.
CREATE INDEX events_judged ON events (person_id, time) WHERE type IN ('stop', 'gate');
CREATE INDEX events_flagged ON events (person_id, time) WHERE action = 'blocked' OR rule_ids <> '{}';

CREATE INDEX sessions_by_person ON sessions (person_id, first_at, id);
CREATE INDEX sessions_by_project ON sessions (project_id, first_at, id);
CREATE INDEX sessions_by_model ON sessions (model_id, first_at, id);

-- The latest review of a block. It repeats what filters need of the block, which it outlives.
CREATE TABLE reviews (
    stop_id uuid PRIMARY KEY,
    time timestamptz NOT NULL,
    person_id integer REFERENCES users ON DELETE SET NULL,
    project_id integer NOT NULL,
    model_id integer NOT NULL,
    -- The rules that fired in block mode.
    rule_ids integer[] NOT NULL,
    review text NOT NULL CHECK (review IN ('right', 'wrong', 'accepted')),
    reviewer_id integer REFERENCES users ON DELETE SET NULL,
    reviewed_at timestamptz NOT NULL
);
