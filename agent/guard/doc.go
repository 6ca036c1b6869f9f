// Package guard judges single things before they happen: a question box, a
// plan and its proofs, a command, a change to the gate's settings. It does no
// I/O and knows nothing of sessions or modes, which are package rule's.
package guard
