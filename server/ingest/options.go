package ingest

// Options are an operator's choices about ingest. The zero value is the default.
type Options struct{}
