//go:build !agents

package download

import "io/fs"

// Built returns nil: only a build with the tag "agents" holds any.
func Built() fs.FS { return nil }
