// Package hook answers one hook event of the coding client.
package hook

import "io"

// Run reads a payload and allows the event.
func Run(_ []string, stdin io.Reader, _ io.Writer) { _, _ = io.Copy(io.Discard, stdin) }
