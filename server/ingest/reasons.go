package ingest

// Reasons lists every reason for refusing one event.
func Reasons() []string {
	return []string{reasonTooLarge, reasonMalformed, reasonMissing, reasonRange}
}
