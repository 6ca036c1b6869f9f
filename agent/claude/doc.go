// Package claude reads and writes what is particular to Claude Code: hook
// payloads and replies, transcripts and settings.
package claude
