-- The building session's requests and the model that answered most of them, so that savings are summed with no join.
ALTER TABLE handoffs ADD requests bigint NOT NULL DEFAULT 0, ADD builder_model_id integer NOT NULL DEFAULT 0;
CREATE INDEX handoffs_by_builder ON handoffs (person_id, to_session);
