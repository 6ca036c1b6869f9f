// Package migrations holds the schema. Files are applied once each, in the
// order of their names, and are never edited after a release.
package migrations

import "embed"

// Files holds every migration.
//
//go:embed *.sql
var Files embed.FS
