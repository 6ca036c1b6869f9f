-- The sessions in which a model answered, though it may not have been their first: a subagent's, say.
CREATE INDEX session_tokens_by_model ON session_tokens (model_id, session_id);
