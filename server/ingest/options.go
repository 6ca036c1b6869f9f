package ingest

// Options are an operator's choices about ingest. The zero value is the default.
type Options struct {
	// TokenRate is how many events a second one token may send to one server, 0 for [DefaultTokenRate].
	TokenRate int
}
